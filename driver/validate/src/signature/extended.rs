//! `GLSL.std.450` and `OpenCL.std`.

use spvforge_ir::grammar::{Glsl, Op, OpenCl, StorageClass as S};

use super::Want::*;
use super::wants::*;
use super::{At, Lanes, Signature, Want};
use crate::context::kind;

const ALL_SAME: Want = Rest(&SAME);
const LIKE: Want = All(&[INTS, LanesOf(RESULT), WidthOf(RESULT)]);
const F64: Want = Number(kind::IEEE, &[64], Lanes::Of(&[1]));
const MATRIX: Want = Is(Op::TypeMatrix);

signatures! {
    fn glsl(Glsl);

    Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Sqrt | InverseSqrt | FMin | FMax | FClamp | FMix
        | Step | SmoothStep | Fma | Normalize | FaceForward | Reflect | NMin | NMax | NClamp => FLOATS, [ALL_SAME];
    Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Atan2 | Pow
        | Exp | Log | Exp2 | Log2 => Number(kind::IEEE, &[16, 32], Lanes::Any), [ALL_SAME];
    SAbs | SSign | UMin | SMin | UMax | SMax | UClamp | SClamp | FindILsb => INTS, [Rest(&LIKE)];
    FindSMsb | FindUMsb => I32S, [LIKE];
    Determinant => ComponentOf(FIRST), [MATRIX];
    MatrixInverse => MATRIX, [SAME];
    Modf => FLOATS, [SAME, PointerTo(&SAME)];
    ModfStruct => Pair(&TypeOf(FIRST), &TypeOf(FIRST)), [FLOATS];
    Frexp => FLOATS, [SAME, PointerTo(&All(&[Number(kind::INT, &[16, 32], Lanes::Any), LanesOf(RESULT)]))];
    FrexpStruct => Pair(&TypeOf(FIRST), &All(&[Number(kind::INT, &[16, 32], Lanes::Any), LanesOf(FIRST)])), [FLOATS];
    Ldexp => FLOATS, [SAME, All(&[INTS, LanesOf(RESULT)])];
    PackSnorm4x8 | PackUnorm4x8 => I32, [VEC4];
    PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => I32, [VEC2];
    PackDouble2x32 => F64, [IVEC2];
    UnpackSnorm4x8 | UnpackUnorm4x8 => VEC4, [I32];
    UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => VEC2, [I32];
    UnpackDouble2x32 => IVEC2, [F64];
    Length | Distance => ComponentOf(FIRST), [FLOATS, TypeOf(FIRST)];
    Cross => Number(kind::IEEE, &[], Lanes::Of(&[3])), [ALL_SAME];
    Refract => FLOATS, [SAME, SAME, FLOAT];
    InterpolateAtCentroid => F32S, [];
    InterpolateAtSample => F32S, [ANY, I32];
    InterpolateAtOffset => F32S, [ANY, VEC2];
}

const LIKE_I32S: Want = All(&[I32S, LanesOf(RESULT)]);
const WRITABLE: Want = PointerInto(&[S::Generic, S::CrossWorkgroup, S::Workgroup, S::Function]);
const READABLE: Want =
    PointerInto(&[S::UniformConstant, S::Generic, S::CrossWorkgroup, S::Workgroup, S::Function]);
const TO_HALF: Want = PointerTo(&Number(kind::IEEE, &[16], Lanes::Of(&[1])));
const VECTOR: Want = Number(kind::NUMBER, &[], Lanes::Vector);
const FLOAT_VECTOR: Want = Number(kind::IEEE, &[], Lanes::Vector);
const GEOMETRIC: Want = Number(kind::IEEE, &[], Lanes::Of(&[1, 2, 3, 4]));
const SHUFFLED: Want = Number(kind::NUMBER, &[], Lanes::Of(&[2, 4, 8, 16]));
const SOURCE: Want = All(&[SHUFFLED, ScalarsOf(RESULT)]);

signatures! {
    fn opencl(OpenCl);

    acos | acosh | acospi | asin | asinh | asinpi | atan | atan2 | atanh | atanpi | atan2pi | cbrt | ceil | copysign | cos
        | cosh | cospi | erfc | erf | exp | exp2 | exp10 | expm1 | fabs | fdim | floor | fma | fmax | fmin | fmod | hypot
        | lgamma | log | log2 | log10 | log1p | logb | mad | maxmag | minmag | nextafter | pow | powr | remainder | rint
        | round | rsqrt | sin | sinh | sinpi | sqrt | tan | tanh | tanpi | tgamma | trunc | half_cos | half_divide
        | half_exp | half_exp2 | half_exp10 | half_log | half_log2 | half_log10 | half_powr | half_recip | half_rsqrt
        | half_sin | half_sqrt | half_tan | native_cos | native_divide | native_exp | native_exp2 | native_exp10
        | native_log | native_log2 | native_log10 | native_powr | native_recip | native_rsqrt | native_sin | native_sqrt
        | native_tan | fclamp | degrees | fmax_common | fmin_common | mix | radians | step | smoothstep
        | sign => FLOATS, [ALL_SAME];
    fract | modf | sincos => FLOATS, [SAME, All(&[WRITABLE, PointerTo(&SAME)])];
    frexp | lgamma_r => FLOATS, [SAME, All(&[WRITABLE, PointerTo(&LIKE_I32S)])];
    remquo => FLOATS, [SAME, SAME, All(&[WRITABLE, PointerTo(&LIKE_I32S)])];
    ilogb => I32S, [All(&[FLOATS, LanesOf(RESULT)])];
    ldexp | pown | rootn => FLOATS, [SAME, LIKE_I32S];
    nan => FLOATS, [LIKE];
    cross => Number(kind::IEEE, &[], Lanes::Of(&[3, 4])), [ALL_SAME];
    distance | fast_distance | length | fast_length => ComponentOf(FIRST), [GEOMETRIC, TypeOf(FIRST)];
    normalize | fast_normalize => GEOMETRIC, [SAME];

    s_abs | s_abs_diff | s_add_sat | u_add_sat | s_hadd | u_hadd | s_rhadd | u_rhadd | s_clamp | u_clamp | clz | ctz
        | s_mad_hi | u_mad_sat | s_mad_sat | s_max | u_max | s_min | u_min | s_mul_hi | rotate | s_sub_sat | u_sub_sat
        | popcount | u_abs | u_abs_diff | u_mul_hi | u_mad_hi => INTS, [ALL_SAME];
    s_mad24 | u_mad24 | s_mul24 | u_mul24 => I32S, [ALL_SAME];
    u_upsample | s_upsample => Number(kind::INT, &[16, 32, 64], Lanes::Any), [All(&[INTS, LanesOf(RESULT)]), TypeOf(FIRST)];
    bitselect => NUMBERS, [ALL_SAME];
    select => NUMBERS, [SAME, SAME, LIKE];
    shuffle => SHUFFLED, [SOURCE, LIKE];
    shuffle2 => SHUFFLED, [SOURCE, TypeOf(FIRST), LIKE];

    vloadn => VECTOR, [SIZE, All(&[READABLE, PointerTo(&ComponentOf(RESULT))])];
    vstoren => Is(Op::TypeVoid), [VECTOR, SIZE, All(&[WRITABLE, PointerTo(&ComponentOf(At::Operand(0)))])];
    vload_half => FLOAT, [SIZE, All(&[READABLE, TO_HALF])];
    vload_halfn | vloada_halfn => FLOAT_VECTOR, [SIZE, All(&[READABLE, TO_HALF])];
    vstore_half | vstore_half_r => Is(Op::TypeVoid), [FLOAT, SIZE, All(&[WRITABLE, TO_HALF])];
    vstore_halfn | vstore_halfn_r | vstorea_halfn
        | vstorea_halfn_r => Is(Op::TypeVoid), [FLOAT_VECTOR, SIZE, All(&[WRITABLE, TO_HALF])];
    printf => I32, [Pointer];
    prefetch => Is(Op::TypeVoid), [All(&[PointerInto(&[S::CrossWorkgroup]), PointerTo(&NUMBERS)]), SIZE];
}
