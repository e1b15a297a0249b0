//! The rules of control flow that no pass relies on: the order of blocks and of cases.

use rustc_hash::FxHashMap;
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
            check_switches(module, function, &cfg)?;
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
