//! Orders in which to visit a module.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

/// The function's blocks, each reachable one after those that dominate it.
pub fn blocks(module: &Module, function: Id) -> Vec<Id> {
    let cfg = module.cfg(function);
    cfg.blocks().map(|block| cfg.label(block)).collect()
}

/// Every instruction of every block.
pub fn code(module: &Module) -> impl Iterator<Item = Inst<'_>> {
    let blocks = module.functions().into_iter().flat_map(|function| module.blocks(function));
    blocks.flat_map(|block| module.insts(block))
}

pub fn chosen(module: &Module, is_chosen: impl Fn(&Inst<'_>) -> bool) -> Vec<Id> {
    code(module).filter(is_chosen).map(|inst| inst.id).collect()
}

pub fn global_variables(module: &Module) -> Vec<Id> {
    module.insts(section::GLOBALS).filter(|inst| inst.op == Op::Variable).map(|inst| inst.id).collect()
}

pub fn local_variables(module: &Module, function: Id) -> Vec<Id> {
    let insts = module.insts(module.entry_block(function));
    let head = insts.take_while(|inst| inst.op == Op::Variable || inst.has(flag::DEBUG));
    head.filter(|inst| inst.op == Op::Variable).map(|inst| inst.id).collect()
}

pub fn entry_points(module: &Module) -> impl Iterator<Item = Inst<'_>> {
    module.insts(section::ENTRY_POINTS).filter(|inst| inst.op == Op::EntryPoint)
}

/// `root` and what it is made of, each once and after its `parts`.
pub fn parts_first(root: Id, mut parts: impl FnMut(Id) -> Args) -> Vec<Id> {
    let (mut order, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![(root, false)]);
    while let Some((id, is_expanded)) = pending.pop() {
        if is_expanded {
            order.push(id);
        } else if seen.insert(id) {
            pending.push((id, true));
            pending.extend(parts(id).into_iter().rev().map(|part| (part, false)));
        }
    }
    order
}
