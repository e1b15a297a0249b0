//! Sparse conditional constant propagation, after Wegman and Zadeck.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::simplify_cfg::taken_target;

/// A wider phi waits for its block's turn, so that it is not met again for each of its values.
const MAX_EAGER_INCOMING: usize = 8;

/// Finds the values that are constant on every path that can run, through phis and around loops.
#[pass(preserves = ControlFlow)]
pub fn propagate_constants(module: &mut Module) -> Result<()> {
    let mut facts = Facts::default();
    for function in module.changed_functions() {
        // Without a phi that might be constant, plain folding finds as much.
        let has_known_value =
            |phi: Id| module.inst(phi).incoming().any(|(value, _)| module.is_constant(value));
        if !module.insts(function).any(|block| module.phis(block.id).into_iter().any(has_known_value)) {
            continue;
        }
        let cfg = module.cfg(function);
        facts.by_handle.resize(module.id_bound() as usize, None);
        let mut solver = Solver {
            module,
            cfg: &cfg,
            facts: &mut facts,
            state: cfg.map(BlockState::default()),
            blocks: BinaryHeap::new(),
            changed: Vec::new(),
            waiting: FxHashMap::default(),
        };
        solver.solve();
        for id in facts.once_constant.drain(..) {
            if let Some(Fact::Constant(constant)) = facts.by_handle[id.index()] {
                module.replace(id, constant);
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Fact {
    /// No path that runs has given it a value yet.
    Unseen,
    Constant(Id),
    Varying,
}

/// Functions share no instruction, so the table is never cleared.
#[derive(Default)]
struct Facts {
    /// For each phi visited, and each other instruction that has not been varying from the start. For a block
    /// that runs: the one target that it takes, as a constant, or that it takes any.
    by_handle: Vec<Option<Fact>>,
    once_constant: Vec<Id>,
}

impl Facts {
    #[inline]
    fn get(&self, id: Id) -> Option<Fact> {
        *self.by_handle.get(id.index())?
    }
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    is_visited: bool,
    is_queued: bool,
    has_new_edge: bool,
}

struct Solver<'a> {
    module: &'a mut Module,
    cfg: &'a Cfg,
    facts: &'a mut Facts,
    state: BlockMap<BlockState>,
    /// Earliest first, so that a join is seldom visited before its predecessors.
    blocks: BinaryHeap<Reverse<Block>>,
    /// Values whose fact has changed since a user was visited.
    changed: Vec<Id>,
    /// The wide phis of each block that have such a value.
    waiting: FxHashMap<Block, Vec<Id>>,
}

impl Solver<'_> {
    fn solve(&mut self) {
        self.queue(Block::ENTRY);
        let mut uses = Vec::new();
        loop {
            while let Some(value) = self.changed.pop() {
                uses.clear();
                self.module.uses_into(value, &mut uses);
                for found in &uses {
                    let user = self.module.inst(found.user);
                    match self.facts.get(user.id) {
                        None | Some(Fact::Varying) => {}
                        _ if user.op == Op::Phi && user.incoming().len() > MAX_EAGER_INCOMING => {
                            let block = self.cfg.block(user.parent);
                            self.waiting.entry(block).or_default().push(user.id);
                            self.queue(block)
                        }
                        _ => self.visit(found.user),
                    }
                }
            }
            let Some(Reverse(block)) = self.blocks.pop() else { return };
            let (label, state) = (self.cfg.label(block), &mut self.state[block]);
            match std::mem::replace(state, BlockState { is_visited: true, ..BlockState::default() }) {
                BlockState { is_visited: false, .. } => self.enter(block),
                BlockState { has_new_edge: true, .. } => {
                    self.waiting.remove(&block);
                    self.module.phis(label).into_iter().for_each(|phi| self.visit(phi));
                }
                _ => {
                    let mut waiting = self.waiting.remove(&block).unwrap_or_default();
                    waiting.sort_unstable();
                    waiting.dedup();
                    waiting.into_iter().for_each(|phi| self.visit(phi));
                }
            }
        }
    }

    fn enter(&mut self, block: Block) {
        let mut next = self.module.inst(self.cfg.label(block)).first_child;
        while !next.is_none() {
            let inst = self.module.inst(next);
            let id = std::mem::replace(&mut next, inst.next);
            // What has a varying operand is varying, a select aside.
            let may_be_known = || {
                let last = inst.args.last().filter(|_| is_computed(&inst));
                last.is_some_and(|&last| inst.op == Op::Select || self.fact(last) != Fact::Varying)
            };
            if inst.has(flag::TERMINATOR) {
                self.facts.by_handle[id.index()] = Some(self.follow(id, block));
            } else if inst.op == Op::Phi || may_be_known() {
                self.visit(id);
            }
        }
    }

    fn queue(&mut self, block: Block) {
        if !std::mem::replace(&mut self.state[block].is_queued, true) {
            self.blocks.push(Reverse(block));
        }
    }

    #[inline]
    fn fact(&self, value: Id) -> Fact {
        match self.facts.get(value) {
            Some(fact) => fact,
            None if self.module.is_constant(value) => Fact::Constant(value),
            None => Fact::Varying,
        }
    }

    fn visit(&mut self, id: Id) {
        let inst = self.module.inst(id);
        let fact = match inst.op {
            _ if inst.has(flag::TERMINATOR) => self.follow(id, self.cfg.block(inst.parent)),
            Op::Phi => self.meet(&inst),
            _ => self.evaluate(id),
        };
        let old = self.facts.get(id);
        // Facts only ever get worse, which is what ends the search.
        let fact = match old {
            Some(old) if old != Fact::Unseen && old != fact => Fact::Varying,
            _ => fact,
        };
        self.facts.by_handle[id.index()] = Some(fact);
        if old.is_none() && matches!(fact, Fact::Constant(_)) {
            self.facts.once_constant.push(id);
        }
        if old.is_some_and(|old| old != fact) {
            self.changed.push(id);
        }
    }

    #[inline(never)]
    fn meet(&self, phi: &Inst<'_>) -> Fact {
        let mut result = Fact::Unseen;
        for (value, from) in phi.incoming() {
            if self.module.op(value) == Op::Undef || !self.is_taken(from, phi.parent) {
                continue;
            }
            result = match (result, self.fact(value)) {
                (Fact::Unseen, fact) | (fact, Fact::Unseen) => fact,
                (a, b) if a == b => a,
                _ => return Fact::Varying,
            };
        }
        // With only undefined values so far, it must not pass for a value that is yet to come.
        if result == Fact::Unseen { Fact::Varying } else { result }
    }

    fn evaluate(&mut self, id: Id) -> Fact {
        let inst = self.module.inst(id);
        if inst.op == Op::Select
            && let Fact::Constant(condition) = self.fact(inst.condition())
            && let Some(lane) = self.module.uniform_lane(condition)
        {
            return self.fact(if lane.bits != 0 { inst.object1() } else { inst.object2() });
        }
        if !inst.inputs().iter().all(|&arg| matches!(self.fact(arg), Fact::Constant(_))) {
            return Fact::Varying;
        }
        let known = |&arg: &Id| if let Fact::Constant(constant) = self.fact(arg) { constant } else { arg };
        let args: Args = inst.args.iter().map(known).collect();
        self.module.fold_with(id, &args).map_or(Fact::Varying, Fact::Constant)
    }

    /// Takes the terminator's edges that can run. It counts as unseen while more may follow.
    #[inline(never)]
    fn follow(&mut self, id: Id, block: Block) -> Fact {
        let inst = self.module.inst(id);
        let only = match inst.decider().map(|selector| self.fact(selector)) {
            Some(Fact::Constant(constant)) => taken_target(self.module, &inst, constant),
            _ => None,
        };
        let (cfg, from) = (self.cfg, inst.parent);
        for to in cfg.successors(block).filter(|&to| only.is_none_or(|only| only == cfg.label(to))) {
            if !self.is_taken(from, cfg.label(to)) {
                self.state[to].has_new_edge = true;
                self.queue(to);
            }
        }
        // A selector only goes from constant to varying, so no edge is lost.
        self.facts.by_handle[from.index()] = Some(only.map_or(Fact::Varying, Fact::Constant));
        if only.is_some() { Fact::Unseen } else { Fact::Varying }
    }

    /// Of an edge that exists.
    fn is_taken(&self, from: Id, to: Id) -> bool {
        self.facts.get(from).is_some_and(|taken| taken == Fact::Varying || taken == Fact::Constant(to))
    }
}

#[inline]
fn is_computed(inst: &Inst<'_>) -> bool {
    !inst.ty.is_none() && inst.is_pure()
}
