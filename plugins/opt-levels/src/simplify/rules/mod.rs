//! The identities, by topic. Each is exact, and its result is no larger than what it frees.

mod arithmetic;
mod bits;
mod comparisons;
mod floats;
mod logic;

use spvforge_plugin_api::Scalar;
use spvforge_plugin_api::rules::Rule;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    [arithmetic::RULES, bits::RULES, comparisons::RULES, floats::RULES, logic::RULES].into_iter().flatten()
}

/// Whether a shift by this much is defined.
fn fits(shift: Scalar, shifted: Scalar) -> bool {
    shift.bits < shifted.width.into()
}
