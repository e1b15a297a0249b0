//! Operations on floats, as functions of real numbers that a double approximates.

use std::f64::consts::PI;

use spvforge_grammar::{Glsl, Op, OpenCl};

use crate::format::exponent_of;
use crate::{Format, Function, special};

/// The result before it is rounded to its type. A Boolean is 0 or 1.
pub type RealFunction = fn(&Reals) -> f64;

/// The operands of one lane. An integer among them is signed.
#[derive(Clone, Copy, Debug)]
pub struct Reals {
    /// Of the first operand.
    pub format: Format,
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) z: f64,
}

impl Reals {
    /// Operands that the function lacks may be anything.
    #[inline]
    pub fn new(format: Format, [x, y, z]: [f64; 3]) -> Self {
        Self { format, x, y, z }
    }

    fn is_unordered(&self) -> bool {
        self.x.is_nan() || self.y.is_nan()
    }
}

/// A NaN loses, and the negative zero is the lesser.
fn least(x: f64, y: f64) -> f64 {
    if x.is_nan() || y < x || y == x && y.is_sign_negative() { y } else { x }
}

fn greatest(x: f64, y: f64) -> f64 {
    -least(-x, -y)
}

fn clamp(x: f64, low: f64, high: f64) -> f64 {
    least(greatest(x, low), high)
}

fn normalised(x: f64, low: f64, steps: f64) -> f64 {
    (clamp(x, low, 1.0) * steps).round_ties_even()
}

impl Function {
    /// What it does to floats. Of a function with two results this is the first, and of one that packs or unpacks a
    /// vector it is what happens to each component.
    pub fn of_reals(self) -> Option<RealFunction> {
        match self {
            Self::Core(op) => core(op).or_else(|| comparison(op)),
            Self::Glsl(function) => glsl(function),
            Self::OpenCl(function) => in_glsl(function).and_then(glsl).or_else(|| opencl(function)),
        }
    }

    /// The result that goes through a pointer, or into a struct's second member.
    pub fn second_of_reals(self) -> Option<RealFunction> {
        Some(match self {
            Self::Glsl(Glsl::Modf | Glsl::ModfStruct) | Self::OpenCl(OpenCl::modf) => |v| v.x.trunc(),
            Self::Glsl(Glsl::Frexp | Glsl::FrexpStruct) | Self::OpenCl(OpenCl::frexp) => {
                |v| special::split_exponent(v.x)
            }
            Self::OpenCl(OpenCl::fract) => |v| v.x.floor(),
            Self::OpenCl(OpenCl::sincos) => |v| v.x.cos(),
            Self::OpenCl(OpenCl::lgamma_r) => |v| special::sign_of_gamma(v.x),
            Self::OpenCl(OpenCl::remquo) => |v| special::nearest_remainder(v.x, v.y).1,
            _ => return None,
        })
    }

    /// Tells the operands for which the result is defined, unless all are such.
    pub fn domain(self) -> Option<fn(&Reals) -> bool> {
        Some(match self {
            Self::Core(Op::FRem | Op::FMod) => |v| v.y != 0.0,
            Self::Glsl(Glsl::FMin | Glsl::FMax) => |v| !v.is_unordered(),
            Self::OpenCl(OpenCl::fmin_common | OpenCl::fmax_common) => |v| !v.is_unordered(),
            Self::Glsl(Glsl::FClamp) => |v| !v.x.is_nan() && v.y <= v.z,
            Self::Glsl(Glsl::NClamp) | Self::OpenCl(OpenCl::fclamp) => {
                |v| v.y <= v.z || v.y.is_nan() || v.z.is_nan()
            }
            // Falling edges are undefined too, but shaders rely on the formula, which every device follows.
            Self::Glsl(Glsl::SmoothStep) | Self::OpenCl(OpenCl::smoothstep) => {
                |v| v.x != v.y && !v.is_unordered() && !v.z.is_nan()
            }
            Self::Glsl(Glsl::Asin | Glsl::Acos) => |v| v.x.abs() <= 1.0,
            Self::Glsl(Glsl::Acosh) => |v| v.x >= 1.0,
            Self::Glsl(Glsl::Atanh) => |v| v.x.abs() < 1.0,
            Self::Glsl(Glsl::Atan2) => |v| v.x != 0.0 || v.y != 0.0,
            Self::Glsl(Glsl::Pow) => |v| v.x > 0.0 || v.x == 0.0 && v.y > 0.0,
            Self::Glsl(Glsl::Log | Glsl::Log2 | Glsl::InverseSqrt) => |v| v.x > 0.0,
            Self::Glsl(Glsl::Sqrt) => |v| v.x >= 0.0,
            Self::Glsl(Glsl::Frexp | Glsl::FrexpStruct) => |v| v.x.is_finite(),
            Self::Glsl(Glsl::Ldexp) => |v| special::scaled(v.x, v.y).abs() <= v.format.largest(),
            Self::Glsl(Glsl::FSign | Glsl::PackSnorm4x8 | Glsl::PackUnorm4x8) => |v| !v.x.is_nan(),
            Self::Glsl(Glsl::PackSnorm2x16 | Glsl::PackUnorm2x16) => |v| !v.x.is_nan(),
            Self::OpenCl(OpenCl::ilogb) => |v| v.x != 0.0 && v.x.is_finite(),
            _ => return None,
        })
    }

    /// Whether every device must give the correctly rounded result.
    pub fn is_exact(self) -> bool {
        match self {
            Self::Core(op) => !matches!(op, Op::FDiv | Op::FRem | Op::FMod),
            Self::Glsl(function) => matches!(
                function,
                Glsl::RoundEven
                    | Glsl::Trunc
                    | Glsl::FAbs
                    | Glsl::FSign
                    | Glsl::Floor
                    | Glsl::Ceil
                    | Glsl::Fract
                    | Glsl::Modf
                    | Glsl::ModfStruct
                    | Glsl::Frexp
                    | Glsl::FrexpStruct
                    | Glsl::Ldexp
                    | Glsl::Step
                    | Glsl::FMin
                    | Glsl::FMax
                    | Glsl::FClamp
                    | Glsl::NMin
                    | Glsl::NMax
                    | Glsl::NClamp
            ),
            Self::OpenCl(OpenCl::fma | OpenCl::round | OpenCl::copysign | OpenCl::fmod | OpenCl::fdim) => {
                true
            }
            Self::OpenCl(function) => in_glsl(function).is_some_and(|same| Self::Glsl(same).is_exact()),
        }
    }

    /// The function of GLSL that has the same values, or else itself.
    pub fn as_in_glsl(self) -> Self {
        if let Self::OpenCl(function) = self { in_glsl(function).map_or(self, Self::Glsl) } else { self }
    }
}

fn core(op: Op) -> Option<RealFunction> {
    Some(match op {
        Op::FAdd => |v| v.x + v.y,
        Op::FSub => |v| v.x - v.y,
        Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => |v| v.x * v.y,
        Op::FDiv => |v| v.x / v.y,
        Op::FNegate => |v| -v.x,
        Op::FRem => |v| v.x % v.y,
        Op::FMod => |v| {
            let rest = v.x % v.y;
            if rest * v.y.signum() < 0.0 { rest + v.y } else { rest.copysign(v.y) }
        },
        Op::FmaKHR => glsl(Glsl::Fma)?,
        Op::FConvert | Op::ConvertFToS | Op::ConvertFToU => |v| v.x,
        Op::QuantizeToF16 => |v| {
            let half = Format::HALF.nearest(v.x);
            if half.abs() < Format::HALF.least_normal() { 0.0_f64.copysign(half) } else { half }
        },
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<RealFunction> {
    Some(match op {
        Op::IsNan => |v| v.x.is_nan().into(),
        Op::IsInf => |v| v.x.is_infinite().into(),
        Op::IsFinite => |v| v.x.is_finite().into(),
        Op::IsNormal => |v| (v.x.is_finite() && v.x.abs() >= v.format.least_normal()).into(),
        Op::SignBitSet => |v| v.x.is_sign_negative().into(),
        Op::Ordered => |v| (!v.is_unordered()).into(),
        Op::Unordered => |v| v.is_unordered().into(),
        Op::FOrdEqual => |v| (v.x == v.y).into(),
        Op::FOrdNotEqual | Op::LessOrGreater => |v| (!v.is_unordered() && v.x != v.y).into(),
        Op::FOrdLessThan => |v| (v.x < v.y).into(),
        Op::FOrdLessThanEqual => |v| (v.x <= v.y).into(),
        Op::FOrdGreaterThan => |v| (v.x > v.y).into(),
        Op::FOrdGreaterThanEqual => |v| (v.x >= v.y).into(),
        Op::FUnordEqual => |v| (v.is_unordered() || v.x == v.y).into(),
        Op::FUnordNotEqual => |v| (v.x != v.y).into(),
        Op::FUnordLessThan => |v| (v.is_unordered() || v.x < v.y).into(),
        Op::FUnordLessThanEqual => |v| (v.is_unordered() || v.x <= v.y).into(),
        Op::FUnordGreaterThan => |v| (v.is_unordered() || v.x > v.y).into(),
        Op::FUnordGreaterThanEqual => |v| (v.is_unordered() || v.x >= v.y).into(),
        _ => return None,
    })
}

fn glsl(function: Glsl) -> Option<RealFunction> {
    Some(match function {
        Glsl::Round | Glsl::RoundEven => |v| v.x.round_ties_even(),
        Glsl::Trunc => |v| v.x.trunc(),
        Glsl::Floor => |v| v.x.floor(),
        Glsl::Ceil => |v| v.x.ceil(),
        Glsl::Fract => |v| v.x - v.x.floor(),
        Glsl::FAbs => |v| v.x.abs(),
        Glsl::FSign => |v| if v.x == 0.0 { v.x } else { v.x.signum() },
        Glsl::Radians => |v| v.x * (PI / 180.0),
        Glsl::Degrees => |v| v.x * (180.0 / PI),
        Glsl::Sin => |v| v.x.sin(),
        Glsl::Cos => |v| v.x.cos(),
        Glsl::Tan => |v| v.x.tan(),
        Glsl::Asin => |v| v.x.asin(),
        Glsl::Acos => |v| v.x.acos(),
        Glsl::Atan => |v| v.x.atan(),
        Glsl::Sinh => |v| v.x.sinh(),
        Glsl::Cosh => |v| v.x.cosh(),
        Glsl::Tanh => |v| v.x.tanh(),
        Glsl::Asinh => |v| v.x.asinh(),
        Glsl::Acosh => |v| v.x.acosh(),
        Glsl::Atanh => |v| v.x.atanh(),
        Glsl::Atan2 => |v| v.x.atan2(v.y),
        Glsl::Pow => |v| v.x.powf(v.y),
        Glsl::Exp => |v| v.x.exp(),
        Glsl::Exp2 => |v| v.x.exp2(),
        Glsl::Log => |v| v.x.ln(),
        Glsl::Log2 => |v| v.x.log2(),
        Glsl::Sqrt => |v| v.x.sqrt(),
        Glsl::InverseSqrt => |v| v.x.sqrt().recip(),
        Glsl::Modf | Glsl::ModfStruct => |v| if v.x.is_infinite() { 0.0 } else { v.x.fract() }.copysign(v.x),
        Glsl::Frexp | Glsl::FrexpStruct => |v| special::scaled(v.x, -special::split_exponent(v.x)),
        Glsl::Ldexp => |v| special::scaled(v.x, v.y),
        Glsl::FMin | Glsl::NMin => |v| least(v.x, v.y),
        Glsl::FMax | Glsl::NMax => |v| greatest(v.x, v.y),
        Glsl::FClamp | Glsl::NClamp => |v| clamp(v.x, v.y, v.z),
        Glsl::FMix => |v| v.x * (1.0 - v.z) + v.y * v.z,
        Glsl::Step => |v| if v.y < v.x { 0.0 } else { 1.0 },
        Glsl::SmoothStep => |v| {
            let t = clamp((v.z - v.x) / (v.y - v.x), 0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        },
        // Through a double, a float would be rounded twice.
        Glsl::Fma => |v| match v.format {
            Format::SINGLE => (v.x as f32).mul_add(v.y as f32, v.z as f32).into(),
            _ => v.x.mul_add(v.y, v.z),
        },
        Glsl::PackSnorm4x8 => |v| normalised(v.x, -1.0, 127.0),
        Glsl::PackUnorm4x8 => |v| normalised(v.x, 0.0, 255.0),
        Glsl::PackSnorm2x16 => |v| normalised(v.x, -1.0, 32767.0),
        Glsl::PackUnorm2x16 => |v| normalised(v.x, 0.0, 65535.0),
        Glsl::UnpackSnorm4x8 => |v| greatest(v.x / 127.0, -1.0),
        Glsl::UnpackUnorm4x8 => |v| v.x / 255.0,
        Glsl::UnpackSnorm2x16 => |v| greatest(v.x / 32767.0, -1.0),
        Glsl::UnpackUnorm2x16 => |v| v.x / 65535.0,
        _ => return None,
    })
}

fn in_glsl(function: OpenCl) -> Option<Glsl> {
    Some(match function {
        OpenCl::rint => Glsl::RoundEven,
        OpenCl::trunc => Glsl::Trunc,
        OpenCl::floor => Glsl::Floor,
        OpenCl::ceil => Glsl::Ceil,
        OpenCl::fabs => Glsl::FAbs,
        OpenCl::radians => Glsl::Radians,
        OpenCl::degrees => Glsl::Degrees,
        OpenCl::sin | OpenCl::sincos | OpenCl::half_sin | OpenCl::native_sin => Glsl::Sin,
        OpenCl::cos | OpenCl::half_cos | OpenCl::native_cos => Glsl::Cos,
        OpenCl::tan | OpenCl::half_tan | OpenCl::native_tan => Glsl::Tan,
        OpenCl::asin => Glsl::Asin,
        OpenCl::acos => Glsl::Acos,
        OpenCl::atan => Glsl::Atan,
        OpenCl::sinh => Glsl::Sinh,
        OpenCl::cosh => Glsl::Cosh,
        OpenCl::tanh => Glsl::Tanh,
        OpenCl::asinh => Glsl::Asinh,
        OpenCl::acosh => Glsl::Acosh,
        OpenCl::atanh => Glsl::Atanh,
        OpenCl::atan2 => Glsl::Atan2,
        OpenCl::pow | OpenCl::pown => Glsl::Pow,
        OpenCl::exp | OpenCl::half_exp | OpenCl::native_exp => Glsl::Exp,
        OpenCl::exp2 | OpenCl::half_exp2 | OpenCl::native_exp2 => Glsl::Exp2,
        OpenCl::log | OpenCl::half_log | OpenCl::native_log => Glsl::Log,
        OpenCl::log2 | OpenCl::half_log2 | OpenCl::native_log2 => Glsl::Log2,
        OpenCl::sqrt | OpenCl::half_sqrt | OpenCl::native_sqrt => Glsl::Sqrt,
        OpenCl::rsqrt | OpenCl::half_rsqrt | OpenCl::native_rsqrt => Glsl::InverseSqrt,
        OpenCl::modf => Glsl::Modf,
        OpenCl::frexp => Glsl::Frexp,
        OpenCl::ldexp => Glsl::Ldexp,
        OpenCl::fmin | OpenCl::fmin_common => Glsl::NMin,
        OpenCl::fmax | OpenCl::fmax_common => Glsl::NMax,
        OpenCl::fclamp => Glsl::NClamp,
        OpenCl::mix => Glsl::FMix,
        OpenCl::step => Glsl::Step,
        OpenCl::smoothstep => Glsl::SmoothStep,
        OpenCl::fma | OpenCl::mad => Glsl::Fma,
        OpenCl::cross => Glsl::Cross,
        OpenCl::length | OpenCl::fast_length => Glsl::Length,
        OpenCl::distance | OpenCl::fast_distance => Glsl::Distance,
        OpenCl::normalize | OpenCl::fast_normalize => Glsl::Normalize,
        _ => return None,
    })
}

fn opencl(function: OpenCl) -> Option<RealFunction> {
    Some(match function {
        OpenCl::acospi => |v| v.x.acos() / PI,
        OpenCl::asinpi => |v| v.x.asin() / PI,
        OpenCl::atanpi => |v| v.x.atan() / PI,
        OpenCl::atan2pi => |v| v.x.atan2(v.y) / PI,
        OpenCl::sinpi => |v| special::sine_of_turns(v.x),
        OpenCl::cospi => |v| special::cosine_of_turns(v.x),
        OpenCl::tanpi => |v| special::sine_of_turns(v.x) / special::cosine_of_turns(v.x),
        OpenCl::cbrt => |v| v.x.cbrt(),
        OpenCl::copysign => |v| v.x.copysign(v.y),
        OpenCl::erf => |v| special::error_function(v.x),
        OpenCl::erfc => |v| special::error_complement(v.x),
        OpenCl::lgamma | OpenCl::lgamma_r => |v| special::log_gamma(v.x),
        OpenCl::tgamma => |v| special::sign_of_gamma(v.x) * special::log_gamma(v.x).exp(),
        OpenCl::exp10 | OpenCl::half_exp10 | OpenCl::native_exp10 => |v| 10_f64.powf(v.x),
        OpenCl::log10 | OpenCl::half_log10 | OpenCl::native_log10 => |v| v.x.log10(),
        OpenCl::expm1 => |v| v.x.exp_m1(),
        OpenCl::log1p => |v| v.x.ln_1p(),
        OpenCl::fdim => |v| if v.x <= v.y { 0.0 } else { v.x - v.y },
        OpenCl::fmod => core(Op::FRem)?,
        OpenCl::half_divide | OpenCl::native_divide => core(Op::FDiv)?,
        OpenCl::half_recip | OpenCl::native_recip => |v| v.x.recip(),
        OpenCl::remainder | OpenCl::remquo => |v| special::nearest_remainder(v.x, v.y).0,
        OpenCl::fract => |v| match v.x.abs() {
            0.0 | f64::INFINITY => 0.0_f64.copysign(v.x),
            _ => (v.x - v.x.floor()).clamp(0.0, 1.0 - v.format.epsilon() / 2.0),
        },
        OpenCl::hypot => |v| v.x.hypot(v.y),
        OpenCl::ilogb | OpenCl::logb => {
            |v| if v.x != 0.0 && v.x.is_finite() { exponent_of(v.x).into() } else { v.x.abs().log2() }
        }
        OpenCl::maxmag => |v| match (v.x.abs(), v.y.abs()) {
            (a, b) if a > b => v.x,
            (a, b) if b > a => v.y,
            _ => greatest(v.x, v.y),
        },
        OpenCl::minmag => |v| match (v.x.abs(), v.y.abs()) {
            (a, b) if a < b => v.x,
            (a, b) if b < a => v.y,
            _ => least(v.x, v.y),
        },
        OpenCl::nan => |_| f64::NAN,
        OpenCl::nextafter => |v| match v.format.encode(v.x) {
            _ if v.is_unordered() => f64::NAN,
            _ if v.x == v.y => v.y,
            _ if v.x == 0.0 => v.format.decode(1).copysign(v.y),
            bits => v.format.decode(if (v.x < v.y) == (v.x > 0.0) { bits + 1 } else { bits - 1 }),
        },
        OpenCl::powr | OpenCl::half_powr | OpenCl::native_powr => {
            |v| if (v.y * v.x.ln()).is_nan() { f64::NAN } else { v.x.abs().powf(v.y) }
        }
        OpenCl::rootn => |v| match v.x.abs().powf(v.y.recip()) {
            root if v.y % 2.0 != 0.0 => root.copysign(v.x),
            _ if v.y == 0.0 || v.x < 0.0 => f64::NAN,
            root => root,
        },
        OpenCl::round => |v| v.x.round(),
        OpenCl::sign => |v| match v.x {
            0.0 => v.x,
            x if x.is_nan() => 0.0,
            x => x.signum(),
        },
        _ => return None,
    })
}
