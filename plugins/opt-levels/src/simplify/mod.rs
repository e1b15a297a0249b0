//! The simplifier: constant folding, the identities in `rules`, and the rewrites that need more than a pattern.

mod aggregates;
mod conversions;
mod memory;
pub mod rules;
mod signedness;
mod vectors;

use std::sync::LazyLock;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::RuleSet;

use crate::support::lanewise::has_long_vectors;

static RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(rules::all()));

/// Rules only ever simplify. This bounds the damage if two of them were to undo each other.
const MAX_STEPS_FOR_EACH_INSTRUCTION: usize = 64;

/// Folds constants and applies algebraic identities. No float result changes but by folding.
#[pass(preserves = ControlFlow)]
pub fn simplify(module: &mut Module) -> Result<()> {
    run(module, true);
    Ok(())
}

/// Replaces each instruction whose operands are all constants by its value.
#[pass(preserves = ControlFlow)]
pub fn fold_constants(module: &mut Module) -> Result<()> {
    run(module, false);
    Ok(())
}

fn run(module: &mut Module, applies_identities: bool) {
    let mut scratch = Scratch { insts: Vec::with_capacity(64), ..Scratch::default() };
    let (is_shader, has_long_vectors) = (module.is_shader(), has_long_vectors(module));
    for function in module.changed_functions() {
        let cfg = module.cfg(function);
        Simplifier {
            module,
            function,
            cfg: &cfg,
            tree: None,
            scratch: &mut scratch,
            applies_identities,
            is_shader,
            has_long_vectors,
        }
        .sweep();
    }
}

/// What a rewrite did.
pub(crate) enum Outcome {
    /// This value is to replace the instruction.
    Value(Id),
    /// The instruction has new operands.
    Updated,
    Dead,
}

/// Which rewrites to try.
#[derive(Clone, Copy)]
enum Family {
    Phi,
    Access,
    Chain,
    Composite,
    Operation,
}

#[derive(Default)]
struct Scratch {
    insts: Vec<Id>,
    visited: IdSet,
    pending: Vec<Id>,
    uses: Vec<Use>,
}

struct Simplifier<'a> {
    module: &'a mut Module,
    function: Id,
    cfg: &'a Cfg,
    tree: Option<Dominators>,
    scratch: &'a mut Scratch,
    applies_identities: bool,
    is_shader: bool,
    has_long_vectors: bool,
}

impl Simplifier<'_> {
    /// Operands come before their users, so only what a loop carries back is ever visited twice.
    fn sweep(&mut self) {
        self.scratch.visited.clear();
        let mut insts = std::mem::take(&mut self.scratch.insts);
        let mut steps_left = 0;
        for block in self.cfg.reachable() {
            self.module.children_into(self.cfg.label(block), &mut insts);
            steps_left += insts.len() * MAX_STEPS_FOR_EACH_INSTRUCTION;
            for id in insts.drain(..) {
                self.visit(id);
                while let Some(id) = self.scratch.pending.pop() {
                    if steps_left > 0 {
                        steps_left -= 1;
                        self.visit(id);
                    }
                }
            }
        }
        self.scratch.insts = insts;
    }

    fn visit(&mut self, id: Id) {
        let inst = self.module.inst(id);
        if inst.has(flag::REMOVED | flag::DEBUG | flag::TERMINATOR) {
            return;
        }
        self.scratch.visited.insert(id);
        let Some(family) = self.family_of(&inst) else { return };
        let (previous, args) = (inst.previous, Args::from_slice(inst.args));
        if let Some(outcome) = self.rewrite(id, family, &args) {
            self.follow_up(id, outcome, previous, &args);
        }
    }

    /// `previous` and `args` are what the instruction had before.
    #[inline(never)]
    fn follow_up(&mut self, id: Id, outcome: Outcome, previous: Id, args: &[Id]) {
        if !matches!(outcome, Outcome::Dead) {
            self.scratch.uses.clear();
            self.module.uses_into(id, &mut self.scratch.uses);
            let Scratch { pending, uses, visited, .. } = &mut *self.scratch;
            pending.extend(uses.iter().map(|found| found.user).filter(|&user| visited.contains(user)));
        }
        if matches!(outcome, Outcome::Updated) {
            self.scratch.pending.push(id);
        }
        // What the rewrite built lies between `previous` and the instruction.
        let mut built = self.module.inst(id).previous;
        while built != previous && !built.is_none() {
            self.scratch.pending.push(built);
            built = self.module.inst(built).previous;
        }
        match outcome {
            Outcome::Value(value) => self.module.replace(id, value),
            Outcome::Dead => self.module.remove(id),
            Outcome::Updated => {}
        }
        // Rules ask whether a value has one use, so the dead must not linger.
        self.module.remove_unused(args, |_, _| ());
    }

    /// `None` if no rewrite can apply.
    #[inline]
    fn family_of(&self, inst: &Inst<'_>) -> Option<Family> {
        let module = &*self.module;
        match inst.op {
            Op::Phi => Some(Family::Phi),
            Op::Load | Op::Store if !memory::may_change(module, inst) => None,
            Op::Load | Op::Store | Op::CopyMemory | Op::CopyMemorySized => Some(Family::Access),
            _ if !inst.is_pure() => None,
            op if op.is_access_chain() => Some(Family::Chain),
            op if op.class() == OpClass::Composite => Some(Family::Composite),
            _ => Some(Family::Operation),
        }
    }

    #[inline]
    fn rewrite(&mut self, id: Id, family: Family, args: &[Id]) -> Option<Outcome> {
        let module = &mut *self.module;
        if matches!(family, Family::Composite | Family::Operation)
            && args.last().is_some_and(|&last| module.is_constant(last))
            && let Some(constant) = module.fold_with(id, args)
        {
            return Some(Outcome::Value(constant));
        }
        match family {
            _ if !self.applies_identities => None,
            Family::Phi => self.phi(id).map(Outcome::Value),
            Family::Access => memory::access(module, id),
            Family::Chain => memory::chain(module, id),
            // Lanes cannot be traced through a vector whose length is unknown.
            Family::Composite if self.has_long_vectors => None,
            Family::Composite => {
                aggregates::rewrite(module, id).or_else(|| vectors::rewrite(module, id, self.is_shader))
            }
            Family::Operation => {
                if let Some((_, value)) = RULES.apply(module, id) {
                    return Some(Outcome::Value(value));
                }
                let op = module.op(id);
                if op.class() == OpClass::Conversion {
                    return conversions::rewrite(module, id)
                        .or_else(|| signedness::rewrite(module, id))
                        .or_else(|| memory::cast(module, id));
                }
                if args.iter().any(|&arg| module.op(arg) == Op::Bitcast)
                    && let Some(outcome) = signedness::rewrite(module, id)
                {
                    return Some(outcome);
                }
                vectors::operation(module, id, self.is_shader)
            }
        }
    }

    /// The one value that the phi can have, itself and undefined ones aside.
    fn phi(&mut self, id: Id) -> Option<Id> {
        let inst = self.module.inst(id);
        let (mut only, mut undefined) = (None, None);
        for (value, _) in inst.incoming().filter(|&(value, _)| value != id) {
            if self.module.op(value) == Op::Undef {
                undefined = Some(value);
            } else if *only.get_or_insert(value) != value {
                return None;
            }
        }
        let Some(value) = only else {
            return undefined.filter(|&undefined| self.module.is_global(undefined));
        };
        let Some(home) =
            self.cfg.find(self.module.parent(value)).filter(|_| undefined.is_some() || inst.args.len() > 2)
        else {
            return Some(value);
        };
        let (block, tree) = (
            self.cfg.block(inst.parent),
            self.tree.get_or_insert_with(|| self.module.dominators(self.function)),
        );
        (home != block && tree.dominates(home, block)).then_some(value)
    }
}
