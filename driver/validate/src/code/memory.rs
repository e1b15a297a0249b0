//! Loads, stores and copies, and their memory operands.

use spvforge_ir::grammar::{
    AddressingModel, BuiltIn, Capability as C, Decoration, MemoryAccess as Access, Op, OperandKind, Operands,
    StorageClass as S,
};
use spvforge_ir::{Id, Inst};

use super::composites::{Likeness, are_alike};
use super::{chains, cooperative, images, ordering};
use crate::Relaxation;
use crate::context::{Context, Type, holds};
use crate::declarations::variables::storage_capability;
use crate::fault::{Check, fail, fail_as, require};
use crate::operands::{Piece, pieces};
use crate::stages;
use crate::walk::Walk;

pub(super) fn check(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>) -> Check {
    let cx = walk.cx;
    match inst.op {
        Op::CopyMemory | Op::CopyMemorySized => check_copy(cx, id, inst),
        Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT => images::check_texel_pointer(cx, inst),
        Op::CooperativeMatrixLoadKHR
        | Op::CooperativeMatrixLoadNV
        | Op::CooperativeMatrixLoadTensorNV
        | Op::CooperativeVectorLoadNV => {
            cooperative::check(cx, inst)?;
            check_operands(cx, id, Id::NONE, inst.pointer(), &Type::NONE)
        }
        Op::CooperativeMatrixStoreKHR
        | Op::CooperativeMatrixStoreNV
        | Op::CooperativeMatrixStoreTensorNV
        | Op::CooperativeVectorStoreNV => {
            cooperative::check(cx, inst)?;
            check_operands(cx, id, inst.pointer(), Id::NONE, &Type::NONE)
        }
        Op::BufferPointerEXT => {
            let heap = cx.decorations(walk.roots.of(cx, inst.buffer())).built_in;
            require(
                heap == Some(BuiltIn::ResourceHeapEXT),
                "its buffer must lie in the built-in ResourceHeapEXT",
            )
        }
        _ => chains::check(walk, inst),
    }
}

/// Returns the pointer's storage class.
#[inline(always)]
fn check_access(walk: &mut Walk<'_, '_>, pointer: Id, data: &Type, is_store: bool) -> Check<S> {
    let (cx, ty) = (walk.cx, walk.cx.type_of(pointer));
    let Some(class) = ty.class else { return fail("its pointer is no pointer") };
    if cx.module.op(pointer) == Op::Undef {
        require(cx.addressing != AddressingModel::Logical, "a logical pointer cannot be undefined")?;
    }
    if ty.pointee.is_none() {
        walk.layouts.check_untyped(cx, data, class)?;
    } else if ty.pointee != data.id {
        let is_excused = cx.is_before_legalisation()
            || is_store
                && cx.rules.allows(Relaxation::StructStores)
                && are_alike(cx, ty.pointee, data.id, Likeness::Layout);
        require(is_excused, "its value is not of the type that its pointer points to")?;
    }
    if data.holds(cx.storage_only | holds::NO_NULL) {
        require(
            data.op != Op::TypeVoid && (!data.holds(holds::RUNTIME_ARRAY) || cx.is_before_legalisation()),
            "its value has no size",
        )?;
        require(
            !data.holds(cx.storage_only) || data.kind != 0,
            "without the arithmetic capability 8- and 16-bit numbers cannot be accessed as an array or a struct",
        )?;
    }
    Ok(class)
}

#[inline]
pub(super) fn check_load(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>) -> Check {
    let (cx, data) = (walk.cx, walk.cx.ty(inst.ty));
    let class = check_access(walk, inst.pointer(), data, false)?;
    if class == S::Output {
        cx.forbid(stages::MESH_EXT, "MeshEXT-07107", "a mesh shader cannot read its outputs");
    } else if class == S::UniformConstant && cx.is_vulkan() && cx.has(C::DescriptorHeapEXT) {
        check_heap_load(cx, walk.roots.of(cx, inst.pointer()), data)?;
    }
    if is_plain(inst, class) { Ok(()) } else { check_operands(cx, id, Id::NONE, inst.pointer(), data) }
}

fn check_heap_load(cx: &Context<'_>, root: Id, data: &Type) -> Check {
    let (heap, vuid) = match data.op {
        Op::TypeSampler => (BuiltIn::SamplerHeapEXT, "Result-11336"),
        Op::TypeImage => (BuiltIn::ResourceHeapEXT, "Result-11337"),
        Op::TypeAccelerationStructureKHR => (BuiltIn::ResourceHeapEXT, "Result-11339"),
        _ => return Ok(()),
    };
    let decorations = cx.decorations(root);
    if !cx.is_variable(root) || decorations.has(Decoration::Binding) || decorations.built_in == Some(heap) {
        return Ok(());
    }
    fail_as(vuid, format!("it must load from a variable with a binding, or from {heap}"))
}

#[inline]
pub(super) fn check_store(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>) -> Check {
    let (cx, data) = (walk.cx, walk.cx.type_of(inst.object()));
    let class = check_access(walk, inst.pointer(), data, true)?;
    match class {
        S::UniformConstant | S::Input | S::PushConstant | S::ShaderRecordBufferKHR => {
            return fail(format!("{class} memory is read-only"));
        }
        S::HitAttributeKHR => {
            let rule = "only an intersection shader may write a hit's attributes";
            cx.forbid(stages::ANY_HIT | stages::CLOSEST_HIT, "HitAttributeKHR-04703", rule)
        }
        S::Uniform if cx.is_vulkan() => {
            let root = walk.roots.of(cx, inst.pointer());
            let is_block =
                cx.is_variable(root) && cx.decorations(cx.data_type(root).element).has(Decoration::Block);
            cx.vulkan(!is_block, "Uniform-06925", "a uniform buffer is read-only")?
        }
        _ => {}
    }
    if data.holds(holds::DESCRIPTOR) && !cx.is_before_legalisation() && !cx.has(C::BindlessTextureNV) {
        cx.vulkan(false, "OpTypeImage-06924", "images, samplers and the like cannot be stored")?;
    }
    if is_plain(inst, class) { Ok(()) } else { check_operands(cx, id, inst.pointer(), Id::NONE, data) }
}

/// Whether the memory operands of a load or a store are surely right.
#[inline(always)]
fn is_plain(inst: Inst<'_>, class: S) -> bool {
    class != S::PhysicalStorageBuffer
        && match *inst.literals {
            [] => true,
            [mask, alignment] => Access(mask) == Access::Aligned && alignment.is_power_of_two(),
            _ => false,
        }
}

fn check_copy(cx: &Context<'_>, id: Id, inst: Inst<'_>) -> Check {
    let (target, source) = (cx.pointee_of(inst.target()), cx.pointee_of(inst.source()));
    let data = if target.id.is_none() { source } else { target };
    if inst.op == Op::CopyMemory {
        require(!data.id.is_none(), "one of its pointers must be typed")?;
        require(data.op != Op::TypeVoid, "it cannot copy void")?;
        let are_same = source.id.is_none() || source.id == data.id || cx.is_before_legalisation();
        require(are_same, "its pointers point to different types")?;
        require(
            !data.holds(cx.storage_only),
            "without the arithmetic capability it cannot copy 8- or 16-bit numbers",
        )?;
        return check_operands(cx, id, inst.target(), inst.source(), data);
    }
    let size = cx.integer(inst.size());
    require(size != Some(0) && !cx.is_negative(inst.size()), "a constant size must be positive")?;
    if let Some(size) = size.filter(|size| !size.is_multiple_of(4) && cx.has(C::Shader)) {
        for class in
            [inst.target(), inst.source()].into_iter().filter_map(|pointer| cx.type_of(pointer).class)
        {
            let stores =
                |width| storage_capability(class, width).is_some_and(|capability| cx.has(capability));
            if !(stores(8) || size.is_multiple_of(2) && stores(16)) {
                return fail(format!(
                    "its size needs the capability to keep 8- or 16-bit numbers in {class} memory"
                ));
            }
        }
    }
    check_operands(cx, id, inst.target(), inst.source(), &Type::NONE)
}

/// `written` and `read` are the pointers, of which a copy has both.
fn check_operands(cx: &Context<'_>, id: Id, written: Id, read: Id, data: &Type) -> Check {
    let mut masks: Vec<(Access, Option<u32>)> = Vec::new();
    let mut scopes = 0;
    for piece in pieces(cx.module, id) {
        match (piece, masks.last_mut()) {
            (Piece::Words(OperandKind::MemoryAccess, &[mask]), _) => {
                masks.push((Access(mask), None));
                scopes = (mask & (Access::MakePointerAvailable | Access::MakePointerVisible).0).count_ones();
            }
            (Piece::Words(OperandKind::LiteralInteger, &[alignment]), Some(last)) => last.1 = Some(alignment),
            (Piece::Id(scope), _) if scopes > 0 => {
                scopes -= 1;
                ordering::check_memory_scope(cx, scope)?;
            }
            _ => {}
        }
    }
    match masks[..] {
        [of_target, of_source] => {
            require(!cx.is_before(4), "a second memory operand needs SPIR-V 1.4")?;
            check_mask(cx, of_target, written, Id::NONE, data)?;
            check_mask(cx, of_source, Id::NONE, read, data)
        }
        _ => check_mask(cx, masks.pop().unwrap_or((Access::None, None)), written, read, data),
    }
}

fn check_mask(
    cx: &Context<'_>,
    (mask, alignment): (Access, Option<u32>),
    written: Id,
    read: Id,
    data: &Type,
) -> Check {
    let (makes_available, makes_visible) =
        (mask.contains(Access::MakePointerAvailable), mask.contains(Access::MakePointerVisible));
    require(!(makes_available && written.is_none()), "MakePointerAvailable is only for writing")?;
    require(!(makes_visible && read.is_none()), "MakePointerVisible is only for reading")?;
    let is_shared = mask.contains(Access::NonPrivatePointer);
    require(
        is_shared || !(makes_available || makes_visible),
        "making a pointer available or visible needs NonPrivatePointer",
    )?;
    require(alignment.is_none_or(u32::is_power_of_two), "its alignment must be a power of two")?;
    for class in [written, read].into_iter().filter_map(|pointer| cx.type_of(pointer).class) {
        let is_shareable = matches!(
            class,
            S::Uniform
                | S::Workgroup
                | S::CrossWorkgroup
                | S::Generic
                | S::Image
                | S::StorageBuffer
                | S::PhysicalStorageBuffer
                | S::TaskPayloadWorkgroupEXT
        );
        require(is_shareable || !is_shared, "NonPrivatePointer is only for memory that invocations share")?;
        if class == S::PhysicalStorageBuffer && !data.id.is_none() {
            cx.everywhere(
                alignment.is_some(),
                "PhysicalStorageBuffer64-04708",
                "an access by address must say Aligned",
            )?;
            let is_enough = alignment >= Some(data.widest_scalar / 8);
            cx.everywhere(
                is_enough,
                "PhysicalStorageBuffer64-06314",
                "its alignment is less than its largest scalar",
            )?;
        }
    }
    Ok(())
}
