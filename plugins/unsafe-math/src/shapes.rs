//! Small questions about float code that several rules ask.

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::{Draft, Head, Part};

/// A value with more users than this is not worth following.
const MAX_USERS: usize = 16;

/// The two operands, if the value is that operation.
pub fn operands_of(module: &Module, value: Id, op: Op) -> Option<[Id; 2]> {
    module.operation(value).filter(|found| found.is(op))?.operands().try_into().ok()
}

pub fn is_product(module: &Module, value: Id) -> bool {
    operands_of(module, value, Op::FMul).is_some()
}

/// The operands, if the value is one of these functions.
pub fn call_of(module: &Module, value: Id, functions: &[Math]) -> Option<Args> {
    let found = module.operation(value)?;
    matches!(found.head, Head::Math(function) if functions.contains(&function))
        .then(|| Args::from_slice(found.operands()))
}

/// Whether it is a float constant, and `holds` of each lane.
pub fn is_constant_where(module: &Module, value: Id, holds: impl Fn(f64) -> bool) -> bool {
    let holds = |lane: &Scalar| lane.kind == Kind::Float && holds(lane.float());
    module
        .scalar(value)
        .map_or_else(|| module.lanes(value).is_some_and(|lanes| lanes.iter().all(holds)), |lane| holds(&lane))
}

/// Zeros of either sign are equal here. The dividend of a reciprocal instruction is 1.
pub fn is_number(module: &Module, value: Id, number: f64) -> bool {
    value.is_none() && number == 1.0 || is_constant_where(module, value, |lane| lane == number)
}

pub fn lane_count(module: &Module, value: Id) -> u32 {
    module.type_of(value).numeric().map_or(1, |numeric| numeric.lanes)
}

pub fn sole_user(module: &Module, value: Id) -> Option<Id> {
    (module.use_count(value) == 1).then(|| module.uses(value)[0].user)
}

/// What uses the value, directly or once it is spread over a vector. `None` if that is too much.
pub fn consumers(module: &Module, value: Id) -> Option<Args> {
    let (mut found, mut next) = (Args::from_elem(value, 1), 0);
    let is_carrier = |id: Id| {
        id == value
            || matches!(module.op(id), Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle)
    };
    while let Some(&id) = found.get(next) {
        next += 1;
        if is_carrier(id) {
            if found.len() + module.use_count(id) as usize > MAX_USERS {
                return None;
            }
            for user in module.uses(id).into_iter().map(|found| found.user) {
                if !found.contains(&user) {
                    found.push(user);
                }
            }
        }
    }
    found.retain(|&mut id| !is_carrier(id));
    Some(found)
}

/// A term of a sum.
#[derive(Clone, Copy)]
pub struct Signed {
    pub part: Part,
    pub is_negative: bool,
}

impl Signed {
    /// Adds them from the first to the last, with no negation.
    pub fn sum(draft: &mut Draft, terms: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut terms = terms.into_iter();
        let first = terms.next()?;
        terms.try_fold(first, |sum, term| {
            let part = match (sum.is_negative, term.is_negative) {
                (false, true) => draft.binary(Op::FSub, sum.part, term.part),
                (true, false) => draft.binary(Op::FSub, term.part, sum.part),
                _ => draft.binary(Op::FAdd, sum.part, term.part),
            };
            Some(Self { part: part?, is_negative: sum.is_negative && term.is_negative })
        })
    }

    pub fn value(self, draft: &mut Draft) -> Option<Part> {
        if self.is_negative { draft.negate(self.part) } else { Some(self.part) }
    }
}

/// Multiplies the scalars first, so that a vector is multiplied by them only once.
pub fn product(draft: &mut Draft, factors: &mut [Part]) -> Option<Part> {
    factors.sort_by_key(|&factor| draft.lanes(factor));
    let (&first, rest) = factors.split_first()?;
    rest.iter().try_fold(first, |product, &factor| draft.binary(Op::FMul, product, factor))
}
