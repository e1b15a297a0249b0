//! Extended instructions. The `libm` crate gives the same bits on every machine, which the platform's does not.

use spvforge_grammar::Op;

use super::float::{ordinary, round};
use super::linear::{apply, dot};
use super::{Bits, lane_by_lane};
use crate::{Kind, Lanes, Math, Numeric, Scalar};

pub(super) fn fold(function: Math, result: &Numeric, operands: &[Lanes]) -> Option<Bits> {
    let each = |lanes: &Lanes, with: &dyn Fn(usize, Scalar) -> Option<Scalar>| -> Option<Lanes> {
        lanes.iter().enumerate().map(|(at, &lane)| with(at, lane)).collect()
    };
    let length = |vector: &Lanes| evaluate(Math::Sqrt, &[dot(vector, vector)?]);
    let lanes = match (function, operands) {
        (Math::Length, [v]) => Lanes::from_elem(length(v)?, 1),
        (Math::Distance, [a, b]) => {
            Lanes::from_elem(length(&each(a, &|at, a| apply(Op::FSub, a, *b.get(at)?))?)?, 1)
        }
        (Math::Normalize, [v]) => each(v, &|_, lane| apply(Op::FDiv, lane, length(v)?))?,
        (Math::Cross, [a, b]) if a.len() == 3 && b.len() == 3 => each(a, &|at, _| {
            let (i, j) = ((at + 1) % 3, (at + 2) % 3);
            apply(Op::FSub, apply(Op::FMul, a[i], b[j])?, apply(Op::FMul, a[j], b[i])?)
        })?,
        (Math::Reflect, [incident, normal]) => {
            let along = dot(normal, incident)?;
            let twice = apply(Op::FAdd, along, along)?;
            each(incident, &|at, lane| apply(Op::FSub, lane, apply(Op::FMul, twice, *normal.get(at)?)?))?
        }
        (Math::PackHalf2x16, [v]) if v.len() == 2 => {
            let half = |lane: Scalar| round(16, ordinary(lane)?).filter(|half| half.float() == lane.float());
            Lanes::from_elem(Scalar::new(Kind::Int, 32, half(v[1])?.bits << 16 | half(v[0])?.bits), 1)
        }
        (Math::UnpackHalf2x16, [word]) => {
            let widen =
                |shift: u32| round(32, ordinary(Scalar::new(Kind::Float, 16, word[0].bits >> shift))?);
            [widen(0)?, widen(16)?].into_iter().collect()
        }
        _ => return lane_by_lane(result, operands, |lanes| evaluate(function, lanes)),
    };
    lanes
        .iter()
        .map(|lane| ((lane.kind, lane.width) == (result.kind, result.width)).then_some(lane.bits))
        .collect()
}

pub(super) fn evaluate(function: Math, operands: &[Scalar]) -> Option<Scalar> {
    let first = *operands.first()?;
    if operands.iter().any(|operand| (operand.kind, operand.width) != (first.kind, first.width)) {
        return None;
    }
    if first.kind == Kind::Int {
        return of_integers(function, operands).map(|bits| first.with_bits(bits));
    }
    let value = match *operands {
        [x] => of_one(function, ordinary(x)?)?,
        [x, y] => of_two(function, ordinary(x)?, ordinary(y)?)?,
        [x, y, z] => of_three(function, first.width, ordinary(x)?, ordinary(y)?, ordinary(z)?)?,
        _ => return None,
    };
    round(first.width, value)
}

fn of_integers(function: Math, operands: &[Scalar]) -> Option<u64> {
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    Some(match (function, operands) {
        (Math::SAbs, [a]) => a.signed().unsigned_abs(),
        (Math::SSign, [a]) => a.signed().signum() as u64,
        (Math::FindILsb, [a]) => highest_bit(a.bits & a.bits.wrapping_neg()),
        (Math::FindUMsb, [a]) => highest_bit(a.bits),
        (Math::FindSMsb, [a]) => highest_bit(a.signed().max(!a.signed()) as u64),
        (Math::LeadingZeros, [a]) => (a.bits.leading_zeros() - (64 - a.width)).into(),
        (Math::TrailingZeros, [a]) => a.bits.trailing_zeros().min(a.width).into(),
        (Math::PopCount, [a]) => a.bits.count_ones().into(),
        (Math::UMin, [a, b]) => a.bits.min(b.bits),
        (Math::UMax, [a, b]) => a.bits.max(b.bits),
        (Math::SMin, [a, b]) => a.signed().min(b.signed()) as u64,
        (Math::SMax, [a, b]) => a.signed().max(b.signed()) as u64,
        (Math::UMulHi, [a, b]) => ((u128::from(a.bits) * u128::from(b.bits)) >> a.width) as u64,
        (Math::SMulHi, [a, b]) => ((i128::from(a.signed()) * i128::from(b.signed())) >> a.width) as u64,
        (Math::Rotate, [a, b]) => {
            let shifted = u128::from(a.bits) << (b.bits % u64::from(a.width));
            (shifted | shifted >> a.width) as u64
        }
        (Math::UClamp, [a, low, high]) if low.bits <= high.bits => a.bits.clamp(low.bits, high.bits),
        (Math::SClamp, [a, low, high]) if low.signed() <= high.signed() => {
            a.signed().clamp(low.signed(), high.signed()) as u64
        }
        _ => return None,
    })
}

fn of_one(function: Math, x: f64) -> Option<f64> {
    Some(match function {
        Math::Round if x.fract().abs() != 0.5 => x.round(),
        Math::RoundEven => x.round_ties_even(),
        Math::Trunc => x.trunc(),
        Math::Floor => x.floor(),
        Math::Ceil => x.ceil(),
        Math::Fract => x - x.floor(),
        Math::FAbs => x.abs(),
        Math::FSign if x == 0.0 => x,
        Math::FSign => x.signum(),
        Math::Radians => x.to_radians(),
        Math::Degrees => x.to_degrees(),
        Math::Sin => libm::sin(x),
        Math::Cos => libm::cos(x),
        Math::Tan => libm::tan(x),
        Math::Asin => libm::asin(x),
        Math::Acos => libm::acos(x),
        Math::Atan => libm::atan(x),
        Math::Sinh => libm::sinh(x),
        Math::Cosh => libm::cosh(x),
        Math::Tanh => libm::tanh(x),
        Math::Asinh => libm::asinh(x),
        Math::Acosh => libm::acosh(x),
        Math::Atanh => libm::atanh(x),
        Math::Exp => libm::exp(x),
        Math::Exp2 => libm::exp2(x),
        Math::Exp10 => libm::exp10(x),
        Math::Log => libm::log(x),
        Math::Log2 => libm::log2(x),
        Math::Log10 => libm::log10(x),
        Math::Sqrt => x.sqrt(),
        Math::Cbrt => libm::cbrt(x),
        Math::InverseSqrt => 1.0 / x.sqrt(),
        _ => return None,
    })
}

fn of_two(function: Math, x: f64, y: f64) -> Option<f64> {
    // Which of two zeros a minimum gives is open.
    let are_opposite_zeros = x == y && x.to_bits() != y.to_bits();
    Some(match function {
        Math::FMin | Math::NMin if !are_opposite_zeros => x.min(y),
        Math::FMax | Math::NMax if !are_opposite_zeros => x.max(y),
        Math::Atan2 if x != 0.0 || y > 0.0 => libm::atan2(x, y),
        Math::Pow if x > 0.0 || x.to_bits() == 0 && y > 0.0 => libm::pow(x, y),
        Math::Step => f64::from(y >= x),
        Math::CopySign => x.copysign(y),
        Math::Hypot => libm::hypot(x, y),
        _ => return None,
    })
}

fn of_three(function: Math, width: u32, x: f64, y: f64, z: f64) -> Option<f64> {
    Some(match function {
        Math::FClamp | Math::NClamp if y <= z => of_two(Math::FMin, of_two(Math::FMax, x, y)?, z)?,
        Math::Fma | Math::Mad if width == 32 => libm::fmaf(x as f32, y as f32, z as f32).into(),
        Math::Fma | Math::Mad if width == 64 => libm::fma(x, y, z),
        Math::FMix => x * (1.0 - z) + y * z,
        Math::SmoothStep if x < y => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => return None,
    })
}
