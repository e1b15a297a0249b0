//! One store for each output, in the place of one for each of its lanes.

use spvforge_plugin_api::prelude::*;

use crate::varying::Varying;

/// Builds each vector that a vertex or evaluation shader writes in parts in a private variable, and stores it at the end.
#[pass(preserves = ControlFlow)]
pub fn gather_outputs(module: &mut Module) -> Result<()> {
    let [(function, ExecutionModel::Vertex | ExecutionModel::TessellationEvaluation)] =
        Vec::from_iter(module.entry_points().map(|entry| (entry.entry_point(), entry.execution_model())))[..]
    else {
        return Ok(());
    };
    let exits = module.blocks(function).into_iter().map(|block| module.terminator(block));
    let exits: Vec<Id> = exits.filter(|exit| exit.op == Op::Return).map(|exit| exit.id).collect();
    for output in Varying::all(module, StorageClass::Output) {
        let ty = module.type_of(output.variable).pointee().id;
        let is_piecemeal = output.accesses.iter().any(|access| !access.path.is_empty());
        if !output.is_movable()
            || module.op(ty) != Op::TypeVector
            || !is_piecemeal
            || module.has(function, flag::FROZEN)
        {
            continue;
        }
        let pointer = module.pointer_type(StorageClass::Private, ty);
        let shadow = module.add_global(Op::Variable, pointer, &[], &[StorageClass::Private.0]);
        for access in &output.accesses {
            let part = module.before(access.inst).chain_to(shadow, &access.path);
            module.set(access.inst, Operand::Pointer, part);
        }
        for &exit in &exits {
            let mut b = module.before(exit);
            let value = b.load(shadow);
            b.store(output.variable, value);
        }
    }
    Ok(())
}
