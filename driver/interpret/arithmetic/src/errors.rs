//! On which side of a double the true result lies, which a directed rounding must know.

use std::cmp::Ordering;

use spvforge_grammar::{Glsl, Op};

use crate::{Function, Reals};

impl Function {
    /// A number with the sign of what the double `result` lacks, for [rounding](crate::Format::round) in a direction.
    pub fn error(self, &Reals { x, y, z, .. }: &Reals, result: f64) -> f64 {
        let of_sum = |x: f64, y: f64| if x.abs() < y.abs() { x - (result - y) } else { y - (result - x) };
        match self.as_in_glsl() {
            Self::Core(Op::FAdd) => of_sum(x, y),
            Self::Core(Op::FSub) => of_sum(x, -y),
            Self::Core(Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar) => {
                product_excess(x, y, result)
            }
            Self::Core(Op::FDiv) if result.is_infinite() && x.is_finite() && y != 0.0 => -result,
            Self::Core(Op::FDiv) => -product_excess(result, y, x) * y.signum(),
            Self::Glsl(Glsl::Sqrt) => -product_excess(result, result, x),
            Self::Core(Op::FmaKHR) | Self::Glsl(Glsl::Fma) => x.mul_add(y, z - result),
            _ => 0.0,
        }
    }

    /// Whether `result` is the zero of terms that cancel, which is negative when rounding goes down.
    pub fn cancels(self, &Reals { x, y, .. }: &Reals, result: f64) -> bool {
        let differ = x.is_sign_negative() != y.is_sign_negative();
        result == 0.0 && self == Self::Core(if differ { Op::FAdd } else { Op::FSub })
    }
}

/// The sign of `x * y - z`, where the two terms have one sign or are zero. Integers keep what would underflow.
fn product_excess(x: f64, y: f64, z: f64) -> f64 {
    if !x.is_finite() || !y.is_finite() || z.is_nan() {
        return 0.0;
    }
    let [(x_digits, x_power), (y_digits, y_power), other] = [x, y, z].map(digits_and_power);
    let order = magnitude((x_digits * y_digits, x_power + y_power)).cmp(&magnitude(other));
    match if z.is_infinite() { Ordering::Less } else { order } {
        Ordering::Less => -z.signum(),
        Ordering::Equal => 0.0,
        Ordering::Greater => x.signum() * y.signum(),
    }
}

fn digits_and_power(value: f64) -> (u128, i32) {
    let (field, fraction) = ((value.abs().to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    ((fraction | u64::from(field != 0) << 52).into(), field.max(1) - 1075)
}

/// A key that orders by size.
fn magnitude((digits, power): (u128, i32)) -> Option<(i32, u128)> {
    (digits != 0).then(|| (power - digits.leading_zeros() as i32, digits << digits.leading_zeros()))
}
