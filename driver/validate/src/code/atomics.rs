//! Atomic instructions.

use spvforge_ir::Inst;
use spvforge_ir::grammar::{Capability as C, Op, Operand, Operands, StorageClass as S};

use super::ordering;
use crate::Api;
use crate::context::{Context, Type, kind};
use crate::fault::{Check, fail, require};

pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let pointer = cx.type_of(inst.pointer());
    let Some(class) = pointer.class else { return fail("its pointer is no pointer") };
    check_storage_class(cx, class)?;
    if matches!(inst.op, Op::AtomicFlagTestAndSet | Op::AtomicFlagClear) {
        require(inst.ty.is_none() || cx.ty(inst.ty).is_scalar(kind::BOOL), "its result must be a bool")?;
        require(cx.ty(pointer.pointee).is_int32(), "a flag is a 32-bit integer")?;
    } else {
        let data = if inst.op == Op::AtomicStore { cx.type_of(inst.value()) } else { cx.ty(inst.ty) };
        check_data(cx, inst.op, data)?;
        require(
            pointer.pointee.is_none() || pointer.pointee == data.id,
            "its pointer must point to its type",
        )?;
        let mut values = [Operand::Value, Operand::Comparator].into_iter().filter_map(|name| inst.get(name));
        require(values.all(|value| cx.module.ty(value) == data.id), "its values must be of its type")?;
    }
    ordering::check(cx, inst)
}

fn check_data(cx: &Context<'_>, op: Op, data: &Type) -> Check {
    let by_width = match op {
        Op::AtomicFAddEXT => Some([C::AtomicFloat16AddEXT, C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT]),
        Op::AtomicFMinEXT | Op::AtomicFMaxEXT => {
            Some([C::AtomicFloat16MinMaxEXT, C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT])
        }
        _ => None,
    };
    let is_halves = data.is_of(kind::IEEE) && data.width == 16 && matches!(data.lanes, 2 | 4);
    if is_halves && (by_width.is_some() || op == Op::AtomicExchange) {
        return cx.need(&[C::AtomicFloat16VectorNV], "an atomic on a vector");
    }
    if let Some([half, single, double]) = by_width {
        require(data.is_scalar(kind::FLOAT), "its type must be a float")?;
        return cx.need(
            &[if data.width < 32 {
                half
            } else if data.width == 32 {
                single
            } else {
                double
            }],
            "this width",
        );
    }
    if matches!(op, Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange) && data.is_scalar(kind::FLOAT) {
        return Ok(());
    }
    require(
        data.is_scalar(kind::INT),
        "its type must be an integer, or for a load, a store or an exchange a float",
    )?;
    cx.vulkan(matches!(data.width, 32 | 64), "", "its integer must have 32 or 64 bits")?;
    if data.width == 64 { cx.need(&[C::Int64Atomics], "an atomic of 64 bits") } else { Ok(()) }
}

fn check_storage_class(cx: &Context<'_>, class: S) -> Check {
    let is_of_vulkan = matches!(
        class,
        S::Uniform
            | S::StorageBuffer
            | S::Workgroup
            | S::Image
            | S::PhysicalStorageBuffer
            | S::TaskPayloadWorkgroupEXT
    );
    cx.vulkan(
        is_of_vulkan,
        "None-04686",
        "its pointer must be into a buffer, an image, a workgroup or a task's payload",
    )?;
    let is_allowed = match (class, cx.rules.api) {
        (S::Generic, Api::OpenCl { version: 12, .. }) => false,
        (S::Function, _) => !cx.has(C::Shader),
        (S::Workgroup | S::CrossWorkgroup | S::Generic, _) => true,
        (_, Api::OpenCl { .. }) => false,
        _ => is_of_vulkan || matches!(class, S::AtomicCounter | S::NodePayloadAMDX),
    };
    if is_allowed { Ok(()) } else { fail(format!("there are no atomics on {class} memory here")) }
}
