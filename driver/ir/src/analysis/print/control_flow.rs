//! The analyses of a function's blocks.

use spvforge_abi::{Dominance, Id, NO_BLOCK};

use super::{label, list, remarks};
use crate::Module;

/// Each role that some block has, after a comma.
fn roles<const N: usize>(label: impl Fn(u32) -> String, roles: [(&str, u32); N]) -> String {
    roles
        .iter()
        .filter(|role| role.1 != NO_BLOCK)
        .map(|&(role, block)| format!(", {role} {}", label(block)))
        .collect()
}

pub(super) fn cfg(module: &mut Module, function: Id) -> Vec<String> {
    let cfg = module.cfg(function);
    let label = |block| label(module, &cfg, block);
    let line = |number: u32| {
        let block = &cfg.blocks[number as usize];
        let [from, to] = [cfg.predecessors(number), cfg.successors(number)]
            .map(|blocks| list(blocks.iter().copied().map(label)));
        let roles = roles(label, [("merge", block.merge), ("continue", block.continue_target)]);
        format!(
            "{}: from {from}, to {to}{roles}{}",
            label(number),
            remarks([(!block.reachable, "unreachable")])
        )
    };
    (0..cfg.blocks.len() as u32).map(line).collect()
}

fn tree(module: &mut Module, function: Id, tree: &[Dominance]) -> Vec<String> {
    let cfg = module.cfg(function);
    let reachable = tree.iter().zip(0..).filter(|(node, _)| node.first != NO_BLOCK);
    reachable
        .map(|(node, block)| {
            format!("{}: immediate {}", label(module, &cfg, block), label(module, &cfg, node.immediate))
        })
        .collect()
}

pub(super) fn dominators(module: &mut Module, function: Id) -> Vec<String> {
    let dominators = module.dominators(function);
    tree(module, function, &dominators)
}

pub(super) fn post_dominators(module: &mut Module, function: Id) -> Vec<String> {
    let post_dominators = module.post_dominators(function);
    tree(module, function, &post_dominators.tree)
}

pub(super) fn structure(module: &mut Module, function: Id) -> Vec<String> {
    let (cfg, structure) = (module.cfg(function), module.structure(function));
    let label = |block| label(module, &cfg, block);
    let line = |block: u32| {
        let at = structure[block as usize];
        let roles = roles(
            label,
            [
                ("loop", at.loop_header),
                ("switch", at.switch_header),
                ("merge of", at.merge_of),
                ("continue target of", at.continue_of),
            ],
        );
        format!(
            "{}: construct {}{roles}{}",
            label(block),
            label(at.construct),
            remarks([(at.in_continue, "in a continue construct")])
        )
    };
    (0..cfg.blocks.len() as u32).map(line).collect()
}

pub(super) fn loops(module: &mut Module, function: Id) -> Vec<String> {
    let (cfg, loops) = (module.cfg(function), module.loops(function));
    let label = |block| label(module, &cfg, block);
    let line = |number: u32| {
        let node = &loops.loops[number as usize];
        let own = loops
            .blocks(number)
            .iter()
            .copied()
            .take_while(|&block| loops.innermost[block as usize] == number);
        let latches =
            cfg.predecessors(node.header).iter().copied().filter(|&from| loops.contains(number, from));
        format!(
            "loop {}: depth {}{}, own blocks {}, latches {}{}",
            label(node.header),
            node.depth,
            roles(
                label,
                [("inside", loops.loops.get(node.parent as usize).map_or(NO_BLOCK, |parent| parent.header))]
            ),
            list(own.map(label)),
            list(latches.map(label)),
            remarks([(node.has_preheader, "has a preheader")]),
        )
    };
    (0..loops.loops.len() as u32).map(line).collect()
}
