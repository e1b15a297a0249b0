//! `rules!`: turns identities into flat arrays of terms, one for each order of commutative operands.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use spvforge_grammar::Op;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Ident, Lit, Result, Token, parenthesized};

const COMMUTATIVE: &[&str] = &[
    "IAdd",
    "IMul",
    "FAdd",
    "FMul",
    "Dot",
    "BitwiseAnd",
    "BitwiseOr",
    "BitwiseXor",
    "LogicalAnd",
    "LogicalOr",
    "LogicalEqual",
    "LogicalNotEqual",
    "IEqual",
    "INotEqual",
    "FOrdEqual",
    "FOrdNotEqual",
    "FUnordEqual",
    "FUnordNotEqual",
    "SMin",
    "SMax",
    "UMin",
    "UMax",
];

#[derive(Clone)]
enum Tree {
    Any,
    Variable {
        name: Ident,
        is_constant: bool,
    },
    Literal(TokenStream),
    Apply {
        head: Ident,
        is_once: bool,
        operands: Vec<Tree>,
    },
    /// A Rust expression over the constants matched.
    Computed(Expr),
}

struct Rule {
    name: Ident,
    pattern: Tree,
    result: Tree,
    guard: Option<Expr>,
}

fn is_capitalised(ident: &Ident) -> bool {
    ident.to_string().starts_with(char::is_uppercase)
}

impl Parse for Tree {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.parse::<Option<Token![_]>>()?.is_some() {
            return Ok(Self::Any);
        }
        if input.peek(Lit) || input.peek(Token![-]) {
            let sign: Option<Token![-]> = input.parse()?;
            return match input.parse()? {
                Lit::Int(value) => Ok(Self::Literal(quote!(Term::Int(#sign #value)))),
                Lit::Float(value) => Ok(Self::Literal(quote!(Term::Float(#sign #value)))),
                Lit::Bool(value) => Ok(Self::Literal(quote!(Term::Bool(#value)))),
                other => Err(Error::new_spanned(other, "expected a number, `true` or `false`")),
            };
        }
        if input.peek2(syn::token::Paren) && !is_capitalised(&input.fork().parse()?) {
            return Ok(Self::Computed(input.parse()?));
        }
        let name: Ident = input.parse()?;
        if !is_capitalised(&name) {
            let is_constant = input.parse::<Option<Token![@]>>()?.is_some();
            if is_constant && input.parse::<Ident>()? != "Const" {
                return Err(Error::new_spanned(name, "expected `@ Const`"));
            }
            return Ok(Self::Variable { name, is_constant });
        }
        let inner;
        parenthesized!(inner in input);
        let operands: Vec<Tree> =
            Punctuated::<Tree, Token![,]>::parse_terminated(&inner)?.into_iter().collect();
        match operands.as_slice() {
            [Self::Apply { head, operands, .. }] if name == "Once" => {
                Ok(Self::Apply { head: head.clone(), is_once: true, operands: operands.clone() })
            }
            _ => Ok(Self::Apply { head: name, is_once: false, operands }),
        }
    }
}

impl Parse for Rule {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        let pattern = input.parse()?;
        input.parse::<Token![=>]>()?;
        let result = input.parse()?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        Ok(Self { name, pattern, result, guard })
    }
}

impl Tree {
    fn collect_variables(&self, variables: &mut Vec<Ident>) {
        match self {
            Self::Variable { name, .. } if !variables.contains(name) => variables.push(name.clone()),
            Self::Apply { operands, .. } => {
                operands.iter().for_each(|operand| operand.collect_variables(variables))
            }
            _ => {}
        }
    }

    fn commuted_forms(&self) -> Vec<Self> {
        let Self::Apply { head, is_once, operands } = self else { return vec![self.clone()] };
        let mut lists = vec![Vec::new()];
        for forms in operands.iter().map(Self::commuted_forms) {
            let extended = |list: &Vec<Self>| {
                forms.iter().map(|form| [list.clone(), vec![form.clone()]].concat()).collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(extended).collect();
        }
        if COMMUTATIVE.iter().any(|name| head == name) {
            lists.extend(lists.clone().into_iter().map(|list| list.into_iter().rev().collect()));
        }
        lists
            .into_iter()
            .map(|operands| Self::Apply { head: head.clone(), is_once: *is_once, operands })
            .collect()
    }

    /// In prefix order.
    fn terms(&self, variables: &[Ident], is_pattern: bool) -> Result<TokenStream> {
        Ok(match self {
            Self::Any if is_pattern => quote!(Term::Any,),
            Self::Any => return Err(Error::new(Span::call_site(), "a result cannot be `_`")),
            Self::Literal(term) => quote!(#term,),
            Self::Variable { name, is_constant } => {
                let slot = variables.iter().position(|other| other == name);
                let slot =
                    slot.ok_or_else(|| Error::new_spanned(name, "the pattern has no such variable"))? as u8;
                if *is_constant { quote!(Term::Constant(#slot),) } else { quote!(Term::Variable(#slot),) }
            }
            Self::Computed(call) if is_pattern => {
                return Err(Error::new_spanned(call, "a pattern cannot compute"));
            }
            Self::Computed(call) => {
                let function = over_lanes(variables, call);
                quote!(Term::Computed(#function),)
            }
            Self::Apply { head, is_once, operands } => {
                let is_core = Op::from_name(&head.to_string()).is_some();
                let head =
                    if is_core { quote!(Head::Core(Op::#head)) } else { quote!(Head::Math(Math::#head)) };
                let arity = operands.len() as u8;
                let operands = operands.iter().map(|operand| operand.terms(variables, is_pattern));
                let operands = operands.collect::<Result<TokenStream>>()?;
                quote!(Term::Apply { head: #head, arity: #arity, is_once: #is_once }, #operands)
            }
        })
    }
}

/// A closure in which each variable is one lane of what it matched.
fn over_lanes(variables: &[Ident], body: &impl ToTokens) -> TokenStream {
    let slots = 0..variables.len();
    quote!(|_lanes| {
        #(#[allow(unused_variables)] let #variables = _lanes[#slots];)*
        #body
    })
}

fn expand_rule(Rule { name, pattern, result, guard }: &Rule) -> Result<TokenStream> {
    if !matches!(pattern, Tree::Apply { .. }) {
        return Err(Error::new_spanned(name, "a pattern must start with an instruction"));
    }
    let mut variables = Vec::new();
    pattern.collect_variables(&mut variables);
    let mut patterns: Vec<TokenStream> = Vec::new();
    for form in pattern.commuted_forms() {
        let terms = form.terms(&variables, true)?;
        if !patterns.iter().any(|other| other.to_string() == terms.to_string()) {
            patterns.push(terms);
        }
    }
    let (name, count, result) =
        (name.to_string().replace('_', "-"), variables.len(), result.terms(&variables, false)?);
    let guard = guard.as_ref().map(|guard| over_lanes(&variables, guard));
    let guard = guard.map_or(quote!(None), |guard| quote!(Some(#guard)));
    Ok(quote!(Rule::new(#name, #count, &[#(&[#patterns]),*], &[#result], #guard)))
}

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let rules = Punctuated::<Rule, Token![;]>::parse_terminated.parse2(input)?;
    let rules = rules.iter().map(expand_rule).collect::<Result<Vec<_>>>()?;
    Ok(quote!({
        #[allow(unused_imports)]
        use ::spvforge_plugin_api::{Math, grammar::Op, rules::{Head, Rule, Term}};
        const RULES: &[Rule] = &[#(#rules),*];
        RULES
    }))
}
