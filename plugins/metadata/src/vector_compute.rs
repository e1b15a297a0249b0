//! The function attributes of Intel's vector-compute front ends.

use spvforge_plugin_api::prelude::*;

use crate::modes::Modes;
use crate::requirements::{VECTOR_COMPUTE, try_extension};

const FLOAT_CONTROL: &str = "VCFloatControl";
/// By bits 5 and 4 of the control word.
const ROUNDINGS: [ExecutionMode; 4] = [
    ExecutionMode::RoundingModeRTE,
    ExecutionMode::RoundingModeRTPINTEL,
    ExecutionMode::RoundingModeRTNINTEL,
    ExecutionMode::RoundingModeRTZ,
];
/// Each width, with the bit that keeps its denormals.
const DENORMAL_BITS: [(u32, u32); 3] = [(64, 6), (32, 7), (16, 10)];

fn number(module: &Module, function: Id, key: &str) -> Result<Option<u32>> {
    let parse = |text: String| {
        let number =
            text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
        number.map_err(|_| {
            Error::new(format!("the attribute {key:?} must be a 32-bit number, and is {text:?}"))
        })
    };
    module.attribute(function, key)?.map(parse).transpose()
}

pub fn read_attributes(module: &Module, kernel: Id, modes: &mut Modes) -> Result<()> {
    use ExecutionMode as M;
    for (key, mode) in
        [("VCSLMSize", M::SharedLocalMemorySizeINTEL), ("VCNamedBarrierCount", M::NamedBarrierCountINTEL)]
    {
        if let Some(number) = number(module, kernel, key)? {
            modes.add(mode, &[number])?;
        }
    }
    float_modes(module, kernel)?.into_iter().try_for_each(|(mode, width)| modes.add(mode, &[width]))
}

/// What the function's control word asks for, at each width.
pub fn float_modes(module: &Module, function: Id) -> Result<Vec<(ExecutionMode, u32)>> {
    use ExecutionMode as M;
    let Some(control) = number(module, function, FLOAT_CONTROL)? else { return Ok(Vec::new()) };
    let by_bit = |bit: u32, clear, set| if control >> bit & 1 == 0 { clear } else { set };
    let at_width = |(width, bit)| {
        let rounding = ROUNDINGS[control as usize >> 4 & 3];
        let operation = by_bit(0, M::FloatingPointModeIEEEINTEL, M::FloatingPointModeALTINTEL);
        [rounding, operation, by_bit(bit, M::DenormFlushToZero, M::DenormPreserve)].map(|mode| (mode, width))
    };
    Ok(DENORMAL_BITS.into_iter().flat_map(at_width).collect())
}

pub fn mark_functions(module: &mut Module) -> Result<()> {
    for function in module.children(section::FUNCTIONS) {
        if module.attribute(function, "VCFunction")?.is_some()
            && try_extension(module, VECTOR_COMPUTE, &[Capability::VectorComputeINTEL])
        {
            module.decorate(function, Decoration::VectorComputeFunctionINTEL, &[]);
        }
    }
    Ok(())
}
