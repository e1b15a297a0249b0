//! Both modules on one set of inputs.

use spvforge_ir::Module;

use crate::Options;
use crate::compute::Leniency;
use crate::fault::{Site, Stop};
use crate::guide::Guide;
use crate::inputs::Inputs;
use crate::launch::Launch;
use crate::machine::Task;
use crate::program::{Entry, Program};
use crate::refine::{Mismatch, Refinement};
use crate::trace::Trace;

/// The second module may take so many times the first one's steps, and `SPARE_STEPS` more.
const SLOWDOWN: u64 = 30;
const SPARE_STEPS: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub module: &'a Module,
    pub program: &'a Program,
    pub entry: &'a Entry,
}

pub enum Outcome {
    /// With the first module's trace, and the instructions that the second executed.
    Agreed {
        effects: u64,
        is_exact: bool,
        first: Box<Trace>,
        instructions: u64,
    },
    Differed(Mismatch),
    /// The module with that number stopped, so nothing is learnt.
    Stopped(usize, Stop, Site),
}

/// Returns also what the first module's exact run cost.
pub fn run(
    sides: [Side<'_>; 2],
    launch: &Launch,
    inputs: &mut Inputs<'_>,
    guide: &mut Guide,
    bound: u64,
    options: &Options,
) -> (Outcome, u64) {
    let task = |side: usize, bound, leniency| {
        let Side { program, entry, .. } = sides[side];
        Task { program, entry, launch, leniency, unfolded: None, traces_volatile: !options.is_lowered, bound }
    };
    let first = task(0, bound, None).run(inputs, Some(guide));
    let cost = first.cost;
    if let Some((stop, site)) = first.stop {
        return (Outcome::Stopped(0, stop, site), cost);
    }
    let second = task(1, cost.saturating_mul(SLOWDOWN).saturating_add(SPARE_STEPS), None).run(inputs, None);
    let judge = |first: Trace, inputs: &mut Inputs<'_>, is_exact| {
        if let Some((stop, site)) = first.stop {
            return Outcome::Stopped(0, stop, site);
        }
        // A lowering branches on the index of a descriptor, which may be what the hazard left undefined.
        if let (Some((hazard, site)), Some((Stop::Undefined(_), _))) = (first.hazards[0], &second.stop)
            && options.is_lowered
        {
            return Outcome::Stopped(0, Stop::Undefined(hazard.deed()), site);
        }
        if options.unsafe_math
            && first.breaks_assumptions
            && matches!(second.stop, Some((Stop::Undefined(_), _)))
        {
            return Outcome::Stopped(
                0,
                Stop::Undefined("computes what unsafe maths assumes it does not"),
                Site::default(),
            );
        }
        let mut refinement =
            Refinement { modules: sides.map(|side| side.module), traces: [&first, &second], inputs };
        let outcome = match second.stop.clone().filter(|(stop, _)| !matches!(stop, Stop::Undefined(_))) {
            Some((stop, site)) => refinement.check_writes(1).map(|_| Outcome::Stopped(1, stop, site)),
            None => refinement.check().map(|effects| Outcome::Agreed {
                effects,
                is_exact,
                first: first.into(),
                instructions: second.instructions,
            }),
        };
        outcome.unwrap_or_else(Outcome::Differed)
    };
    // A lowering adds atomics of its own.
    let has_same_atomics = first.atomic_counts == second.atomic_counts || options.is_lowered;
    let reorders_atomics =
        has_same_atomics && first.atomic_order != second.atomic_order && launch.indexes.len() > 1;
    let outcome = match judge(first, inputs, true) {
        agreed @ Outcome::Agreed { .. } => agreed,
        // The difference may lie within what is left open.
        _ => {
            let leniency = Leniency {
                unsafe_math: options.unsafe_math,
                is_lowered: options.is_lowered,
                has_halves: sides[1].program.traits.has_halves,
                reorders_atomics,
            };
            let lenient = Task { unfolded: Some(&second.unfolded), ..task(0, bound, Some(leniency)) };
            judge(lenient.run(inputs, None), inputs, false)
        }
    };
    (outcome, cost)
}
