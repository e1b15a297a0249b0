//! From SPIR-V 1.6 on, the two targets of a conditional branch must differ.

use spvforge_abi::{Id, Position, place, section};
use spvforge_grammar::Op;

use crate::module::{Edit, Inst, Module};

const FIRST_VERSION: u32 = 0x0001_0600;

impl Module {
    pub(super) fn separate_branch_targets(&mut self) -> Edit<()> {
        if self.version() < FIRST_VERSION {
            return Ok(());
        }
        let blocks = self.children(section::FUNCTIONS).flat_map(|function| self.blocks(function));
        let has_one_target = |&branch: &Id| {
            self.op(branch) == Op::BranchConditional && self.args(branch)[1] == self.args(branch)[2]
        };
        let branches: Vec<Id> = blocks
            .map(|block| self.last_child(block))
            .filter(|&branch| !self.is_frozen(branch))
            .filter(has_one_target)
            .collect();
        for branch in branches {
            let (block, target) = (self.parent(branch), self.args(branch)[1]);
            if let Some(merge) = self.merge_inst(block).filter(|&merge| self.op(merge) == Op::SelectionMerge)
            {
                // The arm may break to the merge block, and then needs its construct.
                if self.args(merge)[0] != target {
                    self.detour(branch)?;
                    continue;
                }
                self.remove(merge)?;
            }
            self.update(branch, Inst { op: Op::Branch, ty: Id::NONE, args: &[target], literals: &[] })?;
        }
        Ok(())
    }

    /// Sends the branch's second edge through an empty block.
    fn detour(&mut self, branch: Id) -> Edit<()> {
        let (block, target) = (self.parent(branch), self.args(branch)[1]);
        let label = Inst { op: Op::Label, ty: Id::NONE, args: &[], literals: &[] };
        let between = self.insert(label, Position { place: place::AFTER, anchor: block }, Id::NONE)?;
        let onward = Inst { op: Op::Branch, args: &[target], ..label };
        self.insert(onward, Position { place: place::END_OF, anchor: between }, branch)?;
        for found in self.uses(block, false).collect::<Vec<_>>() {
            if self.op(found.user) == Op::Phi && self.parent(found.user) == target {
                let phi = self.inst(found.user);
                let (ty, args) =
                    (phi.ty, [phi.args, &[phi.args[found.index as usize - 1], between]].concat());
                self.update(found.user, Inst { op: Op::Phi, ty, args: &args, literals: &[] })?;
            }
        }
        self.set_arg(branch, 2, between)
    }
}
