//! Binary floats of any width. A double holds each of their values.

/// The sizes of a float's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    exponent: u8,
    fraction: u8,
}

/// Which of its two neighbours a number becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    /// The nearer, or else the even one.
    #[default]
    Nearest,
    /// The one of smaller magnitude.
    TowardZero,
    /// The greater.
    Up,
    /// The lesser.
    Down,
}

/// Two to a power from -1022 to 1023.
#[inline]
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The floor of the binary logarithm of a finite number's magnitude, unless that is zero.
pub(crate) fn exponent_of(value: f64) -> i32 {
    let bits = value.abs().to_bits();
    if bits >> 52 == 0 { bits.checked_ilog2().unwrap_or(0) as i32 - 1074 } else { (bits >> 52) as i32 - 1023 }
}

impl Format {
    /// IEEE 754's binary16.
    pub const HALF: Self = Self { exponent: 5, fraction: 10 };
    /// IEEE 754's binary32.
    pub const SINGLE: Self = Self { exponent: 8, fraction: 23 };
    /// IEEE 754's binary64.
    pub const DOUBLE: Self = Self { exponent: 11, fraction: 52 };
    /// `BFloat16KHR`.
    pub const BRAIN: Self = Self { exponent: 8, fraction: 7 };
    /// `Float8E4M3EXT`, which has no infinity.
    pub const E4M3: Self = Self { exponent: 4, fraction: 3 };
    /// `Float8E5M2EXT`.
    pub const E5M2: Self = Self { exponent: 5, fraction: 2 };

    /// IEEE 754's format of that width.
    pub fn of_width(width: u32) -> Option<Self> {
        [Self::HALF, Self::SINGLE, Self::DOUBLE].into_iter().find(|format| format.width() == width)
    }

    /// In bits.
    #[inline]
    pub const fn width(self) -> u32 {
        1 + self.exponent as u32 + self.fraction as u32
    }

    /// The bit that makes a number negative.
    #[inline]
    pub fn sign(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// The distance from 1 to the next number.
    pub fn epsilon(self) -> f64 {
        power_of_two(-i32::from(self.fraction))
    }

    /// The least number that has all its digits.
    pub fn least_normal(self) -> f64 {
        power_of_two(self.least_exponent())
    }

    /// The greatest finite number.
    pub fn largest(self) -> f64 {
        self.decode(self.beyond() - 1)
    }

    /// The bits that every quiet NaN has.
    pub fn nan(self) -> u64 {
        self.beyond() | 1 << (self.fraction - 1)
    }

    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent - 1))
    }

    /// The first bits that are no finite number.
    fn beyond(self) -> u64 {
        if self == Self::E4M3 { 0x7f } else { ((1 << self.exponent) - 1) << self.fraction }
    }

    /// The number that the bits stand for.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        if self == Self::SINGLE { f32::from_bits(bits as u32).into() } else { self.decode_any(bits) }
    }

    fn decode_any(self, bits: u64) -> f64 {
        if self == Self::DOUBLE {
            return f64::from_bits(bits);
        }
        let size = bits & (self.sign() - 1);
        let magnitude = if size < self.beyond() {
            let steps = (size >> self.fraction).saturating_sub(1);
            let digits = size - (steps << self.fraction);
            digits as f64 * power_of_two(self.least_exponent() + steps as i32 - i32::from(self.fraction))
        } else if size == self.beyond() && self != Self::E4M3 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign() == 0 { magnitude } else { -magnitude }
    }

    /// The bits of the nearest number.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        if self == Self::SINGLE {
            (value as f32).to_bits().into()
        } else {
            self.round(value, 0.0, Rounding::Nearest)
        }
    }

    /// The nearest number.
    pub fn nearest(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }

    /// The bits for a number whose nearest double is `value`. `error` has the sign of what that double lacks.
    pub fn round(self, value: f64, error: f64, rounding: Rounding) -> u64 {
        let (sign, size, excess) =
            if value.is_sign_negative() { (self.sign(), -value, -error) } else { (0, value, error) };
        let outward = if sign == 0 { Rounding::Up } else { Rounding::Down };
        if !size.is_finite() {
            let stops_short = excess < 0.0 && ![Rounding::Nearest, outward].contains(&rounding);
            return sign | if size.is_nan() { self.nan() } else { self.beyond() - u64::from(stops_short) };
        }
        let (below, rest) = if self == Self::DOUBLE {
            (size.to_bits(), 0.0)
        } else {
            let exponent = exponent_of(size).max(self.least_exponent());
            let scaled = size * power_of_two(i32::from(self.fraction) - exponent);
            let steps = (exponent - self.least_exponent()) as u64;
            ((steps << self.fraction) + scaled as u64, scaled - (scaled as u64) as f64)
        };
        sign | if rounding == Rounding::Nearest {
            let breaks_tie_upward = excess > 0.0 || excess == 0.0 && below & 1 == 1;
            (below + u64::from(rest > 0.5 || rest == 0.5 && breaks_tie_upward)).min(self.beyond())
        } else if rounding == outward {
            (below + u64::from(rest > 0.0 || excess > 0.0)).min(self.beyond())
        } else {
            below.saturating_sub((rest == 0.0 && excess < 0.0).into()).min(self.beyond() - 1)
        }
    }

    /// The bits for an integer, which is rounded only once.
    pub fn round_integer(self, value: i128, rounding: Rounding) -> u64 {
        let near = value as f64;
        self.round(near, (value - near as i128) as f64, rounding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_number_comes_back() {
        for format in [Format::HALF, Format::BRAIN, Format::E4M3, Format::E5M2] {
            for bits in (0..1 << format.width()).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.decode(bits)), bits, "{format:?}");
            }
        }
        assert_eq!(
            [Format::HALF, Format::E4M3, Format::E5M2].map(Format::largest),
            [65504.0, 448.0, 57344.0]
        );
    }

    #[test]
    fn the_general_rounding_is_the_processor_s() {
        for step in 0..200_000_u64 {
            let value = f64::from_bits(0x3600_0000_0000_0000 + step * 0x5f3_1000_0000);
            assert_eq!(Format::SINGLE.round(value, 0.0, Rounding::Nearest), Format::SINGLE.encode(value));
        }
    }

    #[test]
    fn each_mode_takes_its_neighbour() {
        let modes = [Rounding::Nearest, Rounding::TowardZero, Rounding::Up, Rounding::Down];
        let half =
            |value, error| modes.map(|mode| Format::HALF.decode(Format::HALF.round(value, error, mode)));
        assert_eq!(half(2051.0, 0.0), [2052.0, 2050.0, 2052.0, 2050.0]);
        assert_eq!(half(-2049.0, -1.0), [-2050.0, -2048.0, -2048.0, -2050.0]);
        assert_eq!(half(2048.0, -1.0), [2048.0, 2047.0, 2048.0, 2047.0]);
        assert_eq!(half(1e9, 0.0), [f64::INFINITY, 65504.0, f64::INFINITY, 65504.0]);
        let just_over_a_tie = (1 << 60) + (1 << 36) + 1;
        assert_eq!(Format::SINGLE.round_integer(just_over_a_tie, Rounding::Nearest), 0x5d80_0001);
    }
}
