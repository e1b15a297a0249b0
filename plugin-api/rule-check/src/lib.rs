//! Tests a [`Rule`] by running both of its sides, on all values if they are few and otherwise on ordinary and
//! edge values, at each width. A `where` condition is taken to hold.
//!
//! ```
//! use spvforge_plugin_api::rules;
//!
//! let rules = rules! {
//!     careless: FMul(_, 0.0) => 0.0, needs NoNaNs | NoInfs;
//!     careful:  FMul(_, 0.0) => 0.0, needs NoNaNs | NoInfs | NoSignedZeros;
//! };
//! assert!(spvforge_rule_check::check(&rules[0]).is_err());
//! assert!(spvforge_rule_check::check(&rules[1]).is_ok());
//! ```
//!
//! | The rule needs | The sides may differ |
//! |---|---|
//! | nothing | only in which NaN they give, and where the pattern is undefined |
//! | `NoNaNs`, `NoInfs` | where the pattern takes or makes such a value |
//! | `NoSignedZeros` | in the sign of a zero |
//! | any other | by rounding, which includes overflow, underflow and the sign of a zero. So they are run on ordinary doubles, where they must be close, and must agree on poles and on leaving a function's domain |

mod cases;
mod evaluate;
mod typing;

use cases::Cases;
use evaluate::{Machine, Run, Seen, Value};
use spvforge_plugin_api::permissions::Permissions;
use spvforge_plugin_api::rules::Rule;
use spvforge_plugin_api::{Kind, Scalar};
pub use typing::{Typed, Variable};

/// For one reading of a rule at one width. More combinations than this are sampled.
const MAX_CASES: u128 = 1 << 16;
/// The same for a rule that may round, each of whose many forms and comparisons is a reading.
const MAX_ROUNDED_CASES: u128 = 1 << 12;
/// How many combinations a witness is chosen from.
const MAX_WITNESSES: u128 = 1 << 8;
/// Relative to the greatest value on the way.
const TOLERANCE: f64 = 1e-12;

fn may_round(needs: Permissions) -> bool {
    [Permissions::Reciprocal, Permissions::Contract, Permissions::Reassociate]
        .into_iter()
        .any(|one| needs.contains(one))
}

fn is_excused(needs: Permissions, seen: Seen, before: Value, after: Option<Value>) -> bool {
    let is_assumed_away = seen.nan && needs.contains(Permissions::NoNaNs)
        || seen.infinity && needs.contains(Permissions::NoInfs);
    is_assumed_away
        || match (before, after) {
            (Value::Float(a), Some(Value::Float(b))) if may_round(needs) => {
                (a - b).abs() <= TOLERANCE * seen.largest
            }
            (Value::Float(a), Some(Value::Float(b))) => a == b && needs.contains(Permissions::NoSignedZeros),
            _ => false,
        }
}

fn guard_holds(rule: &Rule, cases: &Cases<'_>) -> bool {
    rule.guard.is_none_or(|guard| cases.visible[..cases.lanes()].iter().all(|lane| guard(lane)))
}

/// How many cases passed the guard and agreed, or the first on which the sides differ.
fn compare(rule: &Rule, typed: &Typed, machine: Machine) -> Result<usize, String> {
    let may_round = may_round(rule.needs);
    let (mut cases, mut agreed) = (Cases::new(typed, machine, !may_round), 0);
    for number in 0..cases.count().min(if may_round { MAX_ROUNDED_CASES } else { MAX_CASES }) {
        cases.choose(number);
        if !guard_holds(rule, &cases) {
            continue;
        }
        let mut run = Run { machine, inputs: &cases.inputs, visible: &cases.visible, seen: Seen::default() };
        let Some(before) = run.tree(&mut &*typed.pattern, 0) else { continue };
        let (seen, after) = (run.seen, run.tree(&mut &*typed.result, 0));
        if after != Some(before) && !is_excused(rule.needs, seen, before, after) {
            let (name, inputs, width) = (rule.name, &cases.inputs[..cases.lanes()], machine.width);
            return Err(format!(
                "{name} ({rule}) turns {before:?} into {after:?} for {inputs:?} at {width} bits"
            ));
        }
        agreed += usize::from(after == Some(before) || !seen.nan && !seen.infinity);
    }
    Ok(agreed)
}

/// Fails, with an example, if the sides differ more than the rule's permissions allow; or if it never applies.
pub fn check(rule: &Rule) -> Result<(), String> {
    for pattern in rule.patterns {
        let readings = Typed::all(rule, pattern);
        if readings.is_empty() {
            return Err(format!("{} fits no type", rule.name));
        }
        for typed in &readings {
            let has_floats = typed.has(|_, kind| kind == Kind::Float);
            let widths = if has_floats { [16, 32, 64] } else { [8, 32, 64] };
            let agreed =
                widths.map(|width| compare(rule, typed, Machine { width, is_wide: may_round(rule.needs) }));
            // A rule may leave out one width on purpose.
            if agreed.into_iter().collect::<Result<Vec<_>, _>>()?.iter().filter(|&&count| count > 0).count()
                < 2
            {
                return Err(format!("{} hardly ever applies", rule.name));
            }
        }
    }
    Ok(())
}

/// Values for the rule's constants, by variable, of which its guard says `verdict`. They are neither 0 nor ±1, nor
/// equal in size, if that is possible. A test can make a module of them.
pub fn witness(rule: &Rule, typed: &Typed, width: u32, verdict: bool) -> Option<Vec<Scalar>> {
    let mut cases = Cases::new(typed, Machine { width, is_wide: false }, false);
    let constants = || {
        typed
            .variables
            .iter()
            .enumerate()
            .filter(|(_, variable)| variable.is_some_and(|variable| variable.is_constant))
    };
    let fitting = (0..cases.count().min(MAX_WITNESSES)).filter_map(|number| {
        cases.choose(number);
        (rule.guard.is_none_or(|guard| guard(&cases.visible[0])) == verdict).then(|| cases.visible[0].clone())
    });
    fitting.max_by_key(|values| {
        let mut sizes: Vec<u64> = constants().map(|(slot, _)| values[slot].float().abs().to_bits()).collect();
        sizes.retain(|&size| size != 0 && size != 1.0_f64.to_bits());
        sizes.sort_unstable();
        sizes.dedup();
        sizes.len()
    })
}
