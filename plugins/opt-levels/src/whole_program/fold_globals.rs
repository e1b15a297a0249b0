//! Global variables that are never written, or never read.

use spvforge_plugin_api::prelude::*;

use crate::support::linkage::is_exported;
use crate::support::{layout, pointers, presence};

/// Replaces loads from a global that is never written by its initializer, and removes the stores to one that is
/// never read.
#[pass(preserves = ControlFlow)]
pub fn fold_globals(module: &mut Module) -> Result<()> {
    if !module.changed_since_last_run(section::FUNCTIONS) {
        return Ok(());
    }
    for variable in module.globals(Op::Variable) {
        let inst = module.inst(variable);
        let storage = inst.storage_class();
        let is_own = (storage == StorageClass::Private
            || storage == StorageClass::Workgroup && !presence::shares_memory(module, &inst))
            && !is_exported(module, variable)
            && !module.has_decoration(variable, Decoration::LinkageAttributes);
        let fixed = layout::fixed_initializer(module, &inst);
        let initializer = inst.initializer().filter(|&value| module.is_constant(value));
        let Some(accesses) =
            (is_own || fixed.is_some()).then(|| pointers::accesses(module, variable)).flatten()
        else {
            continue;
        };
        let (stores, loads): (Vec<Id>, Vec<Id>) =
            accesses.into_iter().partition(|&access| module.op(access) == Op::Store);
        match initializer {
            _ if loads.is_empty() => stores.into_iter().for_each(|store| module.remove(store)),
            Some(initializer) if stores.is_empty() => {
                loads.into_iter().for_each(|load| _ = fold_load(module, load, variable, initializer))
            }
            _ => {}
        }
    }
    Ok(())
}

fn fold_load(module: &mut Module, load: Id, variable: Id, initializer: Id) -> Option<()> {
    let path = pointers::constant_path(module, module.inst(load).pointer(), variable)?;
    let value = module.fold(Op::CompositeExtract, module.ty(load), &[initializer], &path)?;
    module.replace(load, value);
    Some(())
}
