//! Exact conversions between floats and the bits of halves, for scalars and vectors. They need no half type,
//! and no rounding or flushing of the device's can change them.

use spvforge_plugin_api::prelude::*;

use super::code::Code;

pub const SIGN: u32 = 0x8000;
pub const MAGNITUDE: u32 = 0x7fff;
pub const INFINITY: u32 = 0x7c00;
const QUIET_NAN: u32 = 0x7e00;
const LEAST_NORMAL: u32 = 0x0400;
/// How many more fraction bits a float has.
const EXTRA_BITS: u32 = 13;
const FLOAT_FRACTION_BITS: u32 = 23;
const FLOAT_INFINITY: u32 = 0x7f80_0000;
/// The difference of the two exponent biases.
const REBIAS: u32 = 127 - 15;

pub fn to_float(code: &mut Code<'_>, bits: Id) -> Id {
    let (words, lanes) = (code.ty(bits), code.shape(bits).lanes);
    let floats = code.floats_type(lanes);
    let magnitude = code.and(bits, MAGNITUDE);
    let moved = code.shl(magnitude, EXTRA_BITS);
    let normal = code.with(Op::IAdd, moved, REBIAS << FLOAT_FRACTION_BITS);
    let special = code.with(Op::BitwiseOr, moved, FLOAT_INFINITY);
    let steps = code.convert(Op::ConvertUToF, floats, magnitude);
    let least = code.splat_float(floats, 2_f64.powi(-24));
    let subnormal = code.binary(Op::FMul, steps, least);
    let subnormal = code.bitcast(words, subnormal);

    let is_subnormal = code.test(Op::ULessThan, magnitude, LEAST_NORMAL);
    let is_finite = code.test(Op::ULessThan, magnitude, INFINITY);
    let finite = code.select(is_subnormal, subnormal, normal);
    let unsigned = code.select(is_finite, finite, special);
    let sign = code.and(bits, SIGN);
    let sign = code.shl(sign, 16);
    let whole = code.or(unsigned, sign);
    code.bitcast(floats, whole)
}

/// `value` is a float or a double.
pub fn from_float(code: &mut Code<'_>, value: Id, mode: FPRoundingMode) -> Id {
    let bits = float_bits(code, value);
    let magnitude = code.and(bits, u32::MAX >> 1);
    let (significand, dropped) = align(code, magnitude);
    let (zero, one) = (code.like(bits, 0), code.like(bits, 1));
    let unit = code.binary(Op::ShiftLeftLogical, one, dropped);
    let almost_unit = code.binary(Op::ISub, unit, one);
    let (infinity, greatest) = (code.like(bits, INFINITY.into()), code.like(bits, (INFINITY - 1).into()));
    let (bias, limit) = match mode {
        FPRoundingMode::RTZ => (zero, greatest),
        FPRoundingMode::RTP | FPRoundingMode::RTN => {
            let outward = if mode == FPRoundingMode::RTP { Op::SGreaterThanEqual } else { Op::SLessThan };
            let is_outward = code.compare(outward, bits, zero);
            (code.select(is_outward, almost_unit, zero), code.select(is_outward, infinity, greatest))
        }
        _ => {
            let kept = code.binary(Op::ShiftRightLogical, significand, dropped);
            let (odd, almost_half) = (code.and(kept, 1), code.shr(almost_unit, 1));
            (code.binary(Op::IAdd, almost_half, odd), infinity)
        }
    };
    let biased = code.binary(Op::IAdd, significand, bias);
    let rounded = code.binary(Op::ShiftRightLogical, biased, dropped);
    let finite = code.umin(rounded, limit);

    let payload = code.shr(magnitude, EXTRA_BITS);
    let payload = code.mask(payload, 10);
    let nan = code.with(Op::BitwiseOr, payload, QUIET_NAN);
    let is_nan = code.test(Op::UGreaterThan, magnitude, FLOAT_INFINITY);
    let is_finite = code.test(Op::ULessThan, magnitude, FLOAT_INFINITY);
    let special = code.select(is_nan, nan, infinity);
    let unsigned = code.select(is_finite, finite, special);
    let sign = code.shr(bits, 16);
    let sign = code.and(sign, SIGN);
    code.or(unsigned, sign)
}

/// The half's magnitude with more low bits, and how many more.
fn align(code: &mut Code<'_>, magnitude: Id) -> (Id, Id) {
    let exponent = code.shr(magnitude, FLOAT_FRACTION_BITS);
    let is_normal = code.test(Op::UGreaterThan, exponent, REBIAS);
    let normal = code.with(Op::ISub, magnitude, REBIAS << FLOAT_FRACTION_BITS);
    let fraction = code.mask(magnitude, FLOAT_FRACTION_BITS);
    let with_leading_one = code.with(Op::BitwiseOr, fraction, 1_u32 << FLOAT_FRACTION_BITS);
    // Zero and the float's own subnormals have no leading one.
    let subnormal = code.umin(with_leading_one, magnitude);
    let [extra, most, top] = [EXTRA_BITS, FLOAT_FRACTION_BITS + 2, REBIAS + 1 + EXTRA_BITS]
        .map(|bits| code.like(magnitude, bits.into()));
    let lost = code.binary(Op::ISub, top, exponent);
    let lost = code.umin(lost, most);
    (code.select(is_normal, normal, subnormal), code.select(is_normal, extra, lost))
}

/// A double is rounded to odd, which a second rounding cannot tell from the exact value.
fn float_bits(code: &mut Code<'_>, value: Id) -> Id {
    let shape = code.shape(value);
    let (floats, words, doubles) =
        (code.floats_type(shape.lanes), code.word_type(shape.lanes), code.ty(value));
    if shape.width == 32 {
        return code.bitcast(words, value);
    }
    let near = code.convert(Op::FConvert, floats, value);
    let back = code.convert(Op::FConvert, doubles, near);
    let (is_above, is_below) =
        (code.compare(Op::FOrdGreaterThan, value, back), code.compare(Op::FOrdLessThan, value, back));
    round_to_odd(code, near, is_above, is_below)
}

/// The bits of the odd one of the two floats around an exact value, which is above or below `near`, or neither.
pub fn round_to_odd(code: &mut Code<'_>, near: Id, is_above: Id, is_below: Id) -> Id {
    let lanes = code.shape(near).lanes;
    let words = code.word_type(lanes);
    let bits = code.bitcast(words, near);
    let is_negative = code.test(Op::SLessThan, bits, 0_u32);
    let is_inexact = code.binary(Op::LogicalOr, is_above, is_below);
    let is_too_far = code.binary(Op::LogicalEqual, is_negative, is_above);
    let inner = code.with(Op::ISub, bits, 1_u32);
    let truncated = code.select(is_too_far, inner, bits);
    let odd = code.with(Op::BitwiseOr, truncated, 1_u32);
    code.select(is_inexact, odd, bits)
}
