//! Float identities that hold in every bit, for zeros of either sign, infinities and NaN.

use spvforge_plugin_api::prelude::*;

pub const RULES: &[Rule] = rules! {
    fadd_minus_zero: FAdd(x, -0.0)                           => x;
    fsub_zero:       FSub(x, 0.0)                            => x;
    minus_zero_fsub: FSub(-0.0, x)                           => FNegate(x);
    fmul_one:        FMul(x, 1.0)                            => x;
    scale_one:       VectorTimesScalar(x, 1.0)               => x;
    fdiv_one:        FDiv(x, 1.0)                            => x;
    fmul_minus_one:  FMul(x, -1.0)                           => FNegate(x);
    scale_minus_one: VectorTimesScalar(x, -1.0)              => FNegate(x);

    fnegate_twice:   FNegate(FNegate(x))                     => x;
    fadd_fnegate:    FAdd(a, FNegate(b))                     => FSub(a, b);
    fsub_fnegate:    FSub(a, FNegate(b))                     => FAdd(a, b);
    fmul_fnegates:   FMul(FNegate(a), FNegate(b))            => FMul(a, b);
    fdiv_fnegates:   FDiv(FNegate(a), FNegate(b))            => FDiv(a, b);
    fmul_fnegate:    FMul(FNegate(x), c @ Const)             => FMul(x, negated(c));
    fdiv_fnegate:    FDiv(FNegate(x), c @ Const)             => FDiv(x, negated(c));
    over_fnegate:    FDiv(c @ Const, FNegate(x))             => FDiv(negated(c), x);
    scale_fnegate:   VectorTimesScalar(FNegate(x), c @ Const) => VectorTimesScalar(x, FNegate(c)) if c.is_ordinary();
    fnegate_fmul:    FNegate(Once(FMul(x, c @ Const)))       => FMul(x, negated(c));
    fnegate_fdiv:    FNegate(Once(FDiv(x, c @ Const)))       => FDiv(x, negated(c));

    fabs_fabs:       FAbs(FAbs(x))                           => FAbs(x);
    fabs_fnegate:    FAbs(FNegate(x))                        => FAbs(x);
    square_fabs:     FMul(FAbs(x), FAbs(x))                  => FMul(x, x);
    floor_floor:     Floor(Floor(x))                         => Floor(x);
    floor_ceil:      Floor(Ceil(x))                          => Ceil(x);
    floor_trunc:     Floor(Trunc(x))                         => Trunc(x);
    ceil_ceil:       Ceil(Ceil(x))                           => Ceil(x);
    ceil_floor:      Ceil(Floor(x))                          => Floor(x);
    trunc_trunc:     Trunc(Trunc(x))                         => Trunc(x);
    trunc_floor:     Trunc(Floor(x))                         => Floor(x);
    floor_signed:    Floor(ConvertSToF(x))                   => ConvertSToF(x);
    floor_unsigned:  Floor(ConvertUToF(x))                   => ConvertUToF(x);
    trunc_to_signed: ConvertFToS(Trunc(x))                   => ConvertFToS(x);
    trunc_to_unsigned: ConvertFToU(Trunc(x))                 => ConvertFToU(x);

    fmin_self:       FMin(x, x)                              => x;
    fmax_self:       FMax(x, x)                              => x;
    nmin_self:       NMin(x, x)                              => x;
    nmax_self:       NMax(x, x)                              => x;
    fmin_again:      FMin(FMin(x, a), a)                     => FMin(x, a);
    fmax_again:      FMax(FMax(x, a), a)                     => FMax(x, a);
    fclamp_below:    FClamp(a @ Const, b @ Const, _)         => b if is_below(a, b) && b.float() != 0.0;
    fclamp_above:    FClamp(a @ Const, _, b @ Const)         => b if is_below(b, a) && b.float() != 0.0;
    fclamp_within:   FClamp(FClamp(x, a @ Const, b @ Const), c @ Const, d @ Const) => FClamp(x, a, b) if is_within(a, b, c, d);
    nclamp_within:   NClamp(NClamp(x, a @ Const, b @ Const), c @ Const, d @ Const) => NClamp(x, a, b) if is_within(a, b, c, d);
};

fn negated(constant: Scalar) -> u64 {
    constant.bits ^ constant.sign_bit()
}

/// Whether `a..=b` is a range inside `c..=d`. Zeros of different signs count as no ends in common.
fn is_within(a: Scalar, b: Scalar, c: Scalar, d: Scalar) -> bool {
    is_below(c, a) && is_below(a, b) && is_below(b, d)
}

fn is_below(low: Scalar, high: Scalar) -> bool {
    low.is_ordinary() && high.is_ordinary() && (low == high || low.float() < high.float())
}
