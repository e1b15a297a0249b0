//! Float arithmetic under a rounding mode.

use spvforge_grammar::Op;

use crate::permissions::Rounding;
use crate::{Kind, Scalar};

/// Below this the error of an operation on doubles may itself underflow.
const LEAST_TRACEABLE: f64 = 1e-270;

impl Scalar {
    /// One lane of an operation on floats of one width whose result is like them. `None` if it cannot be
    /// folded, or if the result would depend on more than `rounding` tells.
    pub fn evaluate_rounded(op: Op, operands: &[Scalar], rounding: Rounding) -> Option<Scalar> {
        let nearest = Self::evaluate(op, Kind::Float, operands.first()?.width, operands)?;
        if rounding == Rounding::NearestEven || op == Op::FNegate {
            return Some(nearest);
        }
        let &[a, b] = operands else { return None };
        let rounded_away = was_rounded_away(op, a.float(), b.float(), nearest.float())?;
        match rounding {
            Rounding::TowardZero | Rounding::Either if !rounded_away => Some(nearest),
            Rounding::TowardZero => {
                Some(nearest.with_bits(nearest.bits - 1)).filter(|lower| lower.is_ordinary())
            }
            _ => None,
        }
    }
}

/// Whether `rounded` is farther from zero than the true result.
fn was_rounded_away(op: Op, x: f64, y: f64, rounded: f64) -> Option<bool> {
    if [x, y, rounded].iter().any(|&value| value != 0.0 && value.abs() < LEAST_TRACEABLE) {
        return None;
    }
    // The result as a double, and a number with the sign of what that lacks.
    let (double, error) = match op {
        Op::FAdd | Op::FSub => {
            let y = if op == Op::FSub { -y } else { y };
            let (large, small) = if x.abs() >= y.abs() { (x, y) } else { (y, x) };
            (x + y, small - ((x + y) - large))
        }
        Op::FMul => (x * y, libm::fma(x, y, -(x * y))),
        Op::FDiv => (x / y, libm::fma(-(x / y), y, x) * y.signum()),
        _ => return None,
    };
    Some(if rounded == double {
        error != 0.0 && (error < 0.0) != (double < 0.0)
    } else {
        rounded.abs() > double.abs()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fold(op: Op, width: u32, a: f64, b: f64, rounding: Rounding) -> Option<u64> {
        let operands = [a, b].map(|value| Scalar::from_float(width, value));
        Scalar::evaluate_rounded(op, &operands, rounding).map(|result| result.bits)
    }

    #[test]
    fn rounds_toward_zero_at_each_width() {
        let toward_zero = |op, width, a, b| fold(op, width, a, b, Rounding::TowardZero);
        assert_eq!(toward_zero(Op::FDiv, 32, 1.0, 3.0), Some(0x3eaa_aaaa));
        assert_eq!(toward_zero(Op::FDiv, 32, 1.0, -3.0), Some(0xbeaa_aaaa));
        assert_eq!(toward_zero(Op::FDiv, 64, 1.0, 10.0), Some(0x3fb9_9999_9999_9999));
        assert_eq!(toward_zero(Op::FDiv, 64, 1.0, 3.0), Some(0x3fd5_5555_5555_5555));
        assert_eq!(toward_zero(Op::FSub, 32, 1.0, 1e-30), Some(0x3f7f_ffff));
        assert_eq!(toward_zero(Op::FAdd, 32, 1.0, 1e-30), Some(0x3f80_0000));
        assert_eq!(toward_zero(Op::FMul, 16, 3.0, 1025.0), Some(0x6a01));
        assert_eq!(toward_zero(Op::FMul, 64, 0.1, 10.0), Some(0x3ff0_0000_0000_0000));
    }

    #[test]
    fn an_open_mode_folds_only_what_both_agree_on() {
        assert_eq!(fold(Op::FMul, 32, 1.5, 3.0, Rounding::Either), Some(4.5_f32.to_bits().into()));
        assert_eq!(fold(Op::FDiv, 32, 1.0, 3.0, Rounding::Either), None);
    }
}
