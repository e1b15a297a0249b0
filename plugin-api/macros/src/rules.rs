//! `rules!`: turns identities into flat arrays of terms, one for each order of commutative operands.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use spvforge_grammar::Op;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, ExprLit, Ident, Lit, Result, Token, braced, parenthesized};

/// The heads that commute and are no opcodes.
const COMMUTATIVE: &[&str] = &["Compare", "SMin", "SMax", "UMin", "UMax", "Distance"];

/// What may follow `name @`, with the term that it makes.
const CLASSES: &[(&str, &str)] =
    &[("Const", "Constant"), ("Scalar", "Scalar"), ("ScalarConst", "ScalarConstant")];

#[derive(Clone)]
enum Tree {
    Any,
    Variable {
        name: Ident,
        term: &'static str,
    },
    Literal(TokenStream),
    Apply {
        head: Ident,
        /// Whether the head was written as a string.
        is_declared: bool,
        is_once: bool,
        is_mirrored: bool,
        name: Option<Ident>,
        operands: Vec<Tree>,
    },
    /// A Rust expression over the constants matched.
    Computed(Expr),
}

/// What the attributes before a rule or a form say.
#[derive(Clone, Default)]
struct Notes {
    help: Vec<String>,
    tags: Vec<Expr>,
}

/// One form of a rule.
struct Rule {
    name: Ident,
    notes: Notes,
    pattern: Tree,
    result: Tree,
    guard: Option<Expr>,
    condition: Option<Expr>,
    needs: Vec<Ident>,
}

fn is_capitalised(ident: &Ident) -> bool {
    ident.to_string().starts_with(char::is_uppercase)
}

fn parse_operands(input: ParseStream<'_>) -> Result<Vec<Tree>> {
    let inner;
    parenthesized!(inner in input);
    Ok(Punctuated::<Tree, Token![,]>::parse_terminated(&inner)?.into_iter().collect())
}

impl Parse for Tree {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.parse::<Option<Token![_]>>()?.is_some() {
            return Ok(Self::Any);
        }
        if input.peek(syn::LitStr) {
            let head = input.parse::<syn::LitStr>()?.parse()?;
            let operands = parse_operands(input)?;
            return Ok(Self::Apply {
                head,
                is_declared: true,
                is_once: false,
                is_mirrored: false,
                name: None,
                operands,
            });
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
            return Self::parse_named(input, name);
        }
        let operands = parse_operands(input)?;
        match operands.as_slice() {
            [inner @ Self::Apply { .. }] if name == "Once" => {
                let mut inner = inner.clone();
                if let Self::Apply { is_once, .. } = &mut inner {
                    *is_once = true;
                }
                Ok(inner)
            }
            _ => Ok(Self::Apply {
                head: name,
                is_declared: false,
                is_once: false,
                is_mirrored: false,
                name: None,
                operands,
            }),
        }
    }
}

impl Notes {
    /// These, and those that come next in the input.
    fn extended(mut self, input: ParseStream<'_>) -> Result<Self> {
        for attribute in input.call(Attribute::parse_outer)? {
            if attribute.path().is_ident("tags") {
                self.tags.push(attribute.parse_args()?);
            } else if let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) =
                &attribute.meta.require_name_value()?.value
                && attribute.path().is_ident("doc")
            {
                self.help.push(line.value().trim().to_owned());
            } else {
                return Err(Error::new_spanned(attribute, "expected a doc comment or `#[tags(..)]`"));
            }
        }
        Ok(self)
    }
}

fn parse_form(input: ParseStream<'_>, name: Ident, notes: Notes) -> Result<Rule> {
    let pattern = input.parse()?;
    input.parse::<Token![=>]>()?;
    let result = input.parse()?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    let condition = input.parse::<Option<Token![where]>>()?.map(|_| input.parse()).transpose()?;
    let mut needs = Vec::new();
    if input.parse::<Option<Token![,]>>()?.is_some() {
        let word: Ident = input.parse()?;
        if word != "needs" {
            return Err(Error::new_spanned(word, "expected `needs`"));
        }
        needs.extend(Punctuated::<Ident, Token![|]>::parse_separated_nonempty(input)?);
    }
    if !input.is_empty() {
        input.parse::<Token![;]>()?;
    }
    Ok(Rule { name, notes, pattern, result, guard, condition, needs })
}

fn parse_rules(input: ParseStream<'_>) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    while !input.is_empty() {
        let (notes, name): (Notes, Ident) = (Notes::default().extended(input)?, input.parse()?);
        if input.parse::<Option<Token![:]>>()?.is_some() {
            rules.push(parse_form(input, name, notes)?);
            continue;
        }
        let forms;
        braced!(forms in input);
        while !forms.is_empty() {
            let notes = notes.clone().extended(&forms)?;
            rules.push(parse_form(&forms, name.clone(), notes)?);
        }
    }
    Ok(rules)
}

impl Tree {
    /// What follows a variable's name.
    fn parse_named(input: ParseStream<'_>, name: Ident) -> Result<Self> {
        if input.parse::<Option<Token![@]>>()?.is_none() {
            return Ok(Self::Variable { name, term: "Variable" });
        }
        if input.peek2(syn::token::Paren) {
            if let Self::Apply { head, is_declared, is_once, is_mirrored, operands, .. } = input.parse()? {
                return Ok(Self::Apply {
                    head,
                    is_declared,
                    is_once,
                    is_mirrored,
                    name: Some(name),
                    operands,
                });
            }
        } else {
            let class: Ident = input.parse()?;
            if let Some(&(_, term)) = CLASSES.iter().find(|(written, _)| class == written) {
                return Ok(Self::Variable { name, term });
            }
        }
        Err(Error::new_spanned(name, "expected `Const`, `Scalar`, `ScalarConst` or an instruction after `@`"))
    }

    fn collect_variables(&self, variables: &mut Vec<Ident>) {
        match self {
            Self::Variable { name, .. } if !variables.contains(name) => variables.push(name.clone()),
            Self::Apply { name, operands, .. } => {
                variables.extend(name.clone().filter(|name| !variables.contains(name)));
                operands.iter().for_each(|operand| operand.collect_variables(variables))
            }
            _ => {}
        }
    }

    fn commuted_forms(&self) -> Vec<Self> {
        let Self::Apply { head, is_declared, is_once, name, operands, .. } = self else {
            return vec![self.clone()];
        };
        let mut lists = vec![Vec::new()];
        for forms in operands.iter().map(Self::commuted_forms) {
            let extended = |list: &Vec<Self>| {
                forms.iter().map(|form| [list.clone(), vec![form.clone()]].concat()).collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(extended).collect();
        }
        let form = |operands, is_mirrored| Self::Apply {
            head: head.clone(),
            is_declared: *is_declared,
            is_once: *is_once,
            is_mirrored,
            name: name.clone(),
            operands,
        };
        let mut forms: Vec<Self> = lists.iter().map(|list| form(list.clone(), false)).collect();
        // Only the module's grammar knows whether a declared one commutes.
        if *is_declared && operands.len() >= 2
            || COMMUTATIVE.iter().any(|name| head == name)
            || Op::from_name(&head.to_string()).is_some_and(Op::is_commutative)
        {
            for mut list in lists.into_iter().filter(|list| list.len() >= 2) {
                list.swap(0, 1);
                forms.push(form(list, true));
            }
        }
        forms
    }

    /// In prefix order.
    fn terms(&self, variables: &[Ident], is_pattern: bool) -> Result<TokenStream> {
        let slot_of = |name: &Ident| {
            let slot = variables.iter().position(|other| other == name);
            slot.map(|slot| slot as u8)
                .ok_or_else(|| Error::new_spanned(name, "the pattern has no such variable"))
        };
        Ok(match self {
            Self::Any if is_pattern => quote!(Term::Any,),
            Self::Any => return Err(Error::new(Span::call_site(), "a result cannot be `_`")),
            Self::Literal(term) => quote!(#term,),
            Self::Variable { name, term } => {
                let term = Ident::new(if is_pattern { term } else { "Variable" }, Span::call_site());
                let slot = slot_of(name)?;
                quote!(Term::#term(#slot),)
            }
            Self::Computed(call) if is_pattern => {
                return Err(Error::new_spanned(call, "a pattern cannot compute"));
            }
            Self::Computed(call) => {
                let function = over_lanes(variables, call);
                quote!(Term::Computed(#function),)
            }
            Self::Apply { head, is_declared, is_once, is_mirrored, name, operands } => {
                let head = match Op::from_name(&head.to_string()) {
                    None if *is_declared => {
                        quote!(Head::Declared { name: stringify!(#head), is_swapped: #is_mirrored })
                    }
                    Some(_) => quote!(Head::Core(Op::#head)),
                    None if head == "Compare" => quote!(Head::Compare { is_mirrored: #is_mirrored }),
                    None => quote!(Head::Math(Math::#head)),
                };
                let name =
                    name.as_ref().map(slot_of).transpose()?.map_or(quote!(None), |slot| quote!(Some(#slot)));
                let arity = operands.len() as u8;
                let operands = operands.iter().map(|operand| operand.terms(variables, is_pattern));
                let operands = operands.collect::<Result<TokenStream>>()?;
                quote!(Term::Apply { head: #head, arity: #arity, is_once: #is_once, name: #name }, #operands)
            }
        })
    }
}

/// A closure in which each variable is one lane of what it matched.
fn over_lanes(variables: &[Ident], body: &impl ToTokens) -> TokenStream {
    let bindings = bind(variables);
    quote!(|_values| { #bindings #body })
}

/// A closure in which each variable is the value that it matched.
fn over_values(variables: &[Ident], body: &Expr) -> TokenStream {
    let bindings = bind(variables);
    quote!(|#[allow(unused_variables)] module, #[allow(unused_variables)] root, _values| { #bindings #body })
}

fn bind(variables: &[Ident]) -> TokenStream {
    let slots = 0..variables.len();
    quote!(#(#[allow(unused_variables)] let #variables = _values[#slots];)*)
}

fn expand_rule(Rule { name, notes, pattern, result, guard, condition, needs }: &Rule) -> Result<TokenStream> {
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
    let condition = condition.as_ref().map(|condition| over_values(&variables, condition));
    let condition = condition.map_or(quote!(None), |condition| quote!(Some(#condition)));
    let (help, tags) = (notes.help.join(" "), &notes.tags);
    let tags = if tags.is_empty() { quote!(0) } else { quote!(#(#tags)|*) };
    Ok(quote!(
        Rule::new(#name, #count, &[#(&[#patterns]),*], &[#result], #guard)
            .restricted(#condition, Permissions::NONE #(.union(Permissions::#needs))*)
            .described(&[#(stringify!(#variables)),*], #help, #tags)
    ))
}

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let rules = parse_rules.parse2(input)?;
    let rules = rules.iter().map(expand_rule).collect::<Result<Vec<_>>>()?;
    Ok(quote!({
        #[allow(unused_imports)]
        use ::spvforge_plugin_api::{Math, grammar::Op, permissions::Permissions, rules::{Head, Rule, Term}};
        const RULES: &[Rule] = &[#(#rules),*];
        RULES
    }))
}
