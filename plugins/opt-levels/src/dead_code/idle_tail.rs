//! Code after a shader function's last effect, which returns in several places or loops for ever.

use spvforge_plugin_api::prelude::*;

use crate::simplify_cfg::remove_unreachable;

/// Returns before the first outermost construct that leads to no effect.
pub fn cut(module: &mut Module, function: Id) {
    if module.op(module.ty(function)) != Op::TypeVoid {
        return;
    }
    let cfg = module.cfg(function);
    let exits = cfg.reachable().filter(|&block| cfg.successors(block).len() == 0).count();
    if exits == 1 && cfg.blocks().all(|block| cfg.is_reachable(block)) {
        return;
    }
    let mut pending: Vec<Block> = cfg
        .reachable()
        .filter(|&block| module.label(cfg.label(block)).code().any(|inst| has_effect(module, &inst)))
        .collect();
    let mut leads_to_effect = cfg.map(false);
    while let Some(block) = pending.pop() {
        pending.extend(
            cfg.predecessors(block).filter(|&from| !std::mem::replace(&mut leads_to_effect[from], true)),
        );
    }
    let structure = module.structure(function);
    let is_idle = |&block: &Block| {
        cfg.merge(block).is_some() && structure.construct(block).is_none() && !leads_to_effect[block]
    };
    if let Some(header) = cfg.reachable().find(is_idle).map(|header| cfg.label(header)) {
        let branch = module.terminator(header).id;
        module.remove(module.inst(branch).previous);
        module.update(branch, Op::Return, Id::NONE, &[], &[]);
        module.drop_incoming(header, |from| from == header);
        remove_unreachable(module, function, &module.cfg(function));
    }
}

fn has_effect(module: &Module, inst: &Inst<'_>) -> bool {
    match inst.op {
        Op::Branch | Op::BranchConditional | Op::Switch | Op::Return | Op::Unreachable => false,
        Op::SelectionMerge | Op::LoopMerge => false,
        Op::Load if module.may_be_awaited(inst.pointer()) => true,
        _ => !module.is_removable(inst),
    }
}
