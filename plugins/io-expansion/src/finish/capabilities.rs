//! The capabilities and extensions that the lowering makes needless, and the few that it needs.

use spvforge_plugin_api::grammar::ExecutionMode;
use spvforge_plugin_api::prelude::*;

use super::Survey;
use crate::family::{DynamicIndex, Family};
use crate::features;
use crate::support::code::BIT_INSTRUCTIONS;
use crate::support::types::{Types, holds};
use Capability as C;
use StorageClass as S;

const SIXTEEN: u8 = holds::INT16 | holds::HALF;
const BUFFERS: &[StorageClass] =
    &[S::StorageBuffer, S::PhysicalStorageBuffer, S::ShaderRecordBufferKHR, S::Uniform];

/// What each lets a shader store, and where.
const STORAGE: [(Capability, u8, &[StorageClass]); 9] = [
    (C::StorageBuffer8BitAccess, holds::INT8, BUFFERS),
    (C::UniformAndStorageBuffer8BitAccess, holds::INT8, &[S::Uniform]),
    (C::StoragePushConstant8, holds::INT8, &[S::PushConstant]),
    (C::WorkgroupMemoryExplicitLayout8BitAccessKHR, holds::INT8, &[S::Workgroup]),
    (C::StorageBuffer16BitAccess, SIXTEEN, BUFFERS),
    (C::UniformAndStorageBuffer16BitAccess, SIXTEEN, &[S::Uniform]),
    (C::StoragePushConstant16, SIXTEEN, &[S::PushConstant]),
    (C::StorageInputOutput16, SIXTEEN, &[S::Input, S::Output]),
    (C::WorkgroupMemoryExplicitLayout16BitAccessKHR, SIXTEEN, &[S::Workgroup]),
];
/// The capability to compute with a type, then the others that need the type.
const ARITHMETIC: [(u8, &[Capability]); 5] = [
    (holds::INT8, &[C::Int8, C::DotProductInput4x8Bit]),
    (holds::INT16, &[C::Int16]),
    (
        holds::HALF,
        &[
            C::Float16,
            C::Float16Buffer,
            C::AtomicFloat16AddEXT,
            C::AtomicFloat16MinMaxEXT,
            C::AtomicFloat16VectorNV,
        ],
    ),
    (holds::INT64, &[C::Int64, C::Int64Atomics]),
    (holds::DOUBLE, &[C::Float64]),
];
const FLOAT_CONTROLS: [(Capability, ExecutionMode); 5] = [
    (C::DenormPreserve, ExecutionMode::DenormPreserve),
    (C::DenormFlushToZero, ExecutionMode::DenormFlushToZero),
    (C::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve),
    (C::RoundingModeRTE, ExecutionMode::RoundingModeRTE),
    (C::RoundingModeRTZ, ExecutionMode::RoundingModeRTZ),
];
const INDEXING: [Capability; 14] = [
    C::UniformBufferArrayDynamicIndexing,
    C::SampledImageArrayDynamicIndexing,
    C::StorageBufferArrayDynamicIndexing,
    C::StorageImageArrayDynamicIndexing,
    C::InputAttachmentArrayDynamicIndexing,
    C::UniformTexelBufferArrayDynamicIndexing,
    C::StorageTexelBufferArrayDynamicIndexing,
    C::UniformBufferArrayNonUniformIndexing,
    C::SampledImageArrayNonUniformIndexing,
    C::StorageBufferArrayNonUniformIndexing,
    C::StorageImageArrayNonUniformIndexing,
    C::InputAttachmentArrayNonUniformIndexing,
    C::UniformTexelBufferArrayNonUniformIndexing,
    C::StorageTexelBufferArrayNonUniformIndexing,
];
/// Each goes once none of its capabilities is left.
const EXTENSIONS: [(&str, &[Capability]); 6] = [
    ("SPV_KHR_8bit_storage", &[C::StorageBuffer8BitAccess, C::StoragePushConstant8]),
    (
        "SPV_KHR_16bit_storage",
        &[C::StorageBuffer16BitAccess, C::StoragePushConstant16, C::StorageInputOutput16],
    ),
    ("SPV_AMD_gpu_shader_half_float", &[C::Float16]),
    ("SPV_AMD_gpu_shader_int16", &[C::Int16]),
    (
        "SPV_KHR_float_controls",
        &[
            C::DenormPreserve,
            C::DenormFlushToZero,
            C::SignedZeroInfNanPreserve,
            C::RoundingModeRTE,
            C::RoundingModeRTZ,
        ],
    ),
    (
        "SPV_EXT_descriptor_indexing",
        &[
            C::ShaderNonUniform,
            C::RuntimeDescriptorArray,
            C::InputAttachmentArrayDynamicIndexing,
            C::UniformTexelBufferArrayDynamicIndexing,
            C::StorageTexelBufferArrayDynamicIndexing,
        ],
    ),
];

pub(super) fn update(module: &mut Module, family: &Family, types: &Types, survey: &Survey) -> Result<()> {
    let (mut scalars, mut stored) = (Vec::new(), Vec::<(StorageClass, u8)>::new());
    for inst in module.insts(section::GLOBALS) {
        match inst.op {
            Op::TypeInt | Op::TypeFloat => scalars.push((inst.id, types.holds(module, inst.id))),
            Op::TypePointer => {
                stored.push((StorageClass(inst.literals[0]), types.holds(module, inst.args[0])))
            }
            _ => {}
        }
    }
    let (mut needless, mut storable) = (Vec::new(), 0);
    for (capability, held, classes) in STORAGE {
        if module.has_capability(capability)
            && stored.iter().any(|found| found.1 & held != 0 && classes.contains(&found.0))
        {
            storable |= held;
        } else {
            needless.push(capability);
        }
    }
    let mut declared = 0;
    for (scalar, held) in scalars {
        features::check_type(family, scalar, held & !holds::EXOTIC)?;
        if !types.is_kernel && held & family.widened & !storable != 0 {
            return Err(family.refusal(
                scalar,
                family.arithmetic_key(held),
                "the type is used where it cannot be widened",
            ));
        }
        declared |= held;
    }
    for (held, capabilities) in ARITHMETIC {
        let is_computed = types.is_kernel || held & family.widened == 0;
        if declared & held == 0 || !is_computed {
            needless.extend(capabilities);
        } else if survey.made & held != 0
            || held & !storable != 0 && !capabilities.iter().any(|&one| module.has_capability(one))
        {
            module.add_capability(capabilities[0]);
        }
    }
    for (capability, mode) in FLOAT_CONTROLS {
        needless.extend(
            module
                .insts(section::EXECUTION_MODES)
                .all(|inst| inst.literals[0] != mode.0)
                .then_some(capability),
        );
    }
    if family.images.dynamic_index != DynamicIndex::Native && !survey.has_non_uniform {
        needless.extend(INDEXING.into_iter().chain([C::ShaderNonUniform]));
    }
    remove(module, &needless);
    for (extension, capabilities) in EXTENSIONS {
        if !capabilities.iter().any(|&capability| module.has_capability(capability)) {
            remove_extension(module, extension);
        }
    }
    if survey.has_bit_fields && !module.is_shader() {
        module.add_capability(C::BitInstructions);
        module.add_extension(BIT_INSTRUCTIONS);
    }
    Ok(())
}

/// What they implied stays, unless it is needless too.
fn remove(module: &mut Module, needless: &[Capability]) {
    let mut implied = Vec::new();
    for id in module.children(section::CAPABILITIES) {
        let capability = Capability(module.literals(id)[0]);
        if module.op(id) == Op::Capability && needless.contains(&capability) {
            implied.extend_from_slice(capability.implies());
            module.remove(id);
        }
    }
    while let Some(capability) = implied.pop() {
        if needless.contains(&capability) {
            implied.extend_from_slice(capability.implies());
        } else {
            module.add_capability(capability);
        }
    }
}

pub fn remove_extension(module: &mut Module, name: &str) {
    for id in module.children(section::EXTENSIONS) {
        if module.op(id) == Op::Extension && module.text(id).is_some_and(|text| text == name) {
            module.remove(id);
        }
    }
}
