//! Access chains that need fewer words, and fewer constants and types of their own.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

/// Loads an input vector whole instead of by component, and indexes with constants that the module has anyway.
#[pass(preserves = ControlFlow)]
pub fn shorten_chains(module: &mut Module) -> Result<()> {
    let chains: Vec<Id> = module.code().filter(|inst| inst.op.is_inner_chain()).map(|inst| inst.id).collect();
    chains.into_iter().for_each(|chain| _ = load_whole_input(module, chain));
    share_indexes(module);
    Ok(())
}

fn load_whole_input(module: &mut Module, chain: Id) -> Option<()> {
    let (input, &[index]) = (module.inst(chain).base(), module.inst(chain).indexes()) else { return None };
    let vector = module.type_of(input).pointee().numeric()?;
    let component = module.index(index).filter(|&component| component < vector.lanes)?;
    let is_plain_load = |user: Inst<'_>| user.op == Op::Load && user.memory_access().0 == 0;
    let is_suitable = module.op(input) == Op::Variable
        && module.inst(input).storage_class() == StorageClass::Input
        && module.can_compute_with(&vector)
        && !module.is_volatile(input)
        && module.users(chain).all(is_plain_load);
    is_suitable.then_some(())?;
    for load in module.users(chain).map(|load| load.id).collect::<Args>() {
        let mut b = module.before(load);
        let whole = b.load(input);
        let part = b.extract(whole, &[component]);
        module.replace(load, part);
    }
    module.remove(chain);
    Some(())
}

/// Front ends index members with signed constants and components with unsigned ones.
fn share_indexes(module: &mut Module) {
    let is_word = |id: Id| module.op(id) == Op::TypeInt && module.inst(id).width() == 32;
    let is_index =
        |id: Id| module.index(id).is_some_and(|at| i32::try_from(at).is_ok()) && is_word(module.ty(id));
    let (mut needed, mut places) = (IdSet::default(), Vec::new());
    for inst in module.code().chain(module.entry_points()).filter(|inst| !inst.has(flag::DEBUG)) {
        let is_open = inst.op.is_inner_chain() && module.is_editable_code(inst.id);
        needed.insert(inst.ty);
        for (&arg, at) in inst.args.iter().zip(0..) {
            if is_open && is_index(arg) { places.push((inst.id, at, arg)) } else { _ = needed.insert(arg) }
        }
    }
    // What only debug information needs does not count, or it would change the code.
    let mut found = Vec::new();
    for global in module.children(section::GLOBALS).into_iter().rev() {
        if needed.contains(global) {
            needed.extend(module.args(global).iter().copied().chain([module.ty(global)]));
            found.extend(Some(global).filter(|&id| is_word(id) || is_index(id)));
        }
    }
    let (types, mut constants): (Vec<Id>, Vec<Id>) = found.into_iter().partition(|&id| is_word(id));
    constants.sort_by_key(|&constant| module.type_of(constant).signedness());
    let mut by_value = FxHashMap::from_iter(constants.into_iter().map(|id| (module.index(id), id)));
    // The constants of a type that only indexes all go, and so does the type.
    let only_type = match types[..] {
        [] => places.first().map(|&(.., first)| module.ty(first)),
        [only] => Some(only),
        _ => None,
    };
    for (chain, at, constant) in places {
        let value = module.index(constant);
        let shared = *by_value.entry(value).or_insert_with(|| {
            only_type.zip(value).map_or(constant, |(ty, value)| module.constant(ty, &[value.into()]))
        });
        if shared != constant {
            module.set_arg(chain, at, shared);
        }
    }
}
