//! Branches and calls. Invocations that part wait at their blocks, and those that are furthest behind go on.

use std::collections::BTreeMap;

use super::Machine;
use crate::cell::{Cell, VARYING};
use crate::compute::Span;
use crate::fault::{Lane, Stop};
use crate::program::steps::{Edge, Switch};

/// Of the constants and all frames.
const MOST_CELLS: usize = 1 << 24;
/// What entering a block costs, as so many more invocations.
const OVERHEAD: u64 = 1;
/// How many cases of a switch the inputs are steered toward.
const STEERED_CASES: usize = 16;

pub struct Frame {
    function: u32,
    base: usize,
    /// By rank, each block with the invocations that wait there.
    waiting: BTreeMap<u32, (u32, Vec<Lane>)>,
    returned: Vec<Lane>,
    /// The caller's next step, and where it wants the result.
    pub(super) resumes_at: usize,
    result: Span,
}

impl Frame {
    /// Whether some invocations wait in it, while others run.
    pub(super) fn holds_others(&self) -> bool {
        !self.waiting.is_empty() || !self.returned.is_empty()
    }
}

impl Machine<'_, '_> {
    pub(super) fn call(
        &mut self,
        callee: u32,
        result: Span,
        args: &[Span],
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let functions = &self.task.program.functions;
        if self.frames.iter().rev().take(64).any(|frame| frame.function == callee)
            || self.frames.len() > functions.len()
        {
            return Err(Stop::Unsupported("a recursive call"));
        }
        let size = |function: u32| functions[function as usize].frame_cells as usize * self.lane_count();
        let base = self
            .frames
            .last()
            .map_or(self.task.program.constants.len(), |frame| frame.base + size(frame.function));
        let end = Some(base + size(callee)).filter(|&end| end <= MOST_CELLS).ok_or(Stop::Memory)?;
        if end > self.cells.len() {
            self.cells.resize(end, Cell::UNDEFINED);
        }
        let (waiting, returned) = Default::default();
        self.frames.push(Frame {
            function: callee,
            base,
            waiting,
            returned,
            resumes_at: self.next_step,
            result,
        });
        self.base = base;
        let function = &functions[callee as usize];
        for (&parameter, &argument) in function.parameters.iter().zip(args) {
            self.copy(self.span(parameter), argument, lanes);
        }
        self.enter(function.blocks.start, lanes)
    }

    #[inline]
    fn copy(&mut self, to: Span, from: Span, lanes: &[Lane]) {
        for &lane in lanes {
            let start = from.of(lane).start;
            self.cells.copy_within(start..start + from.len.min(to.len), to.of(lane).start);
        }
    }

    #[inline]
    fn enter(&mut self, number: u32, lanes: &[Lane]) -> Result<(), Stop> {
        let block = &self.task.program.blocks[number as usize];
        if !std::mem::replace(&mut self.is_visited[number as usize], true) {
            self.trace.visited.push(number);
        }
        if self.trace.cost > self.task.bound / 2 {
            self.check_progress(number, lanes)?;
        }
        self.next_step = block.first_step as usize;
        self.trace.instructions += u64::from(block.instructions) * lanes.len() as u64;
        self.charge(block.cost * (lanes.len() as u64 + OVERHEAD))
    }

    /// Gives the phis their values, all at once.
    fn cross(&mut self, edge: &Edge, lanes: &[Lane]) {
        self.trace.cost += (edge.copies.len() * lanes.len()) as u64;
        match *edge.copies {
            [] => {}
            [(phi, value)] => self.copy(self.span(phi), self.span(value), lanes),
            _ => {
                let mut held = smallvec::SmallVec::<[Cell; 32]>::new();
                for &lane in lanes {
                    edge.copies.iter().for_each(|&(_, value)| {
                        held.extend_from_slice(&self.cells[self.span(value).of(lane)])
                    });
                    let mut values = held.drain(..);
                    for &(phi, _) in &edge.copies {
                        self.span(phi)
                            .of(lane)
                            .zip(&mut values)
                            .for_each(|(at, value)| self.cells[at] = value);
                    }
                }
            }
        }
    }

    fn wait(&mut self, edge: &Edge, lanes: &[Lane]) {
        if let Some(frame) = self.frames.last_mut() {
            frame.waiting.entry(edge.rank).or_insert((edge.block, Vec::new())).1.extend(lanes);
        }
    }

    pub(super) fn jump(&mut self, edge: &Edge, lanes: &mut Vec<Lane>) -> Result<(), Stop> {
        self.cross(edge, lanes);
        let first_waiting = self.frames.last().and_then(|frame| frame.waiting.first_key_value());
        if first_waiting.is_none_or(|(&rank, _)| edge.rank < rank) {
            return self.enter(edge.block, lanes);
        }
        self.wait(edge, lanes);
        self.resume(lanes)
    }

    /// `choose` gives the number of the edge for a value of `decider`.
    pub(super) fn branch(
        &mut self,
        edges: &[Edge],
        decider: Span,
        lanes: &mut Vec<Lane>,
        choose: impl Fn(u64) -> usize,
    ) -> Result<(), Stop> {
        if let Some(&lane) = lanes.iter().find(|&&lane| self.get(decider, lane).undefined != 0) {
            self.site.lane = lane;
            return Err(Stop::Undefined("branches on an undefined value"));
        }
        let edge_of = |lane: Lane| choose(self.get(decider, lane).bits);
        let first = edge_of(lanes[0]);
        if lanes[1..].iter().all(|&lane| edge_of(lane) == first) {
            return self.jump(&edges[first], lanes);
        }
        let choices: Vec<usize> = lanes.iter().copied().map(edge_of).collect();
        for (&lane, edge) in lanes.iter().zip(choices) {
            self.cross(&edges[edge], &[lane]);
            self.wait(&edges[edge], &[lane]);
        }
        self.resume(lanes)
    }

    pub(super) fn switch(
        &mut self,
        switch: &Switch,
        selector: Span,
        lanes: &mut Vec<Lane>,
    ) -> Result<(), Stop> {
        let value = self.get(selector, lanes[0]);
        if let Some(guide) = self.guide.as_mut().filter(|_| value.origin > VARYING) {
            for (number, &(case, _)) in (0..).zip(&switch.cases).take(STEERED_CASES) {
                let (goal, sides) = ((self.next_step as u32, number), [value, Cell::constant(case)]);
                if case == value.bits {
                    guide.reached(goal)
                } else {
                    guide.missed(goal, [sides], switch.scalar, false, self.inputs)
                }
            }
        }
        let choose = |bits| {
            switch
                .cases
                .binary_search_by_key(&bits, |&(case, _)| case)
                .map_or(0, |at| switch.cases[at].1 as usize)
        };
        self.branch(&switch.edges, selector, lanes, choose)
    }

    pub(super) fn leave(&mut self, value: Option<Span>, lanes: &mut Vec<Lane>) -> Result<(), Stop> {
        match &mut self.frames[..] {
            [] | [_] => lanes.iter().try_for_each(|&lane| self.end(lane, false, value))?,
            [.., frame] => {
                frame.returned.extend(&*lanes);
                let result = frame.result;
                self.copy(result, value.unwrap_or_default(), lanes);
            }
        }
        self.resume(lanes)
    }

    /// Puts the next invocations in the place of `lanes`, which have stopped.
    pub(super) fn resume(&mut self, lanes: &mut Vec<Lane>) -> Result<(), Stop> {
        while let Some(frame) = self.frames.last_mut() {
            self.base = frame.base;
            if let Some((_, (block, waiting))) = frame.waiting.pop_first() {
                *lanes = waiting;
                lanes.sort_unstable();
                return self.enter(block, lanes);
            }
            (*lanes, self.next_step) = (std::mem::take(&mut frame.returned), frame.resumes_at);
            self.frames.pop();
            if !lanes.is_empty() {
                lanes.sort_unstable();
                self.base = self.frames.last().map_or(0, |caller| caller.base);
                break;
            }
        }
        Ok(())
    }
}
