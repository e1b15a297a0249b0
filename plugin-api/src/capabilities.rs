//! Which capabilities code needs, where Khronos' grammar does not say it by opcode.

use spvforge_grammar::{Capability, Capability as C, ExecutionMode, Op, StorageClass};

use crate::{Module, section};

/// All that `SPV_KHR_8bit_storage` adds.
pub const STORAGE_8: &[Capability] =
    &[C::StorageBuffer8BitAccess, C::UniformAndStorageBuffer8BitAccess, C::StoragePushConstant8];
/// All that `SPV_KHR_16bit_storage` adds.
pub const STORAGE_16: &[Capability] = &[
    C::StorageBuffer16BitAccess,
    C::UniformAndStorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
];
/// Those of SPIR-V 1.0 for choosing a descriptor at run time.
pub const DYNAMIC_INDEXING: &[Capability] = &[
    C::UniformBufferArrayDynamicIndexing,
    C::SampledImageArrayDynamicIndexing,
    C::StorageBufferArrayDynamicIndexing,
    C::StorageImageArrayDynamicIndexing,
];
/// All that `SPV_EXT_descriptor_indexing` adds.
pub const DESCRIPTOR_INDEXING: &[Capability] = &[
    C::ShaderNonUniform,
    C::RuntimeDescriptorArray,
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
/// The modes of `SPV_KHR_float_controls`, each of which has [a capability](for_mode) of its own.
pub const FLOAT_CONTROL_MODES: [ExecutionMode; 5] = [
    ExecutionMode::DenormPreserve,
    ExecutionMode::DenormFlushToZero,
    ExecutionMode::SignedZeroInfNanPreserve,
    ExecutionMode::RoundingModeRTE,
    ExecutionMode::RoundingModeRTZ,
];

/// What lets a shader keep scalars of 8 or 16 bits in a storage class. A `BufferBlock` may count as in `StorageBuffer`.
pub fn for_storage(width: u32, class: StorageClass) -> Option<Capability> {
    use StorageClass as S;
    Some(match (width, class) {
        (8, S::StorageBuffer | S::PhysicalStorageBuffer | S::ShaderRecordBufferKHR) => {
            C::StorageBuffer8BitAccess
        }
        (8, S::Uniform) => C::UniformAndStorageBuffer8BitAccess,
        (8, S::PushConstant) => C::StoragePushConstant8,
        (8, S::Workgroup) => C::WorkgroupMemoryExplicitLayout8BitAccessKHR,
        (16, S::StorageBuffer | S::PhysicalStorageBuffer | S::ShaderRecordBufferKHR) => {
            C::StorageBuffer16BitAccess
        }
        (16, S::Uniform) => C::UniformAndStorageBuffer16BitAccess,
        (16, S::PushConstant) => C::StoragePushConstant16,
        (16, S::Input | S::Output) => C::StorageInputOutput16,
        (16, S::Workgroup) => C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
        _ => return None,
    })
}

/// A capability that allows the mode, if it needs one.
pub fn for_mode(mode: ExecutionMode) -> Option<Capability> {
    ExecutionMode::KIND.enumerant(mode.0)?.capabilities().first().copied()
}

impl Module {
    /// Removes each of these extensions unless the module has one of the capabilities that are listed with it.
    pub fn remove_idle_extensions(&mut self, extensions: &[(&str, &[Capability])]) {
        for id in self.children(section::EXTENSIONS) {
            let name = self.text(id).filter(|_| self.op(id) == Op::Extension).unwrap_or_default();
            let is_idle = |capabilities: &[C]| !capabilities.iter().any(|&one| self.has_capability(one));
            if extensions.iter().any(|&(known, capabilities)| known == name && is_idle(capabilities)) {
                self.remove(id);
            }
        }
    }
}
