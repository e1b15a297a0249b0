//! Reads a number as spirv-opt does, into the words of a constant.

use spvforge_plugin_api::grammar::FPEncoding;
use spvforge_plugin_api::prelude::*;

pub(super) fn encode(ty: &Inst<'_>, text: &str) -> Result<Literals, String> {
    let (width, bits) = match (ty.op, ty.literals) {
        (Op::TypeInt, &[width @ 1..=64, signedness]) => {
            let kind = if signedness == 0 { "an unsigned" } else { "a signed" };
            (
                width,
                integer(text, width, signedness != 0)
                    .ok_or_else(|| format!("it is {kind} integer of {width} bits"))?,
            )
        }
        (Op::TypeFloat, &[width, ref encoding @ ..]) => {
            let format = Format::of(width, encoding.first().copied().map(FPEncoding))
                .ok_or("its float format is unknown")?;
            (width, format.parse(text).ok_or_else(|| format!("it is a finite float of {width} bits"))?)
        }
        _ => return Err("its type is no number of at most 64 bits".to_owned()),
    };
    Ok(Literals::from_slice(&[bits as u32, (bits >> 32) as u32][..width.div_ceil(32) as usize]))
}

fn split_sign(text: &str) -> (bool, &str) {
    text.strip_prefix('-').map_or((false, text.strip_prefix('+').unwrap_or(text)), |rest| (true, rest))
}

fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

/// Decimal, hexadecimal or octal, as in C. A signed result is sign-extended to 64 bits.
pub(super) fn integer(text: &str, width: u32, is_signed: bool) -> Option<u64> {
    let (is_negative, text) = split_sign(text);
    let (radix, digits) = match strip_hex_prefix(text) {
        Some(digits) => (16, digits),
        None => (if text.starts_with('0') { 8 } else { 10 }, text),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let value = if is_negative { -magnitude } else { magnitude };
    let least = if is_signed { -(1 << (width - 1)) } else { 0 };
    // Hexadecimal digits may set the sign bit.
    let end = 1 << if is_signed && radix != 16 { width - 1 } else { width };
    let scalar = Scalar::new(Kind::Int, width, value as u64);
    (least..end).contains(&value).then(|| if is_signed { scalar.signed() as u64 } else { scalar.bits })
}

struct Format {
    width: u32,
    fraction_bits: u32,
    /// The bits of the largest finite value.
    largest: u64,
}

impl Format {
    fn of(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        let (fraction_bits, largest) = match (width, encoding) {
            (64, None) => (52, f64::MAX.to_bits()),
            (32, None) => (23, f32::MAX.to_bits().into()),
            (16, None) => (10, 0x7BFF),
            (16, Some(FPEncoding::BFloat16KHR)) => (7, 0x7F7F),
            (8, Some(FPEncoding::Float8E5M2EXT)) => (2, 0x7B),
            (8, Some(FPEncoding::Float8E4M3EXT)) => (3, 0x7E),
            _ => return None,
        };
        Some(Self { width, fraction_bits, largest })
    }

    /// Decimal digits round to the nearest float or double. Every other narrowing is toward zero.
    fn parse(&self, text: &str) -> Option<u64> {
        let (is_negative, text) = split_sign(text);
        let (significand, exponent) = match strip_hex_prefix(text) {
            Some(digits) => hex_float(digits)?,
            None if !text.starts_with(|first: char| first.is_ascii_digit() || first == '.') => return None,
            None if self.width == 64 => decompose(text.parse().ok()?)?,
            None => decompose(text.parse::<f32>().ok()?.into())?,
        };
        Some(u64::from(is_negative) << (self.width - 1) | self.truncate(significand, exponent)?)
    }

    /// The bits of `significand * 2^exponent`.
    fn truncate(&self, significand: u64, exponent: i64) -> Option<u64> {
        let Some(top_bit) = significand.checked_ilog2() else { return Some(0) };
        let bias = (1 << (self.width - self.fraction_bits - 2)) - 1;
        let biased = (i64::from(top_bit) + exponent + bias).max(1);
        let dropped = biased - bias - i64::from(self.fraction_bits) - exponent;
        let kept = match dropped {
            ..0 => significand << -dropped,
            0..64 => significand >> dropped,
            _ => 0,
        };
        // The leading one of a normal number adds the last 1 to the exponent.
        let bits = (((biased - 1) as u128) << self.fraction_bits) + u128::from(kept);
        u64::try_from(bits).ok().filter(|&bits| bits <= self.largest)
    }
}

fn decompose(value: f64) -> Option<(u64, i64)> {
    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    value.is_finite().then(|| (fraction | u64::from(biased != 0) << 52, biased.max(1) as i64 - 1075))
}

/// Such as `1.8p3`.
fn hex_float(text: &str) -> Option<(u64, i64)> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (mut significand, mut exponent) =
        (0, i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if significand >> 60 == 0 {
            significand = significand << 4 | digit;
        } else {
            exponent += 4;
        }
    }
    (whole.len() + fraction.len() > 0).then_some((significand, exponent))
}
