//! What a comparison found.

use std::fmt;

use rustc_hash::FxHashSet;
use spvforge_ir::Id;

use crate::fault::Stop;
use crate::trial::{Outcome, Side};

/// Whether the second module does what the first does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// On every trial that the first ended, and some effect was seen. This is evidence, not proof.
    Same,
    /// On this trial it does not.
    Differ(Box<Difference>),
    /// Nothing was learnt, for this reason.
    Unknown(String),
}

/// One trial on which the modules disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Such as `Fragment "main"`.
    pub entry: String,
    /// With the same seed and modules the same trial differs again.
    pub seed: u64,
    /// From 1. It is 0 if the interfaces differ, and nothing was run.
    pub trial: u32,
    /// Such as `3=1`, by `SpecId`. It is empty for the defaults.
    pub specialization: String,
    /// Its index in its work-group, quad or batch. `None` for what the invocations share.
    pub invocation: Option<u32>,
    /// Where the two differ.
    pub place: String,
    /// What each module does there.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entry, seed, trial, specialization, place, values: [first, second], .. } = self;
        write!(f, "in {entry}")?;
        if *trial > 0 {
            write!(f, ", seed {seed}, trial {trial}")?;
        }
        if !specialization.is_empty() {
            write!(f, ", specialized as {specialization}")?;
        }
        if let Some(invocation) = self.invocation {
            write!(f, ", invocation {invocation}")?;
        }
        write!(f, "\n  at {place}:\n  the first {first}\n  the second {second}")
    }
}

/// A verdict with its evidence. It displays as text that begins with `same`, `differ` or `unknown`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// What was found.
    pub verdict: Verdict,
    /// How many trials both modules ended.
    pub trials: u32,
    /// The defined values and events that were compared in those.
    pub effects: u64,
    /// In how many of them the modules agree only within the tolerance.
    pub inexact_trials: u32,
    /// In how many the first module has a data race. What that decides is not compared.
    pub racy_trials: u32,
    /// The words of the host's memory that the first module left undefined in them all, which are not compared either.
    pub undefined_words: u64,
    /// The instructions that each module executed in those, without phis, variables, merges and debug information.
    pub instructions: [u64; 2],
    /// The labels of the first module's blocks that ran in those, sorted.
    pub executed_blocks: Vec<Id>,
    /// How many blocks its entry points can reach.
    pub blocks: usize,
    /// How many entry points it has, and how many of them showed no effect.
    pub entries: [usize; 2],
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { trials, effects, inexact_trials, blocks, entries: [entries, idle], .. } = self;
        match &self.verdict {
            Verdict::Differ(difference) => return write!(f, "differ {difference}"),
            Verdict::Unknown(reason) => return write!(f, "unknown because {reason}"),
            Verdict::Same => write!(f, "same in {effects} effects of {trials} trials")?,
        }
        let executed = self.executed_blocks.len();
        write!(f, ", which ran {executed} of {blocks} blocks ({}%)", 100 * executed / blocks.max(&1))?;
        if *inexact_trials > 0 {
            write!(f, "; {inexact_trials} agree only within the tolerance")?;
        }
        if self.undefined_words > 0 {
            write!(f, "; the first leaves {} words undefined", self.undefined_words)?;
        }
        if self.racy_trials > 0 {
            write!(f, "; the first has a data race in {} trials", self.racy_trials)?;
        }
        if *idle > 0 {
            write!(f, "; {idle} of {entries} entry points showed no effect")?;
        }
        Ok(())
    }
}

/// The evidence so far.
#[derive(Default)]
pub(crate) struct Tally {
    pub trials_run: u32,
    trials: u32,
    effects: u64,
    inexact_trials: u32,
    racy_trials: u32,
    undefined_words: u64,
    instructions: [u64; 2],
    executed_blocks: FxHashSet<Id>,
    /// Why the first module first stopped.
    first_stop: Option<String>,
    /// Why the second stopped where the first ended, which leaves the verdict in doubt.
    pub doubt: Option<String>,
}

impl Tally {
    pub fn add(&mut self, sides: [Side<'_>; 2], outcome: Outcome) {
        match outcome {
            Outcome::Agreed { effects, is_exact, first, instructions } => {
                let instructions = [first.instructions, instructions];
                self.racy_trials += u32::from(first.has_race);
                self.undefined_words += first
                    .written
                    .iter()
                    .filter(|(_, word, write)| word.undefined & write.reached == write.reached)
                    .count() as u64;
                self.trials += 1;
                self.effects += effects;
                self.inexact_trials += u32::from(!is_exact);
                self.instructions = [0, 1].map(|side| self.instructions[side] + instructions[side]);
                self.executed_blocks
                    .extend(first.visited.iter().map(|&block| sides[0].program.blocks[block as usize].label));
            }
            Outcome::Stopped(side, stop, site) => {
                let place =
                    site.inst.some().map(|inst| format!(", at {}", sides[side].module.describe(inst)));
                self.stopped(side, &stop, &place.unwrap_or_default());
            }
            Outcome::Differed(_) => {}
        }
    }

    pub fn stopped(&mut self, side: usize, stop: &Stop, place: &str) {
        match side {
            0 => self.first_stop.get_or_insert_with(|| format!("the first module {stop}{place}")),
            _ => self
                .doubt
                .get_or_insert_with(|| format!("the second module, unlike the first, {stop}{place}")),
        };
    }

    pub fn conclude(
        self,
        difference: Option<Box<Difference>>,
        blocks: usize,
        entries: [usize; 2],
    ) -> Comparison {
        let Self { trials, effects, inexact_trials, racy_trials, undefined_words, instructions, .. } = self;
        let verdict = match (difference, self.doubt, self.first_stop) {
            (Some(difference), ..) => Verdict::Differ(difference),
            (_, Some(reason), _) => Verdict::Unknown(reason),
            _ if effects > 0 => Verdict::Same,
            (.., Some(reason)) if trials == 0 => Verdict::Unknown(reason),
            (.., Some(reason)) => {
                Verdict::Unknown(format!("no trial had a defined effect, and in some {reason}"))
            }
            _ if entries[0] == 0 => {
                Verdict::Unknown("the first module has no entry point and exports no function".into())
            }
            _ => Verdict::Unknown("no trial had a defined effect".into()),
        };
        let mut executed_blocks = Vec::from_iter(self.executed_blocks);
        executed_blocks.sort_unstable();
        Comparison {
            verdict,
            trials,
            effects,
            inexact_trials,
            racy_trials,
            undefined_words,
            instructions,
            executed_blocks,
            blocks,
            entries,
        }
    }
}
