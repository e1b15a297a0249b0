//! Access chains that need fewer words, and fewer constants and types of their own.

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
    let is_word = |&ty: &Id| module.numeric(ty).is_some_and(|number| number.width == 32);
    let &[one, other] = &module.globals(Op::TypeInt).into_iter().filter(is_word).collect::<Args>()[..] else {
        return;
    };
    let is_index = |module: &Module, constant: Id| {
        module.index(constant).is_some_and(|index| i32::try_from(index).is_ok())
            && module.users(constant).all(|user| user.op.is_inner_chain() && module.is_editable_code(user.id))
    };
    let constants: Vec<Id> = module.globals(Op::Constant);
    let has_other_users = |ty: Id| {
        let typed = module.code().chain(module.insts(section::GLOBALS)).filter(|inst| inst.ty == ty);
        module.users(ty).next().is_some() || typed.into_iter().any(|inst| !is_index(module, inst.id))
    };
    // The constants of a type that only indexes all go, and so does the type.
    let (idle, kept) = match [one, other].map(has_other_users) {
        [false, _] => (Some(one), other),
        [_, false] => (Some(other), one),
        _ => (None, one),
    };
    let mut first_of_value = rustc_hash::FxHashMap::<u32, Id>::default();
    let words = constants.into_iter().filter(|&constant| [one, other].contains(&module.ty(constant)));
    let (indexes, needed): (Vec<Id>, Vec<Id>) = words.partition(|&constant| is_index(module, constant));
    first_of_value
        .extend(needed.into_iter().filter_map(|constant| Some((module.index(constant)?, constant))));
    for constant in indexes {
        let Some(value) = module.index(constant) else { continue };
        let shared = *first_of_value.entry(value).or_insert_with(|| match idle {
            Some(_) => module.constant(kept, &[value.into()]),
            None => constant,
        });
        for found in module.uses(constant) {
            module.set_arg(found.user, found.index, shared);
        }
    }
}
