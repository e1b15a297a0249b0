//! The walk that replaces loads by values and removes the stores.

use crate::Location;
use crate::grammar::{DebugOp, DebugOperand};
use crate::prelude::*;

use super::Event;
use super::Scoped;
use super::candidates::{Candidates, Place, Variable};

/// What a variable holds.
#[derive(Clone, Copy)]
enum Contents {
    Undefined,
    Value(Id),
    /// An index into `joins`.
    Phi(u32),
}

struct Join {
    block: Block,
    variable: u32,
    /// None until a load needs it.
    phi: Id,
    /// Where its predecessors' contents start in `incoming`.
    first_incoming: usize,
}

struct Renamer<'a> {
    module: &'a mut Module,
    cfg: &'a Cfg,
    variables: &'a [Variable],
    joins: Vec<Join>,
    incoming: Vec<Contents>,
    unfilled: Vec<u32>,
}

pub(super) fn rewrite(
    module: &mut Module,
    cfg: &Cfg,
    tree: &Dominators,
    order: &[Block],
    candidates: &Candidates,
    mut events: &[Event],
    placed: Vec<(Block, u32)>,
) {
    let variables = &candidates.variables;
    let initial = |variable: &Variable| {
        module.inst(variable.id).initializer().map_or(Contents::Undefined, Contents::Value)
    };
    let mut current = Scoped::new(variables.iter().map(initial).collect());
    let mut renamer =
        Renamer { module, cfg, variables, joins: Vec::new(), incoming: Vec::new(), unfilled: Vec::new() };
    let joins_of = renamer.add_joins(placed);

    for &block in order {
        current.enter(block, tree);
        for join in joins_of[block].clone() {
            current.set(renamer.joins[join as usize].variable as usize, Contents::Phi(join));
        }
        while let Some(event) = events.first().filter(|event| event.block == block) {
            events = &events[1..];
            if !variables[event.variable as usize].is_given_up {
                renamer.replace_access(event, candidates, &mut current);
            }
        }
        for successor in cfg
            .successors(block)
            .filter(|&successor| !joins_of[successor].is_empty() && cfg.is_reachable(block))
        {
            let position = cfg.predecessor_position(successor, block).expect("edges go both ways");
            for join in joins_of[successor].clone() {
                let Join { variable, first_incoming, .. } = renamer.joins[join as usize];
                renamer.incoming[first_incoming + position] = current.get(variable as usize);
            }
        }
    }
    renamer.fill_phis();

    for variable in variables.iter().filter(|variable| !variable.is_given_up) {
        candidates.extras[variable.extras.clone()].iter().for_each(|&extra| module.remove(extra));
        module.remove(variable.id);
    }
}

impl Renamer<'_> {
    fn add_joins(&mut self, placed: Vec<(Block, u32)>) -> BlockMap<std::ops::Range<u32>> {
        let mut joins_of = self.cfg.map(0..0);
        let mut first_incoming = 0;
        for ((block, variable), number) in placed.into_iter().zip(0..) {
            let start = if joins_of[block].is_empty() { number } else { joins_of[block].start };
            joins_of[block] = start..number + 1;
            self.joins.push(Join { block, variable, phi: Id::NONE, first_incoming });
            first_incoming += self.cfg.predecessors(block).len();
        }
        self.incoming = vec![Contents::Undefined; first_incoming];
        joins_of
    }

    fn value(&mut self, variable: u32, contents: Contents) -> Id {
        let variable = &self.variables[variable as usize];
        match contents {
            Contents::Value(value) => value,
            Contents::Undefined => self.module.undef(variable.ty),
            Contents::Phi(number) => {
                let join = &mut self.joins[number as usize];
                if join.phi.is_none() {
                    join.phi = self.module.add_phi(self.cfg.label(join.block), variable.ty, &[]);
                    self.module.inherit(join.phi, variable.id);
                    self.unfilled.push(number);
                }
                join.phi
            }
        }
    }

    fn replace_access(&mut self, event: &Event, candidates: &Candidates, current: &mut Scoped<Contents>) {
        let (inst, number) = (self.module.inst(event.inst), event.variable);
        let (stored, place) = (
            inst.get(Operand::Object),
            candidates.places.get(inst.pointer()).expect("events are of known pointers"),
        );
        // The index may itself have been a load that is gone by now.
        let lane = self.current_lane(inst.pointer(), place);
        let Some(stored) = stored else {
            let whole = self.value(number, current.get(number as usize));
            let mut b = self.module.before(event.inst);
            let mut value = b.extract(whole, &place.path);
            if !lane.is_none() {
                value = b.emit(Op::VectorExtractDynamic, b.ty(event.inst), &[value, lane], &[]);
            }
            return self.module.replace(event.inst, value);
        };

        let mut value = stored;
        if !place.is_whole() {
            let whole = self.value(number, current.get(number as usize));
            let precision =
                self.module.inst(self.variables[number as usize].id).flags & flag::RELAXED_PRECISION;
            let mut b = self.module.before(event.inst).with_decorations(precision);
            if !lane.is_none() {
                let vector = b.extract(whole, &place.path);
                value = b.emit(Op::VectorInsertDynamic, b.ty(vector), &[vector, value, lane], &[]);
            }
            value = b.insert_part(whole, &place.path, value);
        }
        current.set(number as usize, Contents::Value(value));
        self.describe(number, value, At::Before(event.inst), event.inst);
        self.module.remove(event.inst);
    }

    fn current_lane(&self, mut pointer: Id, place: &Place) -> Id {
        if place.lane.is_none() {
            return Id::NONE;
        }
        loop {
            let chain = self.module.inst(pointer);
            match self.module.inner_indexes(&chain).and_then(<[Id]>::last) {
                Some(&index) => return index,
                None => pointer = chain.base(),
            }
        }
    }

    /// Tells a debugger the variable's new value.
    fn describe(&mut self, variable: u32, value: Id, at: At, origin: Id) {
        for &declaration in &self.variables[variable as usize].declarations {
            let mut inst = self.module.inst(declaration).to_owned();
            inst.put(DebugOperand::Described, value);
            let record =
                self.module.insert(at, Id::NONE, inst.op, inst.ty, &inst.args, &[DebugOp::DebugValue.0]);
            let scope = self.module.location(declaration).scope;
            self.module.set_location(record, Location { scope, ..self.module.location(origin) });
        }
    }

    fn fill_phis(&mut self) {
        let mut args = Vec::new();
        while let Some(number) = self.unfilled.pop() {
            let Join { block, variable, phi, first_incoming } = self.joins[number as usize];
            args.clear();
            for (position, from) in self.cfg.predecessors(block).enumerate() {
                args.extend([
                    self.value(variable, self.incoming[first_incoming + position]),
                    self.cfg.label(from),
                ]);
            }
            self.module.set_args(phi, &args);
        }
        let mut head = (Id::NONE, At::StartOf(Id::NONE));
        for number in 0..self.joins.len() {
            let Join { block, variable, phi, .. } = self.joins[number];
            if !phi.is_none() && !self.variables[variable as usize].declarations.is_empty() {
                let label = self.cfg.label(block);
                if head.0 != label {
                    head = (label, self.module.after_head(label));
                }
                self.describe(variable, phi, head.1, phi);
            }
        }
    }
}
