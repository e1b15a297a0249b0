//! From SPIR-V 1.6 on, and under maximal reconvergence, the two targets of a conditional branch must differ.

use spvforge_abi::{Id, Position, place, section};
use spvforge_grammar::{ExecutionMode, Op, Operands};

use crate::module::{Edit, Inst, Module};

const FIRST_VERSION: u32 = 0x0001_0600;

impl Module {
    pub(super) fn separate_branch_targets(&mut self) -> Edit<()> {
        let reconverges = |mode: Id| {
            self.op(mode) == Op::ExecutionMode
                && self.inst(mode).execution_mode() == ExecutionMode::MaximallyReconvergesKHR
        };
        if self.version() < FIRST_VERSION && !self.children(section::EXECUTION_MODES).any(reconverges) {
            return Ok(());
        }

        let has_one_target = |&branch: &Id| {
            self.op(branch) == Op::BranchConditional
                && self.inst(branch).true_label() == self.inst(branch).false_label()
        };
        let branches: Vec<Id> = self.editable_code().filter(has_one_target).collect();
        for branch in branches {
            let (block, target) = (self.parent(branch), self.inst(branch).true_label());
            if let Some(merge) = self.merge_inst(block).filter(|&merge| self.op(merge) == Op::SelectionMerge)
            {
                // The arm may break to the merge block, and then needs its construct.
                if self.inst(merge).merge_block() != target {
                    self.close_second_edge(branch)?;
                    continue;
                }
                self.remove(merge)?;
            }
            self.update(branch, Inst { op: Op::Branch, ty: Id::NONE, args: &[target], literals: &[] })?;
        }
        Ok(())
    }

    /// Makes the branch always take its first edge, and sends the second to a block that is never reached.
    fn close_second_edge(&mut self, branch: Id) -> Edit<()> {
        let (block, ty) = (self.parent(branch), self.ty(self.inst(branch).condition()));
        let label = Inst { op: Op::Label, ty: Id::NONE, args: &[], literals: &[] };
        let always = self.intern(Inst { op: Op::ConstantTrue, ty, ..label })?;
        let dead_end = self.insert(label, Position { place: place::AFTER, anchor: block }, Id::NONE)?;
        let end = Position { place: place::END_OF, anchor: dead_end };
        self.insert(Inst { op: Op::Unreachable, ..label }, end, branch)?;
        let args = [always, self.inst(branch).true_label(), dead_end];
        let weights = self.inst(branch).branch_weights().to_vec();
        self.update(branch, Inst { op: Op::BranchConditional, args: &args, literals: &weights, ..label })
    }
}
