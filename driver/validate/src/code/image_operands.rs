//! The optional operands of image instructions.

use spvforge_ir::grammar::{Capability as C, Dim, ImageOperands as I, Operands, Place};
use spvforge_ir::{Id, Inst};

use super::images::{Access, Image};
use super::ordering;
use crate::Relaxation;
use crate::context::{Context, Type, kind};
use crate::declarations::image_types::kind_of_format;
use crate::fault::{Check, fail, require};
use crate::operands::bits;
use crate::signature::Want;
use crate::signature::wants::{F32, F32S, I32, I32S, IVEC2};

const OFFSETS: u32 = I::Offset.0 | I::ConstOffset.0 | I::ConstOffsets.0 | I::Offsets.0;

pub(super) fn check(
    cx: &Context<'_>,
    inst: Inst<'_>,
    image: Image<'_>,
    access: Access,
    texel: &Type,
) -> Check {
    let mask = inst.image_operands();
    require(
        mask.contains(I::Sample) == image.is_multisampled(),
        "it has the operand Sample just if its image is multisampled",
    )?;
    require((mask.0 & OFFSETS).count_ones() <= 1, "it may have only one kind of offset")?;
    require(!mask.contains(I::Lod | I::Grad), "it cannot have both Lod and Grad")?;
    check_sign(cx, mask, image, texel)?;
    for operand in bits(mask.0).map(I) {
        if !suits(cx, operand, mask, access) {
            return fail(format!("it cannot have the image operand {operand}"));
        }
        let values =
            operand.index(inst.op, inst.literals).and_then(|at| inst.args.get(at..)).unwrap_or_default();
        let values = values.iter().take(if operand == I::Grad { 2 } else { 1 });
        values.into_iter().try_for_each(|&value| check_value(cx, operand, value, image, access))?;
    }
    Ok(())
}

fn suits(cx: &Context<'_>, operand: I, mask: I, access: Access) -> bool {
    let is_storage = matches!(access, Access::Read | Access::Write);
    let gathers_at_level = access == Access::Gather && cx.has(C::ImageGatherBiasLodAMD);
    match operand {
        I::Bias => access == Access::ImplicitLod || gathers_at_level,
        I::Lod if is_storage => cx.has(C::ImageReadWriteLodAMD) || cx.has(C::ImageMipmap),
        I::Lod => matches!(access, Access::ExplicitLod | Access::Fetch) || gathers_at_level,
        I::Grad => access == Access::ExplicitLod,
        I::ConstOffset => !cx.is_opencl(),
        I::ConstOffsets => access == Access::Gather,
        I::MinLod => access == Access::ImplicitLod || mask.contains(I::Grad),
        I::MakeTexelAvailable => access == Access::Write && mask.contains(I::NonPrivateTexel),
        I::MakeTexelVisible => access == Access::Read && mask.contains(I::NonPrivateTexel),
        _ => true,
    }
}

fn check_value(cx: &Context<'_>, operand: I, value: Id, image: Image<'_>, access: Access) -> Check {
    let what = operand.name().unwrap_or_default();
    if operand.0 & OFFSETS != 0 {
        require(image.0.dim() != Dim::Cube, "a cube takes no offset")?;
    }
    match operand {
        I::Bias | I::Lod | I::MinLod => {
            require(image.has_levels() && !image.is_multisampled(), "its image has no levels of detail")?;
            if matches!(access, Access::Fetch | Access::Read | Access::Write) { I32 } else { F32 }
                .check(cx, value, what)
        }
        I::Grad | I::Offset | I::ConstOffset => {
            if operand == I::Grad { F32S } else { I32S }.check(cx, value, what)?;
            require(operand != I::ConstOffset || cx.is_constant(value), "ConstOffset must be a constant")?;
            cx.vulkan(
                operand != I::Offset
                    || access == Access::Gather
                    || cx.rules.allows(Relaxation::TextureOffsets),
                "VUID-RuntimeSpirv-Offset-10213",
                "only a gather may have the operand Offset; see --allow-offset-texture-operand",
            )?;
            require(
                cx.type_of(value).may_have_lanes(image.plane()),
                "an offset or a gradient needs a component for each dimension",
            )
        }
        I::ConstOffsets => {
            const { Want::All(&[Want::Array(&IVEC2, 4), Want::Constant]) }.check(cx, value, what)
        }
        I::Sample => I32.check(cx, value, what),
        I::MakeTexelAvailable | I::MakeTexelVisible => ordering::check_memory_scope(cx, value),
        _ => Ok(()),
    }
}

fn check_sign(cx: &Context<'_>, mask: I, image: Image<'_>, texel: &Type) -> Check {
    let sign = match (mask.contains(I::SignExtend), mask.contains(I::ZeroExtend)) {
        (true, _) => kind::SIGNED,
        (_, true) => kind::UNSIGNED,
        _ => texel.kind,
    };

    let format = kind_of_format(image.0.image_format());
    cx.vulkan(
        format & kind::INT == 0 || format == sign,
        "Image-04965",
        "it must be signed just if its image's format is",
    )
}
