//! Cases of a kernel's switch that share a block with phis. That is valid, but LLVM wants a pair for each edge,
//! and drivers built on llvm-spirv then refuse the kernel or compute wrong values.

use spvforge_plugin_api::prelude::*;

/// Gives such cases an empty block in between.
pub(super) fn separate(module: &mut Module, function: Id) -> bool {
    let mut changed = false;
    for block in module.blocks(function) {
        let terminator = module.terminator(block);
        if terminator.op != Op::Switch {
            continue;
        }
        let mut targets = terminator.targets().to_vec();
        targets.sort_unstable();
        for edges in targets.chunk_by(Id::eq) {
            if edges.len() > 1 && !module.phis(edges[0]).is_empty() {
                module.split_predecessors(edges[0], &[block]);
                changed = true;
            }
        }
    }
    changed
}

/// Whether `from` is a switch that would reach `target` twice if its edges to `skipped` went there.
pub(super) fn would_share(module: &Module, from: Id, skipped: Id, target: Id) -> bool {
    let terminator = module.terminator(from);
    terminator.op == Op::Switch
        && terminator.targets().iter().filter(|&&to| to == skipped || to == target).count() > 1
}
