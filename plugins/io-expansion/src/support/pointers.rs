//! Where pointers come from, and what is done with them.

use spvforge_plugin_api::prelude::*;

/// Whether it makes a pointer into the object that its source points into.
pub fn derives_pointer(module: &Module, inst: &Inst<'_>) -> bool {
    let is_pointer = |ty| module.op(ty) == Op::TypePointer;
    match inst.op {
        Op::Bitcast | Op::CopyObject => is_pointer(inst.ty) && is_pointer(module.ty(inst.operand())),
        op => op.is_access_chain() || op == Op::PtrCastToGeneric,
    }
}

/// The indexes of a step that derives a pointer, without any element. A copy or a cast has none.
pub fn indexes_of<'m>(step: impl Operands<'m, Id = Id>) -> &'m [Id] {
    if step.parts().0.is_access_chain() { step.indexes() } else { &[] }
}

/// The pointers that are derived from one, and their other uses.
pub struct Tree {
    /// The root, then each after its base.
    pub pointers: Vec<Id>,
    pub ends: Vec<Use>,
}

impl Tree {
    pub fn of(module: &Module, root: Id) -> Self {
        let mut tree = Self { pointers: vec![root], ends: Vec::new() };
        let mut next = 0;
        while let Some(&pointer) = tree.pointers.get(next) {
            for found in module.uses(pointer) {
                let user = module.inst(found.user);
                if derives_pointer(module, &user) && user.pointer_source() == Some(pointer) {
                    tree.pointers.push(found.user);
                } else {
                    tree.ends.push(found);
                }
            }
            next += 1;
        }
        tree
    }
}

/// Whether a local variable is only ever read and written whole, so that it needs no address.
pub fn is_register(module: &Module, variable: Id) -> bool {
    module.uses(variable).into_iter().all(|found| match module.op(found.user) {
        Op::Load | Op::Store | Op::LifetimeStart | Op::LifetimeStop => {
            module.inst(found.user).has_at(found.index, Operand::Pointer)
        }
        Op::ExtInst => module.inst(found.user).instruction() != OpenCl::printf.0,
        _ => false,
    })
}

/// An instruction with a source line, for messages: the first that uses the variable, else the variable.
pub fn first_user(module: &Module, variable: Id) -> Id {
    let users = module.uses(variable).into_iter().map(|found| found.user);
    users.filter(|&user| !module.is_global(user)).min().unwrap_or(variable)
}
