//! The trials of one entry point: which inputs come next, and when there have been enough.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::Options;
use crate::dispatch::Dispatch;
use crate::guide::{Guide, Hint};
use crate::inputs::{Choice, Inputs, STYLES, Source};
use crate::launch::Launch;
use crate::random::Seed;
use crate::trial::{self, Outcome, Side};
use crate::verdict::{Difference, Tally};

/// So many trials take a user's own inputs.
const GIVEN_TRIALS: u32 = 3;
/// While no effect has been seen, there may be so many times the trials and the steps.
const PATIENCE: u32 = 3;
/// A run that costs so many times the dearest one that ended is taken to be endless.
const OUTLIER: u64 = 8;
const LEAST_BOUND: u64 = 100_000;
/// So many trials have fresh inputs before any is derived from another.
const OPENING: u32 = 4;
/// Of the inputs that a trial read first, which mostly decide what it does.
const VARIED_SOURCES: usize = 48;

#[derive(Clone)]
struct Plan {
    choice: Choice,
    is_alone: bool,
}

pub struct Campaign<'a> {
    pub sides: [Side<'a>; 2],
    pub options: &'a Options,
    pub seed: Seed,
    /// With fresh inputs. As many again may be steered, and as many varied.
    pub trials: u32,
    /// For the first module's runs together.
    pub budget: u64,
    /// Whether to go on for longer while no effect has been seen.
    pub is_patient: bool,
    /// What a difference is reported with.
    pub specialization: String,
}

/// What the trials so far have taught.
#[derive(Default)]
struct Experience {
    guide: Guide,
    hints: VecDeque<(Plan, Hint)>,
    /// The trials that reached a new block or outcome, or had more effects than any before, each with inputs that it read.
    fruitful: Vec<(Plan, Vec<Source>)>,
    blocks: FxHashSet<u32>,
    most_effects: u64,
    effects: u64,
    spent: u64,
    dearest: u64,
    fresh: u32,
}

impl Campaign<'_> {
    /// Returns the effects that were compared.
    pub fn run(&self, tally: &mut Tally) -> Result<u64, Box<Difference>> {
        let mut past = Experience::default();
        for dispatch in
            self.options.dispatch.iter().flat_map(|dispatch| (0..GIVEN_TRIALS).map(move |_| dispatch))
        {
            let plan = self.fresh(&mut past);
            self.try_plan(&plan, Some(dispatch), &mut past, tally)?;
        }
        past.hints.clear();
        for turn in 0_u64.. {
            let patience = if past.effects == 0 && self.is_patient { PATIENCE } else { 1 };
            if past.spent >= self.budget.saturating_mul(patience.into())
                || past.fresh >= self.trials.saturating_mul(patience)
            {
                break;
            }
            let derived = match turn % 3 {
                _ if past.fresh < OPENING.min(self.trials.saturating_sub(1)) => None,
                0 => None,
                1 => steered(&mut past),
                _ => self.varied(&past, self.seed.with_text("varied").with(turn)),
            };
            let plan = derived.unwrap_or_else(|| self.fresh(&mut past));
            self.try_plan(&plan, None, &mut past, tally)?;
        }
        Ok(past.effects)
    }

    fn fresh(&self, past: &mut Experience) -> Plan {
        let number = past.fresh;
        past.fresh += 1;
        let (seed, style) = (self.seed.with(number), STYLES[number as usize % STYLES.len()]);
        Plan {
            choice: Choice { seed, style, aliases: number % 4 == 3, steered: Vec::new() },
            is_alone: number % 3 == 1,
        }
    }

    /// A fruitful trial with one or two other numbers. Its sizes and switches mostly stay, and so does its reach.
    fn varied(&self, past: &Experience, seed: Seed) -> Option<Plan> {
        // The later ones have come further.
        let count = past.fruitful.len() as u64;
        let (plan, sources) =
            past.fruitful.get(seed.below(count).max(seed.with(0_u8).below(count)) as usize)?;
        let mut plan = plan.clone();
        for seed in (1..=1 + seed.with(1_u8).below(2))
            .map(|number| seed.with(number << 8))
            .filter(|_| !sources.is_empty())
        {
            let Source { key, scalar, bits } = seed.pick(sources);
            let (style, pool) = (seed.with(0_u8).pick(&STYLES), &self.sides[0].program.pool);
            let other = match scalar.format() {
                // A size or an index often goes wrong one step away.
                None if seed.with(2_u8).below(2) == 0 => Some(seed.with(3_u8).pick(&[
                    bits.wrapping_add(1),
                    bits.wrapping_sub(1),
                    bits << 1,
                    bits >> 1,
                    bits << 3,
                ])),
                _ => style.number(seed.with(1_u8), seed, scalar, false, pool),
            };
            plan.choice.steered.extend(other.map(|bits| (key, bits)));
        }
        Some(plan)
    }

    fn bound(&self, past: &Experience) -> u64 {
        match past.effects {
            // The first trials find out whether small inputs will do.
            0 => self.budget / 8 + past.spent / 2,
            _ => past.dearest.saturating_mul(OUTLIER).min(self.budget),
        }
        .max(LEAST_BOUND)
    }

    fn try_plan(
        &self,
        plan: &Plan,
        dispatch: Option<&Dispatch>,
        past: &mut Experience,
        tally: &mut Tally,
    ) -> Result<(), Box<Difference>> {
        let Side { program, entry, .. } = self.sides[0];
        let (launch, bound) = match dispatch {
            Some(dispatch) => (dispatch.launch(entry), self.budget.saturating_mul(PATIENCE.into())),
            None => (Launch::choose(program, entry, plan.choice.seed, plan.is_alone), self.bound(past)),
        };
        let Ok(launch) = launch.inspect_err(|stop| tally.stopped(0, stop, "")) else { return Ok(()) };
        let given = dispatch.map(|dispatch| dispatch.given(program)).unwrap_or_default();
        let mut inputs = Inputs::new(&plan.choice, program, &given);
        past.guide.begin_trial();
        tally.trials_run += 1;
        let (outcome, cost) =
            trial::run(self.sides, &launch, &mut inputs, &mut past.guide, bound, self.options);
        past.spent += cost;
        match outcome {
            Outcome::Differed(mismatch) => {
                return Err(Box::new(Difference {
                    entry: entry.to_string(),
                    seed: self.options.seed,
                    trial: tally.trials_run,
                    specialization: self.specialization.clone(),
                    invocation: mismatch.lane.map(|lane| launch.indexes[usize::from(lane)]),
                    place: mismatch.place,
                    values: mismatch.values,
                }));
            }
            Outcome::Agreed { effects, ref first, .. } => {
                let known = past.blocks.len();
                past.blocks.extend(first.visited.iter().filter(|_| effects > 0));
                let is_new = effects > 0 && past.guide.accept_trial() || past.blocks.len() > known;
                if is_new || effects > past.most_effects {
                    past.fruitful
                        .push((plan.clone(), inputs.sources.iter().copied().take(VARIED_SOURCES).collect()));
                }
                (past.most_effects, past.dearest) = (past.most_effects.max(effects), past.dearest.max(cost));
                past.effects += effects;
            }
            Outcome::Stopped(..) => {}
        }
        tally.add(self.sides, outcome);
        // What a derived trial uncovers lies deeper than the rest.
        for hint in past.guide.hints.drain(..) {
            let add = if plan.choice.steered.is_empty() { VecDeque::push_back } else { VecDeque::push_front };
            add(&mut past.hints, (plan.clone(), hint));
        }
        Ok(())
    }
}

/// An earlier trial, with inputs moved so that a comparison comes out the other way.
fn steered(past: &mut Experience) -> Option<Plan> {
    let (mut plan, hint) =
        std::iter::from_fn(|| past.hints.pop_front()).find(|(_, hint)| past.guide.attempt(hint.goal))?;
    plan.choice.steered.extend(hint.moves);
    Some(plan)
}
