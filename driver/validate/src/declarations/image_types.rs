//! Image and sampled image types.

use spvforge_ir::Inst;
use spvforge_ir::grammar::{Capability as C, Dim, ImageFormat, Op, Operands};

use crate::context::{Context, kind};
use crate::fault::{Check, require};

pub(super) fn check_image(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let texel = cx.ty(inst.sampled_type());
    require(
        texel.op == Op::TypeVoid || texel.is_scalar(kind::NUMBER),
        "its sampled type must be void or a number",
    )?;
    let is_long = texel.is_scalar(kind::INT) && texel.width == 64;
    if is_long {
        cx.need(&[C::Int64ImageEXT], "an image of 64-bit integers")?;
    }
    cx.vulkan(
        texel.width == 32 || is_long,
        "OpTypeImage-04656",
        "its sampled type must be a 32-bit number or a 64-bit integer",
    )?;
    require(inst.depth() <= 2 && inst.sampled() <= 2, "Depth and Sampled must be 0, 1 or 2")?;
    require(inst.arrayed() <= 1 && inst.ms() <= 1, "Arrayed and MS must be 0 or 1")?;
    let has_format = inst.image_format() != ImageFormat::Unknown;
    match inst.dim() {
        Dim::SubpassData => {
            cx.vulkan(inst.arrayed() == 0, "OpTypeImage-06214", "subpass data cannot be arrayed")?;
            require(
                inst.sampled() == 2 && !has_format,
                "subpass data must have Sampled 2 and the format Unknown",
            )?
        }
        Dim::TileImageDataEXT => require(
            texel.op != Op::TypeVoid
                && inst.sampled() == 2
                && !has_format
                && inst.depth() == 0
                && inst.arrayed() == 0,
            "tile image data must have a sampled type, Depth 0, Arrayed 0, Sampled 2 and the format Unknown",
        )?,
        _ if inst.ms() == 1 && inst.sampled() == 2 => {
            cx.need(&[C::StorageImageMultisample], "a multisampled storage image")?
        }
        _ => {}
    }
    cx.vulkan(inst.sampled() != 0, "OpTypeImage-04657", "Sampled must be 1 or 2")?;
    cx.vulkan(inst.dim() != Dim::Rect, "OpTypeImage-09638", "its dimension cannot be Rect")?;
    cx.vulkan(
        fits_format(inst.image_format(), texel.kind, texel.width),
        "Image-04965",
        "its sampled type does not suit its format",
    )?;
    if cx.is_opencl() {
        require(texel.op == Op::TypeVoid, "in OpenCL its sampled type must be void")?;
        require(inst.ms() == 0 && inst.sampled() == 0, "in OpenCL MS and Sampled must be 0")?;
        require(
            inst.arrayed() == 0 || inst.dim() <= Dim::Dim2D,
            "in OpenCL only 1D and 2D images may be arrayed",
        )?;
        require(inst.access_qualifier().is_some(), "in OpenCL it needs an access qualifier")?;
    }
    Ok(())
}

/// The [`kind`] of a format's texels, or 0 if it does not say.
pub(crate) fn kind_of_format(format: ImageFormat) -> u8 {
    match format.name() {
        None | Some("Unknown") => 0,
        Some(name) if name.ends_with("ui") => kind::UNSIGNED,
        Some(name) if name.ends_with('i') => kind::SIGNED,
        Some(_) => kind::FLOAT,
    }
}

/// The sign is left to each access, which may override it.
fn fits_format(format: ImageFormat, texel: u8, width: u32) -> bool {
    let is_long = matches!(format, ImageFormat::R64i | ImageFormat::R64ui);
    match kind_of_format(format) {
        0 => true,
        kind::FLOAT => texel & kind::FLOAT != 0,
        _ => texel & kind::INT != 0 && is_long == (width == 64),
    }
}

pub(super) fn check_sampled_image(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let image = cx.module.inst(inst.image_type());
    require(image.op == Op::TypeImage, "its operand must be an image type")?;
    require(image.sampled() <= 1, "its image must have Sampled 0 or 1")?;
    require(
        cx.is_before(6) || image.dim() != Dim::Buffer,
        "from SPIR-V 1.6 on a buffer image cannot be sampled",
    )
}
