//! Moves a choice out of a loop by making a loop for each outcome.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::{Promoter, Region};

use super::exits::ExitPhis;
use super::{add_preheader, extent, has_unreachable_code, shallow_loops, size};
use crate::simplify_cfg;
use crate::support::edges::Mentions;

/// How many times the threshold a loop may come to, once it is copied for all its choices.
const MAX_COPIES: u64 = 4;

/// Gives a loop that branches on a condition from outside a copy for each outcome. The condition must be the
/// same in all invocations, so that those that ran the loop together still do.
#[pass]
pub fn unswitch(
    module: &mut Module,
    /// The most instructions that a loop may have to be copied.
    #[option(default = 200)]
    threshold: u32,
) -> Result<()> {
    let mut promoter = Promoter::default();
    for function in module.changed_functions() {
        let mut choices = find_choices(module, function, threshold);
        choices.retain(|(region, _)| region.recompute_handles(module));
        let mut spilled = Vec::new();
        for (region, branch) in &choices {
            split(module, function, region, *branch, &mut spilled);
        }
        if !choices.is_empty() {
            simplify_cfg::clean(module, function);
            promoter.promote_spilled(module, function, &spilled);
        }
    }
    Ok(())
}

/// Loops that do not overlap, each with a branch to take out of it.
fn find_choices(module: &Module, function: Id, threshold: u32) -> Vec<(Region, Id)> {
    let loops = module.loops(function);
    if loops.is_empty() {
        return Vec::new();
    }
    let (cfg, tree, structure) =
        (module.cfg(function), module.dominators(function), module.structure(function));
    if has_unreachable_code(module, &cfg, &structure) {
        return Vec::new();
    }
    let (uniformity, evolution) = (module.uniformity(function), module.evolution(function));
    let (mut is_taken, mut choices) = (cfg.map(false), Vec::new());
    for natural in shallow_loops(module, &loops, &cfg) {
        let header = loops.header(natural);
        let (Some(blocks), &[latch]) =
            (extent(module, &cfg, &loops, natural), &loops.latches(natural, &cfg)[..])
        else {
            continue;
        };
        let is_short = evolution.trip_count(natural).is_some_and(|trips| trips.back_edges < 2);
        if blocks.len() > threshold as usize
            || is_short
            || structure.in_continue(header)
            || blocks.iter().any(|&block| is_taken[block])
        {
            continue;
        }
        let region = Region::new(blocks.iter().map(|&block| cfg.label(block)).collect());
        // A kernel's copies cannot keep a hint that names a block outside, and `DontUnroll` must be obeyed.
        let is_lost = |hint: Inst<'_>| {
            hint.op == Op::LoopMerge && hint.control_bits() != 0 && !region.contains(hint.merge_block())
        };
        if !module.is_shader()
            && region.blocks.iter().filter_map(|&block| module.label(block).loop_hint()).any(is_lost)
        {
            continue;
        }
        // A specialization constant is folded by the driver.
        let is_choice = |branch: &Inst<'_>| {
            let Some(condition) = branch.get(Operand::Condition) else {
                return false;
            };
            !module.is_global(condition)
                && !region.contains(module.parent(condition))
                && uniformity.is_uniform(condition)
                && is_defined(module, condition)
        };
        let every_time = blocks.iter().filter(|&&block| tree.dominates(block, latch));
        let branch = every_time.map(|&block| module.terminator(cfg.label(block))).find(is_choice);
        let has_plain_exit =
            cfg.merge(header).is_none_or(|merge| module.label(cfg.label(merge)).has_plain_phis());
        let ends = !module.is_shader() || cfg.merge(header).is_some_and(|merge| cfg.is_reachable(merge));
        // The copies have the other choices, and are copied for them in turn: now, or when the pass runs again.
        let is_small = || {
            let branches = region.blocks.iter().map(|&block| module.terminator(block));
            let conditions: FxHashSet<Id> =
                branches.filter(is_choice).map(|branch| branch.condition()).collect();
            let size = size(module, &region.blocks);
            size <= threshold.into() && size << conditions.len().min(32) <= MAX_COPIES * u64::from(threshold)
        };
        if let Some(branch) = branch.filter(|_| ends && has_plain_exit && is_small()) {
            blocks.iter().for_each(|&block| is_taken[block] = true);
            choices.push((region, branch.id));
        }
    }
    choices
}

/// The new branch runs even if the loop's never does, and to branch on an undefined value is an error.
fn is_defined(module: &Module, condition: Id) -> bool {
    let mut pending = vec![condition];
    for _ in 0..32 {
        let Some(inst) = pending.pop().map(|id| module.inst(id)) else { return true };
        let is_total = matches!(
            inst.op.class(),
            OpClass::Arithmetic | OpClass::RelationalAndLogical | OpClass::Conversion
        ) || matches!(
            inst.op,
            Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::Not | Op::CompositeExtract
        );
        match inst.op {
            Op::Load | Op::FunctionParameter => {}
            op if op.class() == OpClass::ConstantCreation => pending.extend(inst.args),
            _ if is_total && inst.is_speculatable() => pending.extend(inst.args),
            _ => return false,
        }
    }
    false
}

fn split(module: &mut Module, function: Id, region: &Region, branch: Id, spilled: &mut Vec<Id>) {
    let (header, mut blocks) = (region.blocks[0], region.blocks.clone());
    let chooser = add_preheader(module, header, |block| region.contains(block));
    // Each loop needs a merge block of its own, and the choice between them another.
    let join = module
        .merge_inst(header)
        .filter(|_| module.is_shader())
        .map(|merge| (merge.id, merge.merge_block()))
        .map(|(loop_merge, after)| {
            let mut leaving = Mentions::of(module, after).predecessors;
            leaving.retain(|&mut from| region.contains(from));
            let merge = module.split_predecessors(after, &leaving);
            module.set(loop_merge, Operand::MergeBlock, merge);
            blocks.push(merge);
            module.split_predecessors(after, &[merge])
        });
    if !module.is_shader() {
        // A hint that names a block outside would name it twice.
        let hints = blocks
            .iter()
            .filter_map(|&block| module.merge_inst(block))
            .filter(|hint| hint.op == Op::SelectionMerge || !region.contains(hint.merge_block()));
        hints.map(|hint| hint.id).collect::<Args>().into_iter().for_each(|hint| module.remove(hint));
    }
    let region = Region::new(blocks);
    region.spill(module, function, spilled);

    let mut exits = ExitPhis::of(module, header, &region.blocks);
    let copies = module.duplicate(&region.blocks, &[], At::Before(header));
    let copies: FxHashMap<Id, Id> = copies.iter().map(|pair| (pair.from, pair.to)).collect();
    exits.add_copy(|id| id);
    exits.add_copy(|id| copies.get(&id).copied().unwrap_or(id));
    exits.finish(module);

    let (condition, choice) = (module.inst(branch).condition(), module.terminator(chooser).id);
    module.update(choice, Op::BranchConditional, Id::NONE, &[condition, header, copies[&header]], &[]);
    module.set_location(choice, module.location(branch));
    if let Some(join) = join {
        module.insert(At::Before(choice), branch, Op::SelectionMerge, Id::NONE, &[join], &[0]);
    }
    for (branch, outcome) in [(branch, true), (copies[&branch], false)] {
        let constant = module.boolean(outcome);
        module.set(branch, Operand::Condition, constant);
    }
}
