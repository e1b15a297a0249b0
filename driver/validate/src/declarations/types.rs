//! Type declarations.

use rustc_hash::FxHashMap;
use spvforge_ir::grammar::{
    Capability as C, Decoration, ExecutionMode, FPEncoding, Op, Operands, Scope, StorageClass,
    TensorClampMode, Types,
};
use spvforge_ir::{Id, Inst};

use super::image_types;
use crate::code::scope_of_matrix;
use crate::context::{Context, holds, kind};
use crate::fault::{Check, fail, require};

const STORAGE_8: [C; 3] =
    [C::StorageBuffer8BitAccess, C::StoragePushConstant8, C::WorkgroupMemoryExplicitLayout8BitAccessKHR];
const STORAGE_16: [C; 4] = [
    C::StorageBuffer16BitAccess,
    C::StoragePushConstant16,
    C::StorageInputOutput16,
    C::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];
const RUNTIME_ARRAYS: &str = "OpTypeRuntimeArray-04680";
const MOST_TENSOR_DIMENSIONS: u64 = 5;

pub(crate) fn check(cx: &Context<'_>, id: Id, inst: Inst<'_>) -> Check {
    match inst.op {
        Op::TypeInt => check_integer(cx, inst),
        Op::TypeFloat => check_float(cx, inst),
        Op::TypeVector | Op::TypeVectorIdEXT => check_vector(cx, inst),
        Op::TypeMatrix => require(cx.ty(inst.column_type()).is_vector(), "its columns must be vectors"),
        Op::TypeArray | Op::TypeRuntimeArray => check_array(cx, id, inst),
        Op::TypeStruct => check_struct(cx, id),
        Op::TypeFunction => {
            require(
                inst.args.iter().all(|&ty| cx.module.op(ty) != Op::TypeFunction),
                "a function is no value",
            )?;
            require(
                inst.parameter_types().iter().all(|&ty| cx.module.op(ty) != Op::TypeVoid),
                "a parameter cannot be void",
            )
        }
        Op::TypePointer | Op::TypeUntypedPointerKHR => check_pointer(cx, inst),
        Op::TypeForwardPointer => check_forward_pointer(cx, inst),
        Op::TypeImage => image_types::check_image(cx, inst),
        Op::TypeSampledImage => image_types::check_sampled_image(cx, inst),
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => check_cooperative_matrix(cx, inst),
        Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => check_tensor_addressing(cx, inst),
        Op::TypeTensorARM => check_tensor(cx, inst),
        Op::TypeGraphARM => {
            require(
                inst.in_out_types().len() > inst.num_inputs() as usize,
                "a graph needs its inputs and an output",
            )?;
            let is_tensors = |&ty: &Id| cx.without_array(cx.ty(ty)).op == Op::TypeTensorARM;
            require(
                inst.in_out_types().iter().all(is_tensors),
                "it takes and gives only tensors and arrays of them",
            )
        }
        Op::TypeBufferEXT => require(
            matches!(inst.storage_class(), StorageClass::StorageBuffer | StorageClass::Uniform),
            "its storage class must be StorageBuffer or Uniform",
        ),
        _ => Ok(()),
    }
}

pub(crate) fn check_is_unique<'m>(
    cx: &Context<'_>,
    id: Id,
    inst: Inst<'m>,
    seen: &mut FxHashMap<Inst<'m>, Id>,
) -> Check {
    let may_repeat = matches!(
        inst.op,
        Op::TypeArray
            | Op::TypeRuntimeArray
            | Op::TypeNodePayloadArrayAMDX
            | Op::TypeStruct
            | Op::TypePointer
            | Op::TypeUntypedPointerKHR
    );
    if may_repeat || !inst.op.has_result() || cx.has(C::SpecConditionalINTEL) {
        return Ok(());
    }
    match seen.insert(inst, id) {
        Some(first) if !cx.has_extension("SPV_VALIDATOR_ignore_type_decl_unique") => fail(format!(
            "it repeats {}, and only aggregates and pointers may be declared twice",
            cx.name(first)
        )),
        _ => Ok(()),
    }
}

fn check_integer(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let is_stored = |capabilities: &[C]| capabilities.iter().any(|&capability| cx.has(capability));
    match inst.width() {
        32 => {}
        8 if is_stored(&STORAGE_8) => {}
        16 if is_stored(&STORAGE_16) || cx.has_extension("SPV_AMD_gpu_shader_int16") => {}

        8 => cx.need(&[C::Int8], "an 8-bit integer")?,
        16 => cx.need(&[C::Int16], "a 16-bit integer")?,
        64 => cx.need(&[C::Int64], "a 64-bit integer")?,
        _ if cx.has(C::ArbitraryPrecisionIntegersALTERA) => {}
        4 => cx.need(&[C::Int4TypeINTEL], "a 4-bit integer")?,
        _ => return fail("an integer has 8, 16, 32 or 64 bits"),
    }
    require(inst.signedness() <= 1, "its signedness must be 0 or 1")?;
    // Front ends rely on spirv-val, which lets other widths pass.
    require(
        inst.signedness() == 0 || inst.width() != 32 || !cx.has(C::Kernel),
        "with the capability Kernel its signedness must be 0",
    )
}

fn check_float(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let is_brought = || {
        STORAGE_16.iter().any(|&capability| cx.has(capability))
            || cx.has_extension("SPV_AMD_gpu_shader_half_float")
            || cx.has_extension("SPV_AMD_gpu_shader_half_float_fetch")
    };
    match (inst.width(), inst.fp_encoding()) {
        (32, None) | (16, Some(FPEncoding::BFloat16KHR)) => Ok(()),
        (8, Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT)) => Ok(()),
        (16, None) if is_brought() => Ok(()),
        (16, None) => cx.need(&[C::Float16, C::Float16Buffer], "a 16-bit float"),
        (64, None) => cx.need(&[C::Float64], "a 64-bit float"),
        (_, None) => fail("a float without an encoding has 16, 32 or 64 bits"),
        (_, Some(encoding)) => require(encoding.name().is_none(), "its width is not that of its encoding"),
    }
}

fn check_vector(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let component = cx.ty(inst.component_type());
    let is_pointer = cx.module.storage_class(inst.component_type()).is_some();
    require(
        component.is_scalar(kind::NUMBER | kind::BOOL) || is_pointer && cx.has(C::MaskedGatherScatterINTEL),
        "its components must be scalars",
    )?;
    if inst.op == Op::TypeVectorIdEXT {
        require(
            !component.is_scalar(kind::BOOL) || cx.has(C::LongVectorEXT),
            "its components must be numbers",
        )?;
        require(
            cx.type_of(inst.component_count_id()).is_int32(),
            "its number of components must have 32 bits",
        )?;
        return check_count(cx, inst.component_count_id(), "its number of components");
    }
    match inst.component_count() {
        2..=4 => Ok(()),
        1 => cx.need(&[C::LongVectorEXT, C::VectorAnyINTEL], "a vector of one component"),
        _ => {
            cx.need(&[C::Vector16, C::LongVectorEXT, C::VectorAnyINTEL], "a vector of more than 4 components")
        }
    }
}

fn check_count(cx: &Context<'_>, count: Id, what: &str) -> Check {
    if !cx.is_constant(count) || !cx.type_of(count).is_scalar(kind::INT) {
        return fail(format!("{what} must be an integer constant"));
    }
    if cx.integer(count) == Some(0) || cx.is_negative(count) {
        return fail(format!("{what} must be at least 1"));
    }
    Ok(())
}

fn check_array(cx: &Context<'_>, id: Id, inst: Inst<'_>) -> Check {
    let element = cx.ty(inst.element_type());
    cx.vulkan(element.op != Op::TypeRuntimeArray, RUNTIME_ARRAYS, "an array cannot hold runtime arrays")?;
    require(
        !(cx.has(C::Shader) && cx.is_block(element.id) && cx.decorations(id).has(Decoration::ArrayStride)),
        "an array of blocks may not have an ArrayStride",
    )?;
    if inst.op == Op::TypeArray { check_count(cx, inst.length(), "its length") } else { Ok(()) }
}

fn check_struct(cx: &Context<'_>, id: Id) -> Check {
    let (count, mut built_ins) = (cx.module.args(id).len(), 0);
    for (at, (member, decorations)) in cx.members(id).enumerate() {
        built_ins += usize::from(decorations.built_in.is_some());
        require(
            member.op != Op::TypeStruct || !member.holds(holds::BUILT_IN) || !has_built_ins(cx, member.id),
            "a struct of built-ins cannot be a member of another",
        )?;
        require(!(cx.is_block(id) && member.holds(holds::BLOCK)), "a block cannot hold another block")?;
        if member.op == Op::TypeRuntimeArray {
            cx.vulkan(at + 1 == count, RUNTIME_ARRAYS, "only the last member may be a runtime array")?;
            cx.vulkan(
                cx.is_block(id),
                RUNTIME_ARRAYS,
                "a struct with a runtime array must be a Block or BufferBlock",
            )?;
        }
    }
    require(built_ins == 0 || built_ins == count, "if one member is a built-in, all must be")?;
    let (ty, has_heaps) = (cx.ty(id), cx.has(C::DescriptorHeapEXT));
    let has_forbidden_descriptor = ty.holds(if has_heaps { holds::SAMPLED_IMAGE } else { holds::DESCRIPTOR })
        && !cx.has(C::BindlessTextureNV);
    cx.vulkan(
        !(ty.holds(holds::OPAQUE) || has_forbidden_descriptor) || cx.is_before_legalisation(),
        if has_heaps { "DescriptorHeapEXT-11482" } else { "None-04667" },
        "a struct cannot hold an opaque type",
    )
}

fn has_built_ins(cx: &Context<'_>, ty: Id) -> bool {
    cx.members(ty).next().is_some_and(|(_, decorations)| decorations.built_in.is_some())
}

fn check_pointer(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    use StorageClass as S;
    let class = inst.storage_class();
    if inst.op == Op::TypePointer && cx.module.op(inst.pointee_type()) == Op::TypeFunction {
        cx.need(&[C::FunctionPointersINTEL], "a pointer to a function")?;
    }
    let is_foreign = matches!(class, S::CrossWorkgroup | S::Generic | S::AtomicCounter | S::CodeSectionINTEL);
    cx.vulkan(!is_foreign, "None-04643", "Vulkan lacks this storage class")?;
    if inst.op == Op::TypePointer || !cx.is_vulkan() {
        return Ok(());
    }
    let is_allowed = match class {
        S::StorageBuffer | S::PhysicalStorageBuffer | S::Uniform | S::PushConstant => true,
        S::Workgroup => cx.has(C::WorkgroupMemoryExplicitLayoutKHR),
        S::UniformConstant | S::Image => cx.has(C::DescriptorHeapEXT),
        _ => false,
    };
    cx.vulkan(
        is_allowed,
        "OpTypeUntypedPointerKHR-11417",
        "an untyped pointer needs a storage class with an explicit layout",
    )
}

fn check_forward_pointer(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let pointer = cx.ty(inst.pointer_type());
    require(
        pointer.class == Some(inst.storage_class()),
        "its storage class is not that of the pointer type",
    )?;
    require(cx.ty(pointer.pointee).op == Op::TypeStruct, "only a pointer to a struct may be declared ahead")?;
    cx.vulkan(
        inst.storage_class() == StorageClass::PhysicalStorageBuffer,
        "OpTypeForwardPointer-04711",
        "its storage class must be PhysicalStorageBuffer",
    )
}

fn check_cooperative_matrix(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let component = cx.ty(inst.component_type());
    require(component.is_scalar(kind::NUMBER), "its components must be numbers")?;
    match component.kind {
        kind::BFLOAT => cx.need(&[C::BFloat16CooperativeMatrixKHR], "a matrix of BFloat16")?,
        kind::FLOAT8 => cx.need(&[C::Float8CooperativeMatrixEXT], "a matrix of 8-bit floats")?,
        _ => {}
    }
    let is_integer = |&id: &Id| cx.is_constant(id) && cx.type_of(id).is_scalar(kind::INT);
    require(
        inst.args[1..].iter().all(is_integer),
        "its scope, rows, columns and use must be integer constants",
    )?;

    let scope = cx.integer(scope_of_matrix(inst)).map(|scope| Scope(scope as u32));
    cx.everywhere(
        matches!(scope, None | Some(Scope::Workgroup | Scope::Subgroup)),
        "Scope-12243",
        "its scope must be Workgroup or Subgroup",
    )?;
    let has_size = |entry: Id| {
        [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId]
            .iter()
            .any(|&mode| cx.entry_points.mode(entry, mode).is_some())
    };
    require(
        scope != Some(Scope::Workgroup)
            || inst.op == Op::TypeCooperativeMatrixNV
            || cx.entry_points.functions().all(has_size),
        "a matrix of Workgroup scope needs the execution mode LocalSize or LocalSizeId",
    )
}

fn check_tensor_addressing(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let is_word = |id: Id| cx.is_constant(id) && cx.type_of(id).is_int32();
    let dimensions = cx.integer(inst.dim_id());
    require(
        is_word(inst.dim_id())
            && dimensions.is_none_or(|count| (1..=MOST_TENSOR_DIMENSIONS).contains(&count)),
        "its dimensions must be a 32-bit integer constant from 1 to 5",
    )?;
    if inst.op == Op::TypeTensorLayoutNV {
        let is_mode = |mode: u64| TensorClampMode(mode as u32).name().is_some();
        let mode = inst.clamp_mode();
        return require(
            is_word(mode) && cx.integer(mode).is_none_or(is_mode),
            "its clamp mode is no TensorClampMode",
        );
    }
    require(
        cx.type_of(inst.has_dimensions()).is_scalar(kind::BOOL),
        "whether it has dimensions must be a bool",
    )?;
    let order = inst.p_ids();
    let mut known: Vec<u64> = order.iter().filter_map(|&id| cx.integer(id)).collect();
    known.sort_unstable();
    known.push(order.len() as u64);
    require(
        order.iter().all(|&id| is_word(id))
            && dimensions.is_none_or(|count| count == order.len() as u64)
            && known.is_sorted_by(|a, b| a < b),
        "its last operands must be a permutation of its dimensions",
    )
}

fn check_tensor(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    require(cx.ty(inst.element_type()).is_scalar(kind::NUMBER | kind::BOOL), "its elements must be scalars")?;
    inst.rank().map_or(Ok(()), |rank| check_count(cx, rank, "its rank"))?;
    let Some((rank, shape)) = inst.rank().zip(inst.shape()) else { return Ok(()) };
    let sizes = cx.type_of(shape);
    require(
        cx.is_constant(shape) && sizes.op == Op::TypeArray && cx.without_array(sizes).is_scalar(kind::INT),
        "its shape must be a constant array of integers",
    )?;
    let lengths = cx.integer(rank).zip(cx.module.part_count(sizes.id));
    require(
        lengths.is_none_or(|(rank, length)| rank == length),
        "its shape must have a size for each dimension",
    )?;
    let is_empty = |&size: &Id| cx.integer(size) == Some(0);
    require(!cx.module.args(shape).iter().any(is_empty), "each size of its shape must be at least 1")
}
