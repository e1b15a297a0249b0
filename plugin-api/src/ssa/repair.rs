//! Restores the rule that a value dominates its uses.

use super::region::block_of_use;
use super::{Promoter, Region};
use crate::prelude::*;

impl Module {
    /// After edits to the function's control flow, joins through phis each value that no longer dominates a use. A
    /// path that does not compute it gives an undefined value. It fails for a value that
    /// [cannot be joined](Self::can_be_joined) and cannot be computed again either.
    pub fn repair_ssa(&mut self, function: Id) -> Result<()> {
        let (cfg, tree) = (self.cfg(function), self.dominators(function));
        let is_served = |module: &Module, value: Id, found: Use| {
            let block = cfg.block(block_of_use(module, found));
            !cfg.is_reachable(block) || tree.dominates(cfg.block(module.parent(value)), block)
        };
        let blocks = tree.preorder().into_iter().map(|block| cfg.label(block));
        let variables = &mut Vec::new();
        // Users first: a value that is computed again uses its own operands anew.
        for value in Region::new(blocks.collect()).values(self).into_iter().rev() {
            let mut stray = self.uses(value);
            stray.retain(|&found| !is_served(self, value, found));
            for found in self.weak_uses(value) {
                if !self.is_removed(found.user) && !is_served(self, value, found) {
                    self.remove(found.user);
                }
            }
            if self.can_be_joined(value) {
                variables.extend(self.spill(function, value, &stray));
            } else if !self.recompute(value, &stray) {
                return Err(Error::at(value, "it no longer dominates its uses, and cannot go through a phi"));
            }
        }
        Promoter::default().promote_spilled(self, function, variables);
        Ok(())
    }

    /// Computes the value again before each of the uses. False if it cannot be.
    pub(super) fn recompute(&mut self, value: Id, uses: &[Use]) -> bool {
        let inst = self.inst(value);
        let can_repeat = match inst.op {
            Op::Load => self.type_of(inst.pointer()).class().is_some_and(StorageClass::holds_handles),
            Op::CopyObject | Op::Image | Op::FConvert | Op::SConvert | Op::UConvert => true,
            op => op.is_access_chain(),
        };
        for &found in uses.iter().filter(|_| can_repeat) {
            let copy = self.duplicate(&[value], &[], self.before_use(found))[0].to;
            self.set_arg(found.user, found.index, copy);
        }
        can_repeat || uses.is_empty()
    }

    /// Stores the value in a new variable, and loads it for each of the uses.
    pub(super) fn spill(&mut self, function: Id, value: Id, uses: &[Use]) -> Option<Id> {
        uses.first()?;
        let inst = self.inst(value).to_owned();
        let variable = self.add_variable(function, inst.ty, None);
        self.inherit_decorations(variable, inst.flags & flag::RELAXED_PRECISION);
        let after = if inst.op == Op::Phi { self.after_head(inst.parent) } else { At::After(value) };
        self.builder(after, value).store(variable, value);
        for &found in uses {
            let reloaded = self.builder(self.before_use(found), value).load(variable);
            self.set_arg(found.user, found.index, reloaded);
        }
        Some(variable)
    }

    fn before_use(&self, found: Use) -> At {
        let user = self.inst(found.user);
        let is_at_end = user.op == Op::Phi || user.has(flag::TERMINATOR);
        if is_at_end { self.before_exit(block_of_use(self, found)) } else { At::Before(user.id) }
    }
}
