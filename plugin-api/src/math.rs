//! The extended instructions under one name, whether a module takes them from GLSL.std.450 or OpenCL.std.

use spvforge_grammar::{ExtSet, Glsl, Op, OpenCl, Operands};

use crate::{Inst, Module};

macro_rules! functions {
    ($($name:ident $(: $opencl:ident)?),* ; $($only:ident: $only_opencl:ident),*) => {
        /// Named as in GLSL.std.450. Where the sets differ on NaN or outside the domain, each keeps its meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Math {
            $(#[doc = concat!("`", stringify!($name), "`, or OpenCL's function of the same meaning.")] $name,)*
            $(#[doc = concat!("OpenCL's `", stringify!($only_opencl), "`, which GLSL lacks.")] $only,)*
            /// OpenCL has only approximations of this, as of `Recip`.
            Divide,
            /// One over its operand.
            Recip,
        }

        impl Math {
            /// The function that a set's instruction computes exactly.
            #[inline]
            pub fn from_number(set: ExtSet, number: u32) -> Option<Self> {
                match set {
                    ExtSet::Glsl => match Glsl(number) {
                        $(Glsl::$name => Some(Self::$name),)*
                        _ => None,
                    },
                    ExtSet::OpenCl => match OpenCl(number) {
                        $($(OpenCl::$opencl => Some(Self::$name),)?)*
                        $(OpenCl::$only_opencl => Some(Self::$only),)*
                        _ => None,
                    },
                    _ => None,
                }
            }

            /// `None` if the set lacks it.
            pub fn number(self, set: ExtSet) -> Option<u32> {
                match (set, self) {
                    $((ExtSet::Glsl, Self::$name) => Some(Glsl::$name.0),)*
                    $($((ExtSet::OpenCl, Self::$name) => Some(OpenCl::$opencl.0),)?)*
                    $((ExtSet::OpenCl, Self::$only) => Some(OpenCl::$only_opencl.0),)*
                    _ => None,
                }
            }
        }
    };
}

functions! {
    Round, RoundEven: rint, Trunc: trunc, FAbs: fabs, SAbs: s_abs, FSign, SSign, Floor: floor, Ceil: ceil, Fract,
    Radians: radians, Degrees: degrees, Sin: sin, Cos: cos, Tan: tan, Asin: asin, Acos: acos, Atan: atan,
    Sinh: sinh, Cosh: cosh, Tanh: tanh, Asinh: asinh, Acosh: acosh, Atanh: atanh, Atan2: atan2, Pow: pow,
    Exp: exp, Log: log, Exp2: exp2, Log2: log2, Sqrt: sqrt, InverseSqrt: rsqrt,
    FMin: fmin_common, FMax: fmax_common, NMin: fmin, NMax: fmax, UMin: u_min, UMax: u_max, SMin: s_min, SMax: s_max,
    FClamp, NClamp: fclamp, UClamp: u_clamp, SClamp: s_clamp, FMix: mix, Step: step, SmoothStep: smoothstep, Fma: fma,
    Length: length, Distance: distance, Cross: cross, Normalize: normalize, Reflect,
    FindILsb, FindSMsb, FindUMsb, PackHalf2x16, UnpackHalf2x16;
    Mad: mad, CopySign: copysign, Log10: log10, Exp10: exp10, Cbrt: cbrt, Hypot: hypot, LeadingZeros: clz,
    TrailingZeros: ctz, PopCount: popcount, Rotate: rotate, UMulHi: u_mul_hi, SMulHi: s_mul_hi,
    Powr: powr, Pown: pown
}

/// OpenCL's families of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    Full,
    Native,
    /// `half_` and `fast_`.
    Half,
}

/// Each function with its `native_` form, and its `half_` or `fast_` one.
const APPROXIMATIONS: [(Math, Option<OpenCl>, OpenCl); 17] = [
    (Math::Cos, Some(OpenCl::native_cos), OpenCl::half_cos),
    (Math::Divide, Some(OpenCl::native_divide), OpenCl::half_divide),
    (Math::Exp, Some(OpenCl::native_exp), OpenCl::half_exp),
    (Math::Exp2, Some(OpenCl::native_exp2), OpenCl::half_exp2),
    (Math::Exp10, Some(OpenCl::native_exp10), OpenCl::half_exp10),
    (Math::Log, Some(OpenCl::native_log), OpenCl::half_log),
    (Math::Log2, Some(OpenCl::native_log2), OpenCl::half_log2),
    (Math::Log10, Some(OpenCl::native_log10), OpenCl::half_log10),
    (Math::Powr, Some(OpenCl::native_powr), OpenCl::half_powr),
    (Math::Recip, Some(OpenCl::native_recip), OpenCl::half_recip),
    (Math::InverseSqrt, Some(OpenCl::native_rsqrt), OpenCl::half_rsqrt),
    (Math::Sin, Some(OpenCl::native_sin), OpenCl::half_sin),
    (Math::Sqrt, Some(OpenCl::native_sqrt), OpenCl::half_sqrt),
    (Math::Tan, Some(OpenCl::native_tan), OpenCl::half_tan),
    (Math::Distance, None, OpenCl::fast_distance),
    (Math::Length, None, OpenCl::fast_length),
    (Math::Normalize, None, OpenCl::fast_normalize),
];

impl Math {
    /// The function's form in that family, unless that is the full one.
    pub(crate) fn approximated(self, precision: Precision) -> Option<OpenCl> {
        let forms = || APPROXIMATIONS.iter().find(|&&(function, ..)| function == self);
        match precision {
            Precision::Full => None,
            Precision::Native => forms()?.1,
            Precision::Half => Some(forms()?.2),
        }
    }
}

impl Module {
    /// Which function the instruction approximates.
    pub(crate) fn approximation(&self, inst: &Inst<'_>) -> Option<(Math, Precision)> {
        if inst.op != Op::ExtInst || self.import_set(inst.set()) != ExtSet::OpenCl {
            return None;
        }
        let number = OpenCl(inst.instruction());
        let &(function, _, half) =
            APPROXIMATIONS.iter().find(|&&(_, native, half)| native == Some(number) || half == number)?;
        Some((function, if half == number { Precision::Half } else { Precision::Native }))
    }
}
