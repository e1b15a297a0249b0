//! Full unrolling of loops whose trip count is known.

mod copy;
mod shape;
mod simulate;

use spvforge_plugin_api::grammar::LoopControl;
use spvforge_plugin_api::prelude::*;

use crate::simplify_cfg;
use crate::ssa::Promoter;
use shape::Shape;

/// A round takes one level of a nest.
const MAX_ROUNDS: usize = 8;

/// Unrolls the loops marked `Unroll`, and those that come out no larger, if their trip count is known.
#[pass]
pub fn unroll(
    module: &mut Module,
    /// Also unroll any loop that grows by at most this many instructions.
    threshold: u32,
    /// Unroll the loops marked `Unroll` even if they grow.
    #[option(default = true)]
    follow_hints: bool,
    /// How many instructions unrolling may add to the module.
    #[option(default = 1_000_000)]
    budget: u32,
) -> Result<()> {
    let mut unroller = Unroller {
        threshold: threshold.into(),
        follows_hints: follow_hints,
        budget: budget.into(),
        promoter: Promoter::default(),
    };
    for function in module.changed_functions() {
        for _ in 0..MAX_ROUNDS {
            if !unroller.round(module, function) {
                break;
            }
        }
    }
    Ok(())
}

struct Unroller {
    threshold: u64,
    follows_hints: bool,
    budget: u64,
    promoter: Promoter,
}

impl Unroller {
    fn round(&mut self, module: &mut Module, function: Id) -> bool {
        let loops = module.loops(function);
        if loops.is_empty() {
            return false;
        }
        let (cfg, tree, structure) =
            (module.cfg(function), module.dominators(function), module.structure(function));
        // Copies of unreachable code might refer to anything.
        let is_bare = |block: Block| {
            module.terminator(cfg.label(block)).previous.is_none()
                && (structure.merge_of(block).is_some() || structure.continue_of(block).is_some())
        };
        if !cfg.blocks().all(|block| cfg.is_reachable(block) || is_bare(block)) {
            simplify_cfg::clean(module, function);
            return true;
        }

        let mut is_taken = cfg.map(false);
        let mut chosen = Vec::new();
        for candidate in loops.iter().rev() {
            let Some(shape) = Shape::of(module, &cfg, &tree, &structure, &loops, candidate, &is_taken) else {
                continue;
            };
            if let Some(run) = self.judge(module, &shape) {
                shape.numbers.iter().for_each(|&block| is_taken[block] = true);
                chosen.push((shape, run));
            }
        }
        let mut spilled = Vec::new();
        chosen.retain(|(shape, _)| shape.region.recompute_handles(module));
        chosen.iter().for_each(|(shape, _)| shape.region.spill(module, function, &mut spilled));
        chosen.iter().for_each(|(shape, run)| copy::unroll(module, shape, run));
        if !chosen.is_empty() {
            simplify_cfg::clean(module, function);
            self.promoter.promote(module, function, &spilled);
        }
        !chosen.is_empty()
    }

    fn judge(&mut self, module: &Module, shape: &Shape) -> Option<simulate::Run> {
        if shape.control.contains(LoopControl::DontUnroll) {
            return None;
        }
        let is_requested = self.follows_hints && shape.control.contains(LoopControl::Unroll);
        let allowed = if is_requested { self.budget } else { self.threshold.min(self.budget) };
        // An iteration that is worth a loop leaves at least one instruction.
        let most_iterations = if is_requested { allowed / shape.size } else { allowed + shape.size };
        let run = shape.tests.iter().find_map(|&test| simulate::run(module, shape, test, most_iterations))?;
        let back_edges = run.outcomes.len() as u64 - 1;
        let growth = if is_requested {
            back_edges * shape.size
        } else {
            shape.unrolled_size(module, &run).saturating_sub(shape.size)
        };
        (growth <= allowed).then(|| self.budget = self.budget.saturating_sub(back_edges * shape.size))?;
        Some(run)
    }
}
