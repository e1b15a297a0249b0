//! Sparse conditional constant propagation, after Wegman and Zadeck.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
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
            taken: FxHashSet::with_capacity_and_hasher(3 * cfg.len() / 2, FxBuildHasher),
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
    /// For each instruction visited.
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
    taken: FxHashSet<(Id, Id)>,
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
        let (mut insts, mut uses) = (Vec::with_capacity(64), Vec::new());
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
            insts.clear();
            let mut waiting = self.waiting.remove(&block).unwrap_or_default();
            match std::mem::replace(state, BlockState { is_visited: true, ..BlockState::default() }) {
                BlockState { is_visited: false, .. } => self.module.children_into(label, &mut insts),
                BlockState { has_new_edge: true, .. } => insts.extend(self.module.phis(label)),
                _ => {
                    waiting.sort_unstable();
                    waiting.dedup();
                    insts.extend(waiting);
                }
            }
            insts.iter().for_each(|&inst| self.visit(inst));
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
            _ if inst.has(flag::TERMINATOR) => self.follow(id),
            Op::Phi => self.meet(&inst),
            _ if inst.ty.is_none()
                || inst.has(flag::READS | flag::WRITES | flag::CONVERGENT | flag::DEBUG) =>
            {
                Fact::Varying
            }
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
            if self.module.op(value) == Op::Undef || !self.taken.contains(&(from, phi.parent)) {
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
            && let Fact::Constant(condition) = self.fact(inst.args[0])
            && let Some(lane) = self.module.uniform_lane(condition)
        {
            return self.fact(inst.args[if lane.bits != 0 { 1 } else { 2 }]);
        }
        let set = usize::from(inst.op == Op::ExtInst);
        if !inst.args.iter().skip(set).all(|&arg| matches!(self.fact(arg), Fact::Constant(_))) {
            return Fact::Varying;
        }
        let known = |&arg: &Id| if let Fact::Constant(constant) = self.fact(arg) { constant } else { arg };
        let args: Args = inst.args.iter().map(known).collect();
        self.module.fold_with(id, &args).map_or(Fact::Varying, Fact::Constant)
    }

    /// Takes the terminator's edges that can run. It counts as unseen while more may follow.
    #[inline(never)]
    fn follow(&mut self, id: Id) -> Fact {
        let inst = self.module.inst(id);
        let only = match inst.args.first().map(|&selector| self.fact(selector)) {
            Some(Fact::Constant(constant)) => taken_target(self.module, &inst, constant),
            _ => None,
        };
        let from = inst.parent;
        for target in Args::from_slice(if only.is_some() { only.as_slice() } else { inst.targets() }) {
            if self.taken.insert((from, target)) {
                let block = self.cfg.block(target);
                self.state[block].has_new_edge = true;
                self.queue(block);
            }
        }
        if only.is_some() { Fact::Unseen } else { Fact::Varying }
    }
}
