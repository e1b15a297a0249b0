//! The simplifier: constant folding, the identities in `rules`, and the rewrites that need more than a pattern.

mod aggregates;
mod conversions;
mod memory;
pub mod rules;
mod signedness;
mod vectors;

use std::sync::LazyLock;

use spvforge_plugin_api::grammar::OpClass;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::RuleSet;

use crate::support::lanewise::has_long_vectors;
use crate::support::pointers;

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
    let mut scratch = Scratch::default();
    let is_shader = module.is_shader();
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

#[derive(Default)]
struct Scratch {
    visited: IdSet,
    pending: Vec<Id>,
    unused: Vec<Id>,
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
}

impl Simplifier<'_> {
    /// Operands come before their users, so only what a loop carries back is ever visited twice.
    fn sweep(&mut self) {
        self.scratch.visited.clear();
        let mut insts = Vec::new();
        self.cfg.reachable().for_each(|block| self.module.children_into(self.cfg.label(block), &mut insts));
        let mut steps_left = insts.len() * MAX_STEPS_FOR_EACH_INSTRUCTION;
        for id in insts {
            self.visit(id);
            while let Some(id) = self.scratch.pending.pop() {
                if steps_left > 0 {
                    steps_left -= 1;
                    self.visit(id);
                }
            }
        }
    }

    fn visit(&mut self, id: Id) {
        let inst = self.module.inst(id);
        if inst.has(flag::REMOVED | flag::DEBUG | flag::TERMINATOR) {
            return;
        }
        self.scratch.visited.insert(id);
        let (previous, args) = (inst.previous, Args::from_slice(inst.args));
        let Some(outcome) = self.rewrite(id, &args) else { return };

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
        self.remove_unused(&args);
    }

    /// Rules ask whether a value has one use, so the dead must not linger.
    fn remove_unused(&mut self, values: &[Id]) {
        self.scratch.unused.extend_from_slice(values);
        while let Some(id) = self.scratch.unused.pop() {
            let inst = self.module.inst(id);
            if inst.parent > section::LOCATIONS
                && !inst.ty.is_none()
                && self.module.use_count(id) == 0
                && self.module.is_removable(&inst)
            {
                self.scratch.unused.extend_from_slice(inst.args);
                self.module.remove(id);
            }
        }
    }

    #[inline]
    fn rewrite(&mut self, id: Id, args: &[Id]) -> Option<Outcome> {
        let module = &mut *self.module;
        let inst = module.inst(id);
        let (op, is_pure) = (inst.op, inst.is_pure());
        if is_pure
            && args.last().is_some_and(|&last| module.is_constant(last))
            && let Some(constant) = module.fold_with(id, args)
        {
            return Some(Outcome::Value(constant));
        }
        if !self.applies_identities {
            return None;
        }
        match op {
            Op::Phi => self.phi(id).map(Outcome::Value),
            Op::Load | Op::Store | Op::CopyMemory | Op::CopyMemorySized => memory::access(module, id),
            _ if pointers::is_chain(op) => memory::chain(module, id),
            _ if !is_pure => None,
            // Lanes cannot be traced through a vector whose length is unknown.
            _ if op.class() == OpClass::Composite && has_long_vectors(module) => None,
            _ if op.class() == OpClass::Composite => {
                aggregates::rewrite(module, id).or_else(|| vectors::rewrite(module, id, self.is_shader))
            }
            _ => RULES
                .apply(module, id)
                .map(|(_, value)| Outcome::Value(value))
                .or_else(|| conversions::rewrite(module, id))
                .or_else(|| signedness::rewrite(module, id))
                .or_else(|| memory::cast(module, id))
                .or_else(|| vectors::operation(module, id, self.is_shader)),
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
