//! What may stand as an operand at all, and the results that only some instructions may take.

use spvforge_ir::grammar::{Capability, Decoration, Op, OpClass, Operand, Operands, StorageClass as S};
use spvforge_ir::{Id, Inst, flag};

use super::pointers;
use crate::context::{Context, Type, decorations_of, holds};
use crate::fault::{Check, fail, require};
use crate::stages;
use crate::walk::Walk;

const POINTERS: u32 = holds::STORAGE_POINTER | holds::WORKGROUP_POINTER | holds::OTHER_POINTER;
/// A value whose type has none of these can be any instruction's operand.
const WATCHED: u32 = POINTERS | holds::NO_NULL | holds::BFLOAT | holds::FLOAT8;

#[inline(always)]
pub(crate) fn check_operands(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>) -> Check {
    let (cx, watched) = (walk.cx, WATCHED | walk.cx.storage_only);
    if cx.module.has(id, flag::DEBUG | flag::WEAK)
        || matches!(inst.op, Op::Branch | Op::SelectionMerge | Op::LoopMerge)
    {
        return Ok(());
    }
    for (at, &operand) in inst.args.iter().enumerate() {
        let (op, ty) = (cx.module.op(operand), cx.type_of(operand));
        if ty.id.is_none() || op == Op::Function {
            check_not_a_value(cx, inst, at, op)?;
        } else if ty.holds(watched) || op == Op::FConvert {
            check_watched(walk, id, inst, at, ty)?;
        }
    }
    let result = cx.ty(inst.ty);
    if result.holds(watched) { check_result(walk, id, inst, result) } else { Ok(()) }
}

#[inline]
fn check_not_a_value(cx: &Context<'_>, inst: Inst<'_>, at: usize, op: Op) -> Check {
    let is_allowed = match inst.op {
        Op::BranchConditional | Op::Switch => at > 0,
        Op::Phi => at % 2 == 1,
        Op::FunctionCall => at == 0,
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR | Op::Function => true,
        Op::SpecConstantOp => at == 0 || op == Op::Function,
        Op::UntypedArrayLengthKHR | Op::SizeOf => at == 0,
        _ if !inst.op.is_known() => op != Op::Label,
        _ if op.is_type() => {
            use self::Operand::*;
            let names =
                [BaseType, DataType, PointeeType, ImageType, MessageType, AsmType, PayloadType, ElementType];
            names.into_iter().any(|name| inst.has_at(at as u32, name))
        }
        _ if op == Op::Function => {
            matches!(inst.op.class(), OpClass::DeviceSideEnqueue | OpClass::Exclude | OpClass::Function)
                || matches!(inst.op, Op::CooperativeMatrixReduceNV | Op::CooperativeMatrixLoadTensorNV)
        }
        _ => inst.op.class() == OpClass::Exclude || !matches!(op, Op::String | Op::ExtInstImport | Op::Label),
    };
    if is_allowed { Ok(()) } else { fail(format!("{} is no value", cx.name(inst.args[at]))) }
}

fn check_watched(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>, at: usize, ty: &Type) -> Check {
    let (cx, operand) = (walk.cx, inst.args[at]);
    if let Some(class) = ty.class {
        let place = cx.place(operand);
        if place != 0 && cx.is_variable(operand) && walk.reach.add_variable(place, operand) {
            stages::limit_storage_class(cx, class);
        }
        return pointers::check_operand(walk, id, inst, at, class);
    }
    let is_annotation = inst.op == Op::ExtInst && cx.module.import_set(inst.set()).is_non_semantic();
    require(
        !ty.holds(cx.storage_only) || matches!(inst.op, Op::Store | Op::CopyObject) || changes_width(inst.op),
        "without the arithmetic capability an 8- or 16-bit value can only be copied, stored or converted in width",
    )?;
    require(
        !ty.holds(holds::BFLOAT | holds::FLOAT8) || !computes_on_floats(inst.op) || is_annotation,
        "it does not take BFloat16 or 8-bit floats",
    )?;
    match cx.module.op(operand) {
        _ if ty.op == Op::TypeVoid => {
            require(is_annotation || inst.op == Op::AsmCallINTEL, "an operand is void")
        }
        Op::SampledImage => {
            require(
                cx.module.parent(operand) == cx.module.parent(id),
                "an OpSampledImage must be in its user's block",
            )?;
            require(
                matches!(inst.op.class(), OpClass::Image | OpClass::Unknown)
                    || is_annotation
                    || matches!(inst.op, Op::CopyObject | Op::ConvertSampledImageToUNV)
                    || inst.op == Op::Store && cx.has(Capability::BindlessTextureNV)
                    || cx.is_before_legalisation(),
                "only image instructions may take the result of an OpSampledImage",
            )
        }
        Op::FConvert if cx.module.has(operand, flag::OTHER_DECORATION) && cx.has(Capability::Shader) => {
            check_rounded(cx, inst, operand, ty)
        }
        _ => Ok(()),
    }
}

fn check_rounded(cx: &Context<'_>, user: Inst<'_>, value: Id, ty: &Type) -> Check {
    if user.op == Op::FConvert || !decorations_of(cx.module, value).has(Decoration::FPRoundingMode) {
        return Ok(());
    }
    let class = user.get(Operand::Pointer).and_then(|pointer| cx.type_of(pointer).class);
    let is_visible = matches!(
        class,
        Some(
            S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant | S::Input | S::Output
        )
    );
    require(
        user.op == Op::Store && ty.width == 16 && is_visible,
        "a value with an FPRoundingMode can only be stored, as 16-bit floats, in a buffer or an output",
    )
}

fn check_result(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>, result: &Type) -> Check {
    if let Some(class) = result.class {
        return pointers::check_result(walk, id, inst, class);
    }
    let makes_one = match inst.op.class() {
        OpClass::Composite => inst.op != Op::CopyObject,
        OpClass::Conversion => !changes_width(inst.op),
        _ => inst.op == Op::Undef,
    };
    require(
        !(makes_one && result.holds(walk.cx.storage_only)),
        "without the arithmetic capability an 8- or 16-bit value can only be loaded, copied or converted in width",
    )
}

fn changes_width(op: Op) -> bool {
    matches!(op, Op::FConvert | Op::SConvert | Op::UConvert)
}

fn computes_on_floats(op: Op) -> bool {
    match op.class() {
        OpClass::Arithmetic => (Op::FNegate..=Op::FMod).contains(&op) || op == Op::MatrixTimesMatrix,
        OpClass::RelationalAndLogical => op != Op::Select,
        OpClass::Derivative | OpClass::Extension => true,
        _ => matches!(
            op,
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT | Op::GroupNonUniformAllEqual
        ),
    }
}
