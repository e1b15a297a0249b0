//! Image instructions.

use spvforge_ir::grammar::{Capability as C, Decoration, Dim, ImageFormat, Op, Operand, Operands, Types};
use spvforge_ir::{Id, Inst};

use super::image_operands;
use crate::context::{Context, Type, decorations_of, kind};
use crate::fault::{Check, fail, require};
use crate::signature::wants::{F32, I32};
use crate::stages::{self, FRAGMENT};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    ImplicitLod,
    ExplicitLod,
    Gather,
    Fetch,
    Read,
    Write,
}

/// An `OpTypeImage`.
#[derive(Clone, Copy)]
pub(super) struct Image<'m>(pub Inst<'m>);

impl<'m> Image<'m> {
    /// The type itself, or the image of a sampled image.
    fn of_type(cx: &Context<'m>, ty: Id) -> Check<Self> {
        let inst = cx.module.inst(ty);
        let inst = if inst.op == Op::TypeSampledImage { cx.module.inst(inst.image_type()) } else { inst };
        require(inst.op == Op::TypeImage, "it needs an image")?;
        Ok(Self(inst))
    }

    /// The coordinates of a place in one layer.
    pub fn plane(self) -> u32 {
        match self.0.dim() {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    pub fn has_levels(self) -> bool {
        self.0.dim() <= Dim::Cube
    }

    pub fn is_multisampled(self) -> bool {
        self.0.ms() != 0
    }

    /// Where texels are addressed by integers, a cube's layer and face are one coordinate.
    fn texel_coordinates(self) -> u32 {
        if self.0.dim() == Dim::Cube { 3 } else { self.plane() + self.0.arrayed() }
    }
}

/// How it accesses its image, and whether it divides the coordinate by its last component.
fn access_of(op: Op) -> Option<(Access, bool)> {
    Some(match op {
        Op::ImageSampleImplicitLod | Op::ImageSampleDrefImplicitLod => (Access::ImplicitLod, false),
        Op::ImageSparseSampleImplicitLod | Op::ImageSparseSampleDrefImplicitLod => {
            (Access::ImplicitLod, false)
        }
        Op::ImageSampleExplicitLod | Op::ImageSampleDrefExplicitLod => (Access::ExplicitLod, false),
        Op::ImageSparseSampleExplicitLod | Op::ImageSparseSampleDrefExplicitLod => {
            (Access::ExplicitLod, false)
        }
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjDrefImplicitLod => (Access::ImplicitLod, true),
        Op::ImageSampleProjExplicitLod | Op::ImageSampleProjDrefExplicitLod => (Access::ExplicitLod, true),
        Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather => {
            (Access::Gather, false)
        }
        Op::ImageFetch | Op::ImageSparseFetch => (Access::Fetch, false),
        Op::ImageRead | Op::ImageSparseRead => (Access::Read, false),
        Op::ImageWrite => (Access::Write, false),
        _ => return None,
    })
}

pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    if inst.op == Op::ColorAttachmentReadEXT {
        let Image(image) = Image::of_type(cx, cx.module.ty(inst.attachment()))?;
        require(image.dim() == Dim::TileImageDataEXT, "its attachment must be tile image data")?;
        return require(
            cx.ty(inst.ty).scalar == image.sampled_type(),
            "its texel must be made of its image's sampled type",
        );
    }
    let Some(operand) = inst.get(Operand::SampledImage).or(inst.get(Operand::Image)) else {
        return check_processing(cx, inst);
    };
    let (ty, image) = (cx.type_of(operand), Image::of_type(cx, cx.module.ty(operand))?);
    let is_sampled = inst.get(Operand::SampledImage).is_some();
    require(
        is_sampled == (ty.op == Op::TypeSampledImage),
        if is_sampled { "it needs a sampled image" } else { "it needs an image without a sampler" },
    )?;
    if inst.op == Op::SampledImage {
        return check_combination(cx, image, Image::of_type(cx, inst.ty)?);
    }
    if cx.has(C::TextureSampleWeightedQCOM)
        || cx.has(C::TextureBlockMatchQCOM)
        || cx.has(C::TextureBlockMatch2QCOM)
    {
        let reserved = [
            Decoration::WeightTextureQCOM,
            Decoration::BlockMatchTextureQCOM,
            Decoration::BlockMatchSamplerQCOM,
        ];
        let is_reserved =
            sources_of(cx, operand).into_iter().flatten().any(|id| cx.decorations(id).has_any(&reserved));
        require(!is_reserved, "its image or sampler is reserved for Qualcomm's image processing")?;
    }
    match access_of(inst.op) {
        Some((access, is_projective)) => check_access(cx, inst, image, access, is_projective),
        None if inst.op == Op::Image => require(
            cx.module.inst(ty.id).image_type() == inst.ty,
            "its type must be its operand's image type",
        ),
        None => check_query(cx, inst, image),
    }
}

fn check_combination(cx: &Context<'_>, Image(given): Image<'_>, Image(made): Image<'_>) -> Check {
    let facts = |it: Inst<'_>| {
        (
            it.sampled_type(),
            it.dim(),
            it.arrayed(),
            it.ms(),
            it.sampled(),
            it.image_format(),
            it.access_qualifier(),
        )
    };
    require(facts(given) == facts(made), "its image must be of its result's image type, but for Depth")?;
    cx.vulkan(given.sampled() == 1, "OpTypeSampledImage-06671", "its image must have Sampled 1")?;
    require(given.dim() != Dim::SubpassData, "subpass data cannot be sampled")
}

fn check_access(
    cx: &Context<'_>,
    inst: Inst<'_>,
    image: Image<'_>,
    access: Access,
    is_projective: bool,
) -> Check {
    let texel = check_texel(cx, inst, image, access)?;
    let (coordinate, dim) = (cx.type_of(inst.coordinate()), image.0.dim());
    let (kinds, least) = match access {
        Access::Read | Access::Write => (kind::INT, image.texel_coordinates()),
        Access::Fetch => (kind::INT, image.plane() + image.0.arrayed()),
        Access::ExplicitLod if cx.has(C::Kernel) => (kind::NUMBER, image.plane() + image.0.arrayed()),
        _ => (kind::FLOAT, image.plane() + image.0.arrayed() + u32::from(is_projective)),
    };
    check_coordinate(cx, coordinate, kinds, least)?;
    if let Some(reference) = inst.get(Operand::Dref) {
        F32.check(cx, reference, "its depth reference")?;
        cx.vulkan(dim != Dim::Dim3D, "OpImage-04777", "a 3D image has no depth to compare")?;
    }
    if is_projective {
        require(
            matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect) && image.0.arrayed() == 0,
            "it needs a 1D, 2D, 3D or Rect image that is not arrayed",
        )?;
    }
    match access {
        Access::Fetch => require(
            dim != Dim::Cube && image.0.sampled() == 1,
            "it needs an image with Sampled 1 that is no cube",
        )?,
        Access::Read | Access::Write => check_storage(cx, inst, image, access)?,
        _ => require(!image.is_multisampled(), "a multisampled image cannot be sampled")?,
    }
    if access == Access::ImplicitLod {
        stages::need_derivatives(cx);
    } else if access == Access::Gather {
        require(matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect), "it needs a 2D, Cube or Rect image")?;
        if let Some(component) = inst.get(Operand::Component) {
            I32.check(cx, component, "its component")?;
            cx.vulkan(cx.is_constant(component), "OpImageGather-04664", "its component must be a constant")?;
        }
    }
    image_operands::check(cx, inst, image, access, texel)
}

fn check_coordinate(cx: &Context<'_>, coordinate: &Type, kinds: u8, least: u32) -> Check {
    require(
        coordinate.is_of(kinds),
        if kinds == kind::INT { "its coordinate must be integers" } else { "its coordinate must be floats" },
    )?;
    require(coordinate.width == 32 || cx.has(C::Float16ImageAMD), "its coordinate must have 32 bits")?;
    if coordinate.lanes != 0 && coordinate.lanes < least {
        return fail(format!(
            "its coordinate has {} of the {least} components that its image needs",
            coordinate.lanes
        ));
    }
    Ok(())
}

/// Returns the type of what is read or written.
fn check_texel<'c>(cx: &'c Context<'_>, inst: Inst<'_>, image: Image<'_>, access: Access) -> Check<&'c Type> {
    let is_sparse = inst.op >= Op::ImageSparseSampleImplicitLod;
    let texel = match cx.module.part_types(inst.ty) {
        _ if access == Access::Write => cx.type_of(inst.texel()),
        &[code, texel] if is_sparse && cx.ty(code).is_scalar(kind::INT) => cx.ty(texel),
        _ if is_sparse => return fail("its result must be a struct of an integer and a texel"),
        _ => cx.ty(inst.ty),
    };
    require(texel.is_of(kind::NUMBER), "its texel must be a number or a vector of numbers")?;
    let (sampled_type, is_compared) = (cx.ty(image.0.sampled_type()), inst.get(Operand::Dref).is_some());
    require(
        texel.scalar == sampled_type.id || sampled_type.op == Op::TypeVoid && !is_compared,
        "its texel must be made of its image's sampled type",
    )?;
    let is_four = texel.is_vector() && texel.may_have_lanes(4);
    match access {
        Access::Write => {}
        Access::Read if cx.is_opencl() && image.0.depth() == 1 => {
            require(texel.is_scalar(kind::FLOAT), "a depth is read as one float")?
        }
        Access::Read if cx.is_opencl() => require(is_four, "its texel must have four components")?,
        Access::Read => cx.vulkan(is_four, "Result-04780", "its texel must have four components")?,
        _ if is_compared && access != Access::Gather => {
            require(!texel.is_vector(), "a comparison gives a scalar")?
        }
        _ => require(is_four, "its texel must have four components")?,
    }
    Ok(texel)
}

fn check_storage(cx: &Context<'_>, inst: Inst<'_>, Image(image): Image<'_>, access: Access) -> Check {
    require(image.sampled() != 1, "its image must have Sampled 0 or 2")?;
    let needed = match image.dim() {
        Dim::TileImageDataEXT => return fail("tile image data has instructions of its own"),
        Dim::SubpassData => {
            require(inst.op == Op::ImageRead, "subpass data can only be read, and is not sparse")?;
            cx.only_in(FRAGMENT, "", "reading subpass data");
            let coordinate = cx.module.inst(inst.coordinate());
            let is_origin = coordinate.op == Op::ConstantNull
                || coordinate.op == Op::ConstantComposite
                    && coordinate.args.iter().all(|&part| cx.integer(part) == Some(0));
            return cx.vulkan(is_origin, "SubpassData-04660", "subpass data is read at the constant (0, 0)");
        }
        _ if image.sampled() == 0 => None,
        Dim::Dim1D => Some(C::Image1D),
        Dim::Rect => Some(C::ImageRect),
        Dim::Buffer => Some(C::ImageBuffer),
        Dim::Cube if image.arrayed() == 1 => Some(C::ImageCubeArray),
        _ => (image.ms() == 1 && image.arrayed() == 1).then_some(C::ImageMSArray),
    };
    cx.need(needed.as_slice(), "such a storage image")?;
    if cx.is_vulkan() && image.image_format() == ImageFormat::Unknown {
        let needed = if access == Access::Read {
            C::StorageImageReadWithoutFormat
        } else {
            C::StorageImageWriteWithoutFormat
        };
        cx.need(&[needed], "an image without a format")?;
    }
    Ok(())
}

fn check_query(cx: &Context<'_>, inst: Inst<'_>, image: Image<'_>) -> Check {
    let Image(ty) = image;
    if matches!(inst.op, Op::ImageQuerySizeLod | Op::ImageQueryLod | Op::ImageQueryLevels) {
        require(image.has_levels(), "it needs a 1D, 2D, 3D or Cube image")?;
        cx.vulkan(ty.sampled() == 1, "OpImageQuerySizeLod-04659", "its image must have Sampled 1")?;
    }
    match inst.op {
        Op::ImageQuerySizeLod => require(!image.is_multisampled(), "a multisampled image has no levels")?,
        Op::ImageQuerySize => require(
            matches!(ty.dim(), Dim::Buffer | Dim::Rect)
                || image.has_levels() && (image.is_multisampled() || ty.sampled() != 1),
            "it needs a storage, multisampled, Buffer or Rect image",
        )?,
        Op::ImageQueryLod => {
            stages::need_derivatives(cx);
            let kinds = if cx.has(C::Kernel) { kind::NUMBER } else { kind::FLOAT };
            return check_coordinate(cx, cx.type_of(inst.coordinate()), kinds, image.plane());
        }
        Op::ImageQuerySamples => {
            return require(
                ty.dim() == Dim::Dim2D && image.is_multisampled(),
                "it needs a multisampled 2D image",
            );
        }
        _ => return require(ty.dim() != Dim::TileImageDataEXT, "tile image data cannot be queried"),
    }
    let sizes = if ty.dim() == Dim::Cube { 2 } else { image.plane() } + ty.arrayed();
    require(
        cx.ty(inst.ty).may_have_lanes(sizes),
        "its result must have a component for each dimension, and one for layers",
    )
}

pub(super) fn check_texel_pointer(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let is_typed = inst.op == Op::ImageTexelPointer;
    let image =
        Image::of_type(cx, if is_typed { cx.type_of(inst.image()).pointee } else { inst.image_type() })?;
    let (held, format) = (cx.ty(cx.ty(inst.ty).pointee), image.0.image_format());
    let is_halves = held.is_vector() && held.width == 16 && cx.has(C::AtomicFloat16VectorNV);
    require(
        held.id.is_none() || held.id == image.0.sampled_type() || is_halves,
        "it must point to its image's sampled type",
    )?;
    require(
        !matches!(image.0.dim(), Dim::SubpassData | Dim::TileImageDataEXT),
        "an attachment's texels have no pointers",
    )?;
    require(
        cx.type_of(inst.coordinate()).may_have_lanes(image.texel_coordinates()),
        "its coordinate has the wrong number of components",
    )?;
    let is_first = inst.get(Operand::Sample).and_then(|sample| cx.integer(sample)) == Some(0);
    require(image.is_multisampled() || is_first, "without multisampling its sample must be the constant 0")?;
    use ImageFormat as F;
    cx.vulkan(
        matches!(format, F::R64i | F::R64ui | F::R32f | F::R32i | F::R32ui)
            || is_halves && matches!(format, F::Rg16f | F::Rgba16f),
        if is_typed { "OpImageTexelPointer-04658" } else { "OpUntypedImageTexelPointerEXT-11416" },
        "its image's format must be R32i, R32ui, R32f, R64i or R64ui",
    )
}

/// The variables that an image and its sampler are loaded from, where that is plain to see.
fn sources_of(cx: &Context<'_>, value: Id) -> [Option<Id>; 2] {
    let inst = cx.module.inst(value);
    let parts = if inst.op == Op::SampledImage { [inst.image(), inst.sampler()] } else { [value; 2] };
    parts.map(|part| Some(cx.module.inst(part)).filter(|load| load.op == Op::Load).map(Operands::pointer))
}

/// Qualcomm's instructions take only images and samplers that are decorated for them.
fn check_processing(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let is_window = matches!(inst.op, Op::ImageBlockMatchWindowSSDQCOM | Op::ImageBlockMatchWindowSADQCOM);
    for name in [
        Operand::Weights,
        Operand::Target,
        Operand::Reference,
        Operand::TargetSampledImage,
        Operand::ReferenceSampledImage,
    ] {
        let Some([image, sampler]) = inst.get(name).map(|value| sources_of(cx, value)) else { continue };
        let of_image = if name == Operand::Weights {
            Decoration::WeightTextureQCOM
        } else {
            Decoration::BlockMatchTextureQCOM
        };
        for (source, wanted) in [(image, of_image)]
            .into_iter()
            .chain(is_window.then_some((sampler, Decoration::BlockMatchSamplerQCOM)))
        {
            if !source.is_some_and(|source| decorations_of(cx.module, source).has(wanted)) {
                return fail(format!("it must be given what is loaded from a variable decorated {wanted}"));
            }
        }
    }
    Ok(())
}
