//! Loads that only some paths need.

use spvforge_plugin_api::prelude::*;

/// Moves access chains, and loads of memory that never changes, down into the branch that uses them.
#[pass(preserves = ControlFlow)]
pub fn sink(module: &mut Module) -> Result<()> {
    for function in module.changed_functions() {
        let (cfg, tree, after) =
            (module.cfg(function), module.dominators(function), module.post_dominators(function));
        let (loops, aliasing) = (module.loops(function), module.aliasing(function));
        let is_movable = |inst: &Inst<'_>| {
            let never_changes = |access: Access| aliasing.is_read_only(access.region) && !access.is_volatile;
            inst.op.is_inner_chain()
                || inst.op == Op::Load
                    && inst.is_plain_access()
                    && aliasing.access(inst.pointer()).is_some_and(never_changes)
        };
        // Users first, so that a chain follows its load.
        for id in module.function(function).body_in_order().into_iter().rev() {
            let home = cfg.block(module.parent(id));
            if !is_movable(&module.inst(id)) || !cfg.is_reachable(home) || !module.weak_uses(id).is_empty() {
                continue;
            }
            let block_of =
                |user: Inst<'_>| Some(if user.op == Op::Phi { home } else { cfg.block(user.parent) });
            let common = module.users(id).map(block_of).reduce(|a, b| tree.common(a?, b?)).flatten();
            let pays = |&block: &Block| {
                loops.innermost(block) == loops.innermost(home) && !after.post_dominates(block, home)
            };
            if let Some(block) = common.filter(|block| *block != home && pays(block)) {
                module.move_to(id, module.after_head(cfg.label(block)));
            }
        }
    }
    Ok(())
}
