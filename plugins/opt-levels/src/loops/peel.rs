//! Splits a loop where a branch on its counter changes its mind.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::Evolution;
use spvforge_plugin_api::grammar::LoopControl;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::Region;

use super::{add_preheader, extent, has_unreachable_code, shallow_loops, size};
use crate::simplify_cfg;

/// Runs the first or the last iterations of a loop with a known trip count in a loop of their own, if that decides a
/// branch in both.
#[pass]
pub fn peel(
    module: &mut Module,
    /// The most instructions that the peeled iterations may have together.
    #[option(default = 1000, min = 1)]
    threshold: u32,
) -> Result<()> {
    for function in module.changed_functions() {
        let plans = plan(module, function, threshold.into());
        plans.iter().for_each(|plan| plan.carry_out(module));
        if !plans.is_empty() {
            simplify_cfg::clean(module, function);
        }
    }
    Ok(())
}

struct Plan {
    /// The header first.
    blocks: Vec<Id>,
    latch: Id,
    /// The branch that ends the loop, and the condition under which it does not.
    test: (Id, bool),
    /// The branch that is decided, and its condition in the first loop.
    choice: (Id, bool),
    /// How many iterations the first loop runs.
    first: u64,
}

fn plan(module: &Module, function: Id, threshold: u64) -> Vec<Plan> {
    let loops = module.loops(function);
    if loops.is_empty() {
        return Vec::new();
    }
    let (cfg, tree, structure) =
        (module.cfg(function), module.dominators(function), module.structure(function));
    if has_unreachable_code(module, &cfg, &structure) {
        return Vec::new();
    }
    let (evolution, mut is_taken) = (module.evolution(function), cfg.map(false));
    let judge = |natural: Loop| {
        let trips = evolution
            .trip_count(natural)
            .filter(|trips| trips.is_exact && trips.back_edges <= u32::MAX.into())?;
        let (numbers, &[latch]) = (extent(module, &cfg, &loops, natural)?, &loops.latches(natural, &cfg)[..])
        else {
            return None;
        };
        let (test, exit) =
            (module.terminator(cfg.label(trips.exiting)), loops.exits(natural, &cfg).first()?.1);
        let blocks: Vec<Id> = numbers.iter().map(|&block| cfg.label(block)).collect();
        // A copy of a kernel's hint would name a block outside twice.
        let is_stray = |merge: Inst<'_>| {
            merge
                .args
                .iter()
                .any(|&named| cfg.block(named) != exit && !loops.contains(natural, cfg.block(named)))
        };
        let has_stray_hint =
            !module.is_shader() && blocks.iter().filter_map(|&block| module.merge_inst(block)).any(is_stray);
        let is_forbidden = module
            .label(blocks[0])
            .loop_hint()
            .is_some_and(|hint| LoopControl(hint.control_bits()).contains(LoopControl::DontUnroll));
        let ends_plainly = latch == trips.exiting || module.terminator(cfg.label(latch)).op == Op::Branch;
        if has_stray_hint
            || is_forbidden
            || !ends_plainly
            || structure.in_continue(numbers[0])
            || numbers.iter().any(|&block| is_taken[block])
        {
            return None;
        }
        let most = threshold / size(module, &blocks);
        let (choice, first) = numbers
            .iter()
            .filter(|&&block| block != trips.exiting && loops.contains(natural, block))
            .find_map(|&block| {
                let branch = module.terminator(cfg.label(block));
                let count = trips.back_edges + u64::from(!tree.dominates(trips.exiting, block));
                let (at_first, first) =
                    turning_point(module, &evolution, natural, branch.get(Operand::Condition)?, count)?;
                (first.min(count - first) <= most).then_some(((branch.id, at_first), first))
            })?;
        numbers.iter().for_each(|&block| is_taken[block] = true);
        Some(Plan {
            blocks,
            latch: cfg.label(latch),
            test: (test.id, test.true_label() != cfg.label(exit)),
            choice,
            first,
        })
    };
    shallow_loops(module, &loops, &cfg).into_iter().filter_map(judge).collect()
}

/// If the condition changes exactly once in `count` iterations: what it is at first, and for how many.
fn turning_point(
    module: &Module,
    evolution: &Evolution,
    natural: Loop,
    condition: Id,
    count: u64,
) -> Option<(bool, u64)> {
    let comparison = module.inst(condition);
    let holds: fn(i128) -> bool = match comparison.op {
        Op::IEqual => |difference| difference == 0,
        Op::INotEqual => |difference| difference != 0,
        Op::SLessThan | Op::ULessThan => |difference| difference < 0,
        Op::SLessThanEqual | Op::ULessThanEqual => |difference| difference <= 0,
        Op::SGreaterThan | Op::UGreaterThan => |difference| difference > 0,
        Op::SGreaterThanEqual | Op::UGreaterThanEqual => |difference| difference >= 0,
        _ => return None,
    };
    let is_unsigned = matches!(
        comparison.op,
        Op::ULessThan | Op::ULessThanEqual | Op::UGreaterThan | Op::UGreaterThanEqual
    );
    // Each side as a start and a step, if it never wraps.
    let line = |value: Id| {
        let ((start, step), least) = match module.scalar(value) {
            Some(constant) => ((constant.signed(), 0), constant.signed()),
            None => (
                evolution.of(value).filter(|it| it.in_loop == natural)?.constants()?,
                evolution.range(value)?.0,
            ),
        };
        (least >= 0 || !is_unsigned).then_some((i128::from(start), i128::from(step)))
    };
    let [Some(a), Some(b)] = comparison.operands().map(line) else { return None };
    let (start, step, last) = (a.0 - b.0, a.1 - b.1, i128::from(count.checked_sub(1)?));
    let at = |iteration: i128| holds(start + step * iteration);
    // The difference is monotonic, so the outcome can change only where that reaches or passes zero.
    let zero = (-start).checked_div(step).filter(|_| at(0) != at(last))?;
    let first = [zero, zero + 1]
        .into_iter()
        .find(|&iteration| (1..=last).contains(&iteration) && at(iteration) != at(0))?;
    Some((at(0), first as u64))
}

impl Plan {
    /// A copy of the loop goes first, and ends by a counter of its own.
    fn carry_out(&self, module: &mut Module) {
        let (header, region) = (self.blocks[0], Region::new(self.blocks.clone()));
        let preheader = add_preheader(module, header, |block| region.contains(block));
        let between = module.add_block(At::Before(header));
        module.add_branch(between, header, Id::NONE);
        let targets = self.blocks.iter().flat_map(|&block| module.terminator(block).targets());
        let merge = module.merge_inst(header).filter(|_| module.is_shader()).map(|merge| merge.merge_block());
        let outside = targets.copied().chain(merge).filter(|&target| !region.contains(target));
        let exits: Vec<IdPair> = outside.map(|from| IdPair { from, to: between }).collect();
        let copies: FxHashMap<Id, Id> = module
            .duplicate(&self.blocks, &exits, At::Before(between))
            .iter()
            .map(|pair| (pair.from, pair.to))
            .collect();
        let copy_of = |id: Id| copies.get(&id).copied().unwrap_or(id);
        let (first_header, first_latch) = (copy_of(header), copy_of(self.latch));
        module.set_branch(preheader, first_header);
        for phi in module.phis(header) {
            let carried = module.incoming(phi, self.latch).expect("the latch leads to the header");
            module.set_args(phi, &[copy_of(carried), between, carried, self.latch]);
        }
        let ((test, stays), (choice, at_first)) = (self.test, self.choice);
        for (branch, outcome) in [(copy_of(test), stays), (copy_of(choice), at_first), (choice, !at_first)] {
            let constant = module.boolean(outcome);
            module.set(branch, Operand::Condition, constant);
        }

        let (one, end) = (module.uint(1), module.uint(self.first as u32));
        let counter = module.add_phi(first_header, module.ty(one), &[]);
        let mut b = module.builder(module.before_exit(first_latch), Id::NONE);
        let (next, goes_on) = (b.binary(Op::IAdd, counter, one), b.compare(Op::ULessThan, counter, end));
        module.set_args(counter, &[one, preheader, next, first_latch]);
        module.update(
            module.terminator(first_latch).id,
            Op::BranchConditional,
            Id::NONE,
            &[goes_on, first_header, between],
            &[],
        );
        // Neither loop keeps a promise about its number of iterations.
        for block in [header, first_header] {
            if let Some(hint) =
                module.merge_inst(block).filter(|hint| hint.op == Op::LoopMerge).map(|hint| hint.to_owned())
            {
                module.update(
                    hint.id,
                    hint.op,
                    Id::NONE,
                    &hint.args,
                    &[hint.control_bits() & LoopControl::Unroll.0],
                );
            }
        }
    }
}
