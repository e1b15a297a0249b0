//! Fewer and cheaper divisions.

use spvforge_plugin_api::prelude::*;

use crate::catalogue::tag::{OFF_BY_DEFAULT, REORDERS};

pub const RULES: &[Rule] = rules! {
    /// For any number of terms, each used once. A quotient may be spelled with a reciprocal.
    #[tags(REORDERS | OFF_BY_DEFAULT)]
    common_multiplier {
        FAdd(Once(FDiv(Once(FMul(a, m)), d)), Once(FDiv(Once(FMul(b, m)), e)))
            => FMul(m, FAdd(FDiv(a, d), FDiv(b, e))), needs Transform;
        FAdd(Once(FMul(m, s @ FAdd(_, _))), Once(FDiv(Once(FMul(b, m)), e)))
            => FMul(m, FAdd(s, FDiv(b, e))), needs Transform;
        FAdd(Once(FDiv(Once(FMul(a, m)), d)), Once(FMul(Once(FMul(b, m)), r @ FDiv(1.0, _))))
            => FMul(m, FAdd(FDiv(a, d), FMul(b, r))), needs Transform;
        FAdd(Once(FMul(Once(FMul(a, m)), q @ FDiv(1.0, _))), Once(FMul(Once(FMul(b, m)), r @ FDiv(1.0, _))))
            => FMul(m, FAdd(FMul(a, q), FMul(b, r))), needs Transform;
        FAdd(Once(FMul(m, s @ FAdd(_, _))), Once(FMul(Once(FMul(b, m)), r @ FDiv(1.0, _))))
            => FMul(m, FAdd(s, FMul(b, r))), needs Transform;
    }
    /// The quotients are used once.
    #[tags(REORDERS)]
    common_divisor {
        FAdd(Once(FDiv(a, d)), Once(FDiv(b, d))) => FDiv(FAdd(a, b), d), needs Transform | NoNaNs;
        FSub(Once(FDiv(a, d)), Once(FDiv(b, d))) => FDiv(FSub(a, b), d), needs Transform | NoNaNs;
    }
    /// The quotients are used once, and `b` is not `d`. `b * d` may overflow.
    #[tags(REORDERS | OFF_BY_DEFAULT)]
    sum_fractions {
        FAdd(Once(FDiv(a, b)), Once(FDiv(c, d))) => FMul(FAdd(FMul(a, d), FMul(c, b)), FDiv(1.0, FMul(b, d)))
            where b != d, needs Transform | Reciprocal | NoInfs;
        FAdd(Once(FDiv(a, b)), Once(FMul(c, FDiv(1.0, d)))) => FMul(FAdd(FMul(a, d), FMul(c, b)), FDiv(1.0, FMul(b, d)))
            where b != d, needs Transform | Reciprocal | NoInfs;
        FAdd(Once(FMul(a, FDiv(1.0, b))), Once(FMul(c, FDiv(1.0, d)))) => FMul(FAdd(FMul(a, d), FMul(c, b)), FDiv(1.0, FMul(b, d)))
            where b != d, needs Transform | Reciprocal | NoInfs;
    }
    #[tags(REORDERS)]
    div_div {
        FDiv(1.0, FDiv(1.0, b)) => b, needs Transform | Reciprocal;
        FDiv(a, FDiv(1.0, b))   => FMul(a, b), needs Transform | Reciprocal;
    }
    div_rsqrt {
        FDiv(1.0, InverseSqrt(x))       => Sqrt(x), needs Transform | Reciprocal;
        FDiv(c @ Const, InverseSqrt(x)) => FMul(Sqrt(x), c), needs Transform | Reciprocal;
    }
    /// The root is used once.
    div_sqrt {
        FDiv(1.0, Once(Sqrt(x))) => InverseSqrt(x), needs Transform | Reciprocal;
        FDiv(a, Once(Sqrt(x)))   => FMul(a, InverseSqrt(x)), needs Transform | Reciprocal;
    }
    /// The sum is used once. Not for doubles.
    add_div {
        FDiv(Once(FAdd(a, y)), y) => FAdd(FDiv(a, y), 1.0) if y.width < 64, needs Transform;
        FDiv(Once(FSub(a, y)), y) => FSub(FDiv(a, y), 1.0) if y.width < 64, needs Transform;
        FDiv(Once(FSub(y, a)), y) => FSub(1.0, FDiv(a, y)) if y.width < 64, needs Transform;
    }
    div_to_rcp {
        FDiv(x, c @ Const) => FMul(x, FDiv(1.0, c)) if c.width < 64 && is_power_of_two(c);
        FDiv(x, c @ Const) => FMul(x, FDiv(1.0, c)) if c.width < 64, needs Reciprocal;
    }
};

/// Its reciprocal must be normal too.
fn is_power_of_two(constant: Scalar) -> bool {
    const FRACTION: u64 = (1 << 52) - 1;
    let reciprocal = Scalar::from_float(constant.width, 1.0 / constant.float());
    constant.is_ordinary() && reciprocal.is_ordinary() && constant.float().to_bits() & FRACTION == 0
}
