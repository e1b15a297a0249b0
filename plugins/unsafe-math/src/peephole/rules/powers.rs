//! Powers, roots, exponentials and logarithms. Equal parts of a result are computed once.

use spvforge_plugin_api::prelude::*;

use crate::catalogue::tag::OFF_BY_DEFAULT;

pub const RULES: &[Rule] = rules! {
    /// For the exponents 0.5, 1 to 6 and 8; also as `powr`, `pown` and `exp2(log2(x) * k)`.
    pow_small {
        Pow(x, 2.0) => FMul(x, x), needs Transform;
        Pow(x, 0.5) => Sqrt(x), needs Transform | NoInfs | NoSignedZeros;
        Pow(x, 1.0) => x, needs Transform;
        Pow(x, 3.0) => FMul(FMul(x, x), x), needs Transform;
        Pow(x, 4.0) => FMul(FMul(x, x), FMul(x, x)), needs Transform;
        Pow(x, 5.0) => FMul(FMul(FMul(x, x), FMul(x, x)), x), needs Transform;
        Pow(x, 6.0) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(x, x)), needs Transform;
        Pow(x, 8.0) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(FMul(x, x), FMul(x, x))), needs Transform;

        Powr(x, 2.0) => FMul(x, x), needs Transform | NoNaNs | NoSignedZeros;
        Powr(x, 0.5) => Sqrt(x), needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        Powr(x, 1.0) => x, needs Transform | NoNaNs | NoSignedZeros;
        Powr(x, 3.0) => FMul(FMul(x, x), x), needs Transform | NoNaNs | NoSignedZeros;
        Powr(x, 4.0) => FMul(FMul(x, x), FMul(x, x)), needs Transform | NoNaNs | NoSignedZeros;
        Powr(x, 5.0) => FMul(FMul(FMul(x, x), FMul(x, x)), x), needs Transform | NoNaNs | NoSignedZeros;
        Powr(x, 6.0) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(x, x)), needs Transform | NoNaNs | NoSignedZeros;
        Powr(x, 8.0) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(FMul(x, x), FMul(x, x))), needs Transform | NoNaNs | NoSignedZeros;

        Exp2(FMul(Log2(x), 2.0)) => FMul(x, x), needs Transform | NoNaNs | NoSignedZeros;
        Exp2(FMul(Log2(x), 0.5)) => Sqrt(x), needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        Exp2(FMul(Log2(x), 1.0)) => x, needs Transform | NoNaNs | NoSignedZeros;
        Exp2(FMul(Log2(x), 3.0)) => FMul(FMul(x, x), x), needs Transform | NoNaNs | NoSignedZeros;
        Exp2(FMul(Log2(x), 4.0)) => FMul(FMul(x, x), FMul(x, x)), needs Transform | NoNaNs | NoSignedZeros;
        Exp2(FMul(Log2(x), 5.0)) => FMul(FMul(FMul(x, x), FMul(x, x)), x), needs Transform | NoNaNs | NoSignedZeros;
        Exp2(FMul(Log2(x), 6.0)) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(x, x)), needs Transform | NoNaNs | NoSignedZeros;
        Exp2(FMul(Log2(x), 8.0)) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(FMul(x, x), FMul(x, x))), needs Transform | NoNaNs | NoSignedZeros;

        Pown(x, 2) => FMul(x, x), needs Transform;
        Pown(x, 1) => x, needs Transform;
        Pown(x, 3) => FMul(FMul(x, x), x), needs Transform;
        Pown(x, 4) => FMul(FMul(x, x), FMul(x, x)), needs Transform;
        Pown(x, 5) => FMul(FMul(FMul(x, x), FMul(x, x)), x), needs Transform;
        Pown(x, 6) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(x, x)), needs Transform;
        Pown(x, 8) => FMul(FMul(FMul(x, x), FMul(x, x)), FMul(FMul(x, x), FMul(x, x))), needs Transform;
    }
    pow_of_two {
        Pow(2.0, x)  => Exp2(x), needs Transform;
        Powr(2.0, x) => Exp2(x), needs Transform;
    }
    /// The inner value is used once.
    pow_pow {
        Powr(Once(Powr(x, a @ Const)), b @ Const) => Powr(x, FMul(a, b)), needs Transform | NoNaNs | NoInfs;
        Powr(Once(Exp(x)), y)                     => Exp(FMul(x, y)), needs Transform;
    }
    /// Never for OpenCL's `pow`, which takes a negative base.
    #[tags(OFF_BY_DEFAULT)]
    pow_to_exp_log: Powr(x, y) => Exp2(FMul(Log2(x), y)) if !is_small(y), needs Transform | NoNaNs | NoInfs;
    sqrt_square: FMul(Sqrt(x), Sqrt(x)) => x, needs Transform | NoNaNs | NoSignedZeros;
    /// The square is used once.
    square_sqrt: Sqrt(Once(FMul(x, x))) => FAbs(x), needs Transform;
    exp_log {
        Exp(Log(x))   => x, needs Transform | NoNaNs | NoSignedZeros;
        Log(Exp(x))   => x, needs Transform;
        Exp2(Log2(x)) => x, needs Transform | NoNaNs | NoSignedZeros;
        Log2(Exp2(x)) => x, needs Transform;
    }
    /// The exponentials are used once.
    exp_product {
        FMul(Once(Exp(a)), Once(Exp(b)))   => Exp(FAdd(a, b)), needs Transform;
        FDiv(a, Once(Exp(b)))              => FMul(a, Exp(FNegate(b))), needs Transform | Reciprocal;
        FMul(Once(Exp2(a)), Once(Exp2(b))) => Exp2(FAdd(a, b)), needs Transform;
    }
};

fn is_small(exponent: Scalar) -> bool {
    [0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].contains(&exponent.float())
}
