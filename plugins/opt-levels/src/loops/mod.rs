//! The passes that work on loops.

mod exits;
pub mod hoist_invariants;
pub mod peel;
pub mod simplify_induction;
pub mod unroll;
pub mod unswitch;

use spvforge_plugin_api::grammar::LoopControl;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Loop, Loops};

use crate::support::edges::{Mentions, must_stay_a_header};

/// The blocks that a copy of the loop takes, its header first: in a shader the whole construct.
fn extent(module: &Module, cfg: &Cfg, loops: &Loops, of: Loop) -> Option<Vec<Block>> {
    let header = loops.header(of);
    if module.is_shader() {
        Some((header.0..cfg.merge(header)?.0).map(Block).collect())
    } else {
        Some(loops.blocks(of))
    }
}

/// Those that may be copied, inner ones first. None holds a very deep nest: judging a loop walks all that it holds.
fn shallow_loops(module: &Module, loops: &Loops, cfg: &Cfg) -> Vec<Loop> {
    const MAX_LEVELS: u32 = 16;
    let mut levels = cfg.map(1);
    let is_shallow = |&natural: &Loop| {
        let own = levels[loops.header(natural)];
        if let Some(around) = loops.parent(natural).map(|parent| loops.header(parent)) {
            levels[around] = levels[around].max(own + 1);
        }
        if own > MAX_LEVELS {
            let (budget, header) = (
                Budget::new("loop-levels", MAX_LEVELS.into(), "a loop around so deep a nest stays"),
                cfg.label(loops.header(natural)),
            );
            let is_hinted = module
                .label(header)
                .loop_hint()
                .is_some_and(|hint| LoopControl(hint.control_bits()).contains(LoopControl::Unroll));
            if is_hinted { budget.warn(module, header) } else { budget.remark(module, header) }
        }
        own <= MAX_LEVELS && !must_stay_a_header(module, cfg, loops.header(natural))
    };
    loops.iter().rev().filter(is_shallow).collect()
}

/// Instructions and labels.
fn size(module: &Module, blocks: &[Id]) -> u64 {
    blocks.iter().map(|&block| 1 + module.label(block).code().count() as u64).sum()
}

/// Copies of unreachable code might refer to anything.
fn has_unreachable_code(module: &Module, cfg: &Cfg, structure: &Structure) -> bool {
    let is_named =
        |block: Block| structure.merge_of(block).is_some() || structure.continue_of(block).is_some();
    let is_stub = |block: Block| is_named(block) && module.terminator(cfg.label(block)).previous.is_none();
    cfg.blocks().any(|block| !cfg.is_reachable(block) && !is_stub(block))
}

/// A new block through which the loop is entered. It takes over any role that the header has in what comes before.
fn add_preheader(module: &mut Module, header: Id, is_inside: impl Fn(Id) -> bool) -> Id {
    let mut entering = Mentions::of(module, header).predecessors;
    entering.retain(|&mut from| !is_inside(from));
    let preheader = module.split_predecessors(header, &entering);
    for found in module.uses(header) {
        let user = module.inst(found.user);
        if user.op.is_merge() && !is_inside(user.parent) {
            module.set_arg(found.user, found.index, preheader);
        }
    }
    preheader
}
