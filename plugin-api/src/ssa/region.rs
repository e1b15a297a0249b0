//! Values that are defined in a region and used after it.

use crate::prelude::*;

/// Blocks that a pass will copy, or add ways out of. It first sends what escapes through variables, and has a
/// [`Promoter`](super::Promoter) rebuild SSA form when it is done.
pub struct Region {
    /// In the order given.
    pub blocks: Vec<Id>,
    members: rustc_hash::FxHashSet<Id>,
}

/// A phi uses its value at the end of the predecessor.
pub(super) fn block_of_use(module: &Module, found: Use) -> Id {
    let user = module.inst(found.user);
    if user.op == Op::Phi { user.args[found.index as usize + 1] } else { user.parent }
}

impl Region {
    /// The blocks must be in dominance order.
    pub fn new(blocks: Vec<Id>) -> Self {
        Self { members: blocks.iter().copied().collect(), blocks }
    }

    /// In constant time.
    pub fn contains(&self, block: Id) -> bool {
        self.members.contains(&block)
    }

    fn outside_uses(&self, module: &Module, value: Id) -> Vec<Use> {
        let mut uses = module.uses(value);
        uses.retain(|&found| !self.contains(block_of_use(module, found)));
        uses
    }

    pub(super) fn values(&self, module: &Module) -> Vec<Id> {
        let insts = self.blocks.iter().flat_map(|&block| module.insts(block));
        insts.filter(|inst| !inst.ty.is_none()).map(|inst| inst.id).collect()
    }

    /// What cannot be joined fits in no variable, so it is computed again where it is used. False if it
    /// cannot be; the function then still means the same.
    pub fn recompute_handles(&self, module: &mut Module) -> bool {
        let mut values = self.values(module).into_iter().rev();
        values.all(|value| {
            module.can_be_joined(value) || module.recompute(value, &self.outside_uses(module, value))
        })
    }

    /// After [`recompute_handles`](Self::recompute_handles). Appends the variables that it makes.
    pub fn spill(&self, module: &mut Module, function: Id, variables: &mut Vec<Id>) {
        for value in self.values(module) {
            for found in module.weak_uses(value) {
                if !module.is_removed(found.user) && !self.contains(module.parent(found.user)) {
                    module.remove(found.user);
                }
            }
            variables.extend(module.spill(function, value, &self.outside_uses(module, value)));
        }
    }
}
