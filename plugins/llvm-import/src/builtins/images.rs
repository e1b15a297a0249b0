//! Reading, writing and measuring images.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{AccessQualifier, Capability, Dim, ImageOperands, Op};

use super::{Call, MISMATCH, expect};
use crate::spirv::{Image, Kind, Ty, VERSION_1_4, Val};

/// `CLK_R` and `CLK_SNORM_INT8`, where SPIR-V counts from zero.
const FIRST_CHANNEL_ORDER: u64 = 0x10B0;
const FIRST_CHANNEL_TYPE: u64 = 0x10D0;

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let Some((verb, rest)) = call.name.split_once("_image") else { return Ok(None) };
    let Some(&image @ Val { ty: Ty::Image(kind), .. }) = call.arguments.first() else { return Ok(None) };
    let access = Access { call, image, kind };
    let (scalar, extension) = match rest {
        "f" => (Ty::float(32), ImageOperands::None),
        "h" => (Ty::float(16), ImageOperands::None),
        "i" => (Ty::INT, ImageOperands::SignExtend),
        "ui" => (Ty::INT, ImageOperands::ZeroExtend),
        _ if verb == "get" => return access.query(rest),
        _ => return Ok(None),
    };
    let can_say_sign = extension != ImageOperands::None && call.w.try_version(VERSION_1_4);
    let operands = if can_say_sign { extension } else { ImageOperands::None };
    let texel = scalar.with_lanes(if kind.is_depth { 1 } else { 4 });
    match verb {
        "read" => access.read(texel, operands).map(Some),
        "write" => access.write(texel, operands).map(Some),
        _ => Ok(None),
    }
}

struct Access<'a> {
    call: &'a Call<'a>,
    image: Val,
    kind: Image,
}

/// The optional mask of an instruction, and the operands that it announces.
fn optional(mask: ImageOperands, operands: &[Val]) -> Vec<u32> {
    (mask != ImageOperands::None)
        .then_some(mask.0)
        .into_iter()
        .chain(operands.iter().map(|one| one.id))
        .collect()
}

impl Access<'_> {
    fn coordinate(&self, value: Val, may_be_float: bool) -> Result<Val> {
        let lanes = (self.kind.dimensions() + u32::from(self.kind.is_arrayed)).next_power_of_two();
        let is_float = may_be_float && value.ty.scalar() == Ty::float(32);
        expect(value.ty.lanes() == lanes && (is_float || value.ty.scalar() == Ty::INT)).map(|()| value)
    }

    fn read(&self, texel: Ty, mask: ImageOperands) -> Result<Val> {
        let Self { call, image, kind } = *self;
        ensure!(kind.access != AccessQualifier::WriteOnly, "the image cannot be read");
        let (coordinate, optional) = match call.arguments[1..] {
            [sampler @ Val { ty: Ty::Sampler, .. }, coordinate, ref level @ ..] => {
                return self.sample(texel, mask, sampler, self.coordinate(coordinate, true)?, level);
            }
            [coordinate] if !kind.is_multisampled => (coordinate, optional(mask, &[])),
            [coordinate, sample] if kind.is_multisampled && sample.ty == Ty::INT => {
                (coordinate, optional(mask | ImageOperands::Sample, &[sample]))
            }
            _ => bail!(MISMATCH),
        };
        Ok(call.w.emit_around(
            Op::ImageRead,
            texel,
            &[],
            &[image, self.coordinate(coordinate, false)?],
            &optional,
        ))
    }

    /// `level` is empty, a level of detail, or two gradients.
    fn sample(
        &self,
        texel: Ty,
        mask: ImageOperands,
        sampler: Val,
        coordinate: Val,
        level: &[Val],
    ) -> Result<Val> {
        let w = self.call.w;
        expect(
            !self.kind.is_multisampled
                && self.kind.dim != Dim::Buffer
                && level.iter().all(|one| one.ty.is(Kind::Float)),
        )?;
        let optional = match level {
            [] => optional(mask | ImageOperands::Lod, &[w.zero(Ty::float(32))]),
            [lod] if lod.ty.lanes() == 1 => optional(mask | ImageOperands::Lod, level),
            [dx, dy] if dx.ty == dy.ty => {
                // OpenCL C pads three lanes to four.
                let trimmed = [*dx, *dy]
                    .map(|one| if one.ty.lanes() == 4 { w.shuffle(one, one, &[0, 1, 2]) } else { one });
                optional(mask | ImageOperands::Grad, &trimmed)
            }
            _ => bail!(MISMATCH),
        };
        if !level.is_empty() {
            w.require(Capability::ImageMipmap);
        }
        let sampled = w.op(Op::SampledImage, Ty::SampledImage(self.kind), &[self.image, sampler]);
        let four = w.emit_around(
            Op::ImageSampleExplicitLod,
            texel.with_lanes(4),
            &[],
            &[sampled, coordinate],
            &optional,
        );
        Ok(if self.kind.is_depth { w.lane(four, 0) } else { four })
    }

    fn write(&self, texel: Ty, mask: ImageOperands) -> Result<Val> {
        ensure!(self.kind.access != AccessQualifier::ReadOnly, "the image cannot be written");
        let &[image, coordinate, ref level @ .., value] = &self.call.arguments[..] else { bail!(MISMATCH) };
        expect(value.ty == texel && level.len() <= 1 && level.iter().all(|one| one.ty == Ty::INT))?;
        // The first level goes without saying, and spirv-val does not know that OpenCL lets a write name any.
        let level = if level.iter().all(|one| one.literal() == Some(0)) { &[] } else { level };
        if !level.is_empty() {
            self.call.w.require(Capability::ImageMipmap);
        }
        let mask = if level.is_empty() { mask } else { mask | ImageOperands::Lod };
        let operands =
            [vec![image.id, self.coordinate(coordinate, false)?.id, value.id], optional(mask, level)];
        Ok(self.call.w.effect(Op::ImageWrite, &operands.concat()))
    }

    fn query(&self, name: &str) -> Result<Option<Val>> {
        let Self { call, kind, .. } = *self;
        let (w, [image], dimensions) = (call.w, call.arguments()?, kind.dimensions());
        let plain = |op| w.op(op, Ty::INT, &[image]);
        let sizes = || {
            let ty = Ty::INT.with_lanes(dimensions + u32::from(kind.is_arrayed));
            match kind.dim == Dim::Buffer || kind.is_multisampled {
                true => w.op(Op::ImageQuerySize, ty, &[image]),
                false => w.op(Op::ImageQuerySizeLod, ty, &[image, w.int(0)]),
            }
        };
        Ok(Some(match name {
            "_width" => w.lane(sizes(), 0),
            "_height" if dimensions >= 2 => w.lane(sizes(), 1),
            "_depth" if dimensions == 3 => w.lane(sizes(), 2),
            "_array_size" if kind.is_arrayed => w.resize(w.size_type(), w.lane(sizes(), dimensions), false),
            "_dim" if dimensions >= 2 => {
                let sizes = sizes();
                w.shuffle(sizes, w.zero(sizes.ty), if dimensions == 2 { &[0, 1] } else { &[0, 1, 2, 3] })
            }
            "_channel_order" => w.binary_with(Op::IAdd, plain(Op::ImageQueryOrder), FIRST_CHANNEL_ORDER),
            "_channel_data_type" => w.binary_with(Op::IAdd, plain(Op::ImageQueryFormat), FIRST_CHANNEL_TYPE),
            "_num_mip_levels" if kind.dim != Dim::Buffer => plain(Op::ImageQueryLevels),
            "_num_samples" if kind.is_multisampled => plain(Op::ImageQuerySamples),
            _ => return Ok(None),
        }))
    }
}
