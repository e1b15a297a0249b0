//! Images. One that can be written is memory, and any other is a function of how it is asked.

use spvforge_arithmetic::Function;
use spvforge_ir::grammar::{Dim, Glsl, ImageOperands, Op, Operand, Operands, Types as _};
use spvforge_ir::{Id, Inst, flag};

use super::groups::AXES;
use super::numbers::{each, integer, lanewise};
use super::{Done, MISTYPED};
use crate::cell::{Kind, Scalar};
use crate::fault::Stop;
use crate::program::Builder;
use crate::program::steps::{Access, Action, Feature, Sample, Slot, Slots};
use crate::random::Seed;

/// The bytes between a texel's channels.
const CHANNEL_BYTES: u64 = 8;

/// The arguments of a sample.
struct Features {
    args: Slots,
    list: Vec<Feature>,
}

impl Features {
    fn add(&mut self, role: &str, scalar: Scalar, value: Slot) {
        let is_additive = role == "offset";
        self.list.push(Feature { role: Seed(0).with_text(role), scalar, is_additive });
        self.args.push(value);
    }
}

impl Builder<'_> {
    /// The `OpTypeImage` of an image, a sampled image or a pointer to either.
    fn image_type(&self, value: Id) -> Result<Inst<'_>, Stop> {
        let ty = self.module.ty(value);
        let ty = self.module.inst(self.module.pointee(ty).unwrap_or(ty));
        let ty = if ty.op == Op::TypeSampledImage { self.module.inst(ty.image_type()) } else { ty };
        if ty.op == Op::TypeImage { Ok(ty) } else { Err(MISTYPED) }
    }

    fn must_be_uniform(&self, image: Id) -> bool {
        !self.program.is_kernel && !self.module.has(image, flag::NON_UNIFORM)
    }

    pub(super) fn image(&mut self, inst: Inst<'_>) -> Result<Option<()>, Stop> {
        let is_sample = |op| {
            (Op::ImageSampleImplicitLod..=Op::ImageDrefGather).contains(&op)
                || (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseDrefGather).contains(&op)
        };
        match inst.op {
            op if is_sample(op) || op == Op::ImageQueryLod => self.sample(inst),
            Op::ImageRead if self.image_type(inst.image())?.dim() == Dim::SubpassData => self.sample(inst),
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite => self.access_texel(inst),
            Op::ImageTexelPointer => {
                let (access, pointer) = (self.access(inst.image(), None)?, self.slot(inst.image())?);
                let image = self.inner(Action::Load(access), 1, &[pointer])?;
                let (coordinates, is_uniform) =
                    (self.texel_coordinates(inst.image())?, self.must_be_uniform(self.current));
                let args = [
                    image,
                    self.slot(inst.coordinate())?,
                    self.slot(inst.get(Operand::Sample).ok_or(MISTYPED)?)?,
                ];
                self.finish_with(Action::Texel { coordinates, is_uniform }, &args)
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let layers = self.image_type(inst.image())?.arrayed();
                let dimensions = self.slot(self.current)?.len.saturating_sub(layers) as usize;
                self.finish(
                    Action::ImageSize { is_per_level: inst.op == Op::ImageQuerySizeLod, dimensions },
                    inst.args,
                )
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn texel_coordinates(&self, image: Id) -> Result<usize, Stop> {
        let ty = self.image_type(image)?;
        Ok((dimensions(ty.dim()) + ty.arrayed()).min(3) as usize)
    }

    fn access_texel(&mut self, inst: Inst<'_>) -> Done {
        let (image, format) = (inst.image(), self.image_type(inst.image())?.image_format());
        let mut args = self.slots_of(&[image, inst.coordinate()])?;
        let coordinate = self.scalar_of(inst.coordinate())?;
        if coordinate.width != 32 {
            args[1] =
                self.inner(integer(Op::SConvert, coordinate, Scalar::WORD)?, args[1].len, &[args[1]])?;
        }
        let sample = inst.get(ImageOperands::Sample).or(inst.get(ImageOperands::Lod));
        args.extend(sample.map(|sample| self.slot(sample)).transpose()?);
        let texel = Action::Texel {
            coordinates: self.texel_coordinates(image)?,
            is_uniform: self.must_be_uniform(image),
        };
        let pointer = self.inner(texel, 1, &args)?;

        let stored = inst.get(Operand::Texel);
        let fields = self.fields_of(stored.unwrap_or(self.current))?;
        let channels = fields.get(usize::from(inst.op == Op::ImageSparseRead)..).unwrap_or_default();
        let (scalar, count) = (channels.first().ok_or(MISTYPED)?.scalar, channels.len().min(4) as u32);
        let is_volatile = inst.image_operands().contains(ImageOperands::VolatileTexel);
        let access = Access { is_volatile, ..Access::of_scalars(scalar, count, CHANNEL_BYTES) };
        if let Some(value) = stored {
            let value = self.slot(value)?;
            return self.store(access, pointer, value);
        }
        let raw = self.inner(Action::Load(access), count, &[pointer])?;
        let texel = self.inner(Action::Quantise(format, scalar), count, &[raw])?;
        let resident = self.constant(0);
        self.finish_joined(&[resident, texel][usize::from(inst.op == Op::ImageRead)..])
    }

    fn sample(&mut self, inst: Inst<'_>) -> Done {
        let image = inst.get(Operand::SampledImage).or(inst.get(Operand::Image)).ok_or(MISTYPED)?;
        let (spatial, layers) = self.image_type(image).map(|ty| (dimensions(ty.dim()), ty.arrayed()))?;
        let name = inst.op.name().unwrap_or_default();
        let is_query = inst.op == Op::ImageQueryLod;
        let operand = |bit: ImageOperands| inst.get(bit).filter(|_| !is_query);
        let mut features = Features { args: Slots::from_elem(self.slot(image)?, 1), list: Vec::new() };

        // A coordinate may have more components than the image needs.
        let (scalar, coordinate) = (self.scalar_of(inst.coordinate())?, self.slot(inst.coordinate())?);
        let mut position = self.cut(coordinate, 0, spatial.min(coordinate.len))?;
        if name.contains("Proj") {
            let divisor = self.cut(coordinate, spatial, 1)?;
            position = self.inner(
                each(lanewise(Function::Core(Op::FDiv), 2, scalar)?),
                spatial,
                &[position, divisor],
            )?;
            if name.contains("Dref") {
                features.add("divisor", scalar, divisor);
            }
        } else if layers != 0 && !is_query {
            features.add("layer", scalar, self.cut(coordinate, spatial, 1)?);
        }
        features.add("position", scalar, position);

        let bias = operand(ImageOperands::Bias);
        let takes_derivatives = name.ends_with("ImplicitLod") || is_query || bias.is_some();
        if takes_derivatives && matches!(scalar.kind, Kind::Float(_)) {
            for (axis, role) in AXES.into_iter().zip(["dx", "dy"]) {
                let gradient = self.difference(position, scalar, axis, false)?;
                features.add(role, scalar, self.biased(gradient, scalar, bias)?);
            }
        } else if let Some(at) =
            spvforge_ir::grammar::Place::index(ImageOperands::Grad, inst.op, inst.literals)
        {
            for (&gradient, role) in inst.args[at..].iter().zip(["dx", "dy"]) {
                features.add(role, self.scalar_of(gradient)?, self.slot(gradient)?);
            }
        }
        for (role, value) in [
            ("reference", inst.get(Operand::Dref)),
            ("component", inst.get(Operand::Component)),
            ("level", operand(ImageOperands::Lod)),
            ("least level", operand(ImageOperands::MinLod)),
            ("sample", operand(ImageOperands::Sample)),
            ("offset", operand(ImageOperands::ConstOffset).or(operand(ImageOperands::Offset))),
            ("offsets", operand(ImageOperands::ConstOffsets).or(operand(ImageOperands::Offsets))),
        ] {
            if let Some(value) = value {
                features.add(role, self.scalar_of(value)?, self.slot(value)?);
            }
        }
        let kind = Seed(inst.op.is_gather().into()).with(is_query);
        let (result, is_uniform) = (self.fields_of(self.current)?, self.must_be_uniform(image));
        self.finish_with(
            Action::Sample(Box::new(Sample { kind, features: features.list.into(), result, is_uniform })),
            &features.args,
        )
    }

    /// The input, moved by a function of where it is taken. Before legalisation the input may be a value.
    pub(super) fn interpolate(&mut self, inst: Inst<'_>) -> Done {
        let (&input, places) = inst.ext_operands().split_first().ok_or(MISTYPED)?;
        let (scalar, len, mut value) =
            (self.scalar_of(self.current)?, self.slot(self.current)?.len, self.slot(input)?);
        if self.view(input).is_some() {
            let access = Some(self.access(input, None)?).filter(|access| access.fields.len() == len as usize);
            value = self.inner(Action::Load(access.ok_or(MISTYPED)?), len, &[value])?;
        }
        let mut features = Features { args: Slots::from_elem(self.constant(0), 1), list: Vec::new() };
        for &place in places {
            features.add("place", self.scalar_of(place)?, self.slot(place)?);
        }
        let (kind, result) = (Seed(inst.instruction().into()), Access::of_scalars(scalar, 1, 0).fields);
        let shift = Sample { kind, features: features.list.into(), result, is_uniform: false };
        let shift = self.inner(Action::Sample(shift.into()), 1, &features.args)?;
        self.finish_with(each(lanewise(Function::Core(Op::FAdd), 2, scalar)?), &[value, shift])
    }

    /// The level of detail is the logarithm of the gradients' length, so a bias scales them.
    fn biased(&mut self, gradient: Slot, scalar: Scalar, bias: Option<Id>) -> Result<Slot, Stop> {
        let Some(bias) = bias else { return Ok(gradient) };
        let (of_bias, bias) = (self.scalar_of(bias)?, self.slot(bias)?);
        let bias =
            self.inner(super::numbers::convert_float(of_bias, scalar, Default::default())?, 1, &[bias])?;
        let factor = self.inner(each(lanewise(Function::Glsl(Glsl::Exp2), 1, scalar)?), 1, &[bias])?;
        self.inner(each(lanewise(Function::Core(Op::FMul), 2, scalar)?), gradient.len, &[gradient, factor])
    }
}

fn dimensions(dim: Dim) -> u32 {
    match dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}
