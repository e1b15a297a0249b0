//! A rough cost of running an instruction, in simple arithmetic operations.

use spvforge_plugin_api::prelude::*;

const SLOW: u32 = 4;

pub fn of(module: &Module, inst: &Inst<'_>) -> u32 {
    match inst.op {
        // These only rename registers.
        Op::Bitcast | Op::Undef | Op::Phi | Op::FNegate | Op::Branch | Op::SelectionMerge | Op::LoopMerge => {
            0
        }
        op if op.class() == OpClass::Composite
            || op.is_access_chain()
                && module.is_shader()
                && inst.args.iter().all(|&arg| module.is_global(arg))
            || inst.has(flag::DEBUG) =>
        {
            0
        }
        Op::FDiv | Op::FMod | Op::FRem | Op::UDiv | Op::SDiv | Op::UMod | Op::SMod | Op::SRem => SLOW,
        Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesScalar | Op::OuterProduct => SLOW,
        Op::MatrixTimesMatrix => SLOW * SLOW,
        Op::ExtInst => module.math(inst).map_or(SLOW * SLOW, of_math),
        _ => 1,
    }
}

fn of_math(function: Math) -> u32 {
    use Math::*;
    match function {
        FAbs | SAbs | FSign | SSign | Floor | Ceil | Trunc | Round | RoundEven | Fract | Radians
        | Degrees | Step => 1,
        FMin | FMax | NMin | NMax | UMin | UMax | SMin | SMax | FClamp | NClamp | UClamp | SClamp => 1,
        Fma | Mad | FMix | CopySign | Rotate | LeadingZeros | PopCount | FindILsb | FindUMsb | FindSMsb => 1,
        Pow | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Cbrt
        | Hypot => 2 * SLOW,
        _ => SLOW,
    }
}
