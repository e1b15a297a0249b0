//! Constants and specialization constants.

use spvforge_ir::grammar::{Capability as C, Op, Operands, Types};
use spvforge_ir::{Id, Inst};

use crate::code;
use crate::context::{Context, holds, kind};
use crate::fault::{Check, fail, require};
use crate::walk::Walk;

pub(crate) fn check(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>) -> Check {
    let (cx, ty) = (walk.cx, walk.cx.ty(inst.ty));
    require(
        !ty.holds(cx.storage_only),
        "without the arithmetic capability there are no 8- or 16-bit constants",
    )?;
    match inst.op {
        Op::Constant | Op::SpecConstant => {
            require(ty.is_scalar(kind::NUMBER), "its type must be a number")?;
            let (spare, top) = (ty.width.wrapping_neg() % 32, inst.literals.last().copied().unwrap_or(0));
            let extended = match ty.kind {
                kind::SIGNED => ((top << spare).cast_signed() >> spare).cast_unsigned(),
                _ => top << spare >> spare,
            };
            require(
                top == extended,
                "the bits above its width must be zero, or for a signed integer its sign",
            )
        }
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            require(ty.is_scalar(kind::BOOL), "its type must be bool")
        }
        Op::ConstantNull => {
            require(!ty.holds(holds::NO_NULL), "its type has no null value")?;
            code::check(walk, id, inst)
        }
        Op::ConstantSampler => require(ty.op == Op::TypeSampler, "its type must be a sampler"),
        Op::ConstantComposite
        | Op::SpecConstantComposite
        | Op::ConstantCompositeReplicateEXT
        | Op::SpecConstantCompositeReplicateEXT => {
            check_operands_are_constant(cx, inst)?;
            code::check_constituents(cx, inst)
        }
        Op::SpecConstantOp => {
            let inner = Inst { op: Op(inst.opcode() as u16), literals: &inst.literals[1..], ..inst };
            check_may_specialize(cx, inner.op)?;
            code::check_specialized(cx, inner)
        }
        Op::ConstantDataKHR | Op::SpecConstantDataKHR => {
            let element = cx.without_array(ty);
            require(
                ty.op == Op::TypeArray && element.is_scalar(kind::INT),
                "its type must be an array of integers",
            )?;
            let words = cx
                .module
                .part_count(ty.id)
                .map(|count| count.saturating_mul(element.width.into()).div_ceil(32));
            let given = inst.data().len() as u64;
            let may_differ = inst.op == Op::SpecConstantDataKHR;
            require(
                given > 0 && (may_differ || words.is_none_or(|words| words == given)),
                "its data must be as long as its array",
            )
        }
        _ => code::check(walk, id, inst),
    }
}

fn check_operands_are_constant(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let is_fixed = |&id: &Id| cx.is_constant(id) || matches!(cx.module.op(id), Op::Undef | Op::PoisonKHR);
    // Kernels put the addresses of globals into initializers.
    let is_address = |&id: &Id| cx.has(C::Kernel) && cx.is_variable(id);
    let is_specializable =
        |&id: &Id| cx.module.op(id).name().is_some_and(|name| name.starts_with("SpecConstant"));
    let is_plain = matches!(inst.op, Op::ConstantComposite | Op::ConstantCompositeReplicateEXT);
    require(
        !is_plain || !inst.args.iter().any(is_specializable),
        "only a specialization constant may be made of others",
    )?;
    require(
        inst.args.iter().all(|id| is_fixed(id) || is_address(id)),
        "its parts must be constants or undefined",
    )
}

fn check_may_specialize(cx: &Context<'_>, op: Op) -> Check {
    let what = format_args!("specializing {op}");
    match op {
        Op::UConvert if cx.is_before(4) && !cx.has_extension("SPV_AMD_gpu_shader_int16") => {
            cx.need(&[C::Kernel], format_args!("before SPIR-V 1.4, {what}"))
        }
        Op::QuantizeToF16 => cx.need(&[C::Shader], what),
        Op::SConvert | Op::UConvert | Op::FConvert | Op::SNegate | Op::IAdd | Op::ISub | Op::IMul => Ok(()),
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => Ok(()),
        Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert => Ok(()),
        Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => Ok(()),
        _ if (Op::LogicalEqual..=Op::SLessThanEqual).contains(&op) => Ok(()),
        _ if (Op::ShiftRightLogical..=Op::Not).contains(&op) => Ok(()),
        Op::ConvertFToS | Op::ConvertSToF | Op::ConvertFToU | Op::ConvertUToF | Op::Bitcast => {
            cx.need(&[C::Kernel], what)
        }
        Op::ConvertPtrToU | Op::ConvertUToPtr | Op::GenericCastToPtr | Op::PtrCastToGeneric => {
            cx.need(&[C::Kernel], what)
        }
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod => {
            cx.need(&[C::Kernel], what)
        }
        _ if op.is_access_chain() || op.is_untyped_access_chain() => cx.need(&[C::Kernel], what),
        _ if cx.is_newer_than_grammar() => Ok(()),
        _ => fail(format!("{op} cannot be specialized")),
    }
}
