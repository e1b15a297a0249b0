//! What a pass must see to before and after it puts control flow into the middle of a block.

use spvforge_grammar::{Op, Operand, Operands};

use crate::{At, Id, Module, flag};

impl Module {
    /// Whether [`split_loop_header`](Self::split_loop_header) can: a choice between two blocks of the body
    /// needs no merge only in the header.
    pub fn can_split_loop_header(&self, header: Id) -> bool {
        let Some(merge) = self.merge_inst(header) else { return false };
        let is_onward = |target: &&Id| {
            **target != header && ![merge.merge_block(), merge.continue_target()].contains(target)
        };
        self.terminator(header).targets().iter().filter(is_onward).count() <= 1 || !self.is_shader()
    }

    /// Leaves a loop header with only its phis, its merge instruction and a branch. A loop of one block gets a
    /// continue target of its own.
    pub fn split_loop_header(&mut self, header: Id) {
        let terminator = self.terminator(header);
        let (is_one_block, terminator, merge) =
            (terminator.targets().contains(&header), terminator.id, terminator.previous);
        let first = self.insts(header).find(|inst| inst.op != Op::Phi && !inst.has(flag::DEBUG));
        let body = self.split_block(first.map_or(merge, |inst| inst.id));
        self.move_to(merge, At::EndOf(header));
        self.add_branch(header, body, merge);
        if is_one_block {
            let latch = self.split_block(terminator);
            self.add_branch(body, latch, terminator);
            self.set(merge, Operand::ContinueTarget, latch);
        }
    }

    /// An `OpSampledImage` may be used only in its own block, so each user in another gets a copy.
    pub fn localise_sampled_images(&mut self, function: Id) {
        let insts = self.function(function).body();
        let combined: Vec<(Id, Id)> =
            insts.filter(|inst| inst.op == Op::SampledImage).map(|inst| (inst.id, inst.parent)).collect();
        for (sampled, home) in combined {
            for found in self.uses(sampled) {
                if self.parent(found.user) != home && self.op(found.user) != Op::Phi {
                    let copy = self.duplicate(&[sampled], &[], At::Before(found.user))[0].to;
                    self.set_arg(found.user, found.index, copy);
                }
            }
        }
    }
}
