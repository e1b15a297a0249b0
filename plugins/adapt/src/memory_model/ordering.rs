//! The scopes and semantics of atomics and barriers.

use spvforge_plugin_api::prelude::*;

use crate::support::stages;

/// In the GLSL450 model, a tessellation control shader's barrier orders its outputs without saying so.
pub fn functions_that_share_outputs(module: &Module) -> IdSet {
    let mut functions = IdSet::default();
    for stage in stages(module).into_iter().filter(|stage| stage.model == ExecutionModel::TessellationControl)
    {
        if stage
            .variables
            .iter()
            .any(|&variable| module.inst(variable).storage_class() == StorageClass::Output)
        {
            functions.extend(stage.functions);
        }
    }
    functions
}

pub fn upgrade(module: &mut Module, id: Id, is_volatile: bool, shares_outputs: bool) -> Result<()> {
    use MemorySemantics as S;
    let inst = module.inst(id).to_owned();
    let orders_outputs = shares_outputs && inst.op == Op::ControlBarrier;
    let scope = match module.index(inst.memory()).map(Scope) {
        // GLSL's device is what Vulkan calls a queue family.
        Some(Scope::Device) => Some(Scope::QueueFamily),
        Some(Scope::Invocation | Scope::Subgroup) if orders_outputs => Some(Scope::Workgroup),
        Some(_) => None,
        None => {
            module.add_capability(Capability::VulkanMemoryModelDeviceScope);
            None
        }
    };
    if let Some(scope) = scope {
        let scope = module.uint(scope.0);
        module.set(id, Operand::Memory, scope);
    }
    for name in [Operand::Semantics, Operand::Equal, Operand::Unequal] {
        let Some(value) = inst.get(name) else { continue };
        let old = module
            .index(value)
            .map(S)
            .ok_or_else(|| Error::at(id, "its memory semantics are no constant"))?;
        let strongest = match inst.op {
            Op::AtomicStore => S::Release,
            _ if inst.op == Op::AtomicLoad || name == Operand::Unequal => S::Acquire,
            _ => S::AcquireRelease,
        };
        let mut new = S(old.0 & !S::SequentiallyConsistent.0);
        let is_ordered =
            [S::Acquire, S::Release, S::AcquireRelease].into_iter().any(|order| new.contains(order));
        for (bit, applies) in [
            (strongest, !is_ordered && (new != old || orders_outputs)),
            (S::OutputMemory, orders_outputs),
            (S::Volatile, is_volatile),
        ] {
            new = if applies { new | bit } else { new };
        }
        // An invocation's own accesses are in order anyway, and this model forbids saying so.
        if module.index(module.inst(id).memory()) == Some(Scope::Invocation.0) {
            new = S(new.0 & S::Volatile.0);
        }
        if new != old {
            let new = module.uint(new.0);
            module.set(id, name, new);
        }
    }
    Ok(())
}
