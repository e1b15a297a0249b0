//! Descriptors: how they are grouped, and where they are bound.

pub mod bindings;
pub mod combine;
pub mod flatten;
pub mod separate;
pub mod split;

use spvforge_plugin_api::prelude::*;

/// Its set and its binding.
fn slot(module: &Module, variable: Id) -> Option<(u32, u32)> {
    module
        .decoration_value(variable, Decoration::DescriptorSet)
        .zip(module.decoration_value(variable, Decoration::Binding))
}

/// A variable like this one, with its decorations, that holds another type and has `suffix` after its name.
fn add_sibling(module: &mut Module, variable: Id, held: Id, suffix: &str) -> Id {
    let class = module.inst(variable).storage_class();
    let ty = module.pointer_type(class, held);
    let sibling = module.add_global(Op::Variable, ty, &[], &[class.0]);
    for note in module.notes(variable) {
        let note = module.inst(note).to_owned();
        module.add_note(sibling, note.op, &note.args, &note.literals);
    }
    if let Some(name) = module.name(variable) {
        module.set_name(sibling, &format!("{name}{suffix}"));
    }
    sibling
}

/// The entry points that list it.
fn listers(module: &Module, variable: Id) -> Vec<Id> {
    module
        .weak_uses(variable)
        .iter()
        .map(|found| found.user)
        .filter(|&user| module.op(user) == Op::EntryPoint)
        .collect()
}

/// Removes the variable. The entry points that listed it list its heirs.
fn supersede(module: &mut Module, variable: Id, heirs: &[Id]) {
    for entry in listers(module, variable) {
        module.set_args(entry, &[module.args(entry), heirs].concat());
    }
    module.remove(variable);
}

/// The type with `core` in the place of what its pointers and arrays lead to.
fn with_core(module: &mut Module, ty: Id, core: Id) -> Id {
    let inner = |&ty: &Id| module.inst(ty).get(Operand::ElementType).or(module.pointee(ty));
    let shells: Vec<Id> = std::iter::successors(Some(ty), inner).collect();
    shells.into_iter().rev().skip(1).fold(core, |inner, shell| {
        let mut shell = module.inst(shell).to_owned();
        shell.put(
            if shell.op == Op::TypePointer { Operand::PointeeType } else { Operand::ElementType },
            inner,
        );
        module.intern(shell.op, Id::NONE, &shell.args, &shell.literals)
    })
}

/// What the type points to, or is, without its arrays.
fn core_of(module: &Module, ty: Id) -> Type<'_> {
    module.as_type(module.pointee(ty).unwrap_or(ty)).without_arrays()
}

/// Gives each part that is taken from a loaded group of descriptors its own load, and drops copies of the pointer. Every
/// use is then an access chain with an index.
fn keep_only_chains(module: &mut Module, pointer: Id, variable: Id) -> Result<()> {
    let mut pending = module.uses(pointer);
    while let Some(Use { user, .. }) = pending.pop() {
        let inst = module.inst(user);
        let is_editable = module.is_editable_code(user);
        if is_editable && (inst.op == Op::CopyObject || inst.op.is_inner_chain() && inst.indexes().is_empty())
        {
            pending.extend(module.uses(user));
            module.replace(user, pointer);
        } else if !(is_editable
            && (inst.op.is_inner_chain() || inst.op == Op::Load && module.load_parts_instead(user)))
        {
            return Err(refusal(module, user, variable, "is used as a whole"));
        }
    }
    Ok(())
}

fn refusal(module: &Module, at: Id, variable: Id, cause: &str) -> Error {
    match (module.name(variable), slot(module, variable)) {
        (Some(name), _) if !name.is_empty() => Error::at(at, format!("the variable {name:?} {cause}")),
        (_, Some((set, binding))) => {
            Error::at(at, format!("the variable at set {set}, binding {binding} {cause}"))
        }
        _ => Error::at(at, format!("a descriptor {cause}")),
    }
}
