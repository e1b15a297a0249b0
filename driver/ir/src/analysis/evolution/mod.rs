//! Scalar evolution. Each integer is first written as a sum of others; a header's phi that comes back as
//! itself plus an invariant is an induction variable, and sums of those are recurrences.

mod sum;
mod trips;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spvforge_abi::{Id, Linear, NO_LOOP, RecurrenceFacts, Trip, Variation, flag};
use spvforge_grammar::{Op, Operand};

use super::{Cfg, Loops};
use crate::Module;
use sum::Sum;

/// See [`spvforge_abi::EvolutionView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evolution {
    pub recurrences: Vec<RecurrenceFacts>,
    pub variations: Vec<Variation>,
    pub trips: Vec<Trip>,
}

impl Evolution {
    pub(super) fn build(module: &mut Module, function: Id) -> Self {
        let loops = module.loops(function);
        if loops.loops.is_empty() {
            return Self::default();
        }
        let (cfg, dominators) = (module.cfg(function), module.dominators(function));
        let mut solver =
            Solver { module, cfg, loops, sums: FxHashMap::default(), inductions: FxHashMap::default() };
        let reachable = solver.cfg.blocks.iter().filter(|block| block.reachable);
        let values: Vec<Id> = (reachable.flat_map(|block| module.children(block.label)))
            .filter(|&id| !module.ty(id).is_none() && !module.has(id, flag::DEBUG))
            .collect();
        values.iter().for_each(|&value| solver.find_sum(value));
        values.iter().for_each(|&value| solver.find_induction(value));

        let mut recurrences: Vec<_> = values.iter().filter_map(|&value| solver.recurrence(value)).collect();
        recurrences.sort_unstable_by_key(|recurrence| recurrence.value);
        Self { recurrences, variations: solver.variations(&values), trips: solver.trips(&dominators) }
    }
}

struct Solver<'a> {
    module: &'a Module,
    cfg: Arc<Cfg>,
    loops: Arc<Loops>,
    sums: FxHashMap<Id, Sum>,
    /// The start and step of each induction variable.
    inductions: FxHashMap<Id, (Sum, Sum)>,
}

impl Solver<'_> {
    /// The number of a label of this function.
    fn block(&self, label: Id) -> Option<u32> {
        let number = self.module.node(label).slot;
        self.cfg.blocks.get(number as usize).is_some_and(|block| block.label == label).then_some(number)
    }

    /// The innermost loop that the value is defined in.
    fn loop_of(&self, value: Id) -> u32 {
        self.block(self.module.parent(value)).map_or(NO_LOOP, |block| self.loops.innermost[block as usize])
    }

    fn encloses(&self, outer: u32, inner: u32) -> bool {
        self.loops.loops.get(outer as usize).is_some_and(|node| (outer..node.end).contains(&inner))
    }

    /// The value as seen from a loop. A long sum that is made outside stays one term.
    fn sum(&self, value: Id, seen_from: u32) -> Sum {
        if let Some(constant) = self.module.signed_constant(value) {
            return Sum::constant(constant);
        }
        let is_inside = || seen_from == NO_LOOP || self.encloses(seen_from, self.loop_of(value));
        let known = self.sums.get(&value).filter(|sum| sum.terms.len() <= 1 || is_inside());
        known.cloned().unwrap_or_else(|| Sum::of(value))
    }

    fn find_sum(&mut self, value: Id) {
        let Some(width) = self.module.integer_width(value) else { return };
        let operand = |index| self.sum(self.module.arg(value, index), self.loop_of(value));
        let scaled = |sum: Sum, by: i64| Sum::constant(0).plus(&sum, by, width);
        let sum = match self.module.op(value) {
            Op::IAdd => operand(0).plus(&operand(1), 1, width),
            Op::ISub => operand(0).plus(&operand(1), -1, width),
            Op::SNegate => scaled(operand(0), -1),
            Op::Not => Sum::constant(-1).plus(&operand(0), -1, width),
            Op::IMul => match (operand(0).as_constant(), operand(1).as_constant()) {
                (_, Some(factor)) => scaled(operand(0), factor),
                (Some(factor), _) => scaled(operand(1), factor),
                _ => return,
            },
            Op::ShiftLeftLogical => match operand(1).as_constant() {
                Some(amount) if (0..width.into()).contains(&amount) => scaled(operand(0), 1 << amount),
                _ => return,
            },
            Op::CopyObject | Op::Bitcast
                if self.module.integer_width(self.module.operand(value, Operand::Operand)) == Some(width) =>
            {
                operand(0)
            }
            _ => return,
        };
        if sum.terms.len() <= Sum::MAX_TERMS {
            self.sums.insert(value, sum);
        }
    }

    fn find_induction(&mut self, phi: Id) {
        if let Some(induction) = self.induction(phi) {
            self.inductions.insert(phi, induction);
        }
    }

    fn induction(&self, phi: Id) -> Option<(Sum, Sum)> {
        let width = self.module.integer_width(phi).filter(|_| self.module.op(phi) == Op::Phi)?;
        let within = self.loop_of(phi);
        if self.block(self.module.parent(phi))? != self.loops.loops.get(within as usize)?.header {
            return None;
        }
        let (mut start, mut next) = (None, None);
        for &[value, label] in self.module.args(phi).as_chunks().0 {
            let from = self.block(label)?;
            if self.cfg.blocks[from as usize].reachable {
                let agreed = if self.loops.contains(within, from) { &mut next } else { &mut start };
                let sum = self.sum(value, within);
                if *agreed.get_or_insert_with(|| sum.clone()) != sum {
                    return None;
                }
            }
        }
        let step = next?.plus(&Sum::of(phi), -1, width);
        self.linear(&step, within)?;
        Some((start?, step))
    }

    /// The sum, if it has at most one term and that is defined outside the loop. Each use of `OpUndef` may
    /// differ, so it is no such term.
    fn linear(&self, sum: &Sum, within: u32) -> Option<Linear> {
        match sum.terms[..] {
            [] => Some(Linear { constant: sum.constant, ..Linear::default() }),
            [(value, factor)]
                if !self.encloses(within, self.loop_of(value)) && self.module.op(value) != Op::Undef =>
            {
                Some(Linear { constant: sum.constant, factor, value })
            }
            _ => None,
        }
    }

    /// The start and step of a sum in this loop.
    fn solve(&self, sum: &Sum, within: u32, width: u32) -> Option<(Linear, Linear)> {
        let (mut start, mut step) = (Sum::constant(sum.constant), Sum::constant(0));
        for &(term, factor) in &sum.terms {
            match self.inductions.get(&term).filter(|_| self.loop_of(term) == within) {
                Some((its_start, its_step)) => {
                    (start, step) =
                        (start.plus(its_start, factor, width), step.plus(its_step, factor, width));
                }
                None => start = start.plus(&Sum::of(term), factor, width),
            }
        }
        Some((self.linear(&start, within)?, self.linear(&step, within)?))
    }

    fn recurrence(&self, value: Id) -> Option<RecurrenceFacts> {
        let (width, home) = (self.module.integer_width(value)?, self.loop_of(value));
        let sum = self.sum(value, home);
        let inductions = sum.terms.iter().filter(|(term, _)| self.inductions.contains_key(term));
        let in_loop =
            inductions.map(|&(term, _)| self.loop_of(term)).filter(|&of| self.encloses(of, home)).max()?;
        let (start, step) = self.solve(&sum, in_loop, width)?;
        let is_induction_variable = self.inductions.contains_key(&value);
        Some(RecurrenceFacts { value, in_loop, width, is_induction_variable, start, step })
    }

    /// For each loop one around it, or itself if there is none. Their distances are those of a skew binary number, so a
    /// search of a deep nest takes logarithmic time.
    fn leaps(&self) -> Vec<u32> {
        let (nodes, mut leaps) = (&self.loops.loops, Vec::<u32>::new());
        for (node, number) in nodes.iter().zip(0..) {
            let span = |from: u32| nodes[from as usize].depth - nodes[leaps[from as usize] as usize].depth;
            leaps.push(match leaps.get(node.parent as usize) {
                None => number,
                Some(&far) if span(node.parent) == span(far) => leaps[far as usize],
                Some(_) => node.parent,
            });
        }
        leaps
    }

    /// The innermost loop that encloses the two.
    fn around_both(&self, mut one: u32, other: u32, leaps: &[u32]) -> Option<u32> {
        while !self.encloses(one, other) {
            let far = *leaps.get(one as usize)?;
            one = if far == one || self.encloses(far, other) {
                self.loops.loops[one as usize].parent
            } else {
                far
            };
        }
        Some(one)
    }

    /// A pure instruction varies where its operands do, and any other wherever it runs.
    fn variations(&self, values: &[Id]) -> Vec<Variation> {
        let (mut varies_in, leaps) = (FxHashMap::<Id, u32>::default(), self.leaps());
        for &value in values {
            let home = self.loop_of(value);
            let shared_with = |operand: &Id| self.around_both(*varies_in.get(operand)?, home, &leaps);
            let args = self.module.args(value);
            let innermost = match home {
                NO_LOOP => None,
                _ if self.module.is_pure(value) => args.iter().filter_map(shared_with).max(),
                _ => Some(home),
            };
            varies_in.extend(innermost.map(|in_loop| (value, in_loop)));
        }
        let mut variations: Vec<_> =
            varies_in.into_iter().map(|(value, in_loop)| Variation { value, in_loop }).collect();
        variations.sort_unstable_by_key(|variation| variation.value);
        variations
    }
}
