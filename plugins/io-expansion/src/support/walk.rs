//! Orders in which to visit a module.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

pub fn chosen(module: &Module, is_chosen: impl Fn(&Inst<'_>) -> bool) -> Vec<Id> {
    module.code().filter(is_chosen).map(|inst| inst.id).collect()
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
