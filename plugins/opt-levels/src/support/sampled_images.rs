//! An `OpSampledImage` may be used only in its own block.

use spvforge_plugin_api::prelude::*;

/// Gives each user in another block a copy of its own.
pub fn localise(module: &mut Module, function: Id) {
    let insts = module.blocks(function).into_iter().flat_map(|block| module.insts(block));
    let combined: Vec<(Id, Id)> =
        insts.filter(|inst| inst.op == Op::SampledImage).map(|inst| (inst.id, inst.parent)).collect();
    for (sampled, home) in combined {
        for found in module.uses(sampled) {
            if module.parent(found.user) != home && module.op(found.user) != Op::Phi {
                let copy = module.duplicate(&[sampled], &[], At::Before(found.user))[0].to;
                module.set_arg(found.user, found.index, copy);
            }
        }
    }
}
