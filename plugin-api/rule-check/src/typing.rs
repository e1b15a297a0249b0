//! Works out whether each term of a rule is a bool, an integer or a float.

use spvforge_plugin_api::grammar::Op;
use spvforge_plugin_api::rules::{Head, Rule, Term, float_comparisons, mirrored};
use spvforge_plugin_api::{Kind, Math};

/// What a pattern demands of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub kind: Kind,
    pub is_constant: bool,
    pub is_same_in_all_lanes: bool,
}

/// One reading of a pattern and its result. Each `_` has become a variable, each name for an instruction that
/// instruction, and `Compare` one comparison.
#[derive(Clone, Debug)]
pub struct Typed {
    pub pattern: Vec<(Term, Kind)>,
    pub result: Vec<(Term, Kind)>,
    /// `None` for the name of an instruction.
    pub variables: Vec<Option<Variable>>,
}

struct Typer {
    terms: Vec<(Term, Kind)>,
    variables: Vec<Option<Variable>>,
    named: Vec<(u8, Vec<(Term, Kind)>)>,
    comparison: Op,
}

impl Typed {
    /// Every reading of one of the rule's patterns.
    ///
    /// # Panics
    /// If the result has another type than the pattern.
    pub fn all(rule: &Rule, pattern: &[Term]) -> Vec<Self> {
        let compares =
            pattern.iter().any(|term| matches!(term, Term::Apply { head: Head::Compare { .. }, .. }));
        let comparisons = float_comparisons().take(if compares { usize::MAX } else { 1 });
        let readings = comparisons
            .flat_map(|comparison| [Kind::Bool, Kind::Int, Kind::Float].map(|kind| (comparison, kind)));
        readings.filter_map(|(comparison, kind)| Self::new(rule, pattern, comparison, kind)).collect()
    }

    fn new(rule: &Rule, mut pattern: &[Term], comparison: Op, kind: Kind) -> Option<Self> {
        let mut typer =
            Typer { terms: Vec::new(), variables: vec![None; rule.variables], named: Vec::new(), comparison };
        typer.add(&mut pattern, kind)?;
        let pattern = std::mem::take(&mut typer.terms);
        // A cast can be read both ways, and only the result tells which is meant.
        let is_cast = matches!(pattern[0].0, Term::Apply { head: Head::Core(Op::Bitcast), .. });
        let fits = typer.add(&mut &*rule.result, kind).is_some();
        assert!(fits || is_cast, "{} changes the type", rule.name);
        fits.then_some(Self { pattern, result: typer.terms, variables: typer.variables })
    }

    pub fn has(&self, test: impl Fn(Term, Kind) -> bool) -> bool {
        self.pattern.iter().chain(&self.result).any(|&(term, kind)| test(term, kind))
    }
}

impl Typer {
    fn add(&mut self, terms: &mut &[Term], kind: Kind) -> Option<()> {
        let mut term = *terms.split_off_first()?;
        match &mut term {
            Term::Any => {
                term = Term::Variable(self.variables.len() as u8);
                self.variables.push(None);
            }
            Term::Variable(slot) => {
                if let Some((_, tree)) = self.named.iter().find(|(name, _)| name == slot) {
                    self.terms.extend(tree);
                    return (tree[0].1 == kind).then_some(());
                }
            }
            Term::Apply { head, .. } => {
                if let Head::Compare { is_mirrored } = *head {
                    *head = Head::Core(if is_mirrored { mirrored(self.comparison) } else { self.comparison });
                }
            }
            _ => {}
        }
        let start = self.terms.len();
        self.terms.push((term, kind));
        let own = match term {
            Term::Variable(slot) | Term::Constant(slot) | Term::Scalar(slot) | Term::ScalarConstant(slot) => {
                let free = Variable { kind, is_constant: false, is_same_in_all_lanes: false };
                let variable = self.variables[usize::from(slot)].get_or_insert(free);
                variable.is_constant |= matches!(term, Term::Constant(_) | Term::ScalarConstant(_));
                variable.is_same_in_all_lanes |= matches!(term, Term::Scalar(_) | Term::ScalarConstant(_));
                variable.kind
            }
            Term::Int(_) => Kind::Int,
            Term::Float(_) => Kind::Float,
            Term::Bool(_) => Kind::Bool,
            Term::Apply { head, arity, name, .. } => {
                (0..arity.into()).try_for_each(|at| self.add(terms, operand_kind(head, at, kind)))?;
                if let Some(name) = name {
                    self.name(name, start);
                }
                result_kind(head).unwrap_or(kind)
            }
            _ => kind,
        };
        (own == kind).then_some(())
    }

    /// Names the tree from `start` on. In a commuted form the name has been mentioned already.
    fn name(&mut self, name: u8, start: usize) {
        let tree = self.terms[start..].to_vec();
        let is_mention = |term: Term| matches!(term, Term::Variable(slot) if slot == name);
        self.terms = self
            .terms
            .iter()
            .flat_map(|&entry| if is_mention(entry.0) { tree.clone() } else { vec![entry] })
            .collect();
        self.variables[usize::from(name)] = None;
        self.named.push((name, tree));
    }
}

fn spelling(head: Head) -> String {
    match head {
        Head::Core(op) => format!("{op:?}").trim_start_matches("Op").to_owned(),
        Head::Math(function) => format!("{function:?}"),
        Head::Declared { name, .. } => panic!("only the interpreter can run `{name}`: use a file test"),
        Head::Compare { .. } => unreachable!("a reading has a definite comparison"),
    }
}

/// The kind of each operand, given that of the result.
fn operand_kind(head: Head, position: usize, result: Kind) -> Kind {
    let name = spelling(head);
    match head {
        Head::Core(Op::Select) if position == 0 => Kind::Bool,
        Head::Core(Op::Select) => result,
        Head::Core(Op::Bitcast) if result == Kind::Float => Kind::Int,
        Head::Core(Op::Bitcast | Op::ConvertFToS | Op::ConvertFToU | Op::VectorTimesScalar | Op::Dot) => {
            Kind::Float
        }
        Head::Core(Op::IsNan | Op::Ordered | Op::Unordered) => Kind::Float,
        Head::Core(_) if name.starts_with("Logical") => Kind::Bool,
        Head::Core(_) if name.starts_with('F') => Kind::Float,
        Head::Math(Math::Pown) if position == 1 => Kind::Int,
        Head::Math(
            Math::SAbs | Math::SMin | Math::SMax | Math::SClamp | Math::UMin | Math::UMax | Math::UClamp,
        ) => Kind::Int,
        Head::Math(_) => Kind::Float,
        _ => Kind::Int,
    }
}

/// `None` if it may have several.
fn result_kind(head: Head) -> Option<Kind> {
    match head {
        Head::Core(Op::Select | Op::Bitcast) => None,
        Head::Core(Op::ConvertFToS | Op::ConvertFToU) => Some(Kind::Int),
        Head::Core(Op::ConvertSToF | Op::ConvertUToF) => Some(Kind::Float),
        Head::Core(Op::IsNan | Op::Ordered | Op::Unordered) => Some(Kind::Bool),
        _ if ["Equal", "Than"].iter().any(|word| spelling(head).contains(word)) => Some(Kind::Bool),
        _ => Some(operand_kind(head, 0, Kind::Int)),
    }
}
