//! The functions of OpenCL that Rust's library lacks.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

use crate::format::{exponent_of, power_of_two};

/// `x` times two to the `exponent`.
pub fn scaled(x: f64, exponent: f64) -> f64 {
    let exponent = exponent.clamp(-2400.0, 2400.0) as i32;
    let third = exponent / 3;
    x * power_of_two(third) * power_of_two(third) * power_of_two(exponent - 2 * third)
}

/// The exponent that leaves a magnitude from a half to one.
pub fn split_exponent(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { 0.0 } else { (exponent_of(x) + 1).into() }
}

/// The remainder of the nearest quotient, and that quotient's lowest seven bits with its sign.
pub fn nearest_remainder(x: f64, y: f64) -> (f64, f64) {
    let (size, step) = (x.abs(), y.abs());
    let rest = size % step;
    let quotient = ((size % (128.0 * step) - rest) / step).round();
    let rounds_up = rest > step - rest || rest == step - rest && quotient % 2.0 == 1.0;
    let (rest, quotient) = if rounds_up { (rest - step, (quotient + 1.0) % 128.0) } else { (rest, quotient) };
    (rest * x.signum(), if quotient.is_nan() { 0.0 } else { quotient * x.signum() * y.signum() })
}

/// The sine of pi times `x`, exact at the whole numbers.
pub fn sine_of_turns(x: f64) -> f64 {
    let turn = x.abs() % 2.0;
    let (turn, sign) = if turn >= 1.0 { (turn - 1.0, -x.signum()) } else { (turn, x.signum()) };
    if turn == 0.0 { 0.0_f64.copysign(x) } else { sign * (PI * turn.min(1.0 - turn)).sin() }
}

pub fn cosine_of_turns(x: f64) -> f64 {
    let turn = x.abs() % 2.0;
    sine_of_turns(0.5 - turn.min(2.0 - turn))
}

pub fn error_function(x: f64) -> f64 {
    if x.abs() >= 2.0 {
        return (1.0 - error_complement(x.abs())).copysign(x);
    }
    let terms = (1..40).scan(x, |term, n| {
        *term *= 2.0 * x * x / f64::from(2 * n + 1);
        Some(*term)
    });
    FRAC_2_SQRT_PI * (-x * x).exp() * terms.fold(x, |sum, term| sum + term)
}

pub fn error_complement(x: f64) -> f64 {
    if x < 2.0 {
        return 1.0 - error_function(x);
    }
    let continued_fraction = (1..100).rev().fold(x, |tail, n| x + f64::from(n) / 2.0 / tail);
    FRAC_2_SQRT_PI / 2.0 * (-x * x).exp() / continued_fraction
}

/// The logarithm of the gamma function's magnitude: Stirling's series, after steps up to where that converges well.
pub fn log_gamma(x: f64) -> f64 {
    if x.is_infinite() || x == 1.0 || x == 2.0 {
        return if x.is_finite() { 0.0 } else { f64::INFINITY };
    }
    let positive = if x > 0.0 { x } else { 1.0 - x };
    let steps = (16.0 - positive).max(0.0) as u32;
    let (z, product) = (0..steps).fold((positive, 1.0), |(z, product), _| (z + 1.0, product * z));
    let series =
        [1188.0, -1680.0, 1260.0, -360.0, 12.0].iter().fold(0.0, |sum, d| sum / (z * z) + 1.0 / d) / z;
    let value = (z - 0.5) * z.ln() - z + (2.0 * PI).ln() / 2.0 + series - product.ln();
    if x > 0.0 { value } else { (PI / sine_of_turns(x).abs()).ln() - value }
}

/// Zero at a negative pole.
pub fn sign_of_gamma(x: f64) -> f64 {
    match sine_of_turns(x) {
        _ if x >= 0.0 => x.signum(),
        0.0 => 0.0,
        sine => sine.signum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values() {
        for (found, known) in [
            (error_function(0.5), 0.520_499_877_813_046_5),
            (error_function(-2.5), -0.999_593_047_982_555),
            (error_complement(3.0), 2.209_049_699_858_544e-5),
            (log_gamma(0.5), PI.sqrt().ln()),
            (log_gamma(21.0), 2_432_902_008_176_640_000_f64.ln()),
            (sign_of_gamma(-0.5) * log_gamma(-0.5).exp(), -2.0 * PI.sqrt()),
            (cosine_of_turns(2.0 / 3.0), -0.5),
        ] {
            assert!((found / known - 1.0).abs() < 1e-13, "{found} is not {known}");
        }
        assert_eq!(
            [(7.0, 2.0), (-5.0, 2.0)].map(|(x, y)| nearest_remainder(x, y)),
            [(-1.0, 4.0), (-1.0, -2.0)]
        );
    }
}
