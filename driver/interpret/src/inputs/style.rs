//! The kinds of numbers that a trial is given. Each kind reaches code that the others miss.

use spvforge_arithmetic::Format;

use super::Pool;
use crate::cell::{Kind, Scalar};
use crate::random::Seed;

#[derive(Clone, Copy, PartialEq)]
pub enum Ints {
    /// From the first to the last.
    Between(u64, u64),
    /// All are one power of two, as sizes and strides that must fit together.
    Alike,
    Powers,
    /// Aligned, as addresses and offsets.
    Multiples,
    /// The module's own constants, and their neighbours.
    Own,
    Edges,
    Any,
    /// Two small numbers in each word.
    Packed,
    /// Each number is of a kind of its own.
    Mixed,
}

#[derive(Clone, Copy)]
pub enum Floats {
    /// With every digit in use, so that another rounding shows.
    Between(f64, f64),
    /// Few and round, so that some are equal or zero.
    Quarters,
    Own,
    Edges,
    /// Of any size from a thousandth to a thousand.
    Spread,
    Mixed,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// For what usually holds sizes, counts and switches.
    pub parameters: Ints,
    pub data: Ints,
    pub floats: Floats,
    /// How far the inputs of neighbouring fragments lie apart.
    pub slope: f64,
}

const fn style(parameters: Ints, data: Ints, floats: Floats, slope: f64) -> Style {
    Style { parameters, data, floats, slope }
}

const UNIT: Floats = Floats::Between(0.02, 1.0);
const SIGNED: Floats = Floats::Between(-2.0, 2.0);

pub const STYLES: [Style; 17] = [
    style(Ints::Between(1, 4), Ints::Between(0, 7), UNIT, 1e-4),
    style(Ints::Alike, Ints::Any, SIGNED, 1e-3),
    style(Ints::Between(0, 1), Ints::Between(0, 2), Floats::Quarters, 0.0),
    style(Ints::Powers, Ints::Between(0, 63), UNIT, 1e-2),
    style(Ints::Own, Ints::Own, Floats::Own, 1e-4),
    style(Ints::Between(1, 16), Ints::Between(0, 255), Floats::Between(0.5, 200.0), 1e-4),
    style(Ints::Between(1, 1), Ints::Between(0, 3), Floats::Between(-0.3, 1.3), 0.5),
    style(Ints::Edges, Ints::Edges, Floats::Edges, 1e-3),
    style(Ints::Multiples, Ints::Multiples, UNIT, 1e-5),
    style(Ints::Between(0, 40), Ints::Any, Floats::Between(-9.0, 9.0), 1e-2),
    style(Ints::Any, Ints::Any, SIGNED, 1e-5),
    style(Ints::Mixed, Ints::Mixed, Floats::Mixed, 1e-3),
    style(Ints::Between(2, 9), Ints::Mixed, Floats::Spread, 1e-4),
    style(Ints::Alike, Ints::Between(0, 3), Floats::Between(0.0, 0.1), 1e-3),
    style(Ints::Mixed, Ints::Any, Floats::Mixed, 0.1),
    style(Ints::Between(30, 300), Ints::Any, Floats::Between(40.0, 120.0), 1e-3),
    style(Ints::Powers, Ints::Mixed, Floats::Between(0.0, 4.0), 1e-3),
];

impl Style {
    /// The bits of a number or a Boolean. `trial` is the same for all of a trial's numbers.
    pub fn number(
        self,
        key: Seed,
        trial: Seed,
        scalar: Scalar,
        is_parameter: bool,
        pool: &Pool,
    ) -> Option<u64> {
        let bits = match scalar.kind {
            Kind::Bool => key.0,
            Kind::Float(format) => format.encode(self.floats.draw(key, format, pool)),
            Kind::Int => {
                if is_parameter { self.parameters } else { self.data }.draw(key, trial, scalar.width, pool)
            }
            Kind::Pointer | Kind::Handle => return None,
        };
        Some(bits & scalar.mask())
    }
}

impl Ints {
    fn draw(self, seed: Seed, trial: Seed, width: u8, pool: &Pool) -> u64 {
        let sign = 1 << (width - 1);
        match self {
            Self::Between(first, last) => first + seed.below(last - first + 1),
            Self::Alike => trial.pick(&[8, 32, 64, 256]),
            Self::Powers => 1 << seed.below(8),
            Self::Multiples => 16 * seed.below(5),
            Self::Own if pool.integers.is_empty() => seed.below(4),
            Self::Own => seed.pick(&pool.integers).wrapping_add(seed.with(0_u8).pick(&[0, 0, 1, u64::MAX])),
            Self::Edges => seed.pick(&[
                0,
                1,
                2,
                u64::from(width) - 1,
                width.into(),
                sign - 1,
                sign,
                sign + 1,
                u64::MAX - 1,
                u64::MAX,
            ]),
            Self::Any => seed.0,
            Self::Packed => seed.0 & 0x0003_0007_0003_0007,
            Self::Mixed => {
                let kinds = [
                    Self::Between(0, 1),
                    Self::Between(1, 8),
                    Self::Between(0, 70),
                    Self::Powers,
                    Self::Own,
                    Self::Alike,
                    Self::Packed,
                ];
                seed.with(1_u8).pick(&kinds).draw(seed, trial, width, pool)
            }
        }
    }
}

impl Floats {
    fn draw(self, seed: Seed, format: Format, pool: &Pool) -> f64 {
        let other = seed.with(0_u8);
        match self {
            Self::Between(least, most) => least + (most - least) * seed.fraction(),
            Self::Spread => (20.0 * seed.fraction() - 10.0).exp2() * other.pick(&[1.0, 1.0, 1.0, -1.0]),
            Self::Mixed => {
                let kinds =
                    [UNIT, UNIT, SIGNED, Self::Quarters, Self::Own, Self::Spread, Self::Between(1.0, 200.0)];
                seed.with(1_u8).pick(&kinds).draw(seed, format, pool)
            }
            Self::Quarters => seed.below(9) as f64 / 4.0 * other.pick(&[1.0, 1.0, -1.0]),
            Self::Own if pool.floats.is_empty() || other.below(4) == 0 => UNIT.draw(seed, format, pool),
            Self::Own => seed.pick(&pool.floats) * other.with(0_u8).pick(&[1.0, 1.0, 0.99, 1.01]),
            Self::Edges if other.below(3) != 0 => SIGNED.draw(seed, format, pool),
            Self::Edges => {
                let sizes =
                    [0.0, 0.0, 1.0, format.least_normal() / 4.0, format.largest(), f64::INFINITY, f64::NAN];
                seed.pick(&sizes) * other.with(0_u8).pick(&[1.0, -1.0])
            }
        }
    }
}
