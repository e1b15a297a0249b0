//! Conversions and casts.

use spvforge_ir::Inst;
use spvforge_ir::grammar::{Capability as C, Op, Operands, StorageClass as S};

use super::cooperative;
use crate::context::{Context, Type, kind};
use crate::fault::{Check, fail, require};

pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (to, from) = (cx.ty(inst.ty), inst.args.first().map_or(&Type::NONE, |&operand| cx.type_of(operand)));
    if to.is_cooperative_matrix() || inst.op == Op::BitCastArrayQCOM {
        cooperative::check(cx, inst)?;
    }
    match inst.op {
        Op::UConvert | Op::SConvert => require(to.width != from.width, "it must change the width"),
        Op::FConvert => require(to.scalar != from.scalar, "it must change the width or the encoding"),
        Op::ConvertPtrToU => {
            require(to.is_of(kind::UNSIGNED), "its result must be an unsigned integer")?;
            check_address(cx, from, to)
        }
        Op::ConvertUToPtr => {
            require(from.is_of(kind::INT), "its operand must be an integer")?;
            check_address(cx, to, from)
        }
        Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::GenericCastToPtrExplicit => {
            require(to.pointee == from.pointee, "its pointers must point to the same type")?;
            let is_as_named =
                inst.op != Op::GenericCastToPtrExplicit || to.class == Some(inst.storage_class());
            require(is_as_named, "its result must be in the storage class that it names")
        }
        Op::Bitcast => check_bitcast(cx, to, from),
        _ => Ok(()),
    }
}

/// With an extension both may be vectors.
fn check_address(cx: &Context<'_>, pointers: &Type, integers: &Type) -> Check {
    let is_as_long = pointers.is_vector() == integers.is_vector() && pointers.may_have_lanes(integers.lanes);
    require(is_as_long, "it must have as many pointers as integers")?;
    let pointer =
        if pointers.is_vector() { cx.ty(cx.module.inst(pointers.id).component_type()) } else { pointers };
    let Some(class) = pointer.class else { return fail("it converts between an integer and a pointer") };
    require(!cx.is_logical(class), "a logical pointer has no address")?;
    cx.vulkan(integers.width == 64, "PhysicalStorageBuffer64-04710", "an address must have 64 bits")
}

fn check_bitcast(cx: &Context<'_>, to: &Type, from: &Type) -> Check {
    let is_bits = |ty: &Type| ty.kind & kind::NUMBER != 0 && ty.op != Op::TypeMatrix;
    match (to.class, from.class) {
        (Some(to), Some(from)) => require(
            to == from
                || !cx.has(C::Shader)
                || to != S::PhysicalStorageBuffer && from != S::PhysicalStorageBuffer,
            "its pointers must be in one storage class",
        ),
        (None, None) if to.is_vector() && to.kind == 0 || from.is_vector() && from.kind == 0 => Ok(()),
        (None, None) => {
            require(is_bits(to) && is_bits(from), "it casts only numbers, vectors and pointers")?;
            require(
                to.is_cooperative_matrix() == from.is_cooperative_matrix(),
                "a cooperative matrix is cast only to another",
            )?;
            let size = |ty: &Type| {
                u64::from(ty.width) * u64::from(if ty.is_cooperative_matrix() { 1 } else { ty.lanes })
            };
            require(
                size(to) == size(from) || size(to) == 0 || size(from) == 0,
                "it must keep the number of bits",
            )
        }
        (is_to_pointer, _) => {
            let number = if is_to_pointer.is_some() { from } else { to };
            let has_vectors = !cx.is_before(5) || cx.has_extension("SPV_KHR_physical_storage_buffer");
            require(
                number.is_scalar(kind::INT) || has_vectors && number.is_of(kind::INT) && number.width == 32,
                "a pointer is cast only to and from an integer, or from SPIR-V 1.5 on a vector of 32-bit integers",
            )
        }
    }
}
