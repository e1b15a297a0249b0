//! What an HLSL front end may leave for legalisation to repair: logical pointers that have the wrong storage
//! class, or that point to the same data in another layout, and images of the wrong format.

use rustc_hash::FxHashSet;
use spvforge_abi::{Id, section};
use spvforge_grammar::{AddressingModel, Op, Operands, StorageClass, Types};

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
    let held = |pointer: Id| logical_pointee(module, type_of(pointer));
    // Only a pointer or an image can stand for a value of another type.
    let serves_as = |value: Id, ty: Id| {
        type_of(value) == ty
            || matches!(module.op(ty), Op::TypePointer | Op::TypeImage)
                && are_alike(module, type_of(value), ty)
    };
    Some(match inst.op {
        Op::Load => are_alike(module, held(inst.pointer())?, inst.ty),
        Op::Store => are_alike(module, held(inst.pointer())?, type_of(inst.object())),
        Op::CopyMemory => are_alike(module, held(inst.target())?, held(inst.source())?),
        Op::CopyObject => serves_as(inst.operand(), inst.ty),
        Op::Phi => inst.args.iter().step_by(2).all(|&value| serves_as(value, inst.ty)),
        Op::Select => {
            module.op(type_of(inst.condition())) == Op::TypeBool
                && [inst.object1(), inst.object2()].iter().all(|&value| serves_as(value, inst.ty))
        }
        Op::ReturnValue => serves_as(inst.value(), module.ty(function)),
        Op::CompositeConstruct => {
            module.part_count(inst.ty)? == inst.args.len() as u64
                && (inst.args.iter().zip(0..))
                    .all(|(&part, at)| module.part_type(inst.ty, at).is_some_and(|ty| serves_as(part, ty)))
        }
        Op::AccessChain | Op::InBoundsAccessChain => {
            let step = |ty: Id, &index: &Id| {
                (module.op(type_of(index)) == Op::TypeInt).then_some(())?;
                let member = if module.op(ty) == Op::TypeStruct { module.integer(index)? } else { 0 };
                module.part_type(ty, member)
            };
            are_alike(
                module,
                inst.all_indexes().iter().try_fold(held(inst.base())?, step)?,
                logical_pointee(module, inst.ty)?,
            )
        }
        Op::FunctionCall if module.op(inst.function()) == Op::Function => {
            let signature = module.inst(module.inst(inst.function()).function_type());
            signature.parameter_types().len() == inst.arguments().len()
                && signature.return_type() == inst.ty
                && inst
                    .arguments()
                    .iter()
                    .zip(signature.parameter_types())
                    .all(|(&argument, &ty)| serves_as(argument, ty))
        }
        _ => false,
    })
}

fn logical_pointee(module: &Module, ty: Id) -> Option<Id> {
    module.pointee(ty).filter(|_| module.inst(ty).storage_class() != StorageClass::PhysicalStorageBuffer)
}

/// Whether the types differ at most in decorations, image formats and the storage classes of logical pointers.
fn are_alike(module: &Module, a: Id, b: Id) -> bool {
    let (mut pending, mut seen) = (vec![(a, b)], FxHashSet::default());
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let (x, y) = (module.inst(a), module.inst(b));
        let has_same_length = || {
            x.length() == y.length()
                || module.part_count(a).is_some_and(|count| module.part_count(b) == Some(count))
        };
        let kind =
            |image: Inst<'_>| (image.dim(), image.depth(), image.arrayed(), image.ms(), image.sampled());
        let parts = match x.op {
            _ if x.op != y.op => return false,
            Op::TypeStruct if x.args.len() == y.args.len() => x.args.len(),
            Op::TypeArray if has_same_length() => 1,
            Op::TypeRuntimeArray => 1,
            Op::TypeImage if kind(x) == kind(y) => 1,
            Op::TypePointer if logical_pointee(module, a).and(logical_pointee(module, b)).is_some() => 1,
            _ => return false,
        };
        pending.extend(x.args.iter().copied().zip(y.args.iter().copied()).take(parts));
    }
    true
}
