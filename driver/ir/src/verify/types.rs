//! Type declarations, and the questions that the typing rules ask of a type.

use spvforge_abi::{Id, flag};
use spvforge_grammar::{Op, Operands, Types};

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
        Op::TypeInt | Op::TypeFloat => require(inst.width() != 0, "its width is zero"),
        Op::TypeVector => {
            let is_lane =
                holds_data(&inst.component_type()) && module.part_count(inst.component_type()).is_none();
            require(
                is_lane && module.op(inst.component_type()) != Op::TypeRuntimeArray,
                "its component type is no scalar",
            )?;
            require(
                matches!(inst.component_count(), 2 | 3 | 4 | 8 | 16)
                    || has_long_vectors && inst.component_count() > 0,
                "it must have 2, 3, 4, 8 or 16 components",
            )
        }
        Op::TypeMatrix => {
            let is_column = matches!(
                numeric(module, inst.column_type()),
                Some(Numeric { kind: Op::TypeFloat, lanes: 2.., .. })
            );
            require(
                is_column || module.has(inst.column_type(), flag::OPAQUE),
                "its column type is no vector of floats",
            )?;
            require(matches!(inst.column_count(), 2..=4), "it must have 2, 3 or 4 columns")
        }
        Op::TypeArray => {
            require(holds_data(&inst.element_type()), "its element type is no data type")?;
            let length = inst.length();
            require(
                module.op(module.ty(length)) == Op::TypeInt || module.has(length, flag::OPAQUE),
                "its length is no integer",
            )?;
            require(module.integer(length) != Some(0), "its length is zero")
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
        Op::TypeVector => (module.inst(ty).component_type(), module.inst(ty).component_count()),
        _ => (ty, 1),
    };
    match module.op(scalar) {
        kind @ (Op::TypeInt | Op::TypeFloat) => {
            Some(Numeric { kind, width: module.inst(scalar).width(), lanes })
        }
        kind @ Op::TypeBool => Some(Numeric { kind, width: 1, lanes }),
        _ => None,
    }
}

/// A type whose rules an extension sets, such as a cooperative matrix. Passes leave its values alone.
#[inline]
pub(super) fn is_exotic(module: &Module, ty: Id) -> bool {
    match module.op(ty) {
        Op::TypeVector => module.has(module.inst(ty).component_type(), flag::OPAQUE),
        op => op.0 > Op::TypeForwardPointer.0,
    }
}
