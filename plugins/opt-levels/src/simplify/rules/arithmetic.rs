//! Integer arithmetic, which wraps.

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::{is_pow2, log2};

pub const RULES: &[Rule] = rules! {
    add_zero:        IAdd(x, 0)                              => x;
    sub_zero:        ISub(x, 0)                              => x;
    sub_self:        ISub(x, x)                              => 0;
    zero_sub:        ISub(0, x)                              => SNegate(x);
    negate_negate:   SNegate(SNegate(x))                     => x;
    negate_sub:      SNegate(Once(ISub(a, b)))               => ISub(b, a);
    add_negate:      IAdd(a, SNegate(b))                     => ISub(a, b);
    sub_negate:      ISub(a, SNegate(b))                     => IAdd(a, b);
    add_sub_cancel:  IAdd(ISub(a, b), b)                     => a;
    sub_add_cancel:  ISub(IAdd(a, b), b)                     => a;
    sub_sub_cancel:  ISub(a, ISub(a, b))                     => b;
    sub_from_sum:    ISub(a, IAdd(a, b))                     => SNegate(b);
    sub_common:      ISub(IAdd(x, a), IAdd(x, b))            => ISub(a, b);

    add_add:         IAdd(IAdd(x, a @ Const), b @ Const)     => IAdd(x, IAdd(a, b));
    add_adds:        IAdd(Once(IAdd(x, a @ Const)), Once(IAdd(y, b @ Const))) => IAdd(IAdd(x, y), IAdd(a, b));
    sub_adds:        ISub(Once(IAdd(x, a @ Const)), Once(IAdd(y, b @ Const))) => IAdd(ISub(x, y), ISub(a, b));
    add_sub:         IAdd(ISub(x, a @ Const), b @ Const)     => IAdd(x, ISub(b, a));
    add_rsub:        IAdd(ISub(a @ Const, x), b @ Const)     => ISub(IAdd(a, b), x);
    sub_add:         ISub(IAdd(x, a @ Const), b @ Const)     => IAdd(x, ISub(a, b));
    sub_sub:         ISub(ISub(x, a @ Const), b @ Const)     => ISub(x, IAdd(a, b));
    sub_rsub:        ISub(ISub(a @ Const, x), b @ Const)     => ISub(ISub(a, b), x);
    rsub_add:        ISub(b @ Const, IAdd(x, a @ Const))     => ISub(ISub(b, a), x);
    rsub_sub:        ISub(b @ Const, ISub(x, a @ Const))     => ISub(IAdd(b, a), x);
    rsub_rsub:       ISub(b @ Const, ISub(a @ Const, x))     => IAdd(x, ISub(b, a));

    mul_zero:        IMul(_, 0)                              => 0;
    mul_one:         IMul(x, 1)                              => x;
    mul_minus_one:   IMul(x, -1)                             => SNegate(x);
    mul_mul:         IMul(IMul(x, a @ Const), b @ Const)     => IMul(x, IMul(a, b));
    mul_negate:      IMul(SNegate(x), c @ Const)             => IMul(x, SNegate(c));
    negate_mul:      SNegate(IMul(x, c @ Const))             => IMul(x, SNegate(c));
    mul_negates:     IMul(SNegate(a), SNegate(b))            => IMul(a, b);
    mul_shift:       IMul(ShiftLeftLogical(x, s @ Const), c @ Const) => IMul(x, ShiftLeftLogical(c, s)) if super::fits(s, x);
    shift_mul:       ShiftLeftLogical(IMul(x, c @ Const), s @ Const) => IMul(x, ShiftLeftLogical(c, s)) if super::fits(s, x);
    add_multiple:    IAdd(Once(IMul(x, c @ Const)), x)       => IMul(x, IAdd(c, 1));
    sub_multiple:    ISub(Once(IMul(x, c @ Const)), x)       => IMul(x, ISub(c, 1));
    factor_sum:      IAdd(Once(IMul(x, a)), Once(IMul(x, b))) => IMul(x, IAdd(a, b));
    factor_difference: ISub(Once(IMul(x, a)), Once(IMul(x, b))) => IMul(x, ISub(a, b));

    udiv_one:        UDiv(x, 1)                              => x;
    sdiv_one:        SDiv(x, 1)                              => x;
    umod_one:        UMod(_, 1)                              => 0;
    srem_one:        SRem(_, 1)                              => 0;
    smod_one:        SMod(_, 1)                              => 0;
    udiv_pow2:       UDiv(x, c @ Const)                      => ShiftRightLogical(x, log2(c)) if is_pow2(c);
    umod_pow2:       UMod(x, c @ Const)                      => BitwiseAnd(x, ISub(c, 1)) if is_pow2(c);
    smod_pow2:       SMod(x, c @ Const)                      => BitwiseAnd(x, ISub(c, 1)) if is_pow2(c) && c.signed() > 0;
    udiv_udiv:       UDiv(UDiv(x, a @ Const), b @ Const)     => UDiv(x, IMul(a, b)) if has_exact_product(a, b);
    umod_umod:       UMod(UMod(x, a), a)                     => UMod(x, a);
    remainder:       ISub(x, Once(IMul(Once(UDiv(x, y)), y))) => UMod(x, y);

    abs_abs:         SAbs(SAbs(x))                           => SAbs(x);
    abs_negate:      SAbs(SNegate(x))                        => SAbs(x);
    smin_self:       SMin(x, x)                              => x;
    smax_self:       SMax(x, x)                              => x;
    umin_self:       UMin(x, x)                              => x;
    umax_self:       UMax(x, x)                              => x;
    umin_zero:       UMin(_, 0)                              => 0;
    umax_zero:       UMax(x, 0)                              => x;
    smin_smin:       SMin(SMin(x, a @ Const), b @ Const)     => SMin(x, SMin(a, b));
    smax_smax:       SMax(SMax(x, a @ Const), b @ Const)     => SMax(x, SMax(a, b));
    umin_umin:       UMin(UMin(x, a @ Const), b @ Const)     => UMin(x, UMin(a, b));
    umax_umax:       UMax(UMax(x, a @ Const), b @ Const)     => UMax(x, UMax(a, b));
    smin_smax:       SMin(Once(SMax(x, a @ Const)), b @ Const) => SClamp(x, a, b) if a.signed() <= b.signed();
    smax_smin:       SMax(Once(SMin(x, b @ Const)), a @ Const) => SClamp(x, a, b) if a.signed() <= b.signed();
    umin_umax:       UMin(Once(UMax(x, a @ Const)), b @ Const) => UClamp(x, a, b) if a.bits <= b.bits;
    umax_umin:       UMax(Once(UMin(x, b @ Const)), a @ Const) => UClamp(x, a, b) if a.bits <= b.bits;
    sclamp_below:    SClamp(a @ Const, b @ Const, _)         => b if a.signed() <= b.signed();
    sclamp_above:    SClamp(a @ Const, _, b @ Const)         => b if a.signed() >= b.signed();
    uclamp_below:    UClamp(a @ Const, b @ Const, _)         => b if a.bits <= b.bits;
    uclamp_above:    UClamp(a @ Const, _, b @ Const)         => b if a.bits >= b.bits;
    sclamp_sclamp:   SClamp(SClamp(x, a @ Const, b @ Const), c @ Const, d @ Const)
                         => SClamp(x, SClamp(a, c, d), SClamp(b, c, d)) if a.signed() <= b.signed() && c.signed() <= d.signed();
    uclamp_uclamp:   UClamp(UClamp(x, a @ Const, b @ Const), c @ Const, d @ Const)
                         => UClamp(x, UClamp(a, c, d), UClamp(b, c, d)) if a.bits <= b.bits && c.bits <= d.bits;
};

fn has_exact_product(a: Scalar, b: Scalar) -> bool {
    a.bits.checked_mul(b.bits).is_some_and(|product| product != 0 && product <= a.all_ones())
}
