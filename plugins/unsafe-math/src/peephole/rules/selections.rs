//! Selects, blends, minima and maxima.

use spvforge_plugin_api::prelude::*;

pub const RULES: &[Rule] = rules! {
    select_zero_mad: Select(FOrdEqual(t, 0.0), y, r @ FAdd(y, FMul(t, _))) => r, needs NoNaNs | NoInfs | NoSignedZeros;
    select_one_lerp: Select(FOrdEqual(t, 1.0), p, r @ FAdd(FMul(FSub(p, q), t), q)) => r,
        needs Transform | NoNaNs | NoInfs | NoSignedZeros;
    /// The select is used once.
    select_constants {
        FMul(Once(Select(p, a @ Const, b @ Const)), c @ Const) => Select(p, FMul(a, c), FMul(b, c));
        FAdd(Once(Select(p, a @ Const, b @ Const)), c @ Const) => Select(p, FAdd(a, c), FAdd(b, c));
        FSub(c @ Const, Once(Select(p, a @ Const, b @ Const))) => Select(p, FSub(c, a), FSub(c, b));
    }
    /// A weight of 0 or 1, used once, chooses.
    mask_to_select {
        FMix(x, y, Once(Step(e, t))) => Select(FOrdLessThan(t, e), x, y), needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        FMul(x, Once(Step(e, t)))    => Select(FOrdLessThan(t, e), 0.0, x), needs NoNaNs | NoInfs | NoSignedZeros;
        FMix(x, y, Once(Select(p, 1.0, 0.0))) => Select(p, y, x), needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        FMul(x, Once(Select(p, 1.0, 0.0)))    => Select(p, x, 0.0), needs NoNaNs | NoInfs | NoSignedZeros;
    }
    mix_ends {
        FMix(x, _, 0.0)   => x, needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        FMix(0.0, y, a)   => FMul(y, a), needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        FMix(_, y, 1.0)   => y, needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        FMix(x, x, _)     => x, needs Transform | NoNaNs | NoInfs | NoSignedZeros;
        FMix(1.0, 0.0, a) => FSub(1.0, a), needs Transform | NoNaNs | NoInfs | NoSignedZeros;
    }
    /// The inner values are used once.
    mix_absorb {
        FMix(x, y, Once(FSub(1.0, a))) => FMix(y, x, a), needs Transform;
        FMix(Once(FSub(x, s)), Once(FSub(y, s)), a) => FSub(FMix(x, y, a), s), needs Transform;
        FMix(Once(FMul(x, m)), Once(FMul(y, m)), a) => FMul(FMix(x, y, a), m), needs Transform;
        FMul(Once(FMix(c1 @ Const, c2 @ Const, a)), k @ Const) => FMix(FMul(c1, k), FMul(c2, k), a), needs Transform;
        FAdd(Once(FMix(c1 @ Const, c2 @ Const, a)), k @ Const) => FMix(FAdd(c1, k), FAdd(c2, k), a), needs Transform;
    }
    /// The bounds are constants in order, and the inner value is used once.
    min_max_clamp {
        FMin(Once(FMax(x, lo @ Const)), hi @ Const) => FClamp(x, lo, hi) if lo.float() < hi.float(), needs NoNaNs | NoSignedZeros;
        FMax(Once(FMin(x, hi @ Const)), lo @ Const) => FClamp(x, lo, hi) if lo.float() < hi.float(), needs NoNaNs | NoSignedZeros;
        FMin(hi @ Const, Once(FMax(lo @ Const, x))) => FClamp(x, lo, hi) if lo.float() < hi.float(), needs NoNaNs | NoSignedZeros;
        FMax(lo @ Const, Once(FMin(hi @ Const, x))) => FClamp(x, lo, hi) if lo.float() < hi.float(), needs NoNaNs | NoSignedZeros;
        NMin(Once(NMax(x, lo @ Const)), hi @ Const) => NClamp(x, lo, hi) if lo.float() < hi.float(), needs NoNaNs | NoSignedZeros;
        NMax(Once(NMin(x, hi @ Const)), lo @ Const) => NClamp(x, lo, hi) if lo.float() < hi.float(), needs NoNaNs | NoSignedZeros;
    }
    /// The differences are used once.
    min_max_shift {
        FMax(Once(FSub(a, s)), Once(FSub(b, s))) => FSub(FMax(a, b), s), needs NoNaNs | NoSignedZeros;
        FMin(Once(FSub(a, s)), Once(FSub(b, s))) => FSub(FMin(a, b), s), needs NoNaNs | NoSignedZeros;
    }
    /// The negations and the inner extreme are used once.
    min_max_negate {
        FMax(Once(FNegate(a)), Once(FNegate(b))) => FNegate(FMin(a, b)), needs NoNaNs | NoSignedZeros;
        FMin(Once(FNegate(a)), Once(FNegate(b))) => FNegate(FMax(a, b)), needs NoNaNs | NoSignedZeros;
        FMax(Once(FMax(x, Once(FNegate(a)))), Once(FNegate(b))) => FMax(x, FNegate(FMin(a, b))), needs NoNaNs | NoSignedZeros;
    }
    /// The value is within the bounds already.
    known_range {
        FClamp(s @ SmoothStep(_, _, _), 0.0, 1.0) => s, needs NoNaNs | NoSignedZeros;
        FAbs(s @ FMul(x, x))                      => s, needs NoNaNs | NoSignedZeros;
        FClamp(s @ Step(_, _), 0.0, 1.0)          => s, needs NoNaNs | NoSignedZeros;
        FClamp(s @ Fract(_), 0.0, 1.0)            => s, needs NoNaNs | NoSignedZeros;
        FAbs(s @ Length(_))                       => s, needs NoNaNs | NoSignedZeros;
        FAbs(s @ Distance(_, _))                  => s, needs NoNaNs | NoSignedZeros;
        FAbs(s @ Fract(_))                        => s, needs NoNaNs | NoSignedZeros;
        FMax(s @ FAbs(_), 0.0)                    => s, needs NoNaNs | NoSignedZeros;
        SmoothStep(0.0, 1.0, FClamp(x, 0.0, 1.0)) => SmoothStep(0.0, 1.0, x), needs NoNaNs | NoSignedZeros;
    }
};
