//! Blocks that cannot run. Merge blocks and continue targets must stay, and are reduced to one instruction.

use spvforge_plugin_api::prelude::*;

use crate::support::edges::idle_value;

/// Returns false, and leaves everything, if a continue construct can start but never end.
pub(crate) fn remove(module: &mut Module, function: Id, cfg: &Cfg) -> bool {
    if cfg.blocks().all(|block| cfg.is_reachable(block)) {
        return true;
    }
    // For each block that stays: where it branches to, if anywhere.
    let mut kept: BlockMap<Option<Option<Block>>> = cfg.map(None);
    if module.is_shader() {
        if find_kept(cfg, &module.structure(function), &mut kept).is_none() {
            return false;
        }
    } else {
        drop_stale_hints(module, cfg);
    }

    let mut entered = cfg.map(false);
    for block in cfg.blocks().filter(|&block| !cfg.is_reachable(block)) {
        cfg.successors(block).chain(kept[block].flatten()).for_each(|to| entered[to] = true);
    }
    let mut idle_edges: Vec<(Block, Block)> =
        cfg.blocks().filter_map(|from| Some((kept[from]??, from))).collect();
    idle_edges.sort_unstable();
    for block in cfg.reachable().filter(|&block| entered[block]) {
        let idle = &idle_edges[idle_edges.partition_point(|edge| edge.0 < block)
            ..idle_edges.partition_point(|edge| edge.0 <= block)];
        for phi in module.phis(cfg.label(block)) {
            let live = module.inst(phi).incoming().filter(|&(_, from)| cfg.is_reachable(cfg.block(from)));
            let mut args: Args = live.flat_map(|(value, from)| [value, from]).collect();
            for &(_, from) in idle {
                args.extend([idle_value(module, phi), cfg.label(from)]);
            }
            module.set_args(phi, &args);
        }
    }

    for block in cfg.blocks().filter(|&block| !cfg.is_reachable(block)) {
        let label = cfg.label(block);
        let Some(target) = kept[block] else {
            module.remove(label);
            continue;
        };
        let terminator = module.terminator(label).id;
        match target {
            Some(target) => module.set_branch(label, cfg.label(target)),
            None => module.update(terminator, Op::Unreachable, Id::NONE, &[], &[]),
        }
        while let Some(previous) = module.inst(terminator).previous.some() {
            module.remove(previous);
        }
    }
    true
}

fn find_kept(cfg: &Cfg, structure: &Structure, kept: &mut BlockMap<Option<Option<Block>>>) -> Option<()> {
    // Whether the block is in a continue construct that can run.
    let mut must_go_on = cfg.map(false);
    for header in cfg.reachable() {
        let Some(merge) = cfg.merge(header) else { continue };
        let around = structure.construct(header);
        let is_continuing =
            |header: Block, inside: Block| cfg.continue_target(header).is_some_and(|target| target <= inside);
        must_go_on[header] = around.is_some_and(|around| must_go_on[around] || is_continuing(around, header));
        // One that a loop which can run continues at is kept for that loop.
        if !cfg.is_reachable(merge)
            && structure.continue_of(merge).is_none_or(|owner| !cfg.is_reachable(owner))
        {
            // No path in a continue construct may end, not even one that only merge instructions make.
            kept[merge] = Some(if must_go_on[header] { cfg.merge(around?) } else { None });
        }
        match cfg.continue_target(header) {
            Some(target) if !cfg.is_reachable(target) => kept[target] = Some(Some(header)),
            Some(_) if !cfg.predecessors(header).any(|from| from >= header && cfg.is_reachable(from)) => {
                return None;
            }
            _ => {}
        }
    }
    Some(())
}

/// In a kernel a merge instruction is a hint, and goes if it names a block that does.
fn drop_stale_hints(module: &mut Module, cfg: &Cfg) {
    for header in cfg.reachable() {
        if cfg
            .merge(header)
            .into_iter()
            .chain(cfg.continue_target(header))
            .any(|named| !cfg.is_reachable(named))
        {
            module.remove(module.terminator(cfg.label(header)).previous);
        }
    }
}
