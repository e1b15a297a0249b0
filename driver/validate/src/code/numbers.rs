//! Arithmetic, bit operations and selection.

use spvforge_ir::Inst;
use spvforge_ir::grammar::{Capability as C, Op, Operands};

use super::cooperative;
use crate::Relaxation;
use crate::context::{Context, holds, kind};
use crate::fault::{Check, require};

#[inline]
pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    match inst.op {
        Op::Select => check_select(cx, inst),
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse | Op::BitCount => {
            cx.vulkan(
                cx.type_of(inst.base()).width == 32 || cx.rules.allows(Relaxation::BitwiseWidths),
                "VUID-RuntimeSpirv-None-10824",
                "its base must have 32 bits; see --allow-vulkan-32-bit-bitwise",
            )
        }
        Op::Dot if cx.ty(inst.ty).kind == kind::BFLOAT => {
            cx.need(&[C::BFloat16DotProductKHR], "a dot product of BFloat16")
        }
        op if (Op::SDot..=Op::SUDotAccSat).contains(&op) => check_integer_dot(cx, inst),
        _ if cx.must_recheck_types => cooperative::check(cx, inst),
        _ => Ok(()),
    }
}

fn check_select(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (result, condition) = (cx.ty(inst.ty), cx.type_of(inst.condition()));
    if cx.must_recheck_types && !cx.is_before_legalisation() {
        require(condition.is_of(kind::BOOL), "its condition is no bool")?;
        let are_same = [inst.object1(), inst.object2()].iter().all(|&object| cx.module.ty(object) == inst.ty);
        require(are_same, "its objects must be of its type")?;
    }
    let is_whole = !condition.is_vector();
    require(
        is_whole || result.is_vector() && result.may_have_lanes(condition.lanes),
        "its condition has the wrong size",
    )?;
    if result.op != Op::TypeStruct && result.element == result.id && result.holds(holds::DESCRIPTOR) {
        return cx
            .need(&[C::BindlessTextureNV], "selecting an image or a sampler")
            .or_else(|fault| if cx.is_before_legalisation() { Ok(()) } else { Err(fault) });
    }
    require(
        !cx.is_before(4) || !is_whole || result.scalar == result.id || result.class.is_some(),
        "selecting a whole composite needs SPIR-V 1.4",
    )?;
    require(
        result.kind != 0 || result.class.is_some() || matches!(result.op, Op::TypeArray | Op::TypeStruct),
        "its type cannot be selected",
    )
}

fn check_integer_dot(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (a, b) = (cx.type_of(inst.vector1()), cx.type_of(inst.vector2()));
    require(
        a.is_vector() != inst.packed_vector_format().is_some(),
        "it has a packed format just if it takes scalars",
    )?;
    if !a.is_vector() {
        require(a.width == 32, "a packed vector has 32 bits")?;
        return cx.need(&[C::DotProductInput4x8BitPacked], "a packed vector");
    }
    require(cx.ty(inst.ty).width >= a.width, "its result cannot be narrower than its components")?;
    let is_signed = matches!(inst.op, Op::SDot | Op::SDotAccSat);
    require(is_signed || b.kind == kind::UNSIGNED, "an unsigned vector must have an unsigned type")?;
    let is_bytes = a.width == 8 && a.lanes == 4 && cx.has(C::DotProductInput4x8Bit);
    if is_bytes { Ok(()) } else { cx.need(&[C::DotProductInputAll], "such a vector") }
}
