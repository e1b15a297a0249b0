//! Copying instructions and blocks, as inlining and unrolling do.

use smallvec::SmallVec;
use spvforge_abi::{Id, IdPair, Position, flag};
use spvforge_grammar::Op;

use super::edit::{Edit, EditError};
use super::{Module, Node, is_section};

impl Module {
    /// Copies `ids`, and what they hold, to `position`, and appends each original and its copy to `pairs`.
    /// In the copies an argument becomes its substitute, or else its own copy.
    pub fn duplicate(
        &mut self,
        ids: &[Id],
        substitutions: &[IdPair],
        position: Position,
        pairs: &mut Vec<IdPair>,
    ) -> Edit<()> {
        self.check_room()?;
        let mut place = None;
        for &id in ids {
            self.check_inst(id)?;
            if self.has(id, flag::OPAQUE) || self.function_of(id).is_some_and(|f| self.has(f, flag::FROZEN)) {
                return Err(EditError::Frozen(id));
            }
            let (parent, previous) = self.resolve(self.op(id), position)?;
            if self.op(id) == Op::Function || is_section(parent) {
                return Err(EditError::BadPosition(self.op(id)));
            }
            place = Some((parent, previous));
        }
        substitutions.iter().try_for_each(|pair| self.check_inst(pair.from).and(self.check_inst(pair.to)))?;
        let Some((parent, mut previous)) = place else { return Ok(()) };

        let (first_pair, first_copy) = (pairs.len(), self.id_bound());
        for &id in ids {
            previous = self.copy_into(id, parent, previous, pairs);
            let mut child = self.first_child(id);
            while !child.is_none() {
                self.copy_into(child, previous, self.last_child(previous), pairs);
                child = self.next(child);
            }
        }

        self.scratch.resize(self.nodes.len(), Id::NONE);
        let mapping = || pairs[first_pair..].iter().chain(substitutions);
        mapping().for_each(|pair| self.scratch[pair.from.index()] = pair.to);
        for copy in (first_copy..self.id_bound()).map(Id) {
            for slot in self.node(copy).arg_range() {
                if let Some(to) = self.scratch[self.args[slot].index()].some() {
                    self.args[slot] = to;
                }
            }
            self.record_uses(copy);
        }
        mapping().for_each(|pair| self.scratch[pair.from.index()] = Id::NONE);
        for pair in &pairs[first_pair..] {
            if self.parent(pair.to) == parent {
                self.edited(pair.to);
            }
        }
        Ok(())
    }

    fn copy_into(&mut self, original: Id, parent: Id, previous: Id, pairs: &mut Vec<IdPair>) -> Id {
        let copy = self.copy_node(original);
        self.link(copy, parent, previous);
        self.store_location(copy, self.location(original));
        if !self.node(original).last_note.is_none() {
            let notes: SmallVec<[Id; 4]> = self.notes_newest_first(original).collect();
            for &note in notes.iter().rev() {
                let note = self.copy_node(note);
                self.attach_note(note, copy);
            }
        }
        pairs.push(IdPair { from: original, to: copy });
        copy
    }

    /// An unlinked twin with operands of its own.
    pub(crate) fn copy_node(&mut self, original: Id) -> Id {
        let old = *self.node(original);
        let node = Node {
            op: old.op,
            flags: old.flags,
            ty: old.ty,
            args_start: self.args.len() as u32,
            literals_start: self.literals.len() as u32,
            arg_count: old.arg_count,
            literal_count: old.literal_count,
            ..Node::EMPTY
        };
        old.arg_range().for_each(|at| self.args.push(self.args[at]));
        old.literal_range().for_each(|at| self.literals.push(self.literals[at]));
        self.push_node(node)
    }
}
