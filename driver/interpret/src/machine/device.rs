//! Instructions whose meaning is the device's.
//!
//! A pure one gives a seeded function of its operands. One with an effect puts its operands in the trace, where they
//! are compared, and gives seeded values.

use super::Machine;
use super::groups::groups_of;
use crate::cell::{Cell, Kind, Scalar, VARYING};
use crate::compute::Span;
use crate::fault::{Lane, Stop};
use crate::memory::Home;
use crate::program::Port;
use crate::program::steps::{Device, DeviceOperand};
use crate::random::Seed;
use crate::trace::{Deed, Value};

const LONGEST_TEXT: u64 = 4096;

type Operands = Vec<(Scalar, Cell)>;

/// `None` if an operand is not quite sure.
fn digest(seed: Seed, operands: &Operands) -> Option<Seed> {
    operands.iter().try_fold(seed, |seed, (_, cell)| {
        cell.known().filter(|_| cell.slack == 0.0).map(|bits| seed.with(bits))
    })
}

impl Machine<'_, '_> {
    pub(super) fn device(
        &mut self,
        device: &Device,
        result: Span,
        args: &[Span],
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let kind = self.inputs.choice.seed.with(device.kind.0);
        for members in groups_of(lanes, if device.is_collective { self.task.launch.subgroup_size } else { 1 })
        {
            let mut together = Some(kind);
            let mut seeds = smallvec::SmallVec::<[Option<Seed>; 4]>::new();
            for &lane in members {
                self.site.lane = lane;
                let operands = self.operands(device, args)?;
                if device.is_effect {
                    seeds.push(Some(self.effect(device, kind.with(lane), args, operands)?));
                } else {
                    together = together.and_then(|seed| {
                        digest(if device.is_collective { seed.with(lane) } else { seed }, &operands)
                    });
                }
            }
            for (number, &lane) in members.iter().enumerate() {
                let own = together.map(|seed| if device.is_collective { seed.with(lane) } else { seed });
                let seed = seeds.get(number).copied().unwrap_or(own);
                for ((field, component), at) in device.result.iter().zip(0_u32..).zip(result.of(lane)) {
                    self.cells[at] =
                        seed.map_or(Cell::UNDEFINED, |seed| self.invent(seed.with(component), field.scalar));
                }
            }
        }
        Ok(())
    }

    fn invent(&mut self, seed: Seed, scalar: Scalar) -> Cell {
        match scalar.kind {
            Kind::Handle => Cell::new(seed.0, VARYING),
            _ => self.inputs.remembered(seed, scalar, |inputs| inputs.source(seed, scalar, true)),
        }
    }

    /// Of the present invocation, with what its pointers point to.
    fn operands(&mut self, device: &Device, args: &[Span]) -> Result<Operands, Stop> {
        let (lane, by, mut operands) = (self.site.lane, self.site.into(), Operands::new());
        for (operand, &arg) in device.operands.iter().zip(args) {
            match operand {
                DeviceOperand::Value(fields) => {
                    operands.extend(
                        fields.iter().map(|field| field.scalar).zip(self.cells[arg.of(lane)].iter().copied()),
                    );
                }
                DeviceOperand::Pointer { access, .. } => {
                    let place = self.locate(self.get(arg, lane), access.extent)?;
                    // Where a module keeps its own objects is its own affair.
                    let address =
                        place.map(|place| if matches!(place.home, Home::Host) { place.address } else { 0 });
                    operands.push((Scalar::HANDLE, address.map_or(Cell::UNDEFINED, Cell::constant)));
                    for field in access.fields.iter().filter(|field| field.scalar.kind != Kind::Pointer) {
                        let cell = place.map(|place| {
                            self.memory.read(self.inputs, place, field.offset, field.scalar, by)
                        });
                        operands.push((field.scalar, cell.unwrap_or(Cell::UNDEFINED)));
                    }
                }
                DeviceOperand::Text => {
                    let (start, mut text) = (self.get(arg, lane), Seed(0));
                    for at in 0..LONGEST_TEXT {
                        let Some(place) = self.locate(start, at + 1)? else { break };
                        match self.memory.read(self.inputs, place, at, Scalar::int(8), by).bits {
                            0 => break,
                            character => text = text.with(character),
                        }
                    }
                    operands.push((Scalar::HANDLE, Cell::constant(text.0)));
                }
            }
        }
        if let (true, [DeviceOperand::Value(first), DeviceOperand::Value(second), ..]) =
            (device.is_commutative, &*device.operands)
        {
            let (one, rest) = operands.split_at(first.len());
            if one
                .iter()
                .map(|(_, cell)| cell.bits)
                .gt(rest[..second.len()].iter().map(|(_, cell)| cell.bits))
            {
                operands[..first.len() + second.len()].rotate_left(first.len());
            }
        }
        self.charge(2 * operands.len() as u64).map(|()| operands)
    }

    /// Returns the seed of its results.
    fn effect(
        &mut self,
        device: &Device,
        kind: Seed,
        args: &[Span],
        operands: Operands,
    ) -> Result<Seed, Stop> {
        let lane = self.site.lane;
        if !self.is_helper(lane) {
            let value = |(number, (scalar, cell))| Value { port: Port::Operand(number), scalar, cell };
            self.record(
                lane.into(),
                Deed::Device(device.kind),
                self.site.inst,
                (0..).zip(operands).map(value).collect(),
            )?;
        }
        let effects = &mut self.invocations[usize::from(lane)].effects;
        *effects += 1;
        let seed = kind.with(*effects);
        for ((operand, &arg), number) in device.operands.iter().zip(args).zip(1_u64..) {
            let DeviceOperand::Pointer { access, is_written: true } = operand else { continue };
            let place = self.locate(self.get(arg, lane), access.extent)?;
            let Some(place) =
                place.filter(|place| matches!(place.home, Home::Own(_)) || !self.is_helper(lane))
            else {
                continue;
            };
            for (field, component) in access.fields.iter().zip(0_u64..) {
                let cell = self.invent(seed.with(number << 32 | component), field.scalar);
                self.memory.write(self.inputs, place, field.offset, field.scalar, cell, self.site.into());
            }
        }
        Ok(seed)
    }
}
