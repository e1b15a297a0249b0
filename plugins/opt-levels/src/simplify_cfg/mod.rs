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
    for round in 0.. {
        let mut changed = round < MAX_ROUNDS && fold_branches::fold(module, function, is_shader);
        if !unreachable::remove(module, function) || round == MAX_ROUNDS {
            return;
        }
        changed |= merge_blocks::merge(module, function, is_shader);
        if is_shader && one_shot::dissolve(module, function) {
            continue;
        }
        changed |= bypass::bypass(module, function, is_shader);
        changed |= !is_shader && shared_cases::separate(module, function);
        if !changed {
            return;
        }
    }
}
