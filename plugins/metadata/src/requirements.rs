//! The capabilities, extension and version that each execution mode needs.

use spvforge_plugin_api::capabilities::{FLOAT_CONTROL_MODES, for_mode};
use spvforge_plugin_api::prelude::*;

/// Neither of these is in Khronos' grammar.
pub const NAMED_SUBGROUP_SIZE: ExecutionMode = ExecutionMode(6446);
const SUBGROUP_REQUIREMENTS: Capability = Capability(6445);

pub const VECTOR_COMPUTE: &str = "SPV_INTEL_vector_compute";
const KERNEL_ATTRIBUTES: &str = "SPV_INTEL_kernel_attributes";
const INTEL_FLOAT_CONTROLS: &str = "SPV_INTEL_float_controls2";
const FLOAT_CONTROLS: &str = "SPV_KHR_float_controls";

pub fn try_extension(module: &mut Module, name: &str, capabilities: &[Capability]) -> bool {
    let is_allowed = module.allows_extension(name);
    if is_allowed {
        module.add_extension(name);
        capabilities.iter().for_each(|&capability| module.add_capability(capability));
    }
    is_allowed
}

pub enum Support {
    Enabled,
    /// What the user would have to allow.
    Needs(String),
}

/// Declares what the mode needs, if the target allows it.
pub fn enable(module: &mut Module, mode: ExecutionMode) -> Result<Support> {
    use {Capability as C, ExecutionMode as M};
    // Where there are two capabilities, spirv-val asks for the one and vendors' drivers for the other.
    let (extension, capabilities): (_, &[C]) = match mode {
        M::MaxWorkgroupSizeINTEL | M::NoGlobalOffsetINTEL => (KERNEL_ATTRIBUTES, &[C::KernelAttributesINTEL]),
        M::MaxWorkDimINTEL => (KERNEL_ATTRIBUTES, &[C::KernelAttributesINTEL, C::FPGAKernelAttributesINTEL]),
        M::NumSIMDWorkitemsINTEL | M::SchedulerTargetFmaxMhzINTEL | M::StreamingInterfaceINTEL => {
            (KERNEL_ATTRIBUTES, &[C::FPGAKernelAttributesINTEL])
        }
        M::RegisterMapInterfaceINTEL => {
            (KERNEL_ATTRIBUTES, &[C::FPGAKernelAttributesINTEL, C::FPGAKernelAttributesv2INTEL])
        }
        M::SharedLocalMemorySizeINTEL | M::NamedBarrierCountINTEL => {
            (VECTOR_COMPUTE, &[C::VectorComputeINTEL])
        }
        M::RoundingModeRTPINTEL | M::RoundingModeRTNINTEL => {
            (INTEL_FLOAT_CONTROLS, &[C::RoundToInfinityINTEL])
        }
        M::FloatingPointModeIEEEINTEL | M::FloatingPointModeALTINTEL => {
            (INTEL_FLOAT_CONTROLS, &[C::FloatingPointModeINTEL, C::RoundToInfinityINTEL])
        }
        M::MaximumRegistersINTEL | M::NamedMaximumRegistersINTEL => {
            ("SPV_INTEL_maximum_registers", &[C::RegisterLimitsINTEL])
        }
        NAMED_SUBGROUP_SIZE => ("SPV_INTEL_subgroup_requirements", &[SUBGROUP_REQUIREMENTS]),
        _ => return enable_core(module, mode),
    };
    Ok(match try_extension(module, extension, capabilities) {
        true => Support::Enabled,
        false => Support::Needs(format!("`--spirv-ext +{extension}`")),
    })
}

fn enable_core(module: &mut Module, mode: ExecutionMode) -> Result<Support> {
    use ExecutionMode as M;
    // A vendor's own mode, which comes with its own capability.
    if mode.name().is_none() {
        return Ok(Support::Enabled);
    }
    let is_enabled = match mode {
        M::LocalSize | M::LocalSizeHint | M::VecTypeHint | M::ContractionOff => true,
        M::Initializer | M::Finalizer | M::SubgroupSize | M::SubgroupsPerWorkgroup => {
            if !module.try_version(1) {
                return Err(Error::new(format!(
                    "the execution mode {mode} needs SPIR-V 1.1, and the target takes only 1.0"
                )));
            }
            true
        }
        _ if FLOAT_CONTROL_MODES.contains(&mode) => {
            try_extension(module, FLOAT_CONTROLS, &[]) || module.try_version(4)
        }
        _ => return Err(Error::new(format!("a kernel cannot have the execution mode {mode}"))),
    };
    if !is_enabled {
        let remedy = format!("`--spirv-ext +{FLOAT_CONTROLS}`, or a `--target-env` that takes SPIR-V 1.4");
        return Ok(Support::Needs(remedy));
    }
    if let Some(capability) = for_mode(mode) {
        module.add_capability(capability);
    }
    Ok(Support::Enabled)
}
