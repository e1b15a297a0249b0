//! Scalar evolution: how integers change from one iteration to the next, and how often loops run.

pub use spvforge_abi::Linear;
use spvforge_abi::{Id, RecurrenceFacts, Trip, Variation};

use crate::{Block, Loop, Loops};

/// A value that is `start + step * n`, wrapping at `width` bits, once the back edge was taken `n` times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurrence {
    /// The loop whose back edge counts.
    pub in_loop: Loop,
    /// The value in the first iteration.
    pub start: Linear,
    /// What each iteration adds.
    pub step: Linear,
    /// In bits.
    pub width: u32,
}

impl Recurrence {
    /// The start and the step, if both are constant.
    pub fn constants(&self) -> Option<(i64, i64)> {
        (self.start.value.is_none() && self.step.value.is_none())
            .then_some((self.start.constant, self.step.constant))
    }
}

/// How often a loop repeats, where that is a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TripCount {
    /// How often the back edge is taken before `exiting` leaves the loop. Another exit may come first.
    pub back_edges: u64,
    /// It dominates every latch, ends in `OpBranchConditional`, and runs once more than the back edge.
    pub exiting: Block,
    /// Whether no other edge leaves the loop.
    pub is_exact: bool,
}

/// Of an integer that is read as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Below zero.
    Negative,
    /// Zero or below.
    NonPositive,
    /// Exactly zero.
    Zero,
    /// Zero or above.
    NonNegative,
    /// Above zero.
    Positive,
    /// Nothing is proved.
    Unknown,
}

/// How a function's integers change from one iteration to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evolution {
    recurrences: Vec<RecurrenceFacts>,
    variations: Vec<Variation>,
    trips: Vec<Trip>,
    /// Sorted.
    inductions: Vec<(Loop, Id)>,
    loops: Loops,
    id_bound: u32,
}

impl Evolution {
    pub(crate) fn new(
        recurrences: Vec<RecurrenceFacts>,
        variations: Vec<Variation>,
        trips: Vec<Trip>,
        loops: Loops,
        id_bound: u32,
    ) -> Self {
        let phis = recurrences.iter().filter(|facts| facts.is_induction_variable);
        let mut inductions: Vec<_> = phis.map(|facts| (Loop(facts.in_loop), facts.value)).collect();
        inductions.sort_unstable();
        Self { recurrences, variations, trips, inductions, loops, id_bound }
    }

    /// For a scalar integer that is defined inside the recurrence's loop.
    pub fn of(&self, value: Id) -> Option<Recurrence> {
        let at = self.recurrences.binary_search_by_key(&value, |facts| facts.value).ok()?;
        let RecurrenceFacts { in_loop, start, step, width, .. } = self.recurrences[at];
        Some(Recurrence { in_loop: Loop(in_loop), start, step, width })
    }

    /// Whether the value is defined outside the loop, or is a pure function of such values. That does not make
    /// it safe to hoist. False for anything newer than the snapshot.
    pub fn is_invariant(&self, value: Id, of: Loop) -> bool {
        match self.variations.binary_search_by_key(&value, |variation| variation.value) {
            Ok(at) => !self.loops.contains(of, self.loops.header(Loop(self.variations[at].in_loop))),
            Err(_) => value.0 < self.id_bound,
        }
    }

    /// The phis of the loop's header that are recurrences.
    pub fn induction_variables(&self, of: Loop) -> Vec<Id> {
        let from_here = &self.inductions[self.inductions.partition_point(|&(found, _)| found < of)..];
        from_here.iter().take_while(|&&(found, _)| found == of).map(|&(_, phi)| phi).collect()
    }

    /// The lowest count that one of the loop's exits proves. A specialization constant is no constant.
    pub fn trip_count(&self, of: Loop) -> Option<TripCount> {
        let Trip { back_edges, exiting, is_exact } = self.trips[of.index()];
        Some(TripCount { back_edges, exiting: Block::from_raw(exiting)?, is_exact })
    }

    /// Bounds on a recurrence, read as signed, if it is constant and its loop ends before it wraps.
    pub fn range(&self, value: Id) -> Option<(i64, i64)> {
        let recurrence = self.of(value)?;
        let (start, step) = recurrence.constants()?;
        let steps = if step == 0 { 0 } else { self.trip_count(recurrence.in_loop)?.back_edges };
        let (last, limit) =
            (i128::from(start) + i128::from(step) * i128::from(steps), 1 << (recurrence.width - 1));
        (-limit..limit).contains(&last).then(|| (start.min(last as i64), start.max(last as i64)))
    }

    /// The sign of a recurrence in every iteration.
    pub fn sign(&self, value: Id) -> Sign {
        match self.range(value) {
            Some((0, 0)) => Sign::Zero,
            Some((1.., _)) => Sign::Positive,
            Some((0, _)) => Sign::NonNegative,
            Some((_, ..0)) => Sign::Negative,
            Some((_, 0)) => Sign::NonPositive,
            _ => Sign::Unknown,
        }
    }
}
