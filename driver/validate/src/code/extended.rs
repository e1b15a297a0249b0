//! Extended instructions.

use spvforge_ir::grammar::{
    AddressingModel, Capability, ExtSet, Glsl, Op, OpenCl, Operands, StorageClass, Types,
};
use spvforge_ir::{Id, Inst};

use super::debug;
use crate::context::{Context, kind};
use crate::fault::{Check, fail, require};
use crate::signature::extended::{glsl, opencl};
use crate::stages::FRAGMENT;

#[inline]
pub(super) fn check(cx: &Context<'_>, id: Id, inst: Inst<'_>) -> Check {
    let (set, number, operands) = (cx.module.import_set(inst.set()), inst.instruction(), inst.ext_operands());
    require(
        inst.op == Op::ExtInst || set.is_non_semantic(),
        "only a non-semantic instruction may refer ahead",
    )?;
    // The reader hands out handles in the order of the file.
    if inst.op == Op::ExtInstWithForwardRefsKHR && cx.module.clock() == 0 {
        let is_ahead = |&operand: &Id| operand >= id;
        require(operands.iter().any(is_ahead), "it must refer to something that comes later")?;
    }
    let row = match set {
        ExtSet::Glsl => glsl(Glsl(number)),
        ExtSet::OpenCl => opencl(OpenCl(number)),
        ExtSet::Unknown => {
            let Some(declared) = cx.module.declared(id) else { return Ok(()) };
            crate::availability::check_needs(cx, &declared.needs, true, "it")?;
            None
        }
        ExtSet::DebugInfo => return Ok(()),
        _ if set.is_non_semantic() || set == ExtSet::OpenClDebugInfo => {
            return debug::check(cx, id, inst, set);
        }
        _ => None,
    };
    require(cx.place(id) == 0, "it must be inside a function")?;
    if let Some(&operand) = operands
        .iter()
        .find(|&&operand| cx.module.ty(operand).is_none() || cx.module.op(operand) == Op::Function)
    {
        return fail(format!("{} is no value", cx.name(operand)));
    }
    row.map_or(Ok(()), |row| row.check(cx, inst.ty, operands))?;
    match set {
        ExtSet::Glsl => check_glsl(cx, inst, operands),
        ExtSet::OpenCl => check_opencl(cx, inst, operands),
        _ => Ok(()),
    }
}

fn check_glsl(cx: &Context<'_>, inst: Inst<'_>, operands: &[Id]) -> Check {
    let first = operands.first().copied().unwrap_or_default();
    match Glsl(inst.instruction()) {
        Glsl::IMix => fail("the instruction is reserved"),
        Glsl::Determinant | Glsl::MatrixInverse => {
            let matrix = cx.type_of(first);
            require(cx.module.part_count(matrix.id) == Some(matrix.lanes.into()), "its matrix must be square")
        }
        Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
            cx.need(&[Capability::InterpolationFunction], "it")?;
            cx.only_in(FRAGMENT, "", "it");
            let pointer = cx.type_of(first);
            require(
                pointer.class == Some(StorageClass::Input) && pointer.pointee == inst.ty
                    || cx.is_before_legalisation(),
                "its interpolant must be a pointer to an input of its type",
            )
        }
        _ => Ok(()),
    }
}

fn check_opencl(cx: &Context<'_>, inst: Inst<'_>, operands: &[Id]) -> Check {
    let (op, result) = (OpenCl(inst.instruction()), cx.ty(inst.ty));
    let first = cx.type_of(operands.first().copied().unwrap_or_default());
    match op {
        OpenCl::u_upsample | OpenCl::s_upsample => {
            require(result.width / 2 == first.width, "its result must be twice as wide as its operands")
        }
        OpenCl::printf => {
            let may_be_anywhere = cx.has_extension("SPV_EXT_relaxed_printf_string_address_space");
            require(
                first.class == Some(StorageClass::UniformConstant) || may_be_anywhere,
                "its format must be in UniformConstant",
            )?;
            let letter = cx.without_array(cx.ty(first.pointee));
            require(
                letter.id.is_none() || letter.is_scalar(kind::INT) && letter.width == 8,
                "its format must be 8-bit integers",
            )
        }
        _ if (OpenCl::vloadn..=OpenCl::vstorea_halfn_r).contains(&op) || op == OpenCl::prefetch => {
            let width = match cx.addressing {
                AddressingModel::Physical32 => 32,
                AddressingModel::Physical64 => 64,
                _ => return fail("it needs the addressing model Physical32 or Physical64"),
            };
            let is_load = result.op != Op::TypeVoid;
            let offset = operands.get(usize::from(!is_load)).copied().unwrap_or_default();
            require(cx.type_of(offset).width == width, "its offset or count must be as wide as a pointer")?;
            let lanes = inst.literals.get(1).filter(|_| is_load);
            require(lanes.is_none_or(|&lanes| lanes == result.lanes), "its result must have n components")
        }
        _ => Ok(()),
    }
}
