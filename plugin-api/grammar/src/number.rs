//! Numeric literals: their types, their words, and the spelling of integers.

use std::fmt::{self, Write};
use std::num::IntErrorKind;

use crate::{FPEncoding, FloatFormat, Op};

/// The type of a literal, which is spelled as spirv-as and spirv-opt spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    /// From 1 to 64 bits wide.
    Integer {
        width: u32,
        signed: bool,
    },
    Float(FloatFormat),
}

impl NumberType {
    pub const U32: Self = Self::Integer { width: 32, signed: false };
    pub const I32: Self = Self::Integer { width: 32, signed: true };
    pub const F32: Self = Self::Float(FloatFormat::SINGLE);

    /// The one that an instruction with this opcode and these literals declares.
    pub fn declared(op: Op, literals: &[u32]) -> Option<Self> {
        match (op, literals) {
            (Op::TypeInt, &[width @ 1..=64, signedness]) => {
                Some(Self::Integer { width, signed: signedness != 0 })
            }
            (Op::TypeFloat, &[width, ref encoding @ ..]) => {
                FloatFormat::new(width, encoding.first().copied().map(FPEncoding)).map(Self::Float)
            }
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } => width,
            Self::Float(format) => format.width(),
        }
    }

    fn word_count(self) -> usize {
        self.width().div_ceil(32) as usize
    }

    /// Refills the bits above the type's width: with the sign for a signed integer, else with zeros.
    fn extend(self, bits: u64) -> u64 {
        let unused = 64 - self.width();
        match self {
            Self::Integer { signed: true, .. } => ((bits << unused) as i64 >> unused) as u64,
            _ => bits << unused >> unused,
        }
    }

    /// The words of a literal with these low bits.
    pub fn to_words(self, bits: u64) -> impl Iterator<Item = u32> {
        [bits as u32, (bits >> 32) as u32].into_iter().take(self.word_count())
    }

    /// The bits of a literal, extended to 64.
    pub fn parse(self, text: &str) -> Result<u64, NumberError> {
        Ok(self.extend(match self {
            Self::Integer { width, signed } => parse_integer(text, width, signed)?,
            Self::Float(format) => format.parse(text)?,
        }))
    }

    /// False for an infinity or a NaN.
    pub fn is_finite(self, bits: u64) -> bool {
        !matches!(self, Self::Float(format) if !format.is_finite(bits))
    }

    /// Writes the literal that starts `words` and returns how many it took.
    /// `None` if there are too few, or no literal has those high bits.
    pub fn write(self, words: &[u32], out: &mut String) -> Option<usize> {
        let words = words.get(..self.word_count())?;
        let bits = self.extend(words.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word)));
        if !self.to_words(bits).eq(words.iter().copied()) {
            return None;
        }
        let written = match self {
            Self::Integer { signed: true, .. } => write!(out, "{}", bits as i64),
            Self::Integer { signed: false, .. } => write!(out, "{bits}"),
            Self::Float(format) => format.write(bits, out),
        };
        written.ok().map(|()| words.len())
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (article, noun) = match self {
            Self::Integer { signed: true, .. } => ("a signed", "integer"),
            Self::Integer { signed: false, .. } => ("an unsigned", "integer"),
            Self::Float(_) => ("a", "float"),
        };
        write!(f, "{article} {noun} of {} bits", self.width())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    Malformed,
    OutOfRange,
}

/// Whether there is a minus sign, and the text after any sign.
pub(crate) fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

pub(crate) fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Reads an integer as C spells it. Hexadecimal without a sign is a bit pattern, so it may set the sign bit.
fn parse_integer(text: &str, width: u32, signed: bool) -> Result<u64, NumberError> {
    let (negative, unsigned_text) = split_sign(text);
    let (radix, digits) = match strip_hex_prefix(unsigned_text) {
        Some(digits) => (16, digits),
        None if unsigned_text.starts_with('0') => (8, unsigned_text),
        None => (10, unsigned_text),
    };
    if digits.starts_with('+') {
        return Err(NumberError::Malformed);
    }
    let magnitude = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => NumberError::OutOfRange,
        _ => NumberError::Malformed,
    })?;
    let all_ones = u64::MAX >> (64 - width);
    let fits = match (signed, negative) {
        (false, true) => false,
        (true, true) => magnitude <= all_ones / 2 + 1,
        (true, false) if strip_hex_prefix(text).is_none() => magnitude <= all_ones / 2,
        (_, false) => magnitude <= all_ones,
    };
    if !fits {
        return Err(NumberError::OutOfRange);
    }
    Ok(if negative { magnitude.wrapping_neg() } else { magnitude })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(text: &str, width: u32, signed: bool) -> Option<Vec<u32>> {
        let ty = NumberType::Integer { width, signed };
        ty.parse(text).ok().map(|bits| ty.to_words(bits).collect())
    }

    #[test]
    fn integers_take_any_radix_and_extend_to_whole_words() {
        assert_eq!(encode("010", 32, false).unwrap(), [8]);
        assert_eq!(encode("+0X1f", 32, false).unwrap(), [31]);
        assert_eq!(encode("0xffff", 16, false).unwrap(), [0xffff]);
        assert_eq!(encode("0xffff", 16, true).unwrap(), [u32::MAX]);
        assert_eq!(encode("-128", 8, true).unwrap(), [0xffff_ff80]);
        assert_eq!(encode("0x800000000000", 48, true).unwrap(), [0, 0xffff_8000]);
        assert_eq!(encode("-9223372036854775808", 64, true).unwrap(), [0, 0x8000_0000]);
    }

    #[test]
    fn bad_and_oversized_integers_are_refused() {
        for text in ["", "-", "08", "0x", "0x+1", "-+1", "--1", "1.0", "128", "-129", "0x100", "+0xff"] {
            assert_eq!(encode(text, 8, true), None, "{text}");
        }
        assert_eq!(encode("-1", 32, false), None);
        assert_eq!(encode("18446744073709551616", 64, false), None);
    }

    #[test]
    fn stray_high_bits_have_no_literal() {
        let short = NumberType::Integer { width: 16, signed: true };
        let mut text = String::new();
        assert_eq!(short.write(&[0xffff], &mut text), None);
        assert_eq!(short.write(&[u32::MAX], &mut text), Some(1));
        assert_eq!(text, "-1");
    }
}
