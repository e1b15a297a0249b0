//! Loads, stores, copies and atomics.

use spvforge_ir::grammar::Op;

use super::Machine;
use crate::cell::{Cell, Scalar, VARYING};
use crate::compute::{Span, select};
use crate::fault::{Hazard, Lane, Stop};
use crate::inputs::ResourceName;
use crate::memory::{By, Home, Place, Word};
use crate::program::steps::{Access, Atomic, Cooperative};
use crate::program::{Field, MATRIX_HOLDERS, Port};
use crate::random::Seed;
use crate::trace::{Deed, Value};

const BAD_WRITE: Stop = Stop::Undefined("writes out of bounds, or through an undefined pointer");
const BAD_VOLATILE_READ: Stop =
    Stop::Undefined("makes a volatile read out of bounds, or through an undefined pointer");

/// A loop that reads one coherent word so often waits for another work-group, which then writes.
const MOST_POLLS: u32 = 2048;

impl Machine<'_, '_> {
    /// Whether the invocations disagree in those bits of the value, which is a hazard.
    #[inline]
    pub(super) fn diverges(&mut self, value: Span, bits: u64, lanes: &[Lane]) -> bool {
        let differs = |&lane: &Lane| {
            (0..value.len).any(|at| {
                (self.cells[value.at(lane, at)].bits ^ self.cells[value.at(lanes[0], at)].bits) & bits != 0
            })
        };
        let diverges = bits != 0 && lanes[1..].iter().any(differs);
        if diverges {
            self.hazard(Hazard::Descriptor);
        }
        diverges
    }

    #[inline]
    fn locate_for(&mut self, access: &Access, pointer: Cell) -> Result<Option<Place>, Stop> {
        match self.locate(pointer, access.extent)? {
            Some(place) if pointer.bits & (access.align - 1) != 0 || access.align > place.align => {
                Err(Stop::Undefined("accesses memory that is not aligned as it says"))
            }
            place => Ok(place),
        }
    }

    /// For the present invocation. It gives undefined values if it is out of bounds.
    #[inline]
    pub(super) fn read_into(&mut self, access: &Access, pointer: Cell, first: usize) -> Result<(), Stop> {
        let Some(place) = self.locate_for(access, pointer)? else {
            if access.is_volatile {
                // It is an effect, and none can be named.
                return Err(BAD_VOLATILE_READ);
            }
            self.hazard(Hazard::Read);
            self.cells[first..][..access.fields.len()].fill(Cell::UNDEFINED);
            return Ok(());
        };
        for (field, at) in access.fields.iter().zip(first..) {
            self.cells[at] =
                self.memory.read(self.inputs, place, field.offset, field.scalar, self.site.into());
        }
        if self.is_contested(access, place) {
            self.cells[first..][..access.fields.len()].fill(Cell::UNDEFINED);
        } else if access.is_coherent && self.task.traces_volatile {
            self.poll(access, place, first);
        }
        if access.is_volatile || place.is_volatile { self.note_volatile(place, None) } else { Ok(()) }
    }

    /// Outside the interlock, an overlapping fragment may be using the same texel or coherent memory.
    #[inline]
    fn is_contested(&self, access: &Access, place: Place) -> bool {
        self.task.entry.has_interlock
            && self.invocations[usize::from(self.site.lane)].crossings != 1
            && self
                .inputs
                .resource_at(place.address)
                .is_some_and(|(name, _)| access.is_coherent || *name == ResourceName::Texels)
    }

    /// After a long wait, coherent memory that this run has not written holds other values.
    #[cold]
    fn poll(&mut self, access: &Access, place: Place, first: usize) {
        let (address, polls) = self.polled;
        if polls < MOST_POLLS {
            self.polled = (place.address, if address == place.address { polls + 1 } else { 0 });
            return;
        }
        for (field, at) in access.fields.iter().zip(first..) {
            if self.memory.last_write(self.inputs, place, field.offset, field.scalar).is_none() {
                let key = self.inputs.choice.seed.with_text("awaited").with(place.address + field.offset);
                self.cells[at] = self
                    .inputs
                    .remembered(key, field.scalar, |inputs| inputs.source(key, field.scalar, true));
            }
        }
    }

    /// Where the present invocation may write. A helper writes only its own memory.
    #[inline]
    pub(super) fn target(&mut self, access: &Access, pointer: Cell) -> Result<Option<Place>, Stop> {
        let place = self.locate_for(access, pointer)?;
        match place.map(|place| place.home) {
            Some(Home::Own(_)) => Ok(place),
            _ if self.is_helper(self.site.lane) => Ok(None),
            _ => place.ok_or(BAD_WRITE).map(Some),
        }
    }

    #[inline]
    fn write_from(&mut self, access: &Access, pointer: Cell, first: usize) -> Result<(), Stop> {
        let Some(place) = self.target(access, pointer)? else { return Ok(()) };
        let is_contested = self.is_contested(access, place);
        for (field, at) in access.fields.iter().zip(first..) {
            let cell = if is_contested { Cell::UNDEFINED } else { self.cells[at] };
            self.memory.write(self.inputs, place, field.offset, field.scalar, cell, self.site.into());
        }
        if access.is_volatile || place.is_volatile {
            self.note_volatile(place, Some((access, first)))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn note_volatile(&mut self, place: Place, written: Option<(&Access, usize)>) -> Result<(), Stop> {
        if !self.task.traces_volatile || self.is_helper(self.site.lane) {
            return Ok(());
        }
        let address = if matches!(place.home, Home::Host) { place.address } else { 0 };
        let (deed, values) = match written {
            None => (Deed::VolatileRead(address), Vec::new()),
            Some((access, first)) => {
                let value = |(number, (field, &cell)): (u32, (&Field, _))| Value {
                    port: Port::Operand(number),
                    scalar: field.scalar,
                    cell,
                };
                let values = (0..).zip(access.fields.iter().zip(&self.cells[first..])).map(value);
                (
                    Deed::VolatileWrite(address),
                    values.filter(|value| value.scalar != self.task.program.types.pointer).collect(),
                )
            }
        };
        self.record(self.site.lane.into(), deed, self.site.inst, values)
    }

    pub(super) fn load(
        &mut self,
        access: &Access,
        result: Span,
        pointer: Span,
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let diverges = self.diverges(pointer, access.uniform_bits, lanes);
        for &lane in lanes {
            self.site.lane = lane;
            self.read_into(access, self.get(pointer, lane), result.of(lane).start)?;
            if diverges {
                self.cells[result.of(lane)].fill(Cell::UNDEFINED);
            }
        }
        Ok(())
    }

    fn check_uniform(&mut self, access: &Access, pointer: Span, lanes: &[Lane]) -> Result<(), Stop> {
        if self.diverges(pointer, access.uniform_bits, lanes) {
            Err(Stop::Undefined(Hazard::Descriptor.deed()))
        } else {
            Ok(())
        }
    }

    pub(super) fn store(
        &mut self,
        access: &Access,
        pointer: Span,
        value: Span,
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        self.check_uniform(access, pointer, lanes)?;
        lanes.iter().try_for_each(|&lane| {
            self.site.lane = lane;
            self.write_from(access, self.get(pointer, lane), value.of(lane).start)
        })
    }

    pub(super) fn copy_bytes(&mut self, target: Cell, source: Cell, bytes: u64) -> Result<(), Stop> {
        if bytes == 0 {
            return Ok(());
        }
        let (to, from) = (self.locate(target, bytes)?.ok_or(BAD_WRITE)?, self.locate(source, bytes)?);
        if target.bits != source.bits && target.bits.abs_diff(source.bits) < bytes {
            return Err(Stop::Undefined("copies between places that overlap"));
        }
        self.charge(bytes / 2)?;
        if from.is_none() {
            self.hazard(Hazard::Read);
        }
        let (by, mut at) = (self.site.into(), 0);
        while at < bytes {
            let is_word = |place: Place| (place.offset + at).is_multiple_of(4) && at + 4 <= bytes;
            if let Some(from) = from.filter(|&from| is_word(from) && is_word(to)) {
                // Nothing says what a word that is only copied holds.
                let scalar = self.inputs.choice.seed.pick(&[Scalar::WORD, Scalar::FLOAT]);
                let word: Word = self.memory.read_word(self.inputs, from, at, scalar, u32::MAX, by);
                self.memory.write_word(
                    self.inputs,
                    to,
                    at,
                    if word.slack > 0.0 { Scalar::FLOAT } else { Scalar::WORD },
                    (word, u32::MAX),
                    by,
                );
                at += 4;
            } else {
                let byte = from.map_or(Cell::UNDEFINED, |from| {
                    self.memory.read(self.inputs, from, at, Scalar::int(8), by)
                });
                self.memory.write(self.inputs, to, at, Scalar::int(8), byte, by);
                at += 1;
            }
        }
        Ok(())
    }

    /// The first invocation copies for all.
    pub(super) fn copy_for_group(
        &mut self,
        bytes: u64,
        scatters: bool,
        event: Span,
        args: &[Span],
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let operands: [Cell; 4] = std::array::from_fn(|at| self.get(args[at], lanes[0]));
        let [target, source, count, stride] = operands.map(Cell::known);
        let (Some(target), Some(source), Some(count), Some(stride)) = (target, source, count, stride) else {
            return Err(BAD_WRITE);
        };
        for element in 0..count {
            let at =
                |start: u64, is_spread| {
                    Cell::constant(start.wrapping_add(
                        element.wrapping_mul(bytes).wrapping_mul(if is_spread { stride } else { 1 }),
                    ))
                };
            self.charge(1)?;
            self.copy_bytes(at(target, scatters), at(source, !scatters), bytes)?;
        }
        lanes.iter().for_each(|&lane| self.cells[event.of(lane)].fill(Cell::constant(1)));
        Ok(())
    }

    pub(super) fn cooperative(
        &mut self,
        matrix: &Cooperative,
        result: Span,
        args: &[Span],
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let (stored, access) = (args.get(2), &matrix.access);
        for &lane in lanes {
            self.site.lane = lane;
            let (start, stride) = (self.get(args[0], lane).known(), self.get(args[1], lane).known());
            let share = stored.unwrap_or(&result).of(lane);
            for (number, at) in (u64::from(lane) % MATRIX_HOLDERS * share.len() as u64..).zip(share) {
                let (row, column) = (number / matrix.columns % matrix.rows, number % matrix.columns);
                let (major, minor) = if matrix.is_column_major { (column, row) } else { (row, column) };
                let address = start.zip(stride).map(|(start, stride)| {
                    start
                        .wrapping_add(major.wrapping_mul(stride).wrapping_mul(matrix.unit))
                        .wrapping_add(minor * access.extent)
                });
                let pointer = address.map_or(Cell::UNDEFINED, Cell::constant);
                if stored.is_some() {
                    self.write_from(access, pointer, at)?
                } else {
                    self.read_into(access, pointer, at)?
                }
            }
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        atomic: &Atomic,
        result: Span,
        args: &[Span],
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        self.check_uniform(&atomic.access, args[0], lanes)?;
        for &lane in lanes {
            self.site.lane = lane;
            self.cells[result.of(lane)].fill(Cell::UNDEFINED);
            let pointer = self.get(args[0], lane);
            let place = match atomic.op {
                _ if self.is_helper(lane) => None,
                Op::AtomicLoad => self.locate(pointer, atomic.access.extent)?,
                _ => self.target(&atomic.access, pointer)?,
            };
            let Some(place) = place else {
                if !self.is_helper(lane) {
                    self.hazard(Hazard::Read);
                }
                continue;
            };
            self.trace.atomic_order = Seed(self.trace.atomic_order).with(lane).0;
            self.trace.atomic_counts = self.trace.atomic_counts.wrapping_add(Seed(0).with(lane).0);
            for (component, field) in atomic.access.fields.iter().enumerate() {
                let operand = |at: usize| {
                    args.get(at).map_or(Cell::default(), |arg| self.cells[arg.at(lane, component)])
                };
                let old = self.exchange(atomic, place, field.offset, field.scalar, [operand(1), operand(2)]);
                if component < result.len {
                    self.cells[result.at(lane, component)] = old;
                }
            }
        }
        Ok(())
    }

    /// Returns what was there.
    fn exchange(
        &mut self,
        atomic: &Atomic,
        place: Place,
        at: u64,
        scalar: Scalar,
        [value, comparator]: [Cell; 2],
    ) -> Cell {
        // A store of part of a word, which a family makes of these two, is no access to the rest.
        let touched = match atomic.op {
            Op::AtomicAnd => !value.bits,
            Op::AtomicOr => value.bits | value.undefined,
            _ => u64::MAX,
        };
        let by = By { site: self.site, atomic: Some(atomic.op), touched };
        let old = self.memory.read(self.inputs, place, at, scalar, by);
        let mut new = match (atomic.op, &atomic.combine) {
            (_, Some(combine)) => self.arithmetic.combine(combine, old, value),
            (Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak, _) => {
                let is_equal = old
                    .known()
                    .zip(comparator.known())
                    .map(|(old, wanted)| Cell::new((old == wanted).into(), VARYING));
                select(is_equal.unwrap_or(Cell::UNDEFINED), value, old)
            }
            _ => value,
        };
        let is_unordered = self.task.leniency.is_some_and(|leniency| leniency.reorders_atomics);
        if is_unordered {
            let last = self
                .memory
                .last_write(self.inputs, place, at, scalar)
                .filter(|last| last.site.lane != self.site.lane);
            let commutes = |last| atomic.combine.is_some() && scalar.format().is_none() && last == atomic.op;
            if last.and_then(|last| last.atomic).is_some_and(|last| !commutes(last)) {
                new = Cell::UNDEFINED;
            }
        }
        if atomic.op != Op::AtomicLoad {
            self.memory.write(self.inputs, place, at, scalar, new, by);
        }
        match atomic.op {
            _ if is_unordered => Cell::UNDEFINED,
            Op::AtomicFlagTestAndSet => {
                Cell { bits: (old.bits != 0).into(), undefined: (old.undefined != 0).into(), ..old }
            }
            _ => Cell { origin: old.origin.max(VARYING), ..old },
        }
    }
}
