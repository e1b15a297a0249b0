//! Control-flow clean-up. Each step is one sweep, and leaves the function valid once unreachable blocks have
//! been dealt with.

mod bypass;
mod fold_branches;
mod merge_blocks;
mod one_shot;
mod shared_cases;
mod unreachable;

pub(crate) use fold_branches::{give_idle_back_edge, taken_target};
use spvforge_plugin_api::prelude::*;
pub(crate) use unreachable::remove as remove_unreachable;

/// A round handles all constructs that lie side by side, and at least one level of nested ones.
const MAX_ROUNDS: usize = 12;

/// Folds constant branches, removes unreachable and empty blocks and constructs that run once, and joins
/// blocks that always run together.
#[pass]
pub fn simplify_cfg(module: &mut Module) -> Result<()> {
    for function in module.changed_functions() {
        clean(module, function);
    }
    Ok(())
}

pub(crate) fn clean(module: &mut Module, function: Id) {
    if module.op(module.inst(module.inst(function).last_child).previous) != Op::Label {
        return;
    }
    let is_shader = module.is_shader();
    let mut latest = LatestCfg { function, cfg: module.cfg(function), taken_at: module.edit_count() };
    for round in 0.. {
        let mut changed = round < MAX_ROUNDS
            && latest.step(module, |module, cfg| fold_branches::fold(module, function, cfg, is_shader));
        if !latest.step(module, |module, cfg| unreachable::remove(module, function, cfg))
            || round == MAX_ROUNDS
        {
            return;
        }
        changed |= latest.step(module, |module, cfg| merge_blocks::merge(module, function, cfg, is_shader));
        if is_shader && latest.step(module, |module, cfg| one_shot::dissolve(module, function, cfg)) {
            continue;
        }
        changed |= latest.step(module, |module, cfg| bypass::bypass(module, function, cfg, is_shader));
        changed |= !is_shader && shared_cases::separate(module, function);
        if !changed {
            return;
        }
    }
}

/// Most steps change nothing, and then share one copy of the CFG.
struct LatestCfg {
    function: Id,
    cfg: Cfg,
    taken_at: u64,
}

impl LatestCfg {
    fn step(&mut self, module: &mut Module, step: impl FnOnce(&mut Module, &Cfg) -> bool) -> bool {
        if std::mem::replace(&mut self.taken_at, module.edit_count()) != self.taken_at {
            self.cfg = module.cfg(self.function);
        }
        step(module, &self.cfg)
    }
}
