//! Two modules, entry point by entry point, with several sets of specialization constants.

use rustc_hash::FxHashMap;
use spvforge_ir::Module;

use crate::Options;
use crate::campaign::Campaign;
use crate::cell::Kind;
use crate::program::{Entry, Parameter, Program, SpecConstant, Specialization};
use crate::random::Seed;
use crate::trial::Side;
use crate::verdict::{Comparison, Difference, Tally};

/// Besides the defaults. Once an effect has been seen, each gets `1 / OTHER_SHARE` of the trials and of the steps.
const OTHER_SPECIALIZATIONS: u32 = 4;
const OTHER_SHARE: u32 = 5;
/// For each so many trials there is one more set, of the module's own small constants, with `1 / OWN_SHARE`.
const TRIALS_FOR_OWN: u32 = 100;
const OWN_SHARE: u32 = 50;
const USUAL_WIDTH: u64 = 32;
/// However many entry points share the budget, each gets this much of it.
const LEAST_BUDGET: u64 = 20_000;

/// Runs both modules on the same seeded inputs, and tells whether `second` refines `first`.
///
/// Both must be verified, leniently or not. Only their cached analyses change.
pub fn compare(first: &mut Module, second: &mut Module, options: &Options) -> Comparison {
    let mut plain = [&*first, &*second].map(spvforge_ir::with_meanings);
    let [plain_first, plain_second] = plain.each_mut();
    let (first, second) = (plain_first.as_mut().unwrap_or(first), plain_second.as_mut().unwrap_or(second));
    let mut state = State {
        options,
        tally: Tally::default(),
        constants: Vec::new(),
        own: Vec::new(),
        cases: Vec::new(),
        blocks: 0,
        has_effect: Vec::new(),
    };
    let mut outcome = state.round(first, second, 0);
    for number in 1..=OTHER_SPECIALIZATIONS + (options.trials / TRIALS_FOR_OWN).min(64) {
        if outcome.is_ok() && !state.constants.is_empty() && !options.default_specs {
            outcome = state.round(first, second, number);
        }
    }
    let idle = state.has_effect.iter().filter(|&&has| !has).count();
    state.tally.conclude(outcome.err(), state.blocks, [state.has_effect.len(), idle])
}

struct State<'a> {
    options: &'a Options,
    tally: Tally,
    /// Of the first module, as the following.
    constants: Vec<SpecConstant>,
    own: Vec<u64>,
    /// The values that constants are tested for, as far as no round has had them.
    cases: Vec<(u32, u64)>,
    blocks: usize,
    /// By entry point.
    has_effect: Vec<bool>,
}

impl State<'_> {
    /// Round 0 has the default specialization.
    fn round(&mut self, first: &mut Module, second: &mut Module, number: u32) -> Result<(), Box<Difference>> {
        let (options, seed) = (self.options, Seed(self.options.seed).with(number));
        let mut values = specialization(&self.constants, seed, number);
        if number > OTHER_SPECIALIZATIONS && !self.cases.is_empty() {
            values.extend([self.cases.swap_remove(seed.below(self.cases.len() as u64) as usize)]);
        } else if number > OTHER_SPECIALIZATIONS && !self.own.is_empty() {
            let is_switch =
                |constant: &&SpecConstant| constant.scalar.kind == Kind::Int && !constant.is_width;
            let switches =
                Vec::from_iter(self.constants.iter().filter(is_switch).map(|constant| constant.id));
            values.extend(
                (!switches.is_empty()).then(|| (seed.pick(&switches), seed.with(0_u8).pick(&self.own))),
            );
        }
        if number == 1 && !has_placeholders(&self.constants) {
            return Ok(());
        }
        let before = match Program::new(first, &values) {
            Ok(program) => program,
            Err(refusal) => {
                self.tally.stopped(0, &refusal.stop, "");
                self.constants.extend(refusal.spec_constants.into_iter().filter(|_| number == 0));
                return Ok(());
            }
        };
        let Ok(after) =
            Program::new(second, &values).inspect_err(|refusal| self.tally.stopped(1, &refusal.stop, ""))
        else {
            return Ok(());
        };
        if number == 0 {
            self.constants.clone_from(&before.spec_constants);
            self.cases.extend(&before.spec_cases);
            self.own.extend(before.pool.integers.iter().filter(|&&value| value <= USUAL_WIDTH));
        }
        if self.has_effect.is_empty() {
            (self.blocks, self.has_effect) =
                (before.blocks_in_reach().len(), vec![false; before.entries.len()]);
        }
        let specialization =
            Vec::from_iter(values.iter().map(|(id, bits)| format!("{id}={bits:#x}"))).join(" ");
        // Placeholders often make a loop endless, so they get little.
        let is_minor = if number == 0 {
            has_placeholders(&self.constants) && !options.default_specs
        } else {
            number > 1 && self.has_effect.contains(&true)
        };
        let share = if number > OTHER_SPECIALIZATIONS {
            OWN_SHARE
        } else if is_minor {
            OTHER_SHARE
        } else {
            1
        };
        let partners: FxHashMap<_, _> =
            after.entries.iter().map(|entry| ((entry.model, &entry.name), entry)).collect();
        for (entry, has_effect) in before.entries.iter().zip(&mut self.has_effect) {
            let interfaces_differ = |place: &str, values| Difference {
                entry: entry.to_string(),
                seed: options.seed,
                trial: 0,
                specialization: specialization.clone(),
                invocation: None,
                place: place.into(),
                values,
            };
            let Some(partner) = partners.get(&(entry.model, &entry.name)) else {
                return Err(
                    interfaces_differ("its declaration", ["has it", "lacks it"].map(Into::into)).into()
                );
            };
            if entry.group_size != partner.group_size {
                let size = |entry: &Entry| {
                    entry.group_size.map_or("states none".into(), |size| format!("states {size:?}"))
                };
                return Err(interfaces_differ("the size of its group", [size(entry), size(partner)]).into());
            }
            if let Some(lost) = entry.requests.iter().find(|request| !partner.requests.contains(request)) {
                return Err(interfaces_differ("its declaration", [lost.clone(), "does not".into()]).into());
            }
            if !have_one_signature(entry, partner) {
                if !options.is_lowered {
                    return Err(interfaces_differ(
                        "its arguments",
                        ["has some types", "has others"].map(Into::into),
                    )
                    .into());
                }
                self.tally.doubt.get_or_insert(format!("the modules give {entry} different arguments"));
                continue;
            }
            let campaign = Campaign {
                sides: [
                    Side { module: first, program: &before, entry },
                    Side { module: second, program: &after, entry: partner },
                ],
                options,
                seed: seed.with_text(&entry.name),
                trials: options.trials.div_ceil(share),
                budget: (options.steps / u64::from(share) / before.entries.len() as u64).max(LEAST_BUDGET),
                is_patient: !is_minor && number < 3,
                specialization: specialization.clone(),
            };
            *has_effect |= campaign.run(&mut self.tally)? > 0;
        }
        Ok(())
    }
}

fn have_one_signature(first: &Entry, second: &Entry) -> bool {
    let are_alike = |pair: (&Parameter, &Parameter)| match pair {
        (Parameter::Pointer { class, .. }, Parameter::Pointer { class: other, .. }) => class == other,
        (one, other) => one == other,
    };
    first.parameters.len() == second.parameters.len()
        && first.parameters.iter().zip(&second.parameters).all(are_alike)
}

/// A default is often a placeholder, with which the module does nothing of use. So round 1 takes the greatest default
/// of each `SpecId`, and gives work-groups a width. Round 2 changes all of those values, and the later ones some.
fn specialization(constants: &[SpecConstant], seed: Seed, round: u32) -> Specialization {
    let mut values = Specialization::new();
    for constant in constants {
        let default = if constant.is_width && constant.default <= 1 { USUAL_WIDTH } else { constant.default };
        values.entry(constant.id).and_modify(|value| *value = default.max(*value)).or_insert(default);
    }
    let usual = values.clone();
    for &SpecConstant { id, scalar, .. } in constants {
        let (value, seed) = (usual[&id], seed.with(id));
        let doubled = if value < 2 { value + 1 } else { value.wrapping_mul(2) };
        let other = match scalar.kind {
            _ if round < 2 || round > 2 && seed.with(0_u8).below(3) != 0 => value,
            Kind::Bool => value ^ 1,
            Kind::Float(format) => format.encode(format.decode(value) * 0.75 + seed.fraction()),
            _ if round == 2 => doubled,
            _ => seed.pick(&[doubled, value.wrapping_add(1), value / 2, 2, 4]),
        };
        values.insert(id, other & scalar.mask());
    }
    values
}

fn has_placeholders(constants: &[SpecConstant]) -> bool {
    let usual = specialization(constants, Seed(0), 1);
    constants.iter().any(|constant| usual[&constant.id] != constant.default)
}
