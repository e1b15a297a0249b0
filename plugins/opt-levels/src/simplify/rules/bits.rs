//! Masks and shifts.

use spvforge_plugin_api::prelude::*;

use super::fits;

pub const RULES: &[Rule] = rules! {
    and_zero:      BitwiseAnd(_, 0)                                   => 0;
    and_ones:      BitwiseAnd(x, -1)                                  => x;
    and_self:      BitwiseAnd(x, x)                                   => x;
    and_not:       BitwiseAnd(x, Not(x))                              => 0;
    and_and:       BitwiseAnd(BitwiseAnd(x, a @ Const), b @ Const)    => BitwiseAnd(x, BitwiseAnd(a, b));
    and_again:     BitwiseAnd(BitwiseAnd(a, b), b)                    => BitwiseAnd(a, b);
    and_or:        BitwiseAnd(BitwiseOr(x, _), x)                     => x;
    and_or_apart:  BitwiseAnd(BitwiseOr(x, a @ Const), b @ Const)     => BitwiseAnd(x, b) if a.bits & b.bits == 0;
    and_or_within: BitwiseAnd(BitwiseOr(_, a @ Const), b @ Const)     => b if a.bits & b.bits == b.bits;
    and_add_above: BitwiseAnd(IAdd(x, a @ Const), b @ Const)          => BitwiseAnd(x, b) if b.bits.checked_ilog2() < Some(a.bits.trailing_zeros());

    or_zero:       BitwiseOr(x, 0)                                    => x;
    or_ones:       BitwiseOr(_, -1)                                   => -1;
    or_self:       BitwiseOr(x, x)                                    => x;
    or_not:        BitwiseOr(x, Not(x))                               => -1;
    or_or:         BitwiseOr(BitwiseOr(x, a @ Const), b @ Const)      => BitwiseOr(x, BitwiseOr(a, b));
    or_again:      BitwiseOr(BitwiseOr(a, b), b)                      => BitwiseOr(a, b);
    or_and:        BitwiseOr(BitwiseAnd(x, _), x)                     => x;
    or_masks:      BitwiseOr(Once(BitwiseAnd(x, a)), Once(BitwiseAnd(x, b))) => BitwiseAnd(x, BitwiseOr(a, b));

    xor_zero:      BitwiseXor(x, 0)                                   => x;
    xor_ones:      BitwiseXor(x, -1)                                  => Not(x);
    xor_self:      BitwiseXor(x, x)                                   => 0;
    xor_cancel:    BitwiseXor(BitwiseXor(a, b), b)                    => a;
    xor_xor:       BitwiseXor(BitwiseXor(x, a @ Const), b @ Const)    => BitwiseXor(x, BitwiseXor(a, b));
    xor_nots:      BitwiseXor(Not(a), Not(b))                         => BitwiseXor(a, b);
    not_not:       Not(Not(x))                                        => x;
    not_plus_one:  IAdd(Not(x), 1)                                    => SNegate(x);
    and_nots:      BitwiseAnd(Once(Not(a)), Once(Not(b)))             => Not(BitwiseOr(a, b));
    or_nots:       BitwiseOr(Once(Not(a)), Once(Not(b)))              => Not(BitwiseAnd(a, b));
    reverse_twice: BitReverse(BitReverse(x))                          => x;

    shl_by_zero:   ShiftLeftLogical(x, 0)                             => x;
    shr_by_zero:   ShiftRightLogical(x, 0)                            => x;
    sar_by_zero:   ShiftRightArithmetic(x, 0)                         => x;
    shl_of_zero:   ShiftLeftLogical(0, _)                             => 0;
    shr_of_zero:   ShiftRightLogical(0, _)                            => 0;
    sar_of_zero:   ShiftRightArithmetic(0, _)                         => 0;
    shl_shl:       ShiftLeftLogical(ShiftLeftLogical(x, a @ Const), b @ Const)   => ShiftLeftLogical(x, sum(a, b)) if both_fit(a, b, x) && sum(a, b) < x.width.into();
    shl_shl_out:   ShiftLeftLogical(ShiftLeftLogical(x, a @ Const), b @ Const)   => 0 if both_fit(a, b, x) && sum(a, b) >= x.width.into();
    shr_shr:       ShiftRightLogical(ShiftRightLogical(x, a @ Const), b @ Const) => ShiftRightLogical(x, sum(a, b)) if both_fit(a, b, x) && sum(a, b) < x.width.into();
    shr_shr_out:   ShiftRightLogical(ShiftRightLogical(x, a @ Const), b @ Const) => 0 if both_fit(a, b, x) && sum(a, b) >= x.width.into();
    sar_sar:       ShiftRightArithmetic(ShiftRightArithmetic(x, a @ Const), b @ Const) => ShiftRightArithmetic(x, capped_sum(a, b, x)) if both_fit(a, b, x);
    shr_shl:       ShiftRightLogical(ShiftLeftLogical(x, s @ Const), s)          => BitwiseAnd(x, ShiftRightLogical(-1, s)) if fits(s, x);
    shl_shr:       ShiftLeftLogical(ShiftRightLogical(x, s @ Const), s)          => BitwiseAnd(x, ShiftLeftLogical(-1, s)) if fits(s, x);
    shr_mask_all:  BitwiseAnd(ShiftRightLogical(x, s @ Const), m @ Const)        => ShiftRightLogical(x, s) if fits(s, x) && !m.bits & m.all_ones() >> s.bits == 0;
    shl_mask_all:  BitwiseAnd(ShiftLeftLogical(x, s @ Const), m @ Const)         => ShiftLeftLogical(x, s) if fits(s, x) && (!m.bits & m.all_ones()) >> s.bits == 0;
    shl_mask_none: BitwiseAnd(ShiftLeftLogical(x, s @ Const), m @ Const)         => 0 if fits(s, x) && m.bits >> s.bits == 0;
    mask_shr_all:  ShiftRightLogical(BitwiseAnd(x, m @ Const), s @ Const)        => ShiftRightLogical(x, s) if fits(s, x) && (!m.bits & m.all_ones()) >> s.bits == 0;
    mask_shr_none: ShiftRightLogical(BitwiseAnd(x, m @ Const), s @ Const)        => 0 if fits(s, x) && m.bits >> s.bits == 0;
    mask_shl_all:  ShiftLeftLogical(BitwiseAnd(x, m @ Const), s @ Const)         => ShiftLeftLogical(x, s) if fits(s, x) && !m.bits & m.all_ones() >> s.bits == 0;
};

fn both_fit(a: Scalar, b: Scalar, shifted: Scalar) -> bool {
    fits(a, shifted) && fits(b, shifted)
}

fn sum(a: Scalar, b: Scalar) -> u64 {
    a.bits + b.bits
}

/// Past the sign bit an arithmetic shift changes nothing more.
fn capped_sum(a: Scalar, b: Scalar, shifted: Scalar) -> u64 {
    sum(a, b).min(u64::from(shifted.width) - 1)
}
