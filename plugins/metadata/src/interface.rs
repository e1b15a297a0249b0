//! From SPIR-V 1.4 on an entry point lists every variable that it uses. Only now is the version certain.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;

pub fn complete(module: &mut Module) {
    if module.version() < (1, 4) {
        return;
    }
    let mut references = FxHashMap::default();
    for entry in module.children(section::ENTRY_POINTS) {
        let mut args = module.args(entry).to_vec();
        let mut seen: FxHashSet<Id> = args.iter().copied().collect();
        let mut pending = vec![args[0]];
        while let Some(global) = pending.pop() {
            for &next in &*references.entry(global).or_insert_with(|| referred_to(module, global)) {
                if seen.insert(next) {
                    pending.push(next);
                    args.extend((module.op(next) == Op::Variable).then_some(next));
                }
            }
        }
        module.set_args(entry, &args);
    }
}

/// The functions, variables and constants that one of those names, short of what can lead to no variable.
fn referred_to(module: &Module, global: Id) -> Vec<Id> {
    let blocks = if module.op(global) == Op::Function { module.blocks(global) } else { Vec::new() };
    let insts = blocks.into_iter().flat_map(|block| module.insts(block)).chain([module.inst(global)]);
    let may_lead_on = |&id: &Id| {
        matches!(module.op(id), Op::Function | Op::Variable | Op::SpecConstantOp | Op::SpecConstantComposite)
            && module.is_global(id)
    };
    insts.flat_map(|inst| inst.args).copied().filter(may_lead_on).collect()
}
