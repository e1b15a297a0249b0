//! Names and decorations, which ride with their target.

use spvforge_abi::{Id, flag};
use spvforge_grammar::{Decoration, Op};

use super::edit::{Edit, EditError};
use super::{Inst, Module, Node, literal_text};

#[inline]
pub(crate) fn is_note(op: Op) -> bool {
    op.is_name() || op.is_decoration() || op.is_member_decoration()
}

impl Module {
    /// The names and decorations of `target`, the newest first.
    pub fn notes_newest_first(&self, target: Id) -> impl Iterator<Item = Id> + '_ {
        std::iter::successors(self.node(target).last_note.some(), |&note| self.previous(note).some())
    }

    /// The target's `OpName`.
    pub fn name(&self, target: Id) -> Option<String> {
        let note = self.notes_newest_first(target).find(|&note| self.op(note) == Op::Name)?;
        Some(literal_text(self.literals(note)))
    }

    /// Whether anything in the module has the decoration, or once had it.
    pub fn uses_decoration(&self, decoration: Decoration) -> bool {
        self.decorations_used.contains(&decoration.0)
    }

    fn decoration_of(&self, note: Id) -> Option<Decoration> {
        let at = Some(self.op(note)).filter(|op| !op.is_name())?.is_member_decoration();
        self.literals(note).get(usize::from(at)).copied().map(Decoration)
    }

    fn flag_for(&self, note: Id) -> u16 {
        (match (self.op(note), self.decoration_of(note)) {
            (Op::Name | Op::MemberName, _) => flag::NAMED,
            (Op::Decorate, Some(Decoration::RelaxedPrecision)) => flag::RELAXED_PRECISION,
            (Op::Decorate, Some(Decoration::NoContraction)) => flag::NO_CONTRACTION,
            (Op::Decorate, Some(Decoration::NonUniform)) => flag::NON_UNIFORM,
            _ => flag::OTHER_DECORATION,
        }) as u16
    }

    pub(crate) fn attach_note(&mut self, note: Id, target: Id) {
        let previous = std::mem::replace(&mut self.node_mut(target).last_note, note);
        if !previous.is_none() {
            self.node_mut(previous).next = note;
        }
        let node = self.node_mut(note);
        (node.parent, node.previous, node.next) = (target, previous, Id::NONE);
        self.node_mut(target).flags |= self.flag_for(note);
        if self.decoration_of(note).is_some_and(|decoration| self.decorations_used.insert(decoration.0)) {
            self.globals_clock = self.clock;
        }
    }

    pub(super) fn insert_note(&mut self, inst: Inst<'_>, target: Id) -> Edit<Id> {
        self.check_inst(target)?;
        if !is_note(inst.op) || !self.has_result(target) {
            return Err(EditError::BadPosition(inst.op));
        }
        // SPIR-V allows a decoration once. Those of members are too many to search.
        if inst.op.is_decoration()
            && let Some(same) = self.notes_newest_first(target).find(|&note| self.inst(note) == inst)
        {
            return Ok(same);
        }
        let note = self.allocate(inst);
        self.record_uses(note);
        self.forget_interned(target);
        self.edited_note(inst.op, target);
        self.attach_note(note, target);
        self.remember_interned(target);
        Ok(note)
    }

    pub(super) fn remove_note(&mut self, note: Id) {
        let Node { op, parent: target, previous, next, .. } = *self.node(note);
        if !previous.is_none() {
            self.node_mut(previous).next = next;
        }
        match next.some() {
            Some(next) => self.node_mut(next).previous = previous,
            None => self.node_mut(target).last_note = previous,
        }
        let lost = self.flag_for(note);
        self.discard(note);
        // Like notes lie together, so a neighbour usually spares the walk.
        let neighbours = [previous, next].into_iter().filter_map(Id::some);
        if !neighbours.chain(self.notes_newest_first(target)).any(|other| self.flag_for(other) == lost) {
            self.node_mut(target).flags &= !lost;
        }
        self.remember_interned(target);
        self.edited_note(op, target);
    }

    /// A global's name means nothing to the code that uses it.
    fn edited_note(&mut self, note: Op, target: Id) {
        if note.is_name() && self.function_of(target).is_none() {
            self.clock += 1;
        } else {
            self.edited_contents(target);
        }
    }

    #[inline(never)]
    pub(super) fn destroy_notes(&mut self, target: Id) {
        let mut note = std::mem::take(&mut self.node_mut(target).last_note);
        while !note.is_none() {
            let previous = self.previous(note);
            self.discard(note);
            note = previous;
        }
    }

    fn discard(&mut self, note: Id) {
        self.forget_uses(note);
        *self.node_mut(note) = Node { flags: flag::REMOVED as u16, ..Node::EMPTY };
    }
}
