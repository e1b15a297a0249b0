//! One lane of a float operation, comparison or conversion.
//!
//! Halves and floats are computed as doubles and then rounded. For the basic operations that gives the
//! correctly rounded result, since a double has more than twice their precision.

use spvforge_grammar::Op;

use crate::{Kind, Scalar};

/// The nearest float of that width, if every device would agree that it is a number of that size.
pub(super) fn round(width: u32, value: f64) -> Option<Scalar> {
    Some(Scalar::from_float(width, value))
        .filter(|rounded| rounded.is_ordinary() && (rounded.float() == 0.0) == (value == 0.0))
}

pub(super) fn ordinary(operand: Scalar) -> Option<f64> {
    (operand.kind == Kind::Float && operand.is_ordinary()).then(|| operand.float())
}

pub(super) fn evaluate(op: Op, result: Scalar, operands: &[Scalar]) -> Option<u64> {
    if operands.iter().any(|operand| operand.is_subnormal()) {
        return None;
    }
    match (result.kind, operands) {
        (Kind::Bool, &[a]) => classify(op, a).map(u64::from),
        (Kind::Bool, &[a, b]) => compare(op, a.float(), b.float()).map(u64::from),
        (Kind::Int, &[a]) => to_integer(op, result, ordinary(a)?),
        (Kind::Float, &[a]) => unary(op, result.width, a).map(|lane| lane.bits),
        (Kind::Float, &[a, b]) => {
            round(result.width, binary(op, ordinary(a)?, ordinary(b)?)?).map(|lane| lane.bits)
        }
        _ => None,
    }
}

fn unary(op: Op, width: u32, a: Scalar) -> Option<Scalar> {
    match op {
        Op::FNegate if !a.float().is_nan() => Some(a.with_bits(a.bits ^ a.sign_bit())),
        Op::FConvert => round(width, ordinary(a)?),
        Op::QuantizeToF16 => round(16, ordinary(a)?).filter(|half| half.float() == a.float()).map(|_| a),
        // Through a double, a 64-bit integer would be rounded twice.
        Op::ConvertSToF if width == 32 => round(32, (a.signed() as f32).into()),
        Op::ConvertUToF if width == 32 => round(32, (a.bits as f32).into()),
        Op::ConvertSToF => round(width, a.signed() as f64),
        Op::ConvertUToF => round(width, a.bits as f64),
        _ => None,
    }
}

fn binary(op: Op, x: f64, y: f64) -> Option<f64> {
    Some(match op {
        Op::FAdd => x + y,
        Op::FSub => x - y,
        // A double underflows here already, where `round` cannot see it.
        Op::FMul | Op::VectorTimesScalar if x * y != 0.0 || x == 0.0 || y == 0.0 => x * y,
        Op::FDiv if x / y != 0.0 || x == 0.0 => x / y,
        Op::FRem => x % y,
        Op::FMod => match x % y {
            0.0 => 0.0_f64.copysign(y),
            remainder if (remainder < 0.0) != (y < 0.0) => remainder + y,
            remainder => remainder,
        },
        _ => return None,
    })
}

fn to_integer(op: Op, result: Scalar, value: f64) -> Option<u64> {
    let (whole, half_range) = (value.trunc(), result.sign_bit() as f64);
    match op {
        Op::ConvertFToS => (-half_range..half_range).contains(&whole).then_some(whole as i64 as u64),
        Op::ConvertFToU => (0.0..2.0 * half_range).contains(&whole).then_some(whole as u64),
        _ => None,
    }
}

fn classify(op: Op, a: Scalar) -> Option<bool> {
    let value = a.float();
    Some(match op {
        Op::IsNan => value.is_nan(),
        Op::IsInf => value.is_infinite(),
        Op::IsFinite => value.is_finite(),
        Op::IsNormal => value.is_normal(),
        Op::SignBitSet => a.bits & a.sign_bit() != 0,
        _ => return None,
    })
}

fn compare(op: Op, x: f64, y: f64) -> Option<bool> {
    let is_unordered = x.is_nan() || y.is_nan();
    Some(match op {
        Op::Ordered => !is_unordered,
        Op::Unordered => is_unordered,
        Op::FOrdEqual => x == y,
        Op::FOrdNotEqual | Op::LessOrGreater => !is_unordered && x != y,
        Op::FOrdLessThan => x < y,
        Op::FOrdLessThanEqual => x <= y,
        Op::FOrdGreaterThan => x > y,
        Op::FOrdGreaterThanEqual => x >= y,
        Op::FUnordEqual => is_unordered || x == y,
        Op::FUnordNotEqual => x != y,
        Op::FUnordLessThan => is_unordered || x < y,
        Op::FUnordLessThanEqual => is_unordered || x <= y,
        Op::FUnordGreaterThan => is_unordered || x > y,
        Op::FUnordGreaterThanEqual => is_unordered || x >= y,
        _ => return None,
    })
}
