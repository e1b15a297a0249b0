//! Values that are defined in a region and used after it. A pass that adds ways out of the region, or copies
//! it, first sends them through variables, and rebuilds SSA form when it is done.

use spvforge_plugin_api::prelude::*;

pub struct Region {
    pub blocks: Vec<Id>,
    members: rustc_hash::FxHashSet<Id>,
}

impl Region {
    pub fn new(blocks: Vec<Id>) -> Self {
        Self { members: blocks.iter().copied().collect(), blocks }
    }

    pub fn contains(&self, block: Id) -> bool {
        self.members.contains(&block)
    }

    /// A phi uses its value at the end of the predecessor.
    fn block_of_use(module: &Module, found: Use) -> Id {
        let user = module.inst(found.user);
        if user.op == Op::Phi { user.args[found.index as usize + 1] } else { user.parent }
    }

    fn outside_uses(&self, module: &Module, value: Id) -> Vec<Use> {
        let mut uses = module.uses(value);
        uses.retain(|&found| !self.contains(Self::block_of_use(module, found)));
        uses
    }

    fn values(&self, module: &Module) -> Vec<Id> {
        let insts = self.blocks.iter().flat_map(|&block| module.insts(block));
        insts.filter(|inst| !inst.ty.is_none()).map(|inst| inst.id).collect()
    }

    fn place_before(module: &Module, found: Use) -> At {
        let user = module.inst(found.user);
        let is_at_end = user.op == Op::Phi || user.has(flag::TERMINATOR);
        if is_at_end { module.before_exit(Self::block_of_use(module, found)) } else { At::Before(user.id) }
    }

    /// What cannot be joined fits in no variable, so it is computed again where it is used. False if it
    /// cannot be; the function then still means the same. The blocks must be in dominance order.
    pub fn recompute_handles(&self, module: &mut Module) -> bool {
        for value in self.values(module).into_iter().rev() {
            let inst = module.inst(value);
            if module.can_be_joined(value) {
                continue;
            }
            let loads_handle = inst.op == Op::Load
                && module.storage_class(module.ty(inst.pointer())).is_some_and(StorageClass::holds_handles);
            let can_repeat = inst.op.is_access_chain()
                || loads_handle
                || matches!(inst.op, Op::CopyObject | Op::Image | Op::FConvert | Op::SConvert | Op::UConvert);
            for found in self.outside_uses(module, value) {
                if !can_repeat {
                    return false;
                }
                let copy = module.duplicate(&[value], &[], Self::place_before(module, found))[0].to;
                module.set_arg(found.user, found.index, copy);
            }
        }
        true
    }

    /// After [`recompute_handles`](Self::recompute_handles). Appends the variables that it makes.
    pub fn spill(&self, module: &mut Module, function: Id, variables: &mut Vec<Id>) {
        for value in self.values(module) {
            for found in module.weak_uses(value) {
                if !module.is_removed(found.user) && !self.contains(module.parent(found.user)) {
                    module.remove(found.user);
                }
            }
            let uses = self.outside_uses(module, value);
            if uses.is_empty() {
                continue;
            }
            let inst = module.inst(value).to_owned();
            let variable = module.add_variable(function, inst.ty, None);
            module.inherit_decorations(variable, inst.flags & flag::RELAXED_PRECISION);
            let after = if inst.op == Op::Phi { module.after_head(inst.parent) } else { At::After(value) };
            module.builder(after, value).store(variable, value);
            for found in uses {
                let at = Self::place_before(module, found);
                let reloaded = module.builder(at, value).load(variable);
                module.set_arg(found.user, found.index, reloaded);
            }
            variables.push(variable);
        }
    }
}
