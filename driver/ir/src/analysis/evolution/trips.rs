//! Trip counts. The values that pass a comparison with a constant form an arc of the ring of integers, so a
//! count is the first step at which a recurrence lands in an arc.

use spvforge_abi::{Dominance, Id, Linear, LoopNode, NO_BLOCK, NO_LOOP, Trip};
use spvforge_grammar::{Op, Operand};

use super::Solver;
use crate::analysis::dominates;

const MAX_NEGATIONS: usize = 8;

impl Solver<'_> {
    pub(super) fn trips(&self, tree: &[Dominance]) -> Vec<Trip> {
        let mut trips =
            vec![Trip { back_edges: 0, exiting: NO_BLOCK, is_exact: false }; self.loops.loops.len()];
        // A block that dominates the first and the last latch in the tree's order dominates them all.
        let outer_latches = |(node, number): (&LoopNode, u32)| {
            let latches =
                self.cfg.predecessors(node.header).iter().filter(|&&from| self.loops.contains(number, from));
            let place = |latch: &&u32| tree[**latch as usize].first;
            [latches.clone().min_by_key(place), latches.max_by_key(place)]
                .map(|latch| *latch.unwrap_or(&node.header))
        };
        let latches: Vec<[u32; 2]> = self.loops.loops.iter().zip(0..).map(outer_latches).collect();
        let exit_counts = self.exit_counts();
        for (&within, block) in self.loops.innermost.iter().zip(0..).filter(|(within, _)| **within != NO_LOOP)
        {
            let trip = &mut trips[within as usize];
            if latches[within as usize].iter().all(|&latch| dominates(tree, block, latch))
                && let Some(back_edges) = self.count_at(block, within)
                && (trip.exiting == NO_BLOCK || back_edges < trip.back_edges)
            {
                *trip = Trip { back_edges, exiting: block, is_exact: exit_counts[within as usize] == 1 };
            }
        }
        trips
    }

    /// An edge counts for the loop that it starts in and against the one that it stays in, and each loop adds
    /// up those inside it.
    fn exit_counts(&self) -> Vec<i64> {
        let mut counts = vec![0; self.loops.loops.len()];
        for &from in &self.loops.members {
            for &to in self.cfg.successors(from) {
                counts[self.loops.innermost[from as usize] as usize] += 1;
                let mut kept = self.loops.innermost[to as usize];
                if kept != NO_LOOP && !self.loops.contains(kept, from) {
                    kept = self.loops.loops[kept as usize].parent;
                }
                if kept != NO_LOOP {
                    counts[kept as usize] -= 1;
                }
            }
        }
        for (number, node) in
            self.loops.loops.iter().enumerate().rev().filter(|(_, node)| node.parent != NO_LOOP)
        {
            counts[node.parent as usize] += counts[number];
        }
        counts
    }

    /// The first iteration in which the block's branch leaves the loop.
    fn count_at(&self, block: u32, within: u32) -> Option<u64> {
        let branch = self.module.inst(self.module.last_child(self.cfg.blocks[block as usize].label));
        let (Op::BranchConditional, &[mut condition, if_true, if_false]) = (branch.op, branch.args) else {
            return None;
        };
        let leaves = |label: Id| self.block(label).map(|target| !self.loops.contains(within, target));
        let mut leaves_if = leaves(if_true)?;
        if leaves_if == leaves(if_false)? {
            return None;
        }
        for _ in 0..MAX_NEGATIONS {
            if self.module.op(condition) == Op::LogicalNot {
                (condition, leaves_if) = (self.module.operand(condition, Operand::Operand), !leaves_if);
            }
        }
        match self.module.op(condition) {
            Op::ConstantTrue => leaves_if.then_some(0),
            Op::ConstantFalse => (!leaves_if).then_some(0),
            _ => self.first_iteration(condition, leaves_if, within),
        }
    }

    /// The first iteration in which the comparison gives `wanted`.
    fn first_iteration(&self, comparison: Id, wanted: bool, within: u32) -> Option<u64> {
        let &[a, b] = self.module.args(comparison) else { return None };
        let width = self.module.integer_width(a)?;
        let (size, half) = (1u128 << width, 1u128 << (width - 1));
        let wrap = |number: i64| number as u128 % size;
        let constants = |sum| match self.solve(&sum, within, width)? {
            (Linear { constant: start, factor: 0, .. }, Linear { constant: step, factor: 0, .. }) => {
                Some((wrap(start), wrap(step)))
            }
            _ => None,
        };
        let (a, b) = (self.sum(a, within), self.sum(b, within));
        // Each order as `less < more` or its negation. Adding half the ring turns signed into unsigned.
        let (less, more, is_negated, bias) = match self.module.op(comparison) {
            op @ (Op::IEqual | Op::INotEqual) => {
                let (start, step) = constants(a.plus(&b, -1, width))?;
                let arc = Arc { first: 0, length: 1, size };
                return arc.or_rest((op == Op::IEqual) == wanted).first_hit(start, step);
            }
            Op::ULessThan => (a, b, false, 0),
            Op::UGreaterThan => (b, a, false, 0),
            Op::UGreaterThanEqual => (a, b, true, 0),
            Op::ULessThanEqual => (b, a, true, 0),
            Op::SLessThan => (a, b, false, half),
            Op::SGreaterThan => (b, a, false, half),
            Op::SGreaterThanEqual => (a, b, true, half),
            Op::SLessThanEqual => (b, a, true, half),
            _ => return None,
        };
        let biased = |sum| constants(sum).map(|(start, step)| ((start + bias) % size, step));
        let ((start, step), arc) = match (biased(less)?, biased(more)?) {
            (moving, (bound, 0)) => (moving, Arc { first: 0, length: bound, size }),
            ((bound, 0), moving) => {
                (moving, Arc { first: (bound + 1) % size, length: size - 1 - bound, size })
            }
            _ => return None,
        };
        arc.or_rest(wanted != is_negated).first_hit(start, step)
    }
}

/// `length` numbers from `first` on, modulo `size`.
#[derive(Clone, Copy)]
struct Arc {
    first: u128,
    length: u128,
    size: u128,
}

impl Arc {
    /// Itself if `keep`, or else all the other numbers.
    fn or_rest(self, keep: bool) -> Self {
        let Self { first, length, size } = self;
        if keep { self } else { Self { first: (first + length) % size, length: size - length, size } }
    }

    /// The least `n` for which `start + step * n` is in the arc.
    fn first_hit(self, start: u128, step: u128) -> Option<u64> {
        let Self { first, length, size } = self;
        if (start + size - first) % size < length {
            return Some(0);
        }
        let low = (first + size - start) % size;
        first_multiple(step, size, low, low + length.checked_sub(1)?).map(|count| count as u64)
    }
}

/// The least `n` with `low <= step * n % size <= high`, where `0 < low <= high < size`. This is Euclid's
/// algorithm, so it nests less than 100 deep.
fn first_multiple(step: u128, size: u128, low: u128, high: u128) -> Option<u128> {
    if step == 0 {
        return None;
    }
    if low.next_multiple_of(step) <= high {
        return Some(low.div_ceil(step));
    }
    // The range lies between two multiples. How often must it wrap around to cover one?
    let wraps = first_multiple(size % step, step, step - high % step, step - low % step)?;
    Some((low + size * wraps).div_ceil(step))
}
