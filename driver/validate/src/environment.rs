//! What a module declares about itself: capabilities, extensions, imports and models, and what each API takes.

use spvforge_ir::grammar::{AddressingModel, Capability as C, ExtSet, MemoryModel, Op, Operands};
use spvforge_ir::{Id, Inst, section};

use crate::Api;
use crate::context::Context;
use crate::fault::{Check, fail, require};
use crate::operands::text;

/// With the first minor version that each can extend.
const LATE_EXTENSIONS: [(&str, u32); 10] = [
    ("SPV_NV_linear_swept_spheres", 4),
    ("SPV_KHR_vulkan_memory_model", 3),
    ("SPV_QCOM_cooperative_matrix_conversion", 3),
    ("SPV_KHR_workgroup_memory_explicit_layout", 4),
    ("SPV_EXT_mesh_shader", 4),
    ("SPV_NV_shader_invocation_reorder", 4),
    ("SPV_EXT_shader_invocation_reorder", 4),
    ("SPV_NV_cluster_acceleration_structure", 4),
    ("SPV_QCOM_image_processing", 4),
    ("SPV_QCOM_image_processing2", 4),
];

pub(crate) fn check(cx: &Context<'_>, id: Id, inst: Inst<'_>) -> Check {
    match inst.op {
        Op::Capability => check_capability(cx, inst.capability()),
        Op::Extension => {
            let name = text(inst.literals);
            match LATE_EXTENSIONS.iter().find(|row| row.0 == name && cx.is_before(row.1)) {
                Some((_, minor)) => fail(format!("{name} needs SPIR-V 1.{minor}")),
                None => Ok(()),
            }
        }
        Op::ExtInstImport => check_import(cx, id),
        Op::MemoryModel => check_models(cx),
        Op::SamplerImageAddressingModeNV => {
            require(matches!(inst.bit_width(), 32 | 64), "its width must be 32 or 64")
        }
        Op::Source => require(
            inst.args.iter().all(|&file| cx.module.op(file) == Op::String),
            "its file must be an OpString",
        ),
        _ => Ok(()),
    }
}

fn check_import(cx: &Context<'_>, id: Id) -> Check {
    let (set, name) = (cx.module.import_set(id), text(cx.module.literals(id)));
    require(
        !set.is_non_semantic() || !cx.is_before(6) || cx.has_extension("SPV_KHR_non_semantic_info"),
        "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info",
    )?;
    if let Some(version) =
        set.import_name().filter(|stem| stem.ends_with('.')).and_then(|stem| name.strip_prefix(stem))
    {
        require(
            version.parse::<u32>().is_ok_and(|version| version > 0),
            "its name must end in a version number",
        )?;
    }
    require(
        set != ExtSet::Unknown
            || cx
                .module
                .vocabulary()
                .instructions()
                .iter()
                .any(|declared| declared.set.as_ref() == Some(&name))
            || cx.rules.api == Api::Universal
            || cx.is_newer_than_grammar(),
        "the target environment lacks this instruction set, and no declared extension could bring it",
    )
}

fn check_models(cx: &Context<'_>) -> Check {
    require(
        cx.memory_model == MemoryModel::Vulkan || !cx.has(C::VulkanMemoryModel),
        "with the capability VulkanMemoryModel the memory model must be Vulkan",
    )?;
    let mut declared = cx.module.children(section::MEMORY_MODEL);
    require(
        !cx.has(C::BindlessTextureNV)
            || declared.any(|id| cx.module.op(id) == Op::SamplerImageAddressingModeNV),
        "with the capability BindlessTextureNV an OpSamplerImageAddressingModeNV must follow",
    )?;
    let is_physical = matches!(cx.addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
    cx.vulkan(!is_physical, "None-04635", "the addressing model must be Logical or PhysicalStorageBuffer64")?;
    require(
        !cx.is_opencl() || is_physical && cx.memory_model == MemoryModel::OpenCL,
        "OpenCL takes only the addressing models Physical32 and Physical64, and the memory model OpenCL",
    )
}

fn check_capability(cx: &Context<'_>, capability: C) -> Check {
    if capability == C::CooperativeMatrixKHR && cx.has(C::Shader) {
        cx.need(&[C::VulkanMemoryModel], "in a shader, CooperativeMatrixKHR")?;
    }
    let Some(known) = C::KIND.enumerant(capability.0) else { return Ok(()) };
    let (api, is_offered) = match cx.rules.api {
        Api::Vulkan { minor, takes_libraries } => {
            ("Vulkan", vulkan_offers(capability, minor) || takes_libraries && capability == C::Linkage)
        }
        Api::OpenCl { version, is_embedded } => {
            ("OpenCL", opencl_offers(cx, capability, version, is_embedded))
        }
        _ => return Ok(()),
    };
    if is_offered || known.availability().extensions().any(|name| cx.has_extension(name)) {
        return Ok(());
    }
    fail(format!(
        "this version of {api} lacks the capability {capability}, and no declared extension brings it"
    ))
}

/// Without an extension of SPIR-V, on some device. A later capability needs a later version of SPIR-V anyway.
fn vulkan_offers(capability: C, minor: u32) -> bool {
    match capability {
        C::Addresses | C::Linkage | C::Kernel | C::Vector16 | C::Float16Buffer | C::GenericPointer => false,
        C::ImageBasic
        | C::ImageReadWrite
        | C::ImageMipmap
        | C::LiteralSampler
        | C::ImageRect
        | C::SampledRect => false,
        C::Pipes | C::PipeStorage | C::Groups | C::DeviceEnqueue | C::SubgroupDispatch | C::NamedBarrier => {
            false
        }
        C::AtomicStorage => false,
        C::DrawParameters | C::MultiView | C::DeviceGroup => minor >= 1,
        _ => true,
    }
}

fn opencl_offers(cx: &Context<'_>, capability: C, version: u32, is_embedded: bool) -> bool {
    match capability {
        C::Addresses | C::Float16Buffer | C::Int16 | C::Int8 | C::Kernel | C::Linkage | C::Vector16 => true,
        C::ImageBasic | C::Float64 | C::Float16 => true,
        C::Int64 | C::Int64Atomics => !is_embedded,
        C::DeviceEnqueue | C::GenericPointer | C::Groups | C::Pipes => version >= 20,
        C::ImageReadWrite | C::ImageMipmap => version >= 20,
        C::SubgroupDispatch | C::PipeStorage | C::NamedBarrier => version >= 22,
        C::LiteralSampler | C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer => {
            cx.has(C::ImageBasic)
        }
        _ => false,
    }
}
