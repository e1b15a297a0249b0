//! Comparisons, and the functions that compare with an edge. `cmp` is any of the twelve.

use spvforge_plugin_api::prelude::*;

use super::{is_negative, is_positive};

pub const RULES: &[Rule] = rules! {
    /// `k` is not zero, denormal or NaN.
    cmp_select {
        FOrdEqual(s @ Select(p, 0.0, k @ Const), FNegate(s))      => p if is_surely_nonzero(k);
        FUnordNotEqual(s @ Select(p, 0.0, k @ Const), FNegate(s)) => LogicalNot(p) if is_surely_nonzero(k);
        FUnordEqual(s @ Select(p, 0.0, k @ Const), FNegate(s))    => p if is_surely_nonzero(k);
        FOrdNotEqual(s @ Select(p, 0.0, k @ Const), FNegate(s))   => LogicalNot(p) if is_surely_nonzero(k);
    }
    /// By the sign of `c`; also for `m = x * x`. It differs where the product underflows.
    cmp_mul_negate {
        Compare(m @ FMul(x, c @ Const), FNegate(m)) => Compare(x, 0.0) if is_positive(c), needs Transform;
        Compare(m @ FMul(x, c @ Const), FNegate(m)) => Compare(0.0, x) if is_negative(c), needs Transform;
        FOrdGreaterThan(m @ FMul(x, x), FNegate(m)) => FOrdNotEqual(x, 0.0), needs Transform;
        FOrdLessThan(FNegate(m @ FMul(x, x)), m)    => FOrdNotEqual(x, 0.0), needs Transform;
    }
    /// The sum is used once.
    cmp_shift_constant {
        Compare(Once(FAdd(x, c1 @ Const)), c2 @ Const) => Compare(x, FSub(c2, c1)), needs Transform;
        Compare(Once(FSub(x, c1 @ Const)), c2 @ Const) => Compare(x, FAdd(c2, c1)), needs Transform;
        Compare(Once(FSub(c1 @ Const, x)), c2 @ Const) => Compare(FSub(c1, c2), x), needs Transform;
    }
    /// By the sign of `c1`. The product is used once.
    cmp_scale_constant {
        Compare(Once(FMul(x, c1 @ Const)), c2 @ Const) => Compare(x, FDiv(c2, c1)) if is_positive(c1), needs Transform | Reciprocal;
        Compare(Once(FMul(x, c1 @ Const)), c2 @ Const) => Compare(FDiv(c2, c1), x) if is_negative(c1), needs Transform | Reciprocal;
    }
    /// The difference is used once.
    cmp_difference {
        Compare(Once(FSub(a, b)), 0.0) => Compare(a, b), needs Transform | NoInfs;
        Step(0.0, Once(FSub(a, b)))    => Step(b, a), needs Transform | NoInfs;
        Step(Once(FSub(a, b)), 0.0)    => Step(a, b), needs Transform | NoInfs;
    }
    /// Only if the module or the user states `nnan`; that Vulkan assumes it is not enough.
    cmp_nan {
        IsNan(_)        => false, needs StatedNoNaNs;
        Ordered(_, _)   => true, needs StatedNoNaNs;
        Unordered(_, _) => false, needs StatedNoNaNs;
    }
    /// The edges are constants. The sum, or the product with a positive constant, is used once.
    move_edges {
        Step(e @ Const, Once(FAdd(x, c @ Const))) => Step(FSub(e, c), x), needs Transform;
        SmoothStep(a @ Const, b @ Const, Once(FMul(x, c @ Const))) => SmoothStep(FDiv(a, c), FDiv(b, c), x)
            if is_positive(c), needs Transform | Reciprocal;
        Step(e @ Const, Once(FSub(x, c @ Const))) => Step(FAdd(e, c), x), needs Transform;
        Step(e @ Const, Once(FMul(x, c @ Const))) => Step(FDiv(e, c), x) if is_positive(c), needs Transform | Reciprocal;
        SmoothStep(a @ Const, b @ Const, Once(FAdd(x, c @ Const))) => SmoothStep(FSub(a, c), FSub(b, c), x)
            if keeps_width(a, b, c), needs Transform;
        SmoothStep(a @ Const, b @ Const, Once(FSub(x, c @ Const))) => SmoothStep(FAdd(a, c), FAdd(b, c), x)
            if keeps_width(a, b, c), needs Transform;
    }
};

fn is_surely_nonzero(constant: Scalar) -> bool {
    constant.float().abs() > 0.0 && !constant.is_subnormal()
}

/// Whether edges that move this far stay well apart. Rounded together, they would divide by zero.
fn keeps_width(low: Scalar, high: Scalar, shift: Scalar) -> bool {
    shift.float().abs() <= 64.0 * (high.float() - low.float()).abs()
}
