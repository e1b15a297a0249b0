//! The rules of control flow that no pass relies on: the order of blocks and of cases, and the ways out of constructs.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_ir::analysis::Cfg;
use spvforge_ir::grammar::{Op, Operands};
use spvforge_ir::{Id, Module, flag, section};

use crate::fault::{Blame, Check, require};
use crate::{Limit, Rules, limits};

const NO_BLOCK: u32 = u32::MAX;

pub(crate) fn check(module: &mut Module, rules: &Rules) -> Check {
    let has_several_blocks = |&function: &Id| module.blocks(function).nth(1).is_some();
    let functions = module.children(section::FUNCTIONS).filter(|&id| !module.has(id, flag::FROZEN));
    for function in functions.filter(has_several_blocks).collect::<Vec<_>>() {
        let cfg = module.cfg(function);
        // After any edit the writer sorts the blocks.
        if module.clock() == 0 {
            check_block_order(module, function, &cfg)?;
        }
        if cfg.is_structured {
            check_constructs(module, function, &cfg)?;
            check_switches(module, function, &cfg)?;
            check_stray_blocks(&cfg)?;
            if rules.limits.contains_key(&Limit::ControlFlowDepth) {
                check_depth(module, function, &cfg, rules)?;
            }
        }
    }
    Ok(())
}

fn check_block_order(module: &mut Module, function: Id, cfg: &Cfg) -> Check {
    let tree = module.dominators(function);
    for (block, node) in cfg.blocks.iter().zip(tree.iter()) {
        // The reader hands out handles in the order of the file.
        let is_late = cfg.blocks.get(node.immediate as usize).is_some_and(|above| above.label > block.label);
        require(!is_late, "a block must come after the blocks that dominate it").at(block.label)?;
    }
    Ok(())
}

fn check_depth(module: &mut Module, function: Id, cfg: &Cfg, rules: &Rules) -> Check {
    let mut depths: Vec<usize> = Vec::new();
    for (block, around) in cfg.blocks.iter().zip(module.structure(function).iter()) {
        let depth = depths.get(around.construct as usize).map_or(0, |outer| outer + 1);
        limits::within(rules, Limit::ControlFlowDepth, depth).at(block.label)?;
        depths.push(depth);
    }
    Ok(())
}

fn check_constructs(module: &mut Module, function: Id, cfg: &Cfg) -> Check {
    let nesting = module.structure(function);
    for (block, number) in cfg.blocks.iter().zip(0..cfg.ordered) {
        let (around, terminator) = (nesting[number as usize], module.last_child(block.label));
        let successors = cfg.successors(number);
        let is_continue_target =
            |to: u32| nesting.get(to as usize).is_some_and(|it| ![NO_BLOCK, to].contains(&it.continue_of));
        require(
            !is_continue_target(block.merge),
            "its merge block is the continue target of a loop around it",
        )
        .at(module.previous(terminator))?;
        if module.op(terminator) == Op::Switch {
            let is_own = |&to: &u32| to == block.merge || nesting[to as usize].construct == number;
            require(successors.iter().all(is_own), "a target must be a case of its own, or its merge block")
                .at(terminator)?;
        }
        if around.in_continue {
            require(
                !successors.is_empty(),
                "every path through a continue construct must reach the back edge",
            )
            .at(terminator)?;
        }
        if block.continue_target != NO_BLOCK {
            let onward = successors.iter().filter(|&&to| to != block.merge && to != block.continue_target);
            require(onward.count() <= 1, "a loop's header can choose only to go on, to continue or to leave")
                .at(terminator)?;
        }
        // The blocks of a continue construct come last in their loop.
        let header = if block.continue_target == number { number } else { around.loop_header };
        if let Some(own_loop) = cfg.blocks.get(header as usize).filter(|it| it.continue_target <= number) {
            let may_leave = successors.contains(&header) || !successors.contains(&own_loop.merge);
            require(may_leave, "only the block with the back edge may leave a continue construct")
                .at(terminator)?;
        }
    }
    Ok(())
}

/// The verifier does not look at blocks that nothing leads to.
fn check_stray_blocks(cfg: &Cfg) -> Check {
    if cfg.ordered as usize == cfg.blocks.len() {
        return Ok(());
    }
    let mut merges = FxHashSet::default();
    for block in cfg.blocks.iter().filter(|block| block.merge != NO_BLOCK) {
        require(merges.insert(block.merge), "its merge block is another header's too").at(block.label)?;
    }
    // Taking away blocks that none of the others leads to leaves just the cycles.
    let is_plain =
        |&block: &u32| block >= cfg.ordered && cfg.blocks[block as usize].continue_target == NO_BLOCK;
    let plain = || (cfg.ordered..cfg.blocks.len() as u32).filter(is_plain);
    let mut sources: FxHashMap<u32, usize> = plain()
        .map(|block| (block, cfg.predecessors(block).iter().filter(|from| is_plain(from)).count()))
        .collect();
    let mut pending: Vec<u32> = plain().filter(|block| sources[block] == 0).collect();
    while let Some(block) = pending.pop() {
        for to in cfg.successors(block) {
            if let Some(count) = sources.get_mut(to) {
                *count -= 1;
                pending.extend((*count == 0).then_some(to));
            }
        }
    }
    plain().try_for_each(|block| {
        require(sources[&block] == 0, "it is in or after a cycle that has no loop header")
            .at(cfg.blocks[block as usize].label)
    })
}

fn check_switches(module: &mut Module, function: Id, cfg: &Cfg) -> Check {
    let is_switch = |block: u32| module.op(module.last_child(cfg.blocks[block as usize].label)) == Op::Switch;
    let headers: Vec<u32> = (0..cfg.ordered).filter(|&block| is_switch(block)).collect();
    if headers.is_empty() {
        return Ok(());
    }
    let nesting = module.structure(function);
    // For each block directly in a switch: the first block of its case.
    let mut case_of = vec![NO_BLOCK; cfg.blocks.len()];
    for &header in &headers {
        for &case in cfg.successors(header) {
            if nesting[case as usize].construct == header {
                case_of[case as usize] = case;
            }
        }
    }
    let (mut falls_to, mut falls_from) = (FxHashMap::default(), FxHashMap::default());
    for from in 0..cfg.ordered {
        let (case, block) = (case_of[from as usize], cfg.blocks[from as usize]);
        let is_nested = |to: u32| {
            nesting[to as usize].construct
                != if block.merge == NO_BLOCK { nesting[from as usize].construct } else { from }
        };
        let leaves_for_case =
            cfg.successors(from).iter().any(|&to| to > from && case_of[to as usize] == to && is_nested(to));
        require(!leaves_for_case, "only a case itself may fall through, not a construct inside it")
            .at(module.last_child(block.label))?;
        let is_beside = |&to: &u32| {
            to > from
                && nesting.get(to as usize).is_some_and(|it| it.construct == nesting[from as usize].construct)
        };
        for to in cfg
            .successors(from)
            .iter()
            .copied()
            .chain([block.merge])
            .filter(|_| case != NO_BLOCK)
            .filter(is_beside)
        {
            let (other, branch) = (case_of[to as usize], module.last_child(block.label));
            if other == to {
                let [case, other] = [case, other].map(|block| cfg.blocks[block as usize].label);
                require(
                    *falls_to.entry(case).or_insert(other) == other,
                    "a case may fall through to only one other",
                )
                .at(branch)?;
                require(
                    *falls_from.entry(other).or_insert(case) == case,
                    "only one case may fall through to another",
                )
                .at(branch)?;
            } else {
                require(other == NO_BLOCK || other == case, "it leads into the middle of another case")
                    .at(branch)?;
                case_of[to as usize] = case;
            }
        }
    }
    headers.iter().try_for_each(|&header| {
        let switch = module.last_child(cfg.blocks[header as usize].label);
        check_case_order(module, switch, &falls_to).at(switch)
    })
}

fn check_case_order(module: &Module, switch: Id, falls_to: &FxHashMap<Id, Id>) -> Check {
    let (default, cases) = (module.inst(switch).default_label(), &module.targets(switch)[1..]);
    let is_default_listed = cases.contains(&default);
    let mut runs = cases.chunk_by(PartialEq::eq).map(|run| run[0]).peekable();
    while let Some(case) = runs.next() {
        let next = match falls_to.get(&case) {
            Some(&next) if next == default && !is_default_listed => falls_to.get(&default),
            next => next,
        };
        require(
            next.is_none() || next == runs.peek(),
            "a case that falls through must be listed directly before the one that it falls to",
        )?;
    }
    Ok(())
}
