//! Builds and repairs SSA form.
//!
//! [`Promoter`] turns local variables into values. Phis are placed on iterated dominance frontiers, but only on
//! paper: one is made when a load first needs it, so no dead phi is ever built. After edits to the control flow,
//! [`Module::repair_ssa`] sends the values that no longer dominate their uses through phis. A pass that copies blocks
//! prepares a [`Region`] instead.

mod candidates;
mod frontiers;
mod placement;
mod region;
mod rename;
mod repair;

use crate::prelude::*;
use candidates::Candidates;
pub use frontiers::{Frontiers, Scoped};
pub use region::Region;

/// The most edges that a phi can have: an instruction's length has 16 bits.
pub const MAX_PHI_EDGES: usize = 32_766;

#[derive(Clone, Copy, PartialEq)]
enum Effort {
    Bounded,
    Unbounded,
}

/// A load or store of a candidate.
#[derive(Clone, Copy)]
struct Event {
    inst: Id,
    block: Block,
    variable: u32,
}

/// Turns local variables into values. One serves many functions, and keeps its tables between them.
#[derive(Default)]
pub struct Promoter {
    candidates: Candidates,
}

impl Promoter {
    /// For variables that a pass has made for a while. It spares no effort, since a local variable of their
    /// type may not be valid.
    pub fn promote_spilled(&mut self, module: &mut Module, function: Id, variables: &[Id]) {
        self.run(module, function, variables, Effort::Unbounded);
    }

    /// Promotes those of the function's `variables` that are only loaded and stored, whole or at constant indices,
    /// within the budgets for phis.
    pub fn promote(&mut self, module: &mut Module, function: Id, variables: &[Id]) {
        self.run(module, function, variables, Effort::Bounded);
    }

    fn run(&mut self, module: &mut Module, function: Id, variables: &[Id], effort: Effort) {
        let candidates = &mut self.candidates;
        candidates.collect(module, variables);
        if candidates.variables.is_empty() {
            return;
        }
        let (cfg, tree) = (module.cfg(function), module.dominators(function));
        let mut order = tree.preorder();
        order.extend(cfg.blocks().filter(|&block| !cfg.is_reachable(block)));
        let events = find_events(module, &cfg, &tree, &order, candidates);
        let fuel =
            if effort == Effort::Bounded { Frontiers::usual_fuel(&cfg, events.len()) } else { usize::MAX };
        let mut joins = placement::place_phis(module, &cfg, &tree, &mut candidates.variables, fuel);
        if effort == Effort::Bounded {
            placement::spare_wide_joins(module, &cfg, &mut candidates.variables, &mut joins);
        }
        rename::rewrite(module, &cfg, &tree, &order, candidates, &events, joins);
    }
}

fn find_events(
    module: &Module,
    cfg: &Cfg,
    tree: &Dominators,
    order: &[Block],
    candidates: &mut Candidates,
) -> Vec<Event> {
    let mut events = Vec::with_capacity(4 * candidates.variables.len());
    for &block in order {
        for inst in module.insts(cfg.label(block)).filter(|inst| matches!(inst.op, Op::Load | Op::Store)) {
            let Some(place) = candidates.places.get(inst.pointer()) else { continue };
            let variable = &mut candidates.variables[place.variable as usize];
            let overwrites = inst.op == Op::Store && place.is_whole();
            if !std::mem::replace(&mut variable.is_accessed, true) && overwrites {
                variable.first_store = Some(block);
            }
            if variable.last_accessed_in.replace(block) != Some(block) && !overwrites {
                variable.read_first_in.push(block);
            }
            if !overwrites {
                variable.is_read = true;
                variable.first_store = variable.first_store.filter(|&first| tree.dominates(first, block));
            }
            if inst.op == Op::Store && variable.stored_in.last() != Some(&block) && cfg.is_reachable(block) {
                variable.stored_in.push(block);
            }
            events.push(Event { inst: inst.id, block, variable: place.variable });
        }
    }
    events
}
