//! The extended instructions under one name, whether a module takes them from GLSL.std.450 or OpenCL.std.

use spvforge_grammar::{ExtSet, Glsl, OpenCl};

macro_rules! functions {
    ($($name:ident $(: $opencl:ident)?),* ; $($only:ident: $only_opencl:ident),*) => {
        /// Named as in GLSL.std.450. Where the sets differ on NaN or outside the domain, each keeps its meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Math {
            $($name,)*
            $($only,)*
        }

        impl Math {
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
    TrailingZeros: ctz, PopCount: popcount, Rotate: rotate, UMulHi: u_mul_hi, SMulHi: s_mul_hi
}
