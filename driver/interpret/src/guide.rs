//! Steers the inputs toward branches that no trial has taken.
//!
//! Each value knows an input that it came from. When a comparison has had only one outcome, that input is moved by the
//! distance between the two sides, which turns the comparison if the way from the input was a plain one.

use rustc_hash::FxHashMap;

use crate::cell::{Cell, Scalar};
use crate::inputs::Inputs;
use crate::random::Seed;

/// How often one outcome is tried for.
const ATTEMPTS: u8 = 3;
/// How many of its runs in a trial count apart, for a test for equality and for any other comparison.
const STEERED_ROUNDS: [u32; 2] = [40, 4];

/// A comparison's step with its outcome, or a switch's with the number of a case.
pub type Goal = (u32, u32);

pub struct Hint {
    pub goal: Goal,
    /// The inputs that are to be other bits.
    pub moves: Vec<(Seed, u64)>,
}

#[derive(Default)]
struct Progress {
    /// In a trial whose effects were compared.
    is_reached: bool,
    /// The last trial that reached it.
    reached_in: u32,
    attempts: u8,
    /// The last trial that gave a hint for it.
    hinted_in: u32,
}

#[derive(Default)]
pub struct Guide {
    goals: FxHashMap<Goal, Progress>,
    /// From 1.
    trial: u32,
    /// Of this trial.
    pub hints: Vec<Hint>,
    /// How often each comparison has run in this trial.
    visits: FxHashMap<u32, u32>,
    /// The goals that this trial is the first to reach.
    news: Vec<Goal>,
}

impl Guide {
    pub fn begin_trial(&mut self) {
        self.trial += 1;
        self.visits.clear();
        self.news.clear();
    }

    /// Counts what the trial reached, now that its effects were compared. Returns whether any of that is new.
    pub fn accept_trial(&mut self) -> bool {
        self.news.iter().for_each(|&goal| self.goals.entry(goal).or_default().is_reached = true);
        !self.news.is_empty()
    }

    /// A loop that tests one element after another needs each of them steered, and any loop should run more than
    /// once. So its first rounds count apart.
    pub fn round_of(&mut self, step: u32, is_equality: bool) -> u32 {
        let visits = self.visits.entry(step).or_default();
        *visits = (*visits + 1).min(STEERED_ROUNDS[usize::from(!is_equality)]);
        *visits
    }

    pub fn reached(&mut self, goal: Goal) {
        let progress = self.goals.entry(goal).or_default();
        if !progress.is_reached && std::mem::replace(&mut progress.reached_in, self.trial) != self.trial {
            self.news.push(goal);
        }
    }

    /// Counts an attempt, unless the goal is reached or given up.
    pub fn attempt(&mut self, goal: Goal) -> bool {
        let progress = self.goals.entry(goal).or_default();
        progress.attempts = progress.attempts.saturating_add(1);
        !progress.is_reached && progress.attempts <= ATTEMPTS
    }

    /// The goal lies where the two sides of each pair meet, or with `passes` just beyond.
    pub fn missed(
        &mut self,
        goal: Goal,
        pairs: impl IntoIterator<Item = [Cell; 2]>,
        scalar: Scalar,
        passes: bool,
        inputs: &Inputs<'_>,
    ) {
        let progress = self.goals.entry(goal).or_default();
        if progress.is_reached
            || progress.attempts >= ATTEMPTS
            || [progress.hinted_in, progress.reached_in].contains(&self.trial)
        {
            return;
        }
        let seed = inputs.choice.seed.with(goal.0).with(self.trial);
        let moves =
            Vec::from_iter(pairs.into_iter().filter_map(|sides| step(sides, scalar, passes, seed, inputs)));
        if !moves.is_empty() {
            progress.hinted_in = self.trial;
            self.hints.push(Hint { goal, moves });
        }
    }
}

/// An input of one side, with the bits that would take that side to the other.
fn step(
    sides: [Cell; 2],
    scalar: Scalar,
    passes: bool,
    seed: Seed,
    inputs: &Inputs<'_>,
) -> Option<(Seed, u64)> {
    let first = seed.below(2) as usize;
    let movable = |side: usize| Some((inputs.source_of(sides[side].origin)?, sides[side], sides[1 - side]));
    let (source, own, other) = movable(first).or(movable(1 - first))?;
    let distance = scalar.number(other.bits) - scalar.number(own.bits);
    let direction = if distance == 0.0 { seed.with(0_u8).pick(&[1.0, -1.0]) } else { distance.signum() };
    let beyond = if passes || distance == 0.0 { direction } else { 0.0 };
    let bits = match source.scalar.format() {
        _ if own.bits == source.bits && beyond == 0.0 => other.bits,
        Some(format) => {
            format.encode(format.decode(source.bits) + distance + beyond * seed.with(1_u8).fraction() / 4.0)
        }
        None => source.bits.wrapping_add((distance + beyond) as i64 as u64),
    };
    Some((source.key, bits))
}
