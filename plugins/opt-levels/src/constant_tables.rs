//! Front ends copy a constant array into a new local variable wherever it is indexed by a variable.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::support::pointers;

/// Gives a local variable that only ever holds one constant that as its initializer, and shares such variables.
#[pass(preserves = ControlFlow)]
pub fn constant_tables(module: &mut Module) -> Result<()> {
    if !module.is_shader() {
        return Ok(());
    }
    for function in module.changed_functions() {
        let mut tables = FxHashMap::default();
        for variable in module.function(function).variables() {
            let Some((constant, stores)) =
                only_contents(module, variable).or_else(|| filled_contents(module, variable))
            else {
                continue;
            };
            // A read before the first store was undefined, and may as well see the constant.
            stores.into_iter().for_each(|store| module.remove(store));
            let inst = module.inst(variable);
            let first =
                *tables.entry((constant, inst.ty, inst.has(flag::RELAXED_PRECISION))).or_insert(variable);
            if first == variable {
                module.set_args(variable, &[constant])
            } else {
                module.replace(variable, first)
            }
        }
    }
    Ok(())
}

/// The constant, and the stores that put it there.
fn only_contents(module: &Module, variable: Id) -> Option<(Id, Args)> {
    let (mut contents, mut stores) = (module.inst(variable).initializer(), Args::new());
    let accesses =
        pointers::accesses(module, variable).filter(|_| !module.has(variable, flag::OTHER_DECORATION))?;
    for store in
        accesses.into_iter().map(|access| module.inst(access)).filter(|access| access.op == Op::Store)
    {
        (store.pointer() == variable && *contents.get_or_insert(store.object()) == store.object())
            .then(|| stores.push(store.id))?;
    }
    contents.filter(|&constant| module.is_constant(constant)).map(|constant| (constant, stores))
}

/// The same for an array that is filled one element after the other.
fn filled_contents(module: &mut Module, variable: Id) -> Option<(Id, Args)> {
    const MAX_ELEMENTS: usize = 4096;
    let array = module.type_of(variable).pointee();
    let (ty, count) = (array.id, module.part_count(array.id)? as usize);
    let is_bare =
        module.inst(variable).initializer().is_none() && !module.has(variable, flag::OTHER_DECORATION);
    (array.op == Op::TypeArray && is_bare && count <= MAX_ELEMENTS.min(module.use_count(variable) as usize))
        .then_some(())?;
    let mut stores = Args::from_vec(pointers::accesses(module, variable)?);
    stores.retain(|access| module.op(*access) == Op::Store);
    let mut elements = vec![Id::NONE; count];
    for store in stores.iter().map(|&store| module.inst(store)) {
        let [index] = pointers::constant_path(module, store.pointer(), variable)?[..] else { return None };
        let old = std::mem::replace(elements.get_mut(index as usize)?, store.object());
        (old.is_none() && module.is_constant(store.object())).then_some(())?;
    }
    (stores.len() == count).then(|| (module.intern(Op::ConstantComposite, ty, &elements, &[]), stores))
}
