//! Blocks, their terminators and their phis. Edits here keep each phi in step with its predecessors.

use spvforge_grammar::Op;

use crate::{Args, At, Id, Inst, Module, flag};

/// From so many on, it pays to avoid a walk over a block's phis, uses or targets.
const MANY: usize = 64;

impl Module {
    /// In no particular order, but that the entry comes first.
    pub fn blocks(&self, function: Id) -> Vec<Id> {
        let mut children = self.children(function);
        let parameters = children.iter().take_while(|&&child| self.op(child) != Op::Label).count();
        children.drain(..parameters);
        children
    }

    /// None for a function that is only declared.
    pub fn entry_block(&self, function: Id) -> Id {
        self.insts(function).find(|inst| inst.op == Op::Label).map_or(Id::NONE, |inst| inst.id)
    }

    /// The block's last instruction.
    #[inline]
    pub fn terminator(&self, block: Id) -> Inst<'_> {
        self.inst(self.inst(block).last_child)
    }

    /// The block's `OpSelectionMerge` or `OpLoopMerge`.
    #[inline]
    pub fn merge_inst(&self, block: Id) -> Option<Inst<'_>> {
        Some(self.inst(self.terminator(block).previous)).filter(|inst| inst.op.is_merge())
    }

    /// The last place in the block for ordinary instructions.
    pub fn before_exit(&self, block: Id) -> At {
        let terminator = self.terminator(block);
        let is_attached =
            matches!(self.op(terminator.previous), Op::SelectionMerge | Op::LoopMerge | Op::LoopControlINTEL);
        At::Before(if is_attached { terminator.previous } else { terminator.id })
    }

    /// The first place in a finished block for ordinary instructions: past its phis and variables.
    pub fn after_head(&self, block: Id) -> At {
        let is_head = |inst: &Inst<'_>| matches!(inst.op, Op::Phi | Op::Variable | Op::UntypedVariableKHR);
        // Going on from the last answer keeps a pass that asks once for each phi linear.
        let mut heads = self.memo.heads.borrow_mut();
        let known =
            heads.get(&block).map(|&id| self.inst(id)).filter(|inst| inst.parent == block && is_head(inst));
        let onward = std::iter::successors(known.or(self.insts(block).next()), |inst| {
            Some(self.inst(inst.next.some()?))
        });
        let head = onward.take_while(|inst| is_head(inst) || inst.has(flag::DEBUG)).filter(is_head);
        let Some((place, last)) = head.enumerate().last() else { return At::StartOf(block) };
        if place > MANY {
            heads.insert(block, last.id);
        }
        At::After(last.id)
    }

    /// The phis that open the block.
    #[inline]
    pub fn phis(&self, block: Id) -> Args {
        let head = self.insts(block).take_while(|inst| inst.op == Op::Phi || inst.has(flag::DEBUG));
        head.filter(|inst| inst.op == Op::Phi).map(|inst| inst.id).collect()
    }

    /// The phi's value when it is reached from `predecessor`.
    pub fn incoming(&self, phi: Id, predecessor: Id) -> Option<Id> {
        self.inst(phi).incoming().find(|&(_, from)| from == predecessor).map(|(value, _)| value)
    }

    /// An empty block, which needs a terminator before the pass ends.
    pub fn add_block(&mut self, at: At) -> Id {
        self.insert(at, Id::NONE, Op::Label, Id::NONE, &[], &[])
    }

    /// Ends an unfinished block with a branch, at the source location of `origin`.
    pub fn add_branch(&mut self, block: Id, target: Id, origin: Id) -> Id {
        self.insert(At::EndOf(block), origin, Op::Branch, Id::NONE, &[target], &[])
    }

    /// `incoming` alternates values, each of which [can be joined](Self::can_be_joined), and predecessors. The phi is
    /// `RelaxedPrecision` if they all are; [`inherit`](Self::inherit) gives it more.
    pub fn add_phi(&mut self, block: Id, ty: Id, incoming: &[Id]) -> Id {
        let phi = self.insert(At::StartOf(block), Id::NONE, Op::Phi, ty, incoming, &[]);
        self.decorate_phi(phi);
        phi
    }

    /// A local variable of type `ty`.
    pub fn add_variable(&mut self, function: Id, ty: Id, initializer: Option<Id>) -> Id {
        let storage = spvforge_grammar::StorageClass::Function;
        let (pointer, entry) = (self.pointer_type(storage, ty), self.entry_block(function));
        self.insert(At::StartOf(entry), Id::NONE, Op::Variable, pointer, initializer.as_slice(), &[storage.0])
    }

    /// Replaces all its arguments, and keeps the rest.
    pub fn set_args(&mut self, id: Id, args: &[Id]) {
        let inst = self.inst(id);
        let (op, ty, literals) = (inst.op, inst.ty, crate::Literals::from_slice(inst.literals));
        self.update(id, op, ty, args, &literals);
    }

    /// Makes the block's terminator a plain branch. Its merge instruction and all phis stay as they are.
    pub fn set_branch(&mut self, block: Id, target: Id) {
        self.update(self.inst(block).last_child, Op::Branch, Id::NONE, &[target], &[]);
    }

    /// Points the block's edges to `old` at `new`. Phis stay as they are.
    pub fn retarget(&mut self, block: Id, old: Id, new: Id) {
        let terminator = self.terminator(block);
        if terminator.args.len() > MANY.max(self.use_count(old) as usize) {
            let (terminator, uses) = (terminator.id, self.uses(old));
            let edges = uses.into_iter().filter(|found| found.user == terminator);
            return edges.for_each(|edge| self.set_arg(terminator, edge.index, new));
        }
        let terminator = terminator.to_owned();
        for (_, index) in terminator.args.iter().zip(0..).filter(|&(&target, _)| target == old) {
            self.set_arg(terminator.id, index, new);
        }
    }

    /// Drops from the block's phis the predecessors for which `is_gone` holds.
    pub fn drop_incoming(&mut self, block: Id, mut is_gone: impl FnMut(Id) -> bool) {
        for phi in self.phis(block) {
            let kept = self.inst(phi).incoming().filter(|&(_, from)| !is_gone(from));
            let args: Args = kept.flat_map(|(value, from)| [value, from]).collect();
            self.set_args(phi, &args);
        }
    }

    /// Makes the phis that name `old` as a predecessor name `new`.
    pub fn rename_predecessor(&mut self, old: Id, new: Id) {
        for found in self.uses(old) {
            if self.op(found.user) == Op::Phi {
                self.set_arg(found.user, found.index, new);
            }
        }
    }

    /// Moves `first` and all that follows it into a new block, which it returns. The old block is left
    /// without a terminator.
    pub fn split_block(&mut self, first: Id) -> Id {
        let block = self.parent(first);
        let tail = self.add_block(At::After(block));
        self.move_tail(first, At::EndOf(tail));
        let leads_to_no_phi =
            || matches!(self.terminator(tail).targets(), &[target] if self.phis(target).is_empty());
        if self.use_count(block) as usize <= MANY || !leads_to_no_phi() {
            self.rename_predecessor(block, tail);
        }
        tail
    }

    /// Moves `first` and all that follows it in its block, in order, to the end of a block or before an instruction.
    pub fn move_tail(&mut self, first: Id, at: At) {
        let mut id = first;
        while !id.is_none() {
            let next = self.inst(id).next;
            self.move_to(id, at);
            id = next;
        }
    }

    /// Sends the edges from `predecessors` to `block` through a new block, which it returns.
    pub fn split_predecessors(&mut self, block: Id, predecessors: &[Id]) -> Id {
        let between = self.add_block(At::Before(block));
        let mut sorted = predecessors.to_vec();
        sorted.sort_unstable();
        for phi in self.phis(block) {
            let inst = self.inst(phi);
            let ty = inst.ty;
            let (mut moved, mut kept) = (Args::new(), Args::new());
            for (value, from) in inst.incoming() {
                if sorted.binary_search(&from).is_ok() { &mut moved } else { &mut kept }
                    .extend([value, from]);
            }
            let joined = match moved[..] {
                [value, _] => value,
                [] => self.undef(ty),
                _ => {
                    let joined = self.add_phi(between, ty, &moved);
                    self.inherit(joined, phi);
                    joined
                }
            };
            kept.extend([joined, between]);
            self.set_args(phi, &kept);
        }
        self.add_branch(between, block, Id::NONE);
        predecessors.iter().for_each(|&predecessor| self.retarget(predecessor, block, between));
        between
    }
}
