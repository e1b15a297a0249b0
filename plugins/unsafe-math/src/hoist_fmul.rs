//! Takes the factors that a loop does not change out of the sum that it accumulates.

use spvforge_plugin_api::permissions::Policy;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::Draft;

use crate::catalogue::{Chapter, Search, tag};
use crate::editor::{Editor, edit_functions};
use crate::shapes::{is_number, lane_count, operands_of};
use crate::switches::Switches;

const MAX_FACTORS: usize = 16;
/// Each use after the loop gets instructions of its own.
const MAX_USES: u32 = 16;
const ALIKE: &str = "the factors of a product are floats of its width";

const RULE: Search = Search {
    name: "hoist-fmul",
    identity: "loop s += x * k → loop t += x, then s + k * t",
    help: "`k` is all the factors that the loop does not change. Nothing else in the loop uses the sum or the product.",
    // With no iteration, an infinite `k` gives NaN.
    needs: Permissions::Transform.union(Permissions::FINITE_AND_UNSIGNED),
    tags: tag::NOT_IN_VERTEX,
};

pub const CHAPTER: Chapter = Chapter { pass: "hoist-fmul", patterns: &[], searches: &[&RULE] };

/// Multiplies a loop's sum by its invariant factors once, after the loop.
#[pass(preserves = ControlFlow, inexact)]
pub fn hoist_fmul(
    module: &mut Module,
    /// What may be assumed where the module says nothing.
    #[option(default = vec!["api".to_owned()], choices = Policy::choices())]
    permissions: Vec<String>,
    /// Rules to turn off.
    #[option(choices = CHAPTER.choices())]
    disable: Vec<String>,
) -> Result<()> {
    let mut functions = module.changed_functions();
    functions.retain(|&function| !module.loops(function).is_empty());
    edit_functions(module, functions, &permissions, Switches::new(&[], &disable, None), |editor| {
        let loops = editor.module.loops(editor.function);
        if !editor.is_on(&RULE) {
            return;
        }
        let cfg = editor.module.cfg(editor.function);
        for natural in loops.iter().rev() {
            let scope = Scope { cfg: &cfg, loops: &loops, natural };
            for phi in editor.module.phis(cfg.label(loops.header(natural))) {
                Accumulator::find(editor.module, &scope, phi).and_then(|found| found.hoist(editor));
            }
        }
    });
    Ok(())
}

struct Scope<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    natural: Loop,
}

impl Scope<'_> {
    fn contains(&self, label: Id) -> bool {
        self.cfg.find(label).is_some_and(|block| self.loops.contains(self.natural, block))
    }

    /// Whether the block runs no more often than the loop is entered.
    fn is_after(&self, label: Id) -> bool {
        let Some(block) = self.cfg.find(label).filter(|&block| self.cfg.is_reachable(block)) else {
            return false;
        };
        let header = self.loops.header(self.natural);
        self.loops
            .innermost(block)
            .is_none_or(|other| other != self.natural && self.loops.contains(other, header))
    }
}

struct Accumulator {
    phi: Id,
    start: Id,
    /// The addition or subtraction.
    step: Id,
    /// The multiplications that make its term.
    products: Args,
    changing: Args,
    invariant: Args,
    /// Phis after the loop that choose between `phi` and `step`.
    exits: Args,
    /// The uses after the loop, each with the value used and the place to compute its replacement.
    uses: Vec<(Use, Id, At)>,
}

impl Accumulator {
    fn find(module: &Module, scope: &Scope<'_>, phi: Id) -> Option<Self> {
        let (start, step) = match *module.args(phi) {
            [start, from, step, latch] | [step, latch, start, from]
                if scope.contains(latch) && !scope.contains(from) =>
            {
                (start, step)
            }
            _ => return None,
        };
        let term = match (module.op(step), module.args(step)) {
            (Op::FAdd | Op::FSub, &[sum, term]) | (Op::FAdd, &[term, sum]) if sum == phi => term,
            _ => return None,
        };
        let (products, changing, invariant, exits, uses) = Default::default();
        let mut found = Self { phi, start, step, products, changing, invariant, exits, uses };
        found.split_factors(module, scope, term)?;
        found.find_uses(module, scope)?;
        Some(found)
    }

    fn split_factors(&mut self, module: &Module, scope: &Scope<'_>, term: Id) -> Option<()> {
        let mut pending = vec![term];
        while let Some(value) = pending.pop() {
            let is_own =
                self.products.len() < MAX_FACTORS && module.is_used_once_in(value, module.parent(self.step));
            let value = module.unsplat(value);
            match operands_of(module, value, Op::FMul) {
                _ if !scope.contains(module.parent(value)) => self.invariant.push(value),
                Some(factors) if is_own => {
                    self.products.push(value);
                    pending.extend(factors.into_iter().rev());
                }
                _ => self.changing.push(value),
            }
        }
        self.changing.sort_by_key(|&factor| lane_count(module, factor));
        (!self.invariant.is_empty() && !self.changing.is_empty()).then_some(())
    }

    fn find_uses(&mut self, module: &Module, scope: &Scope<'_>) -> Option<()> {
        let own = [self.phi, self.step];
        let mut pending = own.to_vec();
        while let Some(value) = pending.pop() {
            if module.use_count(value) + self.uses.len() as u32 > MAX_USES {
                return None;
            }
            for found in module.uses(value) {
                let user = module.inst(found.user);
                if own.contains(&user.id) || self.exits.contains(&user.id) {
                    continue;
                }
                let (block, at) = match user.op {
                    Op::Phi
                        if scope.is_after(user.parent)
                            && user.incoming().all(|(value, _)| own.contains(&value)) =>
                    {
                        self.exits.push(user.id);
                        pending.push(user.id);
                        continue;
                    }
                    Op::Phi => {
                        let (_, from) = user.incoming().nth(found.index as usize / 2)?;
                        (from, module.before_exit(from))
                    }
                    _ if user.has(flag::TERMINATOR) => (user.parent, module.before_exit(user.parent)),
                    _ => (user.parent, At::Before(user.id)),
                };
                scope.is_after(block).then(|| self.uses.push((found, value, at)))?;
            }
        }
        (!self.changing.iter().any(|factor| own.contains(factor))).then_some(())
    }

    fn hoist(self, editor: &mut Editor<'_>) -> Option<()> {
        let matched: Args = self.products.iter().copied().chain([self.step]).collect();
        let evidence = editor.policy.permit(editor.module, &matched, RULE.needs)?;
        // The unscaled sum is larger.
        (!evidence.has_narrow_range).then_some(())?;
        editor.report(&RULE, RULE.needs, self.step);
        let module = &mut *editor.module;
        let (ty, step) = (module.ty(self.phi), module.inst(self.step).to_owned());
        // `first op factor * factor ...`. The first factor is never a constant, so nothing folds and nothing can fail.
        let combine = |module: &mut Module, first: Id, op: Op, factors: &[Id], at: At| {
            let mut draft = Draft::new(module, evidence);
            let mut product = draft.value(module, factors[0])?;
            for &factor in &factors[1..] {
                let factor = draft.value(module, factor)?;
                product = draft.binary(Op::FMul, product, factor)?;
            }
            let is_neutral = op == Op::FAdd && is_number(module, first, 0.0);
            let sum = if is_neutral {
                product
            } else {
                draft.value(module, first).and_then(|first| draft.binary(op, first, product))?
            };
            draft.build(module, sum, ty, at, step.id)
        };
        // New phis rather than edits, so that a debugger never shows the unscaled sum as the old variable.
        let copy_phi = |module: &mut Module, phi: Id| {
            let (block, args) = (module.parent(phi), Args::from_slice(module.args(phi)));
            module.add_phi(block, ty, &args)
        };
        let unscaled = copy_phi(module, self.phi);
        let next = combine(module, unscaled, Op::FAdd, &self.changing, At::Before(step.id)).expect(ALIKE);
        let mut renamed = vec![(self.phi, unscaled), (step.id, next), (self.start, module.zero(ty))];
        renamed.extend(self.exits.iter().map(|&exit| (exit, copy_phi(module, exit))));
        let rename = |old: Id| renamed.iter().find(|pair| pair.0 == old).map_or(old, |pair| pair.1);
        for phi in self.exits.iter().chain([&self.phi]).map(|&phi| rename(phi)) {
            let args: Args = module.args(phi).iter().map(|&arg| rename(arg)).collect();
            module.set_args(phi, &args);
        }
        for &(found, value, at) in &self.uses {
            let factors: Args = [rename(value)].iter().chain(&self.invariant).copied().collect();
            let scaled = combine(module, self.start, step.op, &factors, at).expect(ALIKE);
            module.set_arg(found.user, found.index, scaled);
        }
        self.exits.iter().chain(&[self.phi, step.id]).for_each(|&old| module.remove(old));
        editor.remove_unused(&step.args);
        Some(())
    }
}
