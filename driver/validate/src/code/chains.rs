//! Instructions that compute with pointers: access chains, lengths and comparisons.

use spvforge_ir::grammar::{
    AddressingModel, Capability as C, Decoration, Op, Operand, Operands, RawAccessChainOperands as Raw,
    StorageClass as S, Types,
};
use spvforge_ir::{Id, Inst};

use super::composites::part_of;
use crate::Relaxation;
use crate::context::{Context, Type, kind};
use crate::fault::{Check, fail, require};
use crate::walk::Walk;

#[inline]
pub(super) fn check(walk: &mut Walk<'_, '_>, inst: Inst<'_>) -> Check {
    let cx = walk.cx;
    match inst.op {
        op if op.is_access_chain() || op.is_untyped_access_chain() => check_chain(walk, inst),
        Op::ArrayLength | Op::UntypedArrayLengthKHR => check_length(cx, inst),
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {
            let (a, b) = (cx.type_of(inst.operand1()), cx.type_of(inst.operand2()));
            let is_untyped = a.pointee.is_none() || b.pointee.is_none();
            require(a.id == b.id || is_untyped && a.class == b.class, "its pointers must have one type")?;
            require(
                a.class != Some(S::PhysicalStorageBuffer),
                "it cannot take PhysicalStorageBuffer pointers",
            )
        }
        Op::RawAccessChainNV => check_raw(cx, inst),
        _ => Ok(()),
    }
}

#[inline]
fn check_chain(walk: &mut Walk<'_, '_>, inst: Inst<'_>) -> Check {
    let (cx, is_untyped) = (walk.cx, inst.op.is_untyped_access_chain());
    let (base, result) = (cx.type_of(inst.base()), cx.ty(inst.ty));
    let Some(class) = base.class else { return fail("its base is no pointer") };
    let data = cx.ty(if is_untyped { inst.base_type() } else { base.pointee });
    if cx.is_logical(class) && !cx.rules.allows(Relaxation::LogicalPointers) {
        require(!inst.indexes().iter().any(|&index| cx.is_negative(index)), "an index cannot be negative")?;
    }
    if let Some(element) = inst.get(Operand::Element).filter(|_| inst.op != Op::InBoundsPtrAccessChain) {
        check_element(cx, base, data, element, is_untyped)?;
    }
    if !cx.must_recheck_types || cx.is_before_legalisation() {
        return Ok(());
    }
    require(result.class == Some(class), "its result must be a pointer of its base's storage class")?;
    require(
        result.pointee.is_none() == is_untyped,
        "its result must be an untyped pointer just if it is an untyped chain",
    )?;
    require(
        !(data.id.is_none() || is_untyped && data.class.is_some()),
        "it needs a type to index, which is no pointer",
    )?;
    require(
        inst.all_indexes().iter().all(|&index| cx.type_of(index).is_scalar(kind::INT)),
        "an index is no integer",
    )?;
    let step = |ty: Id, &index: &Id| match cx.module.op(ty) {
        Op::TypeStruct => cx.module.part_type(ty, cx.integer(index)?),
        _ => part_of(cx, ty, 0),
    };
    let Some(reached) = inst.indexes().iter().try_fold(data.id, step) else {
        return fail("an index is out of range, or indexes no composite");
    };
    if !is_untyped {
        return require(result.pointee == reached, "its type does not point to what its indices reach");
    }
    let is_of_blocks = |ty: &Type| ty.is_array() && cx.is_block(ty.element);
    let declared = if cx.is_variable(inst.base()) { cx.data_type(inst.base()) } else { cx.ty(base.pointee) };
    let is_unknown = declared.id.is_none() && !is_of_blocks(data) || cx.has(C::DescriptorHeapEXT);
    require(
        is_unknown || is_of_blocks(declared) == is_of_blocks(data),
        "its base type must be an array of blocks just if its base is one",
    )?;
    walk.layouts.check_untyped(cx, data, class)
}

fn check_element(cx: &Context<'_>, base: &Type, data: &Type, element: Id, is_untyped: bool) -> Check {
    require(
        !cx.is_block(data.id) || cx.integer(element).is_none_or(|element| element == 0),
        "it cannot step from one block to another, so its element must be 0",
    )?;
    if !cx.has(C::Shader) {
        return Ok(());
    }
    let class = base.class.unwrap_or(S::Function);
    let has_layout =
        matches!(class, S::Uniform | S::StorageBuffer | S::PhysicalStorageBuffer | S::PushConstant)
            || class == S::Workgroup && cx.has(C::WorkgroupMemoryExplicitLayoutKHR);
    require(
        !has_layout
            || cx.decorations(base.id).has_any(&[Decoration::ArrayStride, Decoration::ArrayStrideIdEXT]),
        "its base's type needs an ArrayStride",
    )?;
    if cx.addressing == AddressingModel::Logical && !is_untyped {
        cx.need(&[C::VariablePointersStorageBuffer], "a variable pointer")?;
    }
    match class {
        _ if is_untyped || class == S::PhysicalStorageBuffer => Ok(()),
        S::Workgroup => {
            cx.vulkan(cx.has(C::VariablePointers), "Base-07651", "it needs the capability VariablePointers")
        }
        S::StorageBuffer => cx.vulkan(
            cx.has(C::VariablePointersStorageBuffer),
            "Base-07652",
            "it needs the capability VariablePointersStorageBuffer",
        ),
        _ => cx.vulkan(
            false,
            "Base-07650",
            "its base must be in Workgroup, StorageBuffer or PhysicalStorageBuffer",
        ),
    }
}

fn check_length(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (structure, pointer) = match inst.op {
        Op::ArrayLength => (cx.pointee_of(inst.structure()), cx.type_of(inst.structure())),
        _ => (cx.ty(inst.structure()), cx.type_of(inst.pointer())),
    };
    require(pointer.class.is_some(), "it needs a pointer")?;
    require(inst.op == Op::ArrayLength || pointer.pointee.is_none(), "its pointer must be untyped")?;
    let members = if structure.op == Op::TypeStruct { cx.module.args(structure.id) } else { &[] };
    require(
        matches!(members.get(inst.array_member() as usize..), Some(&[last]) if cx.module.op(last) == Op::TypeRuntimeArray),
        "it must name the last member of a struct, which is a runtime array",
    )?;
    cx.vulkan(
        pointer.class != Some(S::Uniform) || !cx.decorations(structure.id).has(Decoration::Block),
        "OpArrayLength-11805",
        "an array in a uniform buffer has no length to ask for",
    )
}

fn check_raw(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (result, robustness) = (cx.ty(inst.ty), inst.raw_access_chain_operands());
    let op = cx.module.op(result.pointee);
    require(
        !matches!(op, Op::TypeArray | Op::TypeMatrix | Op::TypeStruct),
        "it cannot point to an array, a matrix or a struct",
    )?;
    require(cx.module.op(inst.byte_stride()) == Op::Constant, "its stride must be an OpConstant")?;
    let is_per_element = robustness.contains(Raw::RobustnessPerElementNV);
    require(
        !is_per_element || cx.integer(inst.byte_stride()) != Some(0),
        "robustness per element needs a stride",
    )?;
    require(
        !(is_per_element && robustness.contains(Raw::RobustnessPerComponentNV)),
        "it may have only one kind of robustness",
    )?;
    require(
        robustness == Raw::None || result.class != Some(S::PhysicalStorageBuffer),
        "an access by address cannot be robust",
    )
}
