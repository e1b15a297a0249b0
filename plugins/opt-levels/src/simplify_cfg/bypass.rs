//! Sends branches past blocks that do nothing.

use spvforge_plugin_api::prelude::*;

use super::{shared_cases, taken_target};
use crate::support::edges::Mentions;

/// Editing a phi takes time in proportion to it, so the edges to a very wide one are left alone.
const MAX_PHI_EDGES: usize = 64;

pub(super) fn bypass(module: &mut Module, function: Id, cfg: &Cfg, is_shader: bool) -> bool {
    let mut changed = false;
    if is_shader {
        let structure = module.structure(function);
        for block in cfg.reachable().skip(1) {
            changed |= skip_arm(module, cfg, &structure, block);
        }
        for header in cfg.reachable().filter(|&header| cfg.merge(header).is_some()) {
            changed |= drop_needless_merge(module, cfg, &structure, header);
        }
    } else {
        for block in cfg.reachable().rev() {
            changed |= drop_empty_hint(module, cfg.label(block));
            let is_loop_header = cfg.predecessors(block).any(|from| from >= block);
            if block != Block::ENTRY
                && !is_loop_header
                && cfg.predecessors(cfg.successors(block).next().unwrap_or(block)).len() <= MAX_PHI_EDGES
            {
                changed |= skip_unstructured(module, cfg.label(block));
            }
        }
    }
    changed
}

/// What `predecessor` gives each of the block's phis; empty if it is no predecessor.
fn incoming_from(module: &Module, predecessor: Id, block: Id) -> Vec<(Id, Id)> {
    let named =
        module.uses(predecessor).into_iter().map(|found| (module.inst(found.user), found.index as usize));
    let mut values: Vec<(Id, Id)> = named
        .filter(|(phi, _)| phi.op == Op::Phi && phi.parent == block)
        .map(|(phi, at)| (phi.id, phi.args[at - 1]))
        .collect();
    values.sort_unstable();
    values
}

/// An empty arm that only merges, breaks or continues.
fn skip_arm(module: &mut Module, cfg: &Cfg, structure: &Structure, block: Block) -> bool {
    let (Some(from), Some(to)) = (cfg.only_predecessor(block), cfg.successors(block).next()) else {
        return false;
    };
    let is_pinned =
        |block: Block| structure.merge_of(block).is_some() || structure.continue_of(block).is_some();
    let (label, source, target) = (cfg.label(block), cfg.label(from), cfg.label(to));
    if to <= block
        || is_pinned(block)
        || !is_pinned(to)
        || cfg.successors(from).len() == 1
        || module.label(label).code().next().is_none_or(|inst| inst.op != Op::Branch)
    {
        return false;
    }
    if module.terminator(source).op == Op::Switch
        && (cfg.merge(from) != Some(to) || cfg.predecessors(to).len() > MAX_PHI_EDGES)
    {
        return false;
    }
    let existing = incoming_from(module, source, target);
    if existing.is_empty() {
        module.rename_predecessor(label, source);
    } else if existing == incoming_from(module, label, target) {
        module.drop_incoming(target, |from| from == label);
    } else {
        return false;
    }
    module.replace_uses(label, target);
    module.remove(label);
    true
}

/// A conditional break or continue needs no merge instruction.
fn drop_needless_merge(module: &mut Module, cfg: &Cfg, structure: &Structure, header: Block) -> bool {
    if structure.innermost_loop(header).or(structure.innermost_switch(header)).is_none() {
        return false;
    }
    let label = cfg.label(header);
    let Some(merge) = module.merge_inst(label).filter(|merge| merge.op == Op::SelectionMerge) else {
        return false;
    };
    let (terminator, around) = (module.terminator(label), structure.innermost_loop(header));
    let exits = [
        around.and_then(|h| cfg.merge(h)),
        around.and_then(|h| cfg.continue_target(h)),
        structure.innermost_switch(header).and_then(|h| cfg.merge(h)),
    ];
    let is_exit = |&target: &Id| {
        target != merge.merge_block() && exits.iter().flatten().any(|&exit| cfg.label(exit) == target)
    };
    if terminator.op != Op::BranchConditional || !terminator.targets().iter().any(is_exit) {
        return false;
    }
    let mentions = Mentions::of(module, merge.merge_block());
    let arrives_plainly = |&from: &Id| from == label || module.terminator(from).op == Op::Branch;
    if mentions.continued_by.is_some()
        || mentions.predecessors.len() > 1
        || !mentions.predecessors.iter().all(arrives_plainly)
    {
        return false;
    }
    module.remove(merge.id);
    true
}

fn drop_empty_hint(module: &mut Module, block: Id) -> bool {
    let hint = module.merge_inst(block).filter(|merge| merge.control_bits() == 0).map(|merge| merge.id);
    hint.inspect(|&hint| module.remove(hint)).is_some()
}

/// A block with only phis and a terminator. Each predecessor that decides where it leads goes there directly.
fn skip_unstructured(module: &mut Module, block: Id) -> bool {
    let Some(terminator) =
        module.label(block).code().find(|inst| inst.op != Op::Phi).filter(|inst| !inst.targets().is_empty())
    else {
        return false;
    };
    if terminator.decider().is_some_and(|decider| module.parent(decider) != block) {
        return false;
    }
    let (terminator, phis, mentions) = (terminator.id, module.phis(block), Mentions::of(module, block));
    // A phi that is used further on would no longer dominate its uses.
    let is_passed_on = |found: &Use| {
        found.user == terminator
            || module.op(found.user) == Op::Phi && module.args(found.user)[found.index as usize + 1] == block
    };
    if mentions.is_pinned()
        || mentions.predecessors.len() > MAX_PHI_EDGES
        || !phis.iter().all(|&phi| module.uses(phi).iter().all(is_passed_on))
    {
        return false;
    }

    let mut moved = Args::new();
    for &from in &mentions.predecessors {
        let through = |value: Id| {
            if phis.contains(&value) { module.incoming(value, from).unwrap_or(value) } else { value }
        };
        let exit = module.inst(terminator);
        let target = if exit.op == Op::Branch {
            Some(exit.target_label())
        } else {
            exit.decider().and_then(|decider| taken_target(module, &exit, through(decider)))
        };
        let Some(target) = target.filter(|&target| target != block) else { continue };
        let values: Vec<(Id, Id)> = incoming_from(module, block, target)
            .into_iter()
            .map(|(phi, value)| (phi, through(value)))
            .collect();
        // The CFG is too old to show how wide earlier bypasses have made the target, and a wide switch would
        // be searched for each of its cases.
        let is_wide = values.first().is_some_and(|&(phi, _)| {
            module.args(phi).len().max(module.terminator(from).args.len()) > 4 * MAX_PHI_EDGES
        });
        if is_wide || !values.is_empty() && shared_cases::would_share(module, from, block, target) {
            continue;
        }
        let existing = if values.is_empty() { Vec::new() } else { incoming_from(module, from, target) };
        if existing.is_empty() {
            for (phi, value) in values {
                module.set_args(phi, &[module.args(phi), &[value, from]].concat());
            }
        } else if existing != values {
            continue;
        }
        module.retarget(from, block, target);
        moved.push(from);
    }
    if moved.is_empty() {
        return false;
    }
    phis.iter()
        .flat_map(|&phi| module.weak_uses(phi))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|found| module.remove(found.user));
    module.drop_incoming(block, |from| moved.contains(&from));
    if moved.len() == mentions.predecessors.len() {
        for target in Args::from_slice(module.inst(terminator).targets()) {
            module.drop_incoming(target, |from| from == block);
        }
        module.remove(block);
    }
    true
}
