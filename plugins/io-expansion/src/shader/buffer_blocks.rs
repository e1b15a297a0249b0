//! Before SPIR-V 1.3 the `StorageBuffer` class needs an extension, which 8-bit storage brings with it.
//! A device without extensions takes `Uniform` and `BufferBlock`.

use spvforge_plugin_api::prelude::*;

use super::buffers::block_of;

const EXTENSION: &str = "SPV_KHR_storage_buffer_storage_class";

pub fn use_before_version_1_3(module: &mut Module) {
    let needs_class = [
        Capability::VariablePointersStorageBuffer,
        Capability::VulkanMemoryModel,
        Capability::CooperativeMatrixKHR,
    ];
    if module.version() >= (1, 3)
        || needs_class.into_iter().any(|capability| module.has_capability(capability))
    {
        return;
    }
    let (buffers, others): (Vec<Id>, Vec<Id>) = module
        .globals(Op::Variable)
        .into_iter()
        .partition(|&id| module.type_of(id).class() == Some(StorageClass::StorageBuffer));
    let mut other_blocks = IdSet::default();
    other_blocks.extend(others.into_iter().map(|variable| block_of(module, variable)));
    if buffers.iter().any(|&buffer| other_blocks.contains(block_of(module, buffer))) {
        return;
    }
    for buffer in buffers {
        let block = block_of(module, buffer);
        if module.has_decoration(block, Decoration::Block) {
            module.undecorate(block, Decoration::Block);
            module.decorate(block, Decoration::BufferBlock, &[]);
        }
    }
    for id in module.children(section::GLOBALS) {
        let inst = module.inst(id).to_owned();
        if matches!(inst.op, Op::TypePointer | Op::Variable)
            && inst.storage_class() == StorageClass::StorageBuffer
        {
            module.update(id, inst.op, inst.ty, &inst.args, &[StorageClass::Uniform.0]);
        }
    }
    module.remove_idle_extensions(&[(EXTENSION, &[])]);
}
