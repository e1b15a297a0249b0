//! The spelling of floats, for every format that SPIR-V has.
//!
//! Infinities and NaNs are hexadecimal floats with the exponent just above the finite range. As in
//! spirv-as, surplus hexadecimal digits are cut off, and a decimal for a format narrower than 32 bits is
//! rounded to single precision and then cut off.

use std::fmt::{self, Write};

use crate::FPEncoding;
use crate::number::{NumberError, split_sign, strip_hex_prefix};

/// How many bits a float gives its exponent and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    exponent_bits: u32,
    fraction_bits: u32,
}

/// The value `significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Magnitude {
    significand: u64,
    exponent: i64,
}

impl Magnitude {
    /// The exponent of the leading one, and the significand with that one as its top bit. `None` for zero.
    fn normalised(self) -> Option<(i64, u64)> {
        let top = self.significand.checked_ilog2()?;
        Some((self.exponent + i64::from(top), self.significand << (63 - top)))
    }
}

impl FloatFormat {
    pub(crate) const SINGLE: Self = Self::with_bits(8, 23);
    const DOUBLE: Self = Self::with_bits(11, 52);
    const HALF: Self = Self::with_bits(5, 10);
    const BFLOAT16: Self = Self::with_bits(8, 7);
    const E5M2: Self = Self::with_bits(5, 2);
    /// Has no infinity: its top exponent holds finite values up to `E4M3_MAX`, and one NaN.
    const E4M3: Self = Self::with_bits(4, 3);
    const E4M3_MAX: f32 = 448.0;

    const fn with_bits(exponent_bits: u32, fraction_bits: u32) -> Self {
        Self { exponent_bits, fraction_bits }
    }

    /// The format that an `OpTypeFloat` declares.
    pub(crate) fn new(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        match (width, encoding) {
            (16, None) => Some(Self::HALF),
            (32, None) => Some(Self::SINGLE),
            (64, None) => Some(Self::DOUBLE),
            (16, Some(FPEncoding::BFloat16KHR)) => Some(Self::BFLOAT16),
            (8, Some(FPEncoding::Float8E4M3EXT)) => Some(Self::E4M3),
            (8, Some(FPEncoding::Float8E5M2EXT)) => Some(Self::E5M2),
            _ => None,
        }
    }

    pub(crate) fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    fn top_exponent(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits)
    }

    pub(crate) fn is_finite(self, bits: u64) -> bool {
        bits & !self.sign_bit() < if self == Self::E4M3 { self.sign_bit() - 1 } else { self.top_exponent() }
    }

    fn unpack(self, bits: u64) -> Magnitude {
        let biased = ((bits & self.top_exponent()) >> self.fraction_bits) as i64;
        let leading_one = 1 << self.fraction_bits;
        Magnitude {
            significand: bits & (leading_one - 1) | if biased == 0 { 0 } else { leading_one },
            exponent: biased.max(1) - self.bias() - i64::from(self.fraction_bits),
        }
    }

    /// Rounds toward zero. `None` above the top exponent.
    fn pack(self, magnitude: Magnitude) -> Option<u64> {
        let Some((exponent, significand)) = magnitude.normalised() else { return Some(0) };
        let significand = significand >> (63 - self.fraction_bits);
        match exponent + self.bias() {
            biased if biased >= 1 << self.exponent_bits => None,
            // The leading one carries into the exponent field.
            biased @ 1.. => Some((((biased - 1) as u64) << self.fraction_bits) + significand),
            biased => Some(significand >> (1 - biased).min(63)),
        }
    }

    pub(crate) fn parse(self, text: &str) -> Result<u64, NumberError> {
        let (negative, text) = split_sign(text);
        let bits = match strip_hex_prefix(text) {
            Some(digits) => {
                let infinity = (self != Self::E4M3).then(|| self.top_exponent());
                self.pack(parse_hex(digits).ok_or(NumberError::Malformed)?).or(infinity)
            }
            None if text.starts_with(|c: char| c == '.' || c.is_ascii_digit()) => {
                self.parse_decimal(text).map_err(|_| NumberError::Malformed)?
            }
            None => return Err(NumberError::Malformed),
        };
        Ok(bits.ok_or(NumberError::OutOfRange)? | if negative { self.sign_bit() } else { 0 })
    }

    /// `Ok(None)` if the value is too large.
    fn parse_decimal(self, text: &str) -> Result<Option<u64>, std::num::ParseFloatError> {
        if self == Self::DOUBLE {
            let value: f64 = text.parse()?;
            return Ok(value.is_finite().then(|| value.to_bits()));
        }
        let value: f32 = text.parse()?;
        let bits = self.pack(Self::SINGLE.unpack(value.to_bits().into()));
        Ok(bits.filter(
            |&bits| if self == Self::E4M3 { value <= Self::E4M3_MAX } else { bits < self.top_exponent() },
        ))
    }

    /// Writes text that `parse` and spirv-as read back to the same bits.
    pub(crate) fn write(self, bits: u64, out: &mut String) -> fmt::Result {
        if bits & self.sign_bit() != 0 {
            out.push('-');
        }
        let bits = bits & !self.sign_bit();
        let Some((exponent, significand)) = self.unpack(bits).normalised() else {
            return out.write_char('0');
        };
        let is_normal = (1 << self.fraction_bits..self.top_exponent()).contains(&bits);
        match self {
            Self::SINGLE if is_normal => write!(out, "{:?}", f32::from_bits(bits as u32))?,
            Self::DOUBLE if is_normal => write!(out, "{:?}", f64::from_bits(bits))?,
            _ => {
                let fraction = format!(".{:016x}", significand << 1);
                write!(out, "0x1{}p{exponent:+}", fraction.trim_end_matches(['0', '.']))?;
            }
        }
        if out.ends_with(".0") {
            out.truncate(out.len() - 2);
        }
        Ok(())
    }
}

/// Reads what follows `0x`, such as `1.8p+3`.
fn parse_hex(text: &str) -> Option<Magnitude> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut magnitude =
        Magnitude { significand: 0, exponent: parse_exponent(exponent)? - 4 * fraction.len() as i64 };
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if magnitude.significand >> 60 == 0 {
            magnitude.significand = magnitude.significand << 4 | digit;
        } else {
            magnitude.exponent += 4;
        }
    }
    Some(magnitude)
}

fn parse_exponent(text: &str) -> Option<i64> {
    // Far beyond every format, yet safe to add to.
    const LIMIT: i64 = 1 << 48;
    let (negative, digits) = split_sign(text);
    let value = digits
        .chars()
        .try_fold(0, |value, digit| Some(LIMIT.min(value * 10 + i64::from(digit.to_digit(10)?))))?;
    (!digits.is_empty()).then_some(if negative { -value } else { value })
}

#[cfg(test)]
mod tests {
    use super::*;

    type F = FloatFormat;

    #[test]
    fn literals_have_the_right_bits() {
        for (format, text, bits) in [
            (F::SINGLE, "1.5", 0x3fc0_0000),
            (F::SINGLE, "-0", 0x8000_0000),
            (F::SINGLE, "1e-45", 1),
            (F::SINGLE, "0x1p+128", 0x7f80_0000),
            (F::SINGLE, "-0x1.0002p+128", 0xff80_0100),
            (F::SINGLE, "0x1.8p99999999999999999999999", 0x7f80_0000),
            (F::SINGLE, "0x1p-99999999999999999999999", 0),
            (F::SINGLE, "0x1.ffffffffffffffffffffp0", 0x3fff_ffff),
            (F::SINGLE, "0x100000000000000000000p-80", 0x3f80_0000),
            (F::DOUBLE, "0.1", 0x3fb9_9999_9999_999a),
            (F::DOUBLE, "0x1p-1074", 1),
            (F::HALF, "0.3", 0x34cc),
            (F::HALF, "65535", 0x7bff),
            (F::BFLOAT16, "0.1", 0x3dcc),
            (F::E4M3, "256", 0x78),
            (F::E4M3, "448", 0x7e),
            (F::E5M2, "57344", 0x7b),
        ] {
            assert_eq!(format.parse(text), Ok(bits), "{text}");
        }
    }

    #[test]
    fn bad_and_oversized_floats_are_refused() {
        for text in ["", "inf", "nan", "1f", "1e", "--1", "0x1", "0x1.8", "0x1p", "0x1.2.3p0"] {
            assert_eq!(F::SINGLE.parse(text), Err(NumberError::Malformed), "{text}");
        }
        for (format, text) in [
            (F::SINGLE, "1e39"),
            (F::DOUBLE, "1e309"),
            (F::HALF, "65536"),
            (F::BFLOAT16, "1e39"),
            (F::E4M3, "449"),
            (F::E4M3, "0x1p9"),
        ] {
            assert_eq!(format.parse(text), Err(NumberError::OutOfRange), "{text}");
        }
    }

    #[test]
    fn only_normal_wide_floats_are_written_in_decimal() {
        for (format, bits, expected) in [
            (F::SINGLE, 0x4120_0000, "10"),
            (F::SINGLE, 0x3dcc_cccd, "0.1"),
            (F::SINGLE, 0x8000_0000, "-0"),
            (F::SINGLE, 3, "0x1.8p-148"),
            (F::SINGLE, 0xffc0_0001, "-0x1.800002p+128"),
            (F::DOUBLE, 0x7ff0 << 48, "0x1p+1024"),
            (F::HALF, 0x3e00, "0x1.8p+0"),
        ] {
            let mut text = String::new();
            format.write(bits, &mut text).unwrap();
            assert_eq!(text, expected);
        }
    }
}
