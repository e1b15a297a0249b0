//! Runs both sides of every simplifier rule: on all values if they are few, and otherwise on edge values.

mod evaluate;

use evaluate::{Machine, Value, operand_kind, result_kind};
use spvforge_plugin_api::rules::{Rule, Term, is_pow2, log2};
use spvforge_plugin_api::{Kind, Scalar, rules};

/// For one form of a rule at one width. More combinations than this are sampled.
const MAX_CASES: usize = 1 << 16;

/// A rule with the kind of each term, and a variable for each `_`.
#[derive(Default)]
struct Typed {
    /// The pattern, then the result.
    terms: Vec<(Term, Kind)>,
    variables: Vec<Option<Kind>>,
}

impl Typed {
    /// `None` if the pattern cannot give this kind.
    fn new(rule: &Rule, pattern: &[Term], kind: Kind) -> Option<Self> {
        let mut typed = Self { variables: vec![None; rule.variables], ..Self::default() };
        typed.add(&mut &*pattern, kind)?;
        typed.add(&mut &*rule.result, kind).unwrap_or_else(|| panic!("{} changes the type", rule.name));
        Some(typed)
    }

    fn add(&mut self, terms: &mut &[Term], kind: Kind) -> Option<()> {
        let mut term = *terms.split_off_first()?;
        if let Term::Any = term {
            term = Term::Variable(self.variables.len() as u8);
            self.variables.push(None);
        }
        self.terms.push((term, kind));
        let own = match term {
            Term::Variable(slot) | Term::Constant(slot) => {
                *self.variables[usize::from(slot)].get_or_insert(kind)
            }
            Term::Int(_) => Kind::Int,
            Term::Float(_) => Kind::Float,
            Term::Bool(_) => Kind::Bool,
            Term::Apply { head, arity, .. } => {
                (0..arity.into()).try_for_each(|at| self.add(terms, operand_kind(head, at, kind)))?;
                result_kind(head).unwrap_or(kind)
            }
            _ => kind,
        };
        (own == kind).then_some(())
    }

    fn is_constant(&self, variable: usize) -> bool {
        self.terms
            .iter()
            .any(|(term, _)| matches!(term, Term::Constant(slot) if usize::from(*slot) == variable))
    }
}

fn values(machine: Machine, kind: Kind, is_exhaustive: bool) -> Vec<Value> {
    let width = i128::from(machine.width);
    match kind {
        Kind::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Kind::Int if is_exhaustive => (0..1 << width).map(|value| machine.int(value)).collect(),
        Kind::Int => {
            let (top, root, pattern) = (1 << (width - 1), 1 << (width / 2), 0x5a3c_96e1_d2b4_7869);
            let small = [0, 1, 2, 3, 4, 7, 8, -1, -2, -4, -8, width / 2, width - 1, width];
            let large = [top, top - 1, top + 1, top / 2, root, root - 1, -root, pattern];
            small.into_iter().chain(large).map(|value| machine.int(value)).collect()
        }
        Kind::Float => {
            let limits = match machine.width {
                32 => [f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX].map(f64::from),
                _ => [f64::from_bits(1), f64::MIN_POSITIVE, f64::MAX],
            };
            let sizes = [0.0, 0.1, 0.5, 1.0, 2.5, 3.0, 3e9, f64::INFINITY].into_iter().chain(limits);
            sizes.flat_map(|size| [size, -size]).chain([f64::NAN]).map(|value| machine.float(value)).collect()
        }
    }
}

/// How many cases passed the guard and were defined, or the first on which the sides differ.
fn compare(rule: &Rule, typed: &Typed, machine: Machine) -> Result<usize, String> {
    let count = typed.variables.len();
    let is_exhaustive = machine.width == 8 && count <= 2;
    let choices: Vec<_> =
        typed.variables.iter().flatten().map(|&kind| values(machine, kind, is_exhaustive)).collect();
    let is_constant: Vec<_> = (0..count).map(|variable| typed.is_constant(variable)).collect();
    let total: usize = choices.iter().map(Vec::len).product();
    let (mut variables, mut lanes, mut compared) = (Vec::new(), Vec::new(), 0);
    for case in 0..total.min(MAX_CASES) {
        // A large prime stride spreads a sample over all the combinations.
        let mut rest = (case as u64 * 1_000_003 % total as u64) as usize;
        variables.clear();
        lanes.clear();
        for (choice, &is_constant) in choices.iter().zip(&is_constant) {
            let value = choice[rest % choice.len()];
            rest /= choice.len();
            variables.push(value);
            // A guard sees the bits of constants only.
            let lane = machine.scalar(value);
            lanes.push(if is_constant { lane } else { Scalar { bits: 0, ..lane } });
        }
        if rule.guard.is_some_and(|guard| !guard(&lanes)) {
            continue;
        }
        let mut terms = &typed.terms[..];
        let Some(before) = machine.run(&mut terms, &variables, &lanes) else { continue };
        let after = machine.run(&mut terms, &variables, &lanes);
        if after != Some(before) {
            let (name, width) = (rule.name, machine.width);
            return Err(format!("{name} turns {before:?} into {after:?} for {variables:?} at {width} bits"));
        }
        compared += 1;
    }
    Ok(compared)
}

fn check(rule: &Rule) -> Result<(), String> {
    for pattern in rule.patterns {
        let kinds = [Kind::Bool, Kind::Int, Kind::Float];
        let typings: Vec<_> = kinds.into_iter().filter_map(|kind| Typed::new(rule, pattern, kind)).collect();
        if typings.is_empty() {
            return Err(format!("{} fits no type", rule.name));
        }
        for typed in &typings {
            let has_floats = typed.terms.iter().any(|&(_, kind)| kind == Kind::Float);
            for &width in if has_floats { &[32, 64][..] } else { &[8, 32, 64] } {
                if compare(rule, typed, Machine { width })? == 0 {
                    return Err(format!("{} never applies at {width} bits", rule.name));
                }
            }
        }
    }
    Ok(())
}

#[test]
fn every_rule_keeps_every_defined_result() {
    let all: Vec<_> = spvforge_opt_levels_passes::simplifier_rules().collect();
    assert!(!all.is_empty());
    let failures: Vec<String> = all.into_iter().filter_map(|rule| check(rule).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn wrong_rules_are_caught() {
    const WRONG: &[Rule] = rules! {
        rounds_down:       SDiv(x, c @ Const) => ShiftRightArithmetic(x, log2(c)) if is_pow2(c);
        forgets_overflow:  SLessThan(x, IAdd(x, 1)) => true;
        loses_minus_zero:  FAdd(x, 0.0) => x;
        loses_nan:         FOrdEqual(x, x) => true;
        reassociates:      FAdd(FAdd(x, a), b) => FAdd(x, FAdd(a, b));
        becomes_undefined: IMul(x, 0) => UMod(0, x);
    };
    for rule in WRONG {
        let message = check(rule).expect_err(rule.name);
        assert!(message.contains(" turns "), "{message}");
    }
}

#[test]
fn a_guard_that_never_holds_is_caught() {
    const IDLE: &[Rule] = rules! { idle: IAdd(x, c @ Const) => x if is_pow2(c) && c.bits == 0; };
    assert_eq!(check(&IDLE[0]), Err("idle never applies at 8 bits".to_owned()));
}
