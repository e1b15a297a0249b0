//! Variables that only ever hold one resource. Any read that is defined gets that resource, whichever way
//! control went, so they need no phi and no constant index.

use spvforge_plugin_api::prelude::*;

use super::code;
use super::handles::{Handles, loads_from};
use crate::support::relayout;

/// A global variable, or a part of one at constant indices. It means the same anywhere.
#[derive(Clone, PartialEq)]
pub(super) struct Place {
    /// The variable and the indices, as an access chain has them.
    operands: Args,
    ty: Id,
}

impl Place {
    fn of(module: &Module, pointer: Id) -> Option<Self> {
        let inst = module.inst(pointer);
        let is_chain = inst.op.is_inner_chain();
        let operands = if is_chain { Args::from_slice(inst.args) } else { Args::from_slice(&[pointer]) };
        let is_fixed =
            module.op(operands[0]) == Op::Variable && operands.iter().all(|&id| module.is_global(id));
        is_fixed.then_some(Self { operands, ty: inst.ty })
    }

    /// Where the value points, or else the descriptors that it was loaded from.
    pub fn behind(module: &Module, value: Id) -> Option<Self> {
        match module.inst(value) {
            inst if module.op(inst.ty) == Op::TypePointer => Self::of(module, value),
            whole if whole.op == Op::CompositeConstruct => {
                // A variable that was taken apart and put together again.
                let part = |(&part, at): (&Id, u32)| match Self::loaded(module, part)?.operands[..] {
                    [variable, index] if module.index(index) == Some(at) => Some(variable),
                    _ => None,
                };
                let mut variables = whole.constituents().iter().zip(0..).map(part);
                let first = variables.next()??;
                let is_whole = relayout::are_alike(module, module.type_of(first).pointee().id, whole.ty);
                Self::of(module, first).filter(|_| is_whole && variables.all(|other| other == Some(first)))
            }
            _ => Self::loaded(module, value),
        }
    }

    fn loaded(module: &Module, value: Id) -> Option<Self> {
        let load = module.inst(value);
        loads_from(module, &load, StorageClass::UniformConstant).then(|| Self::of(module, load.pointer()))?
    }

    pub fn pointer_before(&self, module: &mut Module, user: Id) -> Id {
        match self.operands[..] {
            [variable] => variable,
            _ => module.insert(At::Before(user), user, Op::AccessChain, self.ty, &self.operands, &[]),
        }
    }
}

/// The pointers that it makes may have another storage class than their users expect.
pub(super) fn forward(module: &mut Module, handles: &Handles) {
    let mut pending = code(module);
    let mut awaited = count_copies(module, handles, &pending);
    pending.retain(|&id| handles.is_holder(module, &module.inst(id)));
    while let Some(variable) = pending.pop() {
        let Some(held) = module.pointee(module.ty(variable)) else { continue };
        let holds_pointer = module.op(held) == Op::TypePointer;
        let Some(place) = sole_source(module, variable, holds_pointer) else { continue };
        for Use { user, .. } in module.uses(variable) {
            if module.op(user) == Op::Store {
                module.remove(user);
                continue;
            }
            // Variables that were copied from this one may have a sole source now.
            let copies = module.users(user);
            let targets =
                copies.filter(|copy| copy.op == Op::Store).map(|store| module.inst(store.pointer()));
            let locals = targets.filter(|target| {
                !module.is_global(target.id) && target.id != variable && handles.is_holder(module, target)
            });
            for target in locals {
                let left = awaited.get_or_insert_with(target.id, || 0);
                *left = left.saturating_sub(1);
                pending.extend((*left == 0).then_some(target.id));
            }

            let pointer = place.pointer_before(module, user);
            if holds_pointer {
                module.replace(user, pointer);
            } else {
                module.set(user, Address, pointer);
            }
        }
        module.remove(variable);
    }
}

/// For each variable, how many stores copy a local one into it. It has no sole source until the last of those is
/// forwarded, and trying after each would be quadratic.
fn count_copies(module: &Module, handles: &Handles, insts: &[Id]) -> IdMap<u32> {
    let is_local = |id: Id| !module.is_global(id) && handles.is_holder(module, &module.inst(id));
    let mut counts = IdMap::<u32>::default();
    for store in insts.iter().map(|&id| module.inst(id)).filter(|inst| inst.op == Op::Store) {
        let value = module.inst(store.object());
        if value.op == Op::Load && is_local(value.pointer()) && value.pointer() != store.pointer() {
            *counts.get_or_insert_with(store.pointer(), || 0) += 1;
        }
    }
    counts
}

/// What every store puts into the variable: a pointer to the place, or else the descriptors in it.
fn sole_source(module: &Module, variable: Id, holds_pointer: bool) -> Option<Place> {
    let mut values = Args::from_slice(module.args(variable));
    for found in module.uses(variable) {
        let user = module.inst(found.user);
        match user.op {
            Op::Store
                if user.has_at(found.index, Operand::Pointer)
                    && is_load_of(module, user.object(), variable) => {}
            Op::Store if user.has_at(found.index, Operand::Pointer) => values.push(user.object()),
            Op::Load => {}
            Op::ImageTexelPointer if !holds_pointer => {}
            op if op.is_access_chain() && !holds_pointer && is_only_read(module, user.id) => {}
            _ => return None,
        }
    }
    let mut places = values.iter().map(|&value| Place::behind(module, value));
    let first = places.next()??;
    places.all(|place| place.as_ref() == Some(&first)).then_some(first)
}

fn is_load_of(module: &Module, value: Id, variable: Id) -> bool {
    module.op(value) == Op::Load && module.inst(value).pointer() == variable
}

pub(super) fn is_only_read(module: &Module, pointer: Id) -> bool {
    let mut pending = vec![pointer];
    while let Some(pointer) = pending.pop() {
        for Use { user, .. } in module.uses(pointer) {
            match module.op(user) {
                Op::Load | Op::ImageTexelPointer => {}
                Op::AccessChain | Op::InBoundsAccessChain => pending.push(user),
                _ => return false,
            }
        }
    }
    true
}
