//! Neutral elements, pairs of constants and cancellations.

use spvforge_plugin_api::prelude::*;

use crate::catalogue::tag::REORDERS;

pub const RULES: &[Rule] = rules! {
    /// Adding -0 and subtracting +0 are exact.
    add_zero {
        FAdd(x, 0.0)  => x, needs NoSignedZeros;
        FSub(x, 0.0)  => x;
        FAdd(x, -0.0) => x;
        FSub(x, -0.0) => x, needs NoSignedZeros;
    }
    /// So every rule on `-x` also takes this spelling.
    zero_minus {
        FSub(0.0, x)  => FNegate(x), needs NoSignedZeros;
        FSub(-0.0, x) => FNegate(x);
    }
    mul_one {
        FMul(x, 1.0)  => x;
        FMul(x, -1.0) => FNegate(x);
        FDiv(x, 1.0)  => x;
    }
    mul_zero {
        FMul(_, 0.0)  => 0.0, needs NoNaNs | NoInfs | NoSignedZeros;
        FDiv(0.0, _)  => 0.0, needs NoNaNs | NoInfs | NoSignedZeros;
        FMul(_, -0.0) => 0.0, needs NoNaNs | NoInfs | NoSignedZeros;
        Dot(_, 0.0)   => 0.0, needs NoNaNs | NoInfs | NoSignedZeros;
    }
    self_cancel {
        FSub(x, x) => 0.0, needs NoNaNs | NoInfs;
        FDiv(x, x) => 1.0, needs NoNaNs | NoInfs;
    }
    fma_zero {
        Fma(x, y, 0.0) => FMul(x, y), needs NoSignedZeros;
        Fma(0.0, _, y) => y, needs NoNaNs | NoInfs | NoSignedZeros;
        Fma(_, 0.0, y) => y, needs NoNaNs | NoInfs | NoSignedZeros;
        Mad(x, y, 0.0) => FMul(x, y), needs NoSignedZeros;
        Mad(0.0, _, y) => y, needs NoNaNs | NoInfs | NoSignedZeros;
        Mad(_, 0.0, y) => y, needs NoNaNs | NoInfs | NoSignedZeros;
    }
    /// Any two nested sums or differences too. The new constant must neither overflow nor underflow.
    #[tags(REORDERS)]
    two_constants {
        FMul(FMul(x, c1 @ Const), c2 @ Const) => FMul(x, FMul(c1, c2)), needs Reassociate;
        FAdd(FAdd(x, c1 @ Const), c2 @ Const) => FAdd(x, FAdd(c1, c2)), needs Reassociate;
        FAdd(FSub(x, c1 @ Const), c2 @ Const) => FAdd(x, FSub(c2, c1)), needs Reassociate;
        FAdd(FSub(c1 @ Const, x), c2 @ Const) => FSub(FAdd(c1, c2), x), needs Reassociate;
        FSub(FAdd(x, c1 @ Const), c2 @ Const) => FAdd(x, FSub(c1, c2)), needs Reassociate;
        FSub(FSub(x, c1 @ Const), c2 @ Const) => FSub(x, FAdd(c1, c2)), needs Reassociate;
        FSub(FSub(c1 @ Const, x), c2 @ Const) => FSub(FSub(c1, c2), x), needs Reassociate;
        FSub(c2 @ Const, s @ FAdd(x, c1 @ Const)) => FSub(FSub(c2, c1), x) where pays(module, c2, s), needs Reassociate;
        FSub(c2 @ Const, s @ FSub(x, c1 @ Const)) => FSub(FAdd(c2, c1), x) where pays(module, c2, s), needs Reassociate;
        FSub(c2 @ Const, s @ FSub(c1 @ Const, x)) => FAdd(x, FSub(c2, c1)) where pays(module, c2, s), needs Reassociate;
    }
    #[tags(REORDERS)]
    add_sub_cancel {
        FSub(FAdd(b, x), x) => b, needs Reassociate | NoSignedZeros;
        FSub(x, FAdd(x, b)) => FNegate(b), needs Reassociate | NoSignedZeros;
        FAdd(FSub(b, x), x) => b, needs Reassociate | NoSignedZeros;
        FSub(x, FSub(x, b)) => b, needs Reassociate | NoSignedZeros;
    }
    #[tags(REORDERS)]
    add_negate {
        FAdd(FNegate(b), d) => FSub(d, b);
        FSub(d, FNegate(b)) => FAdd(d, b);
    }
    /// The sum is used once.
    negate_sum {
        FNegate(Once(FSub(a, b)))         => FSub(b, a), needs NoSignedZeros;
        FNegate(Once(FAdd(x, c @ Const))) => FSub(FNegate(c), x), needs NoSignedZeros;
    }
    /// The product is used once. A constant takes the sign, or else a scalar.
    negate_mul {
        FNegate(Once(FMul(c @ Const, b)))  => FMul(b, FNegate(c));
        FNegate(Once(FMul(a @ Scalar, b))) => FMul(FNegate(a), b);
        FNegate(Once(FMul(a, b)))          => FMul(FNegate(a), b);
    }
    /// `c` is the sign bit, and the inner values are used once. A negation may flush or quieten what the bits kept.
    xor_sign: Bitcast(Once(BitwiseXor(Once(Bitcast(x)), c @ Const))) => FNegate(x)
        if c.bits == c.sign_bit() && c.width == x.width, needs NoNaNs | Transform;
    div_mul_cancel {
        FMul(FDiv(a, b), b)            => a, needs Transform | NoNaNs | NoInfs;
        FMul(FMul(a, FDiv(1.0, b)), b) => a, needs Transform | NoNaNs | NoInfs;
        FDiv(FMul(a, b), b)            => a, needs Transform | NoNaNs | NoInfs;
    }
};

/// `0 - sum` is a negation, which costs a GPU nothing. A second sum beside a shared one would.
fn pays(module: &Module, minuend: Id, sum: Id) -> bool {
    module.use_count(sum) == 1 || !crate::shapes::is_number(module, minuend, 0.0)
}
