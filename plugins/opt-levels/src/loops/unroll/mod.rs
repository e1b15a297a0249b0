//! Unrolling of loops whose trip count is known.

mod copy;
mod shape;
mod simulate;

use spvforge_plugin_api::Loop;
use spvforge_plugin_api::grammar::LoopControl;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::Promoter;

use super::exits::ExitPhis;
use super::{has_unreachable_code, shallow_loops};
use crate::simplify_cfg;
use crate::support::debug_budget::{DebugBudget, value_records};
use copy::Ending;
use shape::Shape;
use simulate::Run;

/// A round takes one level of a nest.
const MAX_ROUNDS: usize = 8;
/// An instruction's length has 16 bits.
const MAX_PHI_WORDS: usize = 60_000;
const MAX_COUNTED: u64 = 1 << 17;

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
    /// How many instructions a loop marked `Unroll` may grow by. A larger one keeps the mark, for the driver.
    #[option(default = 1024)]
    max_hinted_growth: u32,
    /// A marked loop of at most this many instructions is exempt from that, if its counter is an index: it grows only
    /// with its count, and its addresses become constants.
    #[option(default = 32)]
    small_hinted_loop: u32,
) -> Result<()> {
    let (mut fuel, mut copier) = (u64::from(budget), Copier::default());
    let most_added = u64::from(budget);
    let mut budget = Budget::new("unroll-budget", most_added, "loops stay");
    let hinted =
        Budget::new("hinted-growth", max_hinted_growth.into(), "a loop marked Unroll is left to the driver");
    let mut judge = |module: &Module, _: Loop, shape: &Shape| {
        // With a count it asks only for so many copies of the body, which the driver makes.
        let is_requested = follow_hints
            && shape.control.contains(LoopControl::Unroll)
            && !shape.control.contains(LoopControl::PartialCount);
        let allowed = match is_requested {
            true if shape.size <= small_hinted_loop.into() && shape.indexes_by_counter(module) => most_added,
            true => hinted.left().max(threshold.into()),
            false => threshold.into(),
        };
        // A requested loop is counted further, to tell one that is too long from one that has no count.
        let most_iterations = if is_requested {
            MAX_COUNTED.max(hinted.left()).max(threshold.into())
        } else {
            (allowed + shape.size) / shape.least_left(module)
        };
        let run = shape.count(module, most_iterations, &mut fuel)?;
        let pairs = ExitPhis::of(module, shape.header, &shape.region.blocks).widest(run.outcomes.len());
        let report = |budget: &Budget| match is_requested {
            true => budget.warn(module, module.terminator(shape.header).id),
            false => budget.remark(module, module.terminator(shape.header).id),
        };
        if shape.unrolled_size(module, &run).saturating_sub(shape.size) > allowed {
            is_requested.then(|| report(&hinted));
            return None;
        }
        if pairs > MAX_PHI_WORDS {
            report(&Budget::new("phi-width", MAX_PHI_WORDS as u64 / 2, "a loop with so many exits stays"));
            return None;
        }
        if !budget.spend((run.outcomes.len() as u64 - 1) * shape.size) {
            report(&budget);
            return None;
        }
        Some(Plan { test: run.test, outcomes: run.outcomes, ending: Ending::Exit })
    };
    for function in module.changed_functions() {
        for _ in 0..MAX_ROUNDS {
            if !round(module, function, &mut copier, &mut judge) {
                break;
            }
        }
    }
    Ok(())
}

/// Runs several iterations of a small inner loop for each test and branch, if its trip count is known.
#[pass]
pub fn unroll_partly(
    module: &mut Module,
    /// The most instructions that the loop may then have.
    #[option(default = 160)]
    threshold: u32,
    /// The most copies of the body.
    #[option(default = 4, min = 2, max = 64)]
    factor: u32,
    /// Leave loops alone that need more 32-bit registers than this, since drivers overlap the copies.
    #[option(default = 64)]
    max_pressure: u32,
    /// Take only loops that count in steps of one, as no loop that this pass has made does. Running it again then
    /// adds nothing.
    only_unit_steps: bool,
    /// Leave loops alone that would have fewer instructions than this if they were unrolled fully.
    min_full_size: u32,
) -> Result<()> {
    let (mut copier, mut fuel) = (Copier::default(), MAX_COUNTED);
    for function in module.changed_functions() {
        let loops = module.loops(function);
        if loops.is_empty() {
            continue;
        }
        if has_unreachable_code(module, &module.cfg(function), &module.structure(function)) {
            continue;
        }
        let (cfg, evolution, pressure) =
            (module.cfg(function), module.evolution(function), module.register_pressure(function));
        round(module, function, &mut copier, &mut |module, natural, shape| {
            let trips = evolution.trip_count(natural)?;
            let copies = u64::from(factor).min(u64::from(threshold) / shape.size).min(trips.back_edges / 2);
            let test = module.terminator(cfg.label(trips.exiting));
            let is_small = loops.is_innermost(natural) && pressure.peak_of(natural) <= max_pressure;
            (copies >= 2 && is_small && shape.control == LoopControl(0) && shape.tests.contains(&test.id))
                .then_some(())?;
            let is_unit = |&phi: &Id| {
                evolution.of(phi).and_then(|it| it.constants()).is_some_and(|it| it.1.unsigned_abs() == 1)
            };
            let is_short = |run: Run| shape.unrolled_size(module, &run) < min_full_size.into();
            if only_unit_steps && !evolution.induction_variables(natural).iter().any(is_unit)
                || min_full_size > 0
                    && shape.count(module, min_full_size.into(), &mut fuel).is_some_and(is_short)
            {
                return None;
            }
            // The count says in which copy the loop will end, so only that one needs its test.
            let stays = shape.goes_on_at(test.true_label());
            let outcomes =
                (0..copies).map(|copy| (copy != trips.back_edges % copies).then_some(stays)).collect();
            Some(Plan { test: test.id, outcomes, ending: Ending::Repeat })
        });
    }
    Ok(())
}

struct Plan {
    test: Id,
    outcomes: Vec<Option<bool>>,
    ending: Ending,
}

#[derive(Default)]
struct Copier {
    promoter: Promoter,
    debug_budget: DebugBudget,
}

type Judge<'a> = dyn FnMut(&Module, Loop, &Shape) -> Option<Plan> + 'a;

/// Unrolls the innermost loops that `judge` has a plan for. Returns whether anything changed.
fn round(module: &mut Module, function: Id, copier: &mut Copier, judge: &mut Judge<'_>) -> bool {
    let loops = module.loops(function);
    if loops.is_empty() {
        return false;
    }
    let (cfg, tree, structure) =
        (module.cfg(function), module.dominators(function), module.structure(function));
    if has_unreachable_code(module, &cfg, &structure) {
        simplify_cfg::clean(module, function);
        return true;
    }

    let mut is_taken = cfg.map(false);
    let mut chosen = Vec::new();
    for natural in shallow_loops(module, &loops, &cfg) {
        let shape = Shape::of(module, &cfg, &tree, &structure, &loops, natural, &is_taken);
        let Some(shape) = shape.filter(|shape| !shape.control.contains(LoopControl::DontUnroll)) else {
            continue;
        };
        if let Some(plan) = judge(module, natural, &shape) {
            shape.numbers.iter().for_each(|&block| is_taken[block] = true);
            chosen.push((shape, plan));
        }
    }
    let mut spilled = Vec::new();
    chosen.retain(|(shape, _)| shape.region.recompute_handles(module));
    chosen.iter().for_each(|(shape, _)| shape.region.spill(module, function, &mut spilled));
    for (shape, plan) in &chosen {
        let records = value_records(module, &shape.region.blocks);
        copier.debug_budget.copy_or_drop(module, &records, plan.outcomes.len() - 1);
        copy::unroll(module, shape, plan.test, &plan.outcomes, plan.ending);
    }
    if !chosen.is_empty() {
        simplify_cfg::clean(module, function);
        copier.promoter.promote_spilled(module, function, &spilled);
    }
    !chosen.is_empty()
}
