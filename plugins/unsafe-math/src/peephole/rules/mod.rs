//! The identities, by topic. Within a topic, and from one topic to the next, earlier rules are tried first.
//!
//! "Once" in a note means that nothing else uses the value.

pub mod comparisons;
pub mod geometry;
pub mod identities;
pub mod powers;
pub mod products;
pub mod quotients;
pub mod selections;

use spvforge_plugin_api::Scalar;

fn is_positive(constant: Scalar) -> bool {
    constant.is_ordinary() && constant.float() > 0.0
}

fn is_negative(constant: Scalar) -> bool {
    constant.is_ordinary() && constant.float() < 0.0
}
