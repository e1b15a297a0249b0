//! What an HLSL front end may leave for legalisation to repair: logical pointers that have the wrong storage
//! class, or that point to the same data in another layout.

use rustc_hash::FxHashSet;
use spvforge_abi::{Id, section};
use spvforge_grammar::{AddressingModel, Op, StorageClass};

use super::types::{constant_index, part_count, part_type, pointee};
use crate::{Inst, Module};

/// Whether an instruction that breaks the typing rules does so in no other way.
pub(super) fn excuses(module: &Module, function: Id, inst: Inst<'_>) -> bool {
    let is_physical = |model: Id| {
        let addressing = module.literals(model).first().copied().map(AddressingModel);
        matches!(addressing, Some(AddressingModel::Physical32 | AddressingModel::Physical64))
    };
    !module.children(section::MEMORY_MODEL).any(is_physical) && fits(module, function, inst) == Some(true)
}

fn fits(module: &Module, function: Id, inst: Inst<'_>) -> Option<bool> {
    let type_of = |value: Id| if module.op(value) == Op::Function { Id::NONE } else { module.ty(value) };
    let held = |at: usize| logical_pointee(module, type_of(inst.args[at]));
    // Only a pointer can stand for a value of another type.
    let serves_as = |value: Id, ty: Id| {
        type_of(value) == ty || module.op(ty) == Op::TypePointer && are_alike(module, type_of(value), ty)
    };
    Some(match inst.op {
        Op::Load => are_alike(module, held(0)?, inst.ty),
        Op::Store => are_alike(module, held(0)?, type_of(inst.args[1])),
        Op::CopyMemory => are_alike(module, held(0)?, held(1)?),
        Op::CopyObject => serves_as(inst.args[0], inst.ty),
        Op::Phi => inst.args.iter().step_by(2).all(|&value| serves_as(value, inst.ty)),
        Op::Select => {
            module.op(type_of(inst.args[0])) == Op::TypeBool
                && inst.args[1..].iter().all(|&value| serves_as(value, inst.ty))
        }
        Op::ReturnValue => serves_as(inst.args[0], module.ty(function)),
        Op::CompositeConstruct => {
            part_count(module, inst.ty)? == inst.args.len() as u64
                && (inst.args.iter().zip(0..))
                    .all(|(&part, at)| part_type(module, inst.ty, at).is_some_and(|ty| serves_as(part, ty)))
        }
        Op::AccessChain | Op::InBoundsAccessChain => {
            let step = |ty: Id, &index: &Id| {
                (module.op(type_of(index)) == Op::TypeInt).then_some(())?;
                let member = if module.op(ty) == Op::TypeStruct { constant_index(module, index)? } else { 0 };
                part_type(module, ty, member)
            };
            are_alike(
                module,
                inst.args[1..].iter().try_fold(held(0)?, step)?,
                logical_pointee(module, inst.ty)?,
            )
        }
        Op::FunctionCall if module.op(inst.args[0]) == Op::Function => {
            let signature = module.args(module.args(inst.args[0])[0]);
            signature.len() == inst.args.len()
                && signature[0] == inst.ty
                && inst.args[1..].iter().zip(&signature[1..]).all(|(&argument, &ty)| serves_as(argument, ty))
        }
        _ => false,
    })
}

fn logical_pointee(module: &Module, ty: Id) -> Option<Id> {
    pointee(module, ty).filter(|_| module.literals(ty)[0] != StorageClass::PhysicalStorageBuffer.0)
}

/// Whether the types differ at most in decorations and in the storage classes of logical pointers.
fn are_alike(module: &Module, a: Id, b: Id) -> bool {
    let (mut pending, mut seen) = (vec![(a, b)], FxHashSet::default());
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let (x, y) = (module.inst(a), module.inst(b));
        let has_same_length = || {
            x.args[1] == y.args[1]
                || part_count(module, a).is_some_and(|count| part_count(module, b) == Some(count))
        };
        let parts = match x.op {
            _ if x.op != y.op => return false,
            Op::TypeStruct if x.args.len() == y.args.len() => x.args.len(),
            Op::TypeArray if has_same_length() => 1,
            Op::TypeRuntimeArray => 1,
            Op::TypePointer if logical_pointee(module, a).and(logical_pointee(module, b)).is_some() => 1,
            _ => return false,
        };
        pending.extend(x.args.iter().copied().zip(y.args.iter().copied()).take(parts));
    }
    true
}
