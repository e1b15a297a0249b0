//! Type declarations, and the questions that the typing rules ask of a type.

use spvforge_abi::{Id, flag};
use spvforge_grammar::Op;

use super::{Check, require};
use crate::{Inst, Module};

#[inline]
pub(super) fn is_type(module: &Module, id: Id) -> bool {
    module.op(id).is_type() || module.has(id, flag::OPAQUE)
}

pub(super) fn check_declaration(module: &Module, inst: Inst<'_>, has_long_vectors: bool) -> Check {
    let holds_data =
        |&ty: &Id| is_type(module, ty) && !matches!(module.op(ty), Op::TypeVoid | Op::TypeFunction);
    match inst.op {
        Op::TypeInt | Op::TypeFloat => require(inst.literals[0] != 0, "its width is zero"),
        Op::TypeVector => {
            let is_lane = holds_data(&inst.args[0]) && part_count(module, inst.args[0]).is_none();
            require(
                is_lane && module.op(inst.args[0]) != Op::TypeRuntimeArray,
                "its component type is no scalar",
            )?;
            require(
                matches!(inst.literals[0], 2 | 3 | 4 | 8 | 16) || has_long_vectors && inst.literals[0] > 0,
                "it must have 2, 3, 4, 8 or 16 components",
            )
        }
        Op::TypeMatrix => {
            let is_column = matches!(
                numeric(module, inst.args[0]),
                Some(Numeric { kind: Op::TypeFloat, lanes: 2.., .. })
            );
            require(
                is_column || module.has(inst.args[0], flag::OPAQUE),
                "its column type is no vector of floats",
            )?;
            require(matches!(inst.literals[0], 2..=4), "it must have 2, 3 or 4 columns")
        }
        Op::TypeArray => {
            require(holds_data(&inst.args[0]), "its element type is no data type")?;
            let length = inst.args[1];
            require(
                module.op(module.ty(length)) == Op::TypeInt || module.has(length, flag::OPAQUE),
                "its length is no integer",
            )?;
            require(constant_index(module, length) != Some(0), "its length is zero")
        }
        Op::TypeRuntimeArray | Op::TypeStruct => {
            require(inst.args.iter().all(holds_data), "it holds something that is no data type")
        }
        Op::TypePointer | Op::TypeFunction | Op::TypeSampledImage | Op::TypeImage => {
            require(inst.args.iter().all(|&ty| is_type(module, ty)), "an operand is no type")
        }
        _ => Ok(()),
    }
}

/// A bool, integer or float, or a vector of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Numeric {
    pub kind: Op,
    pub width: u32,
    pub lanes: u32,
}

#[inline]
pub(super) fn numeric(module: &Module, ty: Id) -> Option<Numeric> {
    let (scalar, lanes) = match module.op(ty) {
        Op::TypeVector => (module.args(ty)[0], module.literals(ty)[0]),
        _ => (ty, 1),
    };
    match module.op(scalar) {
        kind @ (Op::TypeInt | Op::TypeFloat) => {
            Some(Numeric { kind, width: module.literals(scalar)[0], lanes })
        }
        kind @ Op::TypeBool => Some(Numeric { kind, width: 1, lanes }),
        _ => None,
    }
}

/// A type whose rules an extension sets, such as a cooperative matrix. Passes leave its values alone.
#[inline]
pub(super) fn is_exotic(module: &Module, ty: Id) -> bool {
    match module.op(ty) {
        Op::TypeVector => module.has(module.args(ty)[0], flag::OPAQUE),
        op => op.0 > Op::TypeForwardPointer.0,
    }
}

/// How many parts a composite has, if that is known now.
pub(super) fn part_count(module: &Module, ty: Id) -> Option<u64> {
    match module.op(ty) {
        Op::TypeVector | Op::TypeMatrix => Some(module.literals(ty)[0].into()),
        Op::TypeStruct => Some(module.args(ty).len() as u64),
        Op::TypeArray => constant_index(module, module.args(ty)[1]),
        _ => None,
    }
}

pub(super) fn part_type(module: &Module, ty: Id, index: u64) -> Option<Id> {
    match module.op(ty) {
        Op::TypeStruct => module.args(ty).get(usize::try_from(index).ok()?).copied(),
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => Some(module.args(ty)[0]),
        _ => None,
    }
}

pub(super) fn constant_index(module: &Module, id: Id) -> Option<u64> {
    match (module.op(id), module.literals(id)) {
        _ if module.op(module.ty(id)) != Op::TypeInt => None,
        (Op::ConstantNull, _) => Some(0),
        (Op::Constant, &[low]) => Some(low.into()),
        (Op::Constant, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
        _ => None,
    }
}

pub(super) fn pointee(module: &Module, ty: Id) -> Option<Id> {
    (module.op(ty) == Op::TypePointer).then(|| module.args(ty)[0])
}
