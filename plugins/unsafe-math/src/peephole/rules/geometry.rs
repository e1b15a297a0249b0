//! Lengths, directions and dot products.

use spvforge_plugin_api::prelude::*;

use super::is_positive;
use crate::catalogue::tag::REORDERS;

pub const RULES: &[Rule] = rules! {
    /// `c` is positive, and the root is used once.
    cmp_length {
        Compare(Once(Length(v)), c @ ScalarConst) => Compare(Dot(v, v), FMul(c, c)) if is_positive(c), needs Transform;
        Compare(Once(Sqrt(x)), c @ Const)         => Compare(x, FMul(c, c)) if is_positive(c), needs Transform | NoNaNs;
        Compare(Once(Distance(a, b)), c @ ScalarConst) => Compare(Dot(FSub(a, b), FSub(a, b)), FMul(c, c))
            if is_positive(c), needs Transform;
    }
    /// Nothing else uses the length.
    length_square {
        FMul(l @ Length(v), l)      => Dot(v, v) where module.use_count(l) == 2, needs Transform;
        FMul(l @ Distance(a, b), l) => Dot(FSub(a, b), FSub(a, b)) where module.use_count(l) == 2, needs Transform;
    }
    /// The inner value is used once.
    spelled_length {
        Sqrt(Once(Dot(v, v)))    => Length(v), needs Transform;
        Length(Once(FSub(a, b))) => Distance(a, b), needs Transform;
    }
    /// The inner values are used once.
    spelled_normalize {
        FDiv(v, Once(Length(v)))                    => Normalize(v), needs Transform | NoNaNs;
        FMul(v, Once(InverseSqrt(Once(Dot(v, v))))) => Normalize(v), needs Transform | NoNaNs;
    }
    /// `c` is positive.
    normalize_twice {
        Normalize(n @ Normalize(_))         => n, needs Transform;
        Normalize(FMul(v, c @ ScalarConst)) => Normalize(v) if is_positive(c), needs Transform;
    }
    /// The inner value is used once.
    #[tags(REORDERS)]
    dot_scale {
        Dot(Once(FMul(v, c1 @ Const)), c2 @ Const)     => Dot(v, FMul(c1, c2)), needs Reassociate;
        FMul(Once(Dot(v, c @ Const)), k @ ScalarConst) => Dot(v, FMul(c, k)), needs Transform;
    }
};
