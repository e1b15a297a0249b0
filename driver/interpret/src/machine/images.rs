//! Samples, texels and sizes.

use spvforge_arithmetic::Format;
use spvforge_ir::grammar::ImageFormat;

use super::Machine;
use crate::cell::{Cell, Kind, Scalar, VARYING};
use crate::compute::Span;
use crate::fault::{Hazard, Lane, Stop};
use crate::inputs::ResourceName;
use crate::program::steps::Sample;
use crate::random::Seed;
use crate::trace::Deed;

/// What a sample is a function of.
struct Query {
    seed: Seed,
    /// Each float with its slack and its own seed.
    floats: smallvec::SmallVec<[(Seed, f64, f64); 12]>,
}

impl Machine<'_, '_> {
    /// A smooth function of the floats, as a filtered texture is, so that their slack carries over.
    pub(super) fn sample(&mut self, sample: &Sample, result: Span, args: &[Span], lanes: &[Lane]) {
        let diverges = sample.is_uniform && self.diverges(args[0], u64::MAX, lanes);
        // Some trials' textures have areas of exactly 0 and 1.
        let amplitude = self.inputs.choice.seed.with_text("contrast").pick(&[0.5, 0.5, 0.8]);
        for &lane in lanes {
            let Some(query) = self.query(sample, args, lane).filter(|_| !diverges) else {
                self.cells[result.of(lane)].fill(Cell::UNDEFINED);
                continue;
            };
            // A sparse sample's first field is its code of residency.
            for ((field, channel), at) in sample.result.iter().zip(0_u32..).zip(result.of(lane)) {
                let seed = query.seed.with(channel);
                self.cells[at] = match field.scalar.kind {
                    Kind::Float(format) => {
                        let weight = |role: Seed| 1.0 + 2.0 * seed.with(role.0).fraction();
                        let phase: f64 =
                            query.floats.iter().map(|&(role, value, _)| weight(role) * value).sum();
                        let value = (0.5 + amplitude * (7.0 * seed.fraction() + phase).sin()).clamp(0.0, 1.0);
                        let slack: f64 =
                            query.floats.iter().map(|&(role, _, slack)| weight(role) * slack).sum();
                        let slack = if slack > 0.0 { slack + format.epsilon() } else { 0.0 };
                        Cell { slack: slack as f32, ..Cell::new(format.encode(value), VARYING) }
                    }
                    _ if query.floats.iter().any(|&(_, _, slack)| slack > 0.0) => Cell::UNDEFINED,
                    _ => {
                        let seed = query
                            .floats
                            .iter()
                            .fold(seed, |seed, &(_, value, _)| seed.with((value + 0.0).to_bits()));
                        Cell::new(self.inputs.draw(seed, field.scalar, false), VARYING)
                    }
                };
            }
            self.trace.cost += 8 * result.len as u64;
        }
    }

    /// `None` if an operand is undefined or not finite.
    fn query(&self, sample: &Sample, args: &[Span], lane: Lane) -> Option<Query> {
        let seed = self.inputs.choice.seed.with(sample.kind.0);
        let seed = self.cells[args[0].of(lane)]
            .iter()
            .try_fold(seed, |seed, handle| Some(seed.with(handle.known()?)))?;
        let mut query = Query { seed, floats: Default::default() };
        for (feature, arg) in sample.features.iter().zip(&args[1..]) {
            for (cell, component) in self.cells[arg.of(lane)].iter().zip(0_u32..) {
                let (role, value) = (feature.role.with(component), feature.scalar.number(cell.known()?));
                match feature.scalar.kind {
                    Kind::Float(_) => {
                        query.floats.push((role, value.is_finite().then_some(value)?, cell.slack.into()))
                    }
                    _ if feature.is_additive && value == 0.0 => {}
                    _ => query.seed = query.seed.with(role.0).with(value.to_bits()),
                }
            }
        }
        Some(query)
    }

    pub(super) fn texel(
        &mut self,
        coordinates: usize,
        is_uniform: bool,
        result: Span,
        args: &[Span],
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        if is_uniform && self.diverges(args[0], u64::MAX, lanes) {
            return Err(Stop::Undefined(Hazard::Descriptor.deed()));
        }
        for &lane in lanes {
            let mut place = [Cell::default(); 4];
            place
                .iter_mut()
                .zip(&self.cells[args[1].of(lane)])
                .take(coordinates)
                .for_each(|(to, &from)| *to = from);
            place[3] = args.get(2).map_or(place[3], |&sample| self.get(sample, lane));
            self.cells[result.at(lane, 0)] = match self.get(args[0], lane).known() {
                Some(image) if place.iter().all(|cell| cell.undefined == 0 && cell.slack == 0.0) => {
                    let address = self.inputs.texel(image, place.map(|cell| cell.bits as i32))?;
                    let is_volatile =
                        |(name, _): (&ResourceName, _)| self.task.program.volatile_images.contains(name);
                    if self.task.traces_volatile
                        && !self.is_helper(lane)
                        && self.inputs.resource_at(image).is_some_and(is_volatile)
                    {
                        self.record(lane.into(), Deed::VolatileTexel(address), self.site.inst, Vec::new())?;
                    }
                    Cell::new(address, VARYING)
                }
                _ => Cell::UNDEFINED,
            };
        }
        Ok(())
    }

    /// So a texel that is read back need not be what was written.
    pub(super) fn quantise(&mut self, format: ImageFormat, scalar: Scalar, result: Span, texel: Span) {
        let name = format.name().unwrap_or_default();
        for (at, from) in result.of(self.site.lane).zip(texel.of(self.site.lane)) {
            let cell = Cell { origin: self.cells[from].origin.max(VARYING), ..self.cells[from] };
            self.cells[at] = match (scalar.format(), cell.known()) {
                (Some(own), Some(bits)) if format != ImageFormat::Unknown && !name.ends_with("32f") => {
                    let (value, least) = (own.decode(bits), if name.ends_with("Snorm") { -1.0 } else { 0.0 });
                    let (kept, step) = match name.ends_with('f') {
                        true => (Format::HALF.nearest(value), value.abs() * Format::HALF.epsilon()),
                        false => ((value.clamp(least, 1.0) * 255.0).round_ties_even() / 255.0, 1.0 / 255.0),
                    };
                    let slack = if cell.slack > 0.0 { cell.slack + step as f32 } else { 0.0 };
                    Cell { bits: own.encode(kept), slack, ..cell }
                }
                _ => cell,
            };
        }
    }

    pub(super) fn image_size(&mut self, image: Cell, level: Option<Cell>, dimensions: usize, result: Span) {
        let known = image.known().zip(level.map_or(Some(0), Cell::known).filter(|&level| level < 16));
        for (axis, at) in result.of(self.site.lane).enumerate() {
            self.cells[at] = known.map_or(Cell::UNDEFINED, |(image, level)| {
                let size =
                    self.inputs.choice.seed.with(image).with(axis as u64).pick(&[5, 8, 16, 33, 64, 100]);
                Cell::new(if axis < dimensions { (size >> level).max(1) } else { size }, VARYING)
            });
        }
    }
}
