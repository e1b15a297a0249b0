//! Joins a block to its only predecessor, if that has no other successor.

use spvforge_plugin_api::prelude::*;

use crate::support::edges::Mentions;

pub(super) fn merge(module: &mut Module, function: Id, cfg: &Cfg, is_shader: bool) -> bool {
    let is_candidate =
        |&block: &Block| cfg.only_predecessor(block).is_some_and(|from| cfg.successors(from).len() == 1);
    let candidates: Vec<Block> = cfg.reachable().filter(is_candidate).collect();
    if candidates.is_empty() {
        return false;
    }
    let structure = module.structure(function);
    let mut changed = false;
    // In order, so that each instruction of a chain moves once.
    for block in candidates.into_iter().filter(|&block| structure.merge_of(block).is_none()) {
        let label = cfg.label(block);
        let mentions = Mentions::of(module, label);
        let first = mentions.predecessors[0];
        if mentions.is_merge
            || module.terminator(first).op != Op::Branch
            || !fits_in_header(module, first, label)
        {
            continue;
        }
        if let Some(loop_merge) = mentions.continued_by {
            let is_top_level = cfg
                .only_predecessor(block)
                .is_some_and(|from| structure.construct(from) == structure.continue_of(block));
            if !is_shader || !can_continue_from(module, first, label, loop_merge, is_top_level) {
                continue;
            }
        }
        join(module, first, label);
        changed = true;
    }
    changed
}

/// A block with a loop hint can take in another only if the hint can precede that block's terminator.
fn fits_in_header(module: &Module, first: Id, second: Id) -> bool {
    module.label(first).loop_hint().is_none()
        || module.merge_inst(second).is_none()
            && matches!(module.terminator(second).op, Op::Branch | Op::BranchConditional)
            && module.op(module.terminator(second).previous) != Op::LoopControlINTEL
}

/// Whether `first` can become the continue target in place of `second`.
fn can_continue_from(module: &Module, first: Id, second: Id, loop_merge: Id, is_top_level: bool) -> bool {
    let header = module.parent(loop_merge);
    // Some functions cannot be inlined into a continue construct.
    let has_call = || module.label(first).code().any(|inst| inst.op == Op::FunctionCall);
    if first == header {
        return module.terminator(second).targets().contains(&header);
    }
    is_top_level && !Mentions::of(module, first).is_pinned() && !has_call()
}

fn join(module: &mut Module, first: Id, second: Id) {
    for phi in module.phis(second) {
        let [value] = module.inst(phi).operands();
        module.replace(phi, value);
    }
    let (branch, hint) = (module.terminator(first).id, module.label(first).loop_hint().map(|hint| hint.id));
    module.remove(branch);
    module.move_tail(module.inst(second).first_child, At::EndOf(first));
    if let Some(hint) = hint {
        module.move_to(hint, At::Before(module.terminator(first).id));
    }
    module.replace_uses(second, first);
    module.remove(second);
}
