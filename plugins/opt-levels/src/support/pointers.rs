//! Access chains, read alike in shaders and kernels.

use spvforge_plugin_api::prelude::*;

/// Whether an `OpCopyMemory` or `OpCopyMemorySized` says no more than how its pointers are aligned, and
/// touches nothing volatile.
pub fn is_plain_copy(module: &Module, copy: &Inst<'_>) -> bool {
    const ALIGNED: u32 = spvforge_plugin_api::grammar::MemoryAccess::Aligned.0;
    let is_plain = matches!(copy.literals, [] | [0] | [0, 0] | [ALIGNED, _] | [ALIGNED, _, ALIGNED, _]);
    is_plain && ![copy.target(), copy.source()].iter().any(|&pointer| module.is_volatile(pointer))
}

/// Whether it is an access chain that stays inside a variable whatever happens at run time.
pub fn is_constant_chain(module: &Module, chain: &Inst<'_>) -> bool {
    chain.op.is_access_chain()
        && module.op(chain.base()) == Op::Variable
        && !chain.has(flag::OTHER_DECORATION)
        && has_indices_in_bounds(module, chain)
}

/// Every load and store of the variable or a part of it, if they are all plain and it has no other use.
pub fn accesses(module: &Module, variable: Id) -> Option<Vec<Id>> {
    let (mut pending, mut accesses) = (vec![variable], Vec::new());
    while let Some(pointer) = pending.pop() {
        for found in module.uses(pointer) {
            let user = module.inst(found.user);
            match user.op {
                _ if !module.is_editable_code(user.id) => return None,
                _ if user.is_plain_use(found.index) => accesses.push(user.id),
                op if op.is_access_chain() && user.has_at(found.index, Operand::Base) => {
                    pending.push(user.id)
                }
                _ => return None,
            }
        }
    }
    (!module.is_volatile(variable)).then_some(accesses)
}

/// The constant indices that lead from `variable` to the pointer.
pub fn constant_path(module: &Module, mut pointer: Id, variable: Id) -> Option<Literals> {
    let mut backwards = Literals::new();
    while pointer != variable {
        let chain = module.inst(pointer);
        for &index in module.inner_indexes(&chain).filter(|_| backwards.len() < 32)?.iter().rev() {
            backwards.push(module.index(index)?);
        }
        pointer = chain.base();
    }
    backwards.reverse();
    Some(backwards)
}

/// Whether every access through the pointer has the type that it was declared with, and none sees padding. A copy
/// does, unless the pointer is its argument `copy_role`. False also if there are more than `max_uses` to look at.
pub fn is_used_only_as_declared(
    module: &Module,
    pointer: Id,
    copy_role: Option<Operand>,
    mut max_uses: u32,
) -> bool {
    let mut pending = vec![pointer];
    while let Some(pointer) = pending.pop() {
        let Some(left) = max_uses.checked_sub(module.use_count(pointer)) else { return false };
        max_uses = left;
        for found in module.uses(pointer) {
            let user = module.inst(found.user);
            match user.op {
                Op::CopyMemory if copy_role.is_some_and(|role| user.has_at(found.index, role)) => {}
                Op::Load | Op::Store if user.has_at(found.index, Operand::Pointer) => {}
                op if op.is_lifetime_marker() => {}
                Op::PtrCastToGeneric => pending.push(user.id),
                _ if module.inner_indexes(&user).is_some() => pending.push(user.id),
                _ => return false,
            }
        }
    }
    true
}

/// Whether each index of an access chain is a constant inside its composite.
pub fn has_indices_in_bounds(module: &Module, chain: &Inst<'_>) -> bool {
    let step = |ty: Id, &index: &Id| {
        module.part_type(ty, module.index(index).filter(|&index| Some(index) < module.part_count(ty))?)
    };
    let whole = module.pointee(module.ty(chain.base()));
    module
        .inner_indexes(chain)
        .zip(whole)
        .is_some_and(|(indices, ty)| indices.iter().try_fold(ty, step).is_some())
}
