//! The capabilities and extensions that the lowering makes needless, and the few that it needs.

use spvforge_plugin_api::capabilities::{
    DESCRIPTOR_INDEXING, DYNAMIC_INDEXING, FLOAT_CONTROL_MODES, STORAGE_8, STORAGE_16, for_mode, for_storage,
};
use spvforge_plugin_api::prelude::*;

use super::Survey;
use crate::family::{DynamicIndex, Family};
use crate::features;
use crate::support::code::BIT_INSTRUCTIONS;
use crate::support::types::{Types, holds};
use Capability as C;
use StorageClass as S;

/// Between them they need each capability for storage.
const CLASSES: [StorageClass; 5] = [S::StorageBuffer, S::Uniform, S::PushConstant, S::Input, S::Workgroup];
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
/// Each goes once none of its capabilities is left.
const EXTENSIONS: &[(&str, &[Capability])] = &[
    ("SPV_KHR_8bit_storage", STORAGE_8),
    ("SPV_KHR_16bit_storage", STORAGE_16),
    ("SPV_AMD_gpu_shader_half_float", &[C::Float16]),
    ("SPV_AMD_gpu_shader_int16", &[C::Int16]),
    ("SPV_EXT_descriptor_indexing", DESCRIPTOR_INDEXING),
];

pub(super) fn update(module: &mut Module, family: &Family, types: &Types, survey: &Survey) -> Result<()> {
    let (mut scalars, mut stored) = (Vec::new(), Vec::<(StorageClass, u8)>::new());
    for inst in module.insts(section::GLOBALS) {
        match inst.op {
            Op::TypeInt | Op::TypeFloat => scalars.push((inst.id, types.holds(module, inst.id))),
            Op::TypePointer => stored.push((inst.storage_class(), types.holds(module, inst.pointee_type()))),
            _ => {}
        }
    }
    let (mut needless, mut storable) = (Vec::new(), 0);
    for (width, held) in [(8, holds::INT8), (16, holds::INT16 | holds::HALF)] {
        let classes = stored.iter().filter(|found| found.1 & held != 0).map(|found| found.0);
        // A pointer into `Uniform` may be one into a storage buffer.
        let classes =
            classes.flat_map(|class| [class, if class == S::Uniform { S::StorageBuffer } else { class }]);
        let needed: Vec<C> = classes.filter_map(|class| for_storage(width, class)).collect();
        for capability in CLASSES.into_iter().filter_map(|class| for_storage(width, class)) {
            if module.has_capability(capability) && needed.contains(&capability) {
                storable |= held;
            } else {
                needless.push(capability);
            }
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
    let is_unused = |mode: &ExecutionMode| {
        module.insts(section::EXECUTION_MODES).all(|inst| inst.execution_mode() != *mode)
    };
    needless.extend(FLOAT_CONTROL_MODES.into_iter().filter(is_unused).filter_map(for_mode));
    if family.images.dynamic_index != DynamicIndex::Native && !survey.has_non_uniform {
        needless.extend(
            DYNAMIC_INDEXING
                .iter()
                .chain(DESCRIPTOR_INDEXING)
                .filter(|&&one| one != C::RuntimeDescriptorArray),
        );
    }
    remove(module, &needless);
    let float_controls: Vec<C> = FLOAT_CONTROL_MODES.into_iter().filter_map(for_mode).collect();
    module.remove_idle_extensions(&[EXTENSIONS, &[("SPV_KHR_float_controls", &float_controls)]].concat());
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
        let inst = module.inst(id);
        if inst.op == Op::Capability && needless.contains(&inst.capability()) {
            implied.extend_from_slice(inst.capability().implies());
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
