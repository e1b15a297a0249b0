//! Stores to an output that a later one always replaces, and loads of a local that nothing writes.

use spvforge_plugin_api::prelude::*;

use crate::support::pointers;

/// In these stages an output is its invocation's own, and only its last value counts.
pub fn remove_stores(module: &mut Module, functions: &[Id]) {
    use ExecutionModel as M;
    let is_own = |entry: Inst<'_>| {
        matches!(entry.execution_model(), M::Vertex | M::TessellationEvaluation | M::Fragment)
    };
    if functions.is_empty()
        || !module.entry_points().all(is_own)
        || module.has_capability(Capability::Linkage)
    {
        return;
    }
    for variable in module.globals(Op::Variable) {
        if module.inst(variable).storage_class() != StorageClass::Output || module.use_count(variable) < 2 {
            continue;
        }
        let stores = pointers::accesses(module, variable)
            .filter(|all| all.iter().all(|&id| module.op(id) == Op::Store));
        let Some(stores) = stores else { continue };
        let is_whole = |store: &Id| module.inst(*store).pointer() == variable;
        let Some(function) =
            stores.iter().copied().find(is_whole).and_then(|store| module.function_of(store))
        else {
            continue;
        };
        let (cfg, after) = (module.cfg(function), module.post_dominators(function));
        let block_of = |store: Id| cfg.find(module.parent(store));
        let Some(last) = stores.iter().copied().filter(is_whole).filter_map(block_of).max() else { continue };
        let is_replaced = |&store: &Id| {
            block_of(store).is_some_and(|block| block < last && after.post_dominates(last, block))
        };
        let replaced: Vec<Id> = stores.into_iter().filter(is_replaced).collect();
        replaced.into_iter().for_each(|store| module.remove(store));
    }
}

pub fn remove_loads(module: &mut Module, function: Id) {
    for variable in module.function(function).variables() {
        let is_blank = module.inst(variable).initializer().is_none()
            && module.users(variable).all(|user| user.op != Op::Store);
        let loads = is_blank.then(|| pointers::accesses(module, variable)).flatten().unwrap_or_default();
        if loads.iter().all(|&load| module.op(load) == Op::Load && module.is_plain_data(module.ty(load))) {
            for load in loads {
                let undefined = module.undef(module.ty(load));
                module.replace(load, undefined);
            }
        }
    }
}
