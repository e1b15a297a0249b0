//! How a stage starts and ends: its arguments, inputs, built-ins and outputs.

use spvforge_ir::grammar::{BuiltIn, ExecutionModel, StorageClass};

use super::objects::{Object, Storage};
use super::{Invocation, Machine};
use crate::cell::{CONSTANT, Cell, Scalar, VARYING};
use crate::compute::Span;
use crate::fault::{Lane, Site, Stop};
use crate::inputs::{Declared, ResourceName};
use crate::program::steps::Access;
use crate::program::{Initial, Parameter, Port};
use crate::trace::{Deed, Value};

/// Of a kernel's argument in local memory.
const LOCAL_BYTES: u64 = 8192;

impl Machine<'_, '_> {
    /// Calls the entry point for a group's invocations, and returns them.
    pub(super) fn start(&mut self, group: [u32; 3]) -> Result<Vec<Lane>, Stop> {
        let (task, lanes) = (self.task, Vec::from_iter(0..self.lane_count() as Lane));
        let invocation = |&lane: &Lane| Invocation {
            is_helper: lane >= task.launch.first_helper,
            ..Invocation::default()
        };
        (self.group, self.invocations) = (group, lanes.iter().map(invocation).collect());
        for (object, global) in self.objects.iter_mut().zip(&task.program.globals) {
            if !matches!(global.class, StorageClass::CrossWorkgroup | StorageClass::UniformConstant) {
                *object = Object::UNMADE;
            }
        }
        self.memory.races.barrier(&lanes, false);
        for &output in task
            .entry
            .outputs
            .iter()
            .filter(|&&output| !matches!(task.program.globals[output].initial, Initial::Undefined))
        {
            self.make_global(output)?;
        }
        self.call(task.entry.function, Span::default(), &[], &lanes)?;
        let slots = &task.program.functions[task.entry.function as usize].parameters;
        for ((parameter, &slot), number) in task.entry.parameters.iter().zip(slots).zip(0..) {
            self.pass_argument(parameter, ResourceName::Argument(number), self.span(slot), &lanes)?;
        }
        Ok(lanes)
    }

    fn pass_argument(
        &mut self,
        parameter: &Parameter,
        name: ResourceName,
        to: Span,
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let pointer = match parameter {
            Parameter::Value(fields) => {
                let access = Access::of(fields.clone());
                let declared = Declared { bytes: access.extent, tail_stride: None, ..Declared::ENDLESS };
                let pointer = Cell::constant(self.inputs.resource(&name, Some(declared))?);
                return lanes
                    .iter()
                    .try_for_each(|&lane| self.read_into(&access, pointer, to.of(lane).start));
            }
            Parameter::Pointer { class: StorageClass::Workgroup, .. } if self.task.entry.model.is_some() => {
                let object = self.add_object(LOCAL_BYTES, StorageClass::Workgroup)?;
                self.pointer_to(object)
            }
            &Parameter::Pointer { may_alias, .. } => Cell::new(
                self.inputs.resource(&name, Some(Declared { may_alias, ..Declared::ENDLESS }))?,
                VARYING,
            ),
        };
        lanes.iter().for_each(|&lane| self.cells[to.at(lane, 0)] = pointer);
        Ok(())
    }

    pub(super) fn fill_input(&mut self, number: usize) -> Result<(), Stop> {
        let global = &self.task.program.globals[number];
        let ports = global.ports(&self.task.program.types, self.is_arrayed_input(global))?;
        self.charge((4 * ports.len() * self.lane_count()) as u64)?;
        for lane in 0..self.lane_count() as Lane {
            let (place, by) = (self.start_of(number, lane), Site { lane, ..self.site }.into());
            for &(port, field) in ports.iter() {
                let fixed = match port {
                    Port::BuiltIn { built_in, component, .. } => {
                        self.built_in(built_in, component as usize, field.scalar, lane)
                    }
                    _ => None,
                };
                let cell = fixed.unwrap_or_else(|| self.input(port, field.scalar, lane));
                self.memory.write(self.inputs, place, field.offset, field.scalar, cell, by);
            }
        }
        Ok(())
    }

    pub(super) fn update_built_in(&mut self, built_in: BuiltIn) -> Result<(), Stop> {
        for (number, global) in self.task.program.globals.iter().enumerate() {
            if global.placement.built_in == Some(built_in.0)
                && !matches!(self.objects[number].storage, Storage::Unmade)
            {
                self.fill_input(number)?;
            }
        }
        Ok(())
    }

    /// A fragment's floats lie on a slightly curved surface, and all invocations of a patch see the same.
    fn input(&mut self, port: Port, scalar: Scalar, lane: Lane) -> Cell {
        let (choice, entry) = (self.inputs.choice, self.task.entry);
        let name = choice.seed.with(std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, port));
        let is_fragment = entry.is(ExecutionModel::Fragment);
        let key = match port {
            Port::BuiltIn { built_in: BuiltIn::TessCoord, .. } => name.with(lane),
            _ if is_fragment || entry.shares_outputs() || entry.group_size.is_some() => name,
            _ => name.with(lane),
        };
        let base = self.inputs.remembered(key, scalar, |inputs| inputs.source(key, scalar, false));
        let Some(format) = scalar.format().filter(|_| is_fragment && lane != 0) else { return base };
        let slope = |term: u8| choice.style.slope * (key.with(term).fraction() - 0.4);
        let [x, y] = pixel(lane);
        let bits =
            format.encode(format.decode(base.bits) + x * slope(0) + y * slope(1) + x * y * slope(2) / 4.0);
        self.inputs.remembered(key.with(lane).with(lane), scalar, |_| Cell { bits, ..base })
    }

    /// `None` for those that may be anything.
    fn built_in(&self, built_in: BuiltIn, component: usize, scalar: Scalar, lane: Lane) -> Option<Cell> {
        let (launch, seed) = (self.task.launch, self.inputs.choice.seed.with(built_in.0));
        let axis = |values: [u32; 3]| values.get(component).copied().unwrap_or(0);
        let (local, size, subgroup) =
            (axis(launch.local_id(lane)), axis(launch.group_size), u32::from(launch.subgroup_size));
        let index = launch.indexes[usize::from(lane)];
        let place = if self.task.entry.has_tiled_quads { lane.into() } else { index };
        let mask = |bits: u64| if component == 0 { (bits & ((1 << subgroup) - 1)) as u32 } else { 0 };
        let own_bit = 1_u64 << (place % subgroup);
        let value = match built_in {
            BuiltIn::FragCoord if component < 2 => {
                let corner = 2 * seed.with(component as u64).below(seed.pick(&[1, 4, 100]));
                let value = corner as f64 + pixel(lane)[component] + 0.5;
                return Some(Cell::new(scalar.format()?.encode(value), VARYING));
            }
            BuiltIn::HelperInvocation => self.is_helper(lane).into(),
            BuiltIn::LocalInvocationId => local,
            BuiltIn::LocalInvocationIndex => index,
            BuiltIn::InvocationId if self.task.entry.is(ExecutionModel::Geometry) => {
                seed.with(lane).below(self.task.entry.instances.into()) as u32
            }
            BuiltIn::InvocationId => index,
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => size,
            BuiltIn::WorkgroupId => axis(self.group),
            BuiltIn::NumWorkgroups => axis(launch.group_count),
            BuiltIn::GlobalInvocationId => axis(self.group) * size + local,
            BuiltIn::GlobalSize => axis(launch.group_count) * size,
            BuiltIn::GlobalOffset => 0,
            BuiltIn::WorkDim => 3,
            BuiltIn::GlobalLinearId => (0..3).rev().fold(0, |linear, axis| {
                (linear * launch.group_count[axis] + self.group[axis]) * launch.group_size[axis]
                    + launch.local_id(lane)[axis]
            }),
            BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize => subgroup,
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => {
                launch.group_size.iter().product::<u32>().div_ceil(subgroup)
            }
            BuiltIn::SubgroupId => place / subgroup,
            BuiltIn::SubgroupLocalInvocationId => place % subgroup,
            BuiltIn::SubgroupEqMask => mask(own_bit),
            BuiltIn::SubgroupGeMask => mask(!(own_bit - 1)),
            BuiltIn::SubgroupGtMask => mask(!(2 * own_bit - 1)),
            BuiltIn::SubgroupLeMask => mask(2 * own_bit - 1),
            BuiltIn::SubgroupLtMask => mask(own_bit - 1),
            BuiltIn::VertexIndex | BuiltIn::VertexId => {
                seed.below(seed.with(0_u8).pick(&[2, 5, 40])) as u32 + index
            }
            BuiltIn::LaunchIdKHR => {
                seed.with(component as u64).below(4) as u32 + if component == 0 { index } else { 0 }
            }
            BuiltIn::LaunchSizeKHR => 16,
            _ => return None,
        };
        // Where the work-group's size decides it, it may be folded.
        let is_fixed = size == 1 || matches!(built_in, BuiltIn::WorkgroupSize);
        Some(Cell::new(u64::from(value) & scalar.mask(), if is_fixed { CONSTANT } else { VARYING }))
    }

    /// What the invocation has put in the outputs.
    fn outputs(&mut self, lane: Lane) -> Result<Vec<Value>, Stop> {
        let (program, mut values) = (self.task.program, Vec::new());
        for (number, global) in
            program.globals.iter().enumerate().filter(|(_, global)| global.class == StorageClass::Output)
        {
            if matches!(self.objects[number].storage, Storage::Unmade) {
                continue;
            }
            let (place, by) = (self.start_of(number, lane), Site { lane, ..self.site }.into());
            for &(port, field) in global.ports(&program.types, self.task.entry.shares_outputs())?.iter() {
                let cell = self.memory.read(self.inputs, place, field.offset, field.scalar, by);
                if !field.scalar.mask() | cell.undefined != u64::MAX {
                    values.push(Value { port, scalar: field.scalar, cell });
                }
            }
        }
        values.sort_by_key(|value| value.port);
        Ok(values)
    }

    pub(super) fn emit_vertex(&mut self, stream: Cell) -> Result<(), Stop> {
        let mut values = self.outputs(self.site.lane)?;
        values.push(Value { port: Port::Operand(0), scalar: Scalar::WORD, cell: stream });
        for &output in &self.task.entry.outputs {
            self.forget(self.pointer_to(output));
        }
        self.record(self.site.lane.into(), Deed::Vertex, self.site.inst, values)
    }

    /// `result` is what an exported function returns.
    pub(super) fn end(&mut self, lane: Lane, discards: bool, result: Option<Span>) -> Result<(), Stop> {
        let (entry, invocation) = (self.task.entry, self.invocations[usize::from(lane)]);
        if lane >= self.task.launch.first_helper {
            return Ok(());
        } else if discards || invocation.is_discarded {
            return self.record(lane.into(), Deed::Discard, self.site.inst, Vec::new());
        }
        let has_outputs = !entry.shares_outputs() && !entry.is(ExecutionModel::Geometry);
        let mut values = if has_outputs { self.outputs(lane)? } else { Vec::new() };
        let returned = entry.result.iter().zip(&self.cells[result.unwrap_or_default().of(lane)]).zip(0..);
        values.extend(returned.map(|((field, &cell), number)| Value {
            port: Port::Operand(number),
            scalar: field.scalar,
            cell,
        }));
        self.record(lane.into(), Deed::End, self.site.inst, values)
    }

    pub(super) fn finish_group(&mut self) -> Result<(), Stop> {
        if !self.task.entry.shares_outputs() {
            return Ok(());
        }
        self.memory.races.barrier(&Vec::from_iter(0..self.lane_count() as Lane), false);
        let values = self.outputs(0)?;
        self.record(self.lane_count(), Deed::End, self.site.inst, values)
    }
}

/// Where a lane's fragment lies: quads are side by side.
fn pixel(lane: Lane) -> [f64; 2] {
    [lane / 4 * 2 + lane % 2, lane / 2 % 2].map(f64::from)
}
