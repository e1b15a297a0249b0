//! Runs one work-group, quad or handful of invocations in step, and records what they do.

mod accesses;
mod control;
mod device;
mod endless;
mod groups;
mod images;
mod objects;
mod stage;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvforge_ir::Id;
use spvforge_ir::grammar::BuiltIn;

use crate::cell::{Cell, Scalar, VARYING};
use crate::compute::{Arithmetic, Lanewise, Leniency, Span, Unfolded};
use crate::fault::{Hazard, Lane, Site, Stop};
use crate::guide::Guide;
use crate::inputs::Inputs;
use crate::launch::Launch;
use crate::memory::{Found, Memory, Races};
use crate::program::steps::{Action, Slot, Step};
use crate::program::{Entry, Program};
use crate::trace::{Deed, Event, Trace, Value};
use control::Frame;
use objects::Object;

/// How often a run is repeated for the races that it finds.
const MOST_REPEATS: usize = 10;
/// Of all events together.
const MOST_VALUES: usize = 1 << 21;

/// What a run is told, besides its inputs.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub program: &'a Program,
    pub entry: &'a Entry,
    pub launch: &'a Launch,
    pub leniency: Option<Leniency>,
    /// From the second module's trace, for a lenient run.
    pub unfolded: Option<&'a Unfolded>,
    pub traces_volatile: bool,
    /// In the units of a block's cost.
    pub bound: u64,
}

#[derive(Clone, Copy, Default)]
struct Invocation {
    is_helper: bool,
    is_discarded: bool,
    /// How many of the device's effects it has had.
    effects: u32,
    /// 0 before the interlock, 1 inside it and 2 after it.
    crossings: u8,
}

struct Machine<'a, 'i> {
    task: Task<'a>,
    inputs: &'a mut Inputs<'i>,
    guide: Option<&'a mut Guide>,
    arithmetic: Arithmetic,
    cells: &'a mut Vec<Cell>,
    memory: Memory,
    /// First those of the globals.
    objects: Vec<Object>,
    /// By step, the objects of the functions' variables.
    variables: FxHashMap<usize, usize>,
    frames: Vec<Frame>,
    /// Where the cells of the innermost frame begin.
    base: usize,
    next_step: usize,
    site: Site,
    group: [u32; 3],
    invocations: Vec<Invocation>,
    trace: Trace,
    values_traced: usize,
    is_visited: Vec<bool>,
    /// Once half of the steps are spent.
    earlier: Option<endless::State>,
    /// The coherent word that was read last, and how often with no other access of the kind between.
    polled: (u64, u32),
}

impl Task<'_> {
    pub fn run(self, inputs: &mut Inputs<'_>, mut guide: Option<&mut Guide>) -> Trace {
        let (mut found, mut cost) = (Found::default(), 0);
        for _ in 0..MOST_REPEATS {
            let (trace, races) = self.run_once(inputs, guide.take(), found);
            cost += trace.cost;
            if !races.has_new || matches!(trace.stop, Some((Stop::Steps | Stop::Memory, _))) {
                return Trace { cost, has_race: !races.found.is_empty(), ..trace };
            }
            found = races.found;
        }
        Trace {
            cost,
            stop: Some((Stop::Unsupported("races that lead to ever more"), Site::default())),
            ..Trace::default()
        }
    }

    fn run_once(self, inputs: &mut Inputs<'_>, guide: Option<&mut Guide>, found: Found) -> (Trace, Races) {
        let lanes = self.launch.indexes.len();
        let mut machine = Machine {
            task: self,
            inputs,
            guide,
            arithmetic: Arithmetic {
                modes: self.entry.float_modes,
                leniency: self.leniency,
                unfolded: self.unfolded.cloned().unwrap_or_default(),
                ..Arithmetic::default()
            },
            cells: &mut self.program.cells.borrow_mut(),
            memory: Memory::new(Races::new(
                found,
                lanes,
                self.launch.subgroup_size,
                self.leniency.is_some_and(|it| it.is_lowered),
            )),
            objects: vec![Object::UNMADE; self.program.globals.len()],
            variables: FxHashMap::default(),
            frames: Vec::new(),
            base: 0,
            next_step: 0,
            site: Site::default(),
            group: [0; 3],
            invocations: Vec::new(),
            trace: Trace { events: (0..=lanes).map(|_| Vec::new()).collect(), ..Trace::default() },
            values_traced: 0,
            is_visited: vec![false; self.program.blocks.len()],
            earlier: None,
            polled: (0, 0),
        };
        let outcome = self.launch.groups.iter().try_for_each(|&group| machine.run_group(group));
        let Machine { mut trace, memory, site, arithmetic, .. } = machine;
        (trace.unfolded, trace.breaks_assumptions) = (arithmetic.unfolded, arithmetic.breaks_assumptions);
        trace.stop = outcome.err().map(|stop| (stop, site));
        let written = memory.of_host.iter().filter_map(|(&address, &index)| {
            let shared = &memory.shared[index as usize];
            Some((address, shared.word, shared.write?))
        });
        trace.written = written.collect();
        trace.written.sort_unstable_by_key(|&(address, ..)| address);
        (trace, memory.races)
    }
}

type Spans = SmallVec<[Span; 4]>;

impl Machine<'_, '_> {
    fn run_group(&mut self, group: [u32; 3]) -> Result<(), Stop> {
        let (mut lanes, steps) = (self.start(group)?, &self.task.program.steps);
        let mut args = Spans::new();
        while !self.frames.is_empty() {
            let step = &steps[self.next_step];
            self.next_step += 1;
            self.site = Site { inst: step.inst, lane: lanes[0] };
            args.clear();
            step.args.iter().for_each(|&slot| args.push(self.span(slot)));
            self.execute(step, self.span(step.result), &args, &mut lanes)?;
        }
        self.finish_group()
    }

    fn lane_count(&self) -> usize {
        self.task.launch.indexes.len()
    }

    #[inline]
    fn span(&self, Slot { at, len, is_constant }: Slot) -> Span {
        let (at, len) = (at as usize, len as usize);
        if is_constant {
            Span { start: at, stride: 0, len }
        } else {
            Span { start: self.base + at * self.lane_count(), stride: len, len }
        }
    }

    /// The first cell of a value.
    #[inline]
    fn get(&self, value: Span, lane: Lane) -> Cell {
        self.cells[value.at(lane, 0)]
    }

    #[inline]
    fn execute(
        &mut self,
        step: &Step,
        result: Span,
        args: &[Span],
        lanes: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        match &step.action {
            Action::Pure(op) => {
                for &lane in lanes.iter() {
                    self.arithmetic.compute(op, self.cells, result, args, lane);
                    if let Some(hazard) = self.arithmetic.hazard.take() {
                        self.site.lane = lane;
                        self.hazard(hazard);
                    }
                }
            }
            Action::Comparison(op, scalar) => self.compare(op, *scalar, result, args, lanes),
            &Action::Variable { bytes, align, is_volatile } => {
                self.variable([bytes, align], is_volatile, result, lanes)?
            }
            Action::Load(access) => self.load(access, result, args[0], lanes)?,
            Action::Store(access) => self.store(access, args[0], args[1], lanes)?,
            Action::Atomic(atomic) => self.atomic(atomic, result, args, lanes)?,
            Action::Cooperative(matrix) => self.cooperative(matrix, result, args, lanes)?,
            &Action::AsyncCopy { bytes, scatters } => {
                self.copy_for_group(bytes, scatters, result, args, lanes)?
            }
            Action::Derivative { axis, is_coarse, subtract } => {
                self.derivative(*axis, *is_coarse, subtract, result, args[0], lanes)
            }
            Action::Group(group) => self.group_operation(group, result, args, lanes),
            &Action::Barrier { is_for_subgroup } => self.barrier(is_for_subgroup, lanes),
            Action::Sample(sample) => self.sample(sample, result, args, lanes),
            &Action::Texel { coordinates, is_uniform } => {
                self.texel(coordinates, is_uniform, result, args, lanes)?
            }
            Action::Device(device) => self.device(device, result, args, lanes)?,
            &Action::Call(callee) => self.call(callee, result, args, lanes)?,
            Action::Jump(edge) => self.jump(edge, lanes)?,
            Action::Branch(edges) => {
                self.branch(&edges[..], args[0], lanes, |bits| usize::from(bits == 0))?
            }
            Action::Switch(switch) => self.switch(switch, args[0], lanes)?,
            Action::Return => self.leave(args.first().copied(), lanes)?,
            &Action::End { discards } => {
                lanes.iter().try_for_each(|&lane| self.end(lane, discards, None))?;
                self.resume(lanes)?;
            }
            Action::Stop(stop) => return Err(stop.clone()),
            action => {
                for &lane in lanes.iter() {
                    self.site.lane = lane;
                    if let Some(cell) = self.execute_alone(action, result, args)? {
                        self.cells[result.of(lane)].fill(cell);
                    }
                }
            }
        }
        Ok(())
    }

    /// For the invocation of the present site. Returns the result, unless that is given in another way.
    fn execute_alone(&mut self, action: &Action, result: Span, args: &[Span]) -> Result<Option<Cell>, Stop> {
        let lane = self.site.lane;
        let [first, second, third] =
            std::array::from_fn(|at| args.get(at).map_or(Cell::default(), |&arg| self.get(arg, lane)));
        match *action {
            Action::CopyBytes => self.copy_bytes(
                first,
                second,
                third.known().ok_or(Stop::Undefined("copies an undefined number of bytes"))?,
            )?,
            Action::Forget => self.forget(first),
            Action::ArrayLength { offset, stride } => {
                return self.array_length(first, offset, stride).map(Some);
            }
            Action::CastIfIn(class) => {
                return Ok(Some(if self.is_in(first, class) { first } else { Cell::default() }));
            }
            Action::Quantise(format, scalar) => self.quantise(format, scalar, result, args[0]),
            Action::ImageSize { is_per_level, dimensions } => {
                self.image_size(first, is_per_level.then_some(second), dimensions, result)
            }
            Action::EmitVertex => self.emit_vertex(first)?,
            Action::Demote => {
                let invocation = &mut self.invocations[usize::from(lane)];
                (invocation.is_discarded, invocation.is_helper) = (true, true);
                self.update_built_in(BuiltIn::HelperInvocation)?;
            }
            Action::Interlock { enters } => {
                let crossings = &mut self.invocations[usize::from(lane)].crossings;
                let is_in_turn = *crossings == u8::from(!enters);
                *crossings = if enters { 1 } else { 2 };
                if !is_in_turn {
                    self.hazard(Hazard::Interlock);
                }
            }
            Action::IsHelper => return Ok(Some(Cell::new(self.is_helper(lane).into(), VARYING))),
            Action::Assume if first.known() != Some(1) => {
                return Err(Stop::Undefined("assumes what is not true"));
            }
            _ => {}
        }
        Ok(None)
    }

    fn compare(&mut self, op: &Lanewise, scalar: Scalar, result: Span, args: &[Span], lanes: &[Lane]) {
        let (mut outcomes, mut sides) = ([false; 2], [Cell::default(); 2]);
        for &lane in lanes {
            for (component, at) in result.of(lane).enumerate() {
                sides = [0, 1].map(|side| self.cells[args[side].at(lane, component)]);
                self.cells[at] = self.arithmetic.combine(op, sides[0], sides[1]);
                outcomes[self.cells[at].bits as usize & 1] = true;
            }
        }
        let Some(guide) = self.guide.as_mut().filter(|_| sides.iter().any(|side| side.origin > VARYING))
        else {
            return;
        };
        let (step, is_equality) = (self.next_step as u32, op.is_equality());
        let round = guide.round_of(step, is_equality);
        // Only at its boundary does an ordering show that it is off by one.
        let boundary =
            (!is_equality && scalar.format().is_none()).then(|| (sides[0].bits == sides[1].bits, false));
        let goals = outcomes.into_iter().map(|is_seen| (is_seen, !is_equality)).chain(boundary);
        for (outcome, (is_seen, passes)) in (4 * round..).zip(goals) {
            if is_seen {
                guide.reached((step, outcome))
            } else {
                guide.missed((step, outcome), [sides], scalar, passes, self.inputs)
            }
        }
        // Two vectors are equal only if all their components are.
        if is_equality && result.len > 1 {
            let (goal, last) = ((step, 4 * round + 3), lanes[lanes.len() - 1]);
            let pairs = (0..result.len)
                .map(|component| [0, 1].map(|side| self.cells[args[side].at(last, component)]));
            let mut unequal = pairs.filter(|[one, other]| one.bits != other.bits).peekable();
            match unequal.peek() {
                None => guide.reached(goal),
                Some(_) => guide.missed(goal, unequal, scalar, false, self.inputs),
            }
        }
    }

    fn is_helper(&self, lane: Lane) -> bool {
        self.invocations[usize::from(lane)].is_helper
    }

    fn hazard(&mut self, hazard: Hazard) {
        self.trace.hazards[usize::from(hazard.is_divergence())].get_or_insert((hazard, self.site));
    }

    #[inline]
    fn charge(&mut self, cost: u64) -> Result<(), Stop> {
        self.trace.cost = self.trace.cost.saturating_add(cost);
        if self.trace.cost > self.task.bound {
            return Err(Stop::Steps);
        }
        if self.memory.is_full() { Err(Stop::Memory) } else { Ok(()) }
    }

    /// `owner` is a lane, or for the whole group the number of lanes.
    fn record(&mut self, owner: usize, deed: Deed, inst: Id, values: Vec<Value>) -> Result<(), Stop> {
        self.values_traced += 2 + values.len();
        if self.values_traced > MOST_VALUES {
            return Err(Stop::Memory);
        }
        self.charge(values.len() as u64)?;
        self.trace.events[owner].push(Event { deed, inst, values });
        Ok(())
    }
}
