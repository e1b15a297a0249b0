//! `!spirv.MemoryModel`. The addressing model follows the triple, whatever the node says.

use spvforge_plugin_api::grammar::MemoryModel;
use spvforge_plugin_api::metadata::Owner;
use spvforge_plugin_api::prelude::*;

use crate::nodes::Node;

pub fn set(module: &mut Module) -> Result<()> {
    let Some(node) = Node::one(module, Owner::Module, "spirv.MemoryModel")? else { return Ok(()) };
    let [_, model] = node.numbers()?;
    match MemoryModel(model) {
        MemoryModel::OpenCL => {}
        model @ (MemoryModel::Simple | MemoryModel::GLSL450) => {
            if let Some(obstacle) = forbidden_in_shaders(module) {
                let cause =
                    format!("the memory model {model} brings the rules of shaders, which this breaks");
                return Err(Error::at(obstacle, cause));
            }
            module.add_capability(Capability::Shader);
        }
        _ => return Err(node.refuse("an addressing model and a memory model that a kernel can have")),
    }
    for id in module.children(section::MEMORY_MODEL) {
        if let (Op::MemoryModel, &[addressing, _]) = (module.op(id), module.literals(id)) {
            module.update(id, Op::MemoryModel, Id::NONE, &[], &[addressing, model]);
        }
    }
    Ok(())
}

/// Shaders need structured control flow, and have rules of their own for atomics, images and rounding.
fn forbidden_in_shaders(module: &Module) -> Option<Id> {
    let is_forbidden = |inst: &Inst<'_>| {
        matches!(inst.op, Op::Branch | Op::BranchConditional | Op::Switch)
            || matches!(inst.op.class(), OpClass::Atomic | OpClass::Image)
            || module.has_decoration(inst.id, Decoration::FPRoundingMode)
    };
    module.code().find(is_forbidden).map(|inst| inst.id)
}
