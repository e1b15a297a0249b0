//! Names and decorations.

use spvforge_grammar::{Decoration, FunctionParameterAttribute, LinkageType, Op, Operands, encode_string};

use crate::{At, Id, Inst, Module, flag};

const DECORATED: u32 =
    flag::RELAXED_PRECISION | flag::NO_CONTRACTION | flag::NON_UNIFORM | flag::OTHER_DECORATION;

impl Module {
    fn decoration_notes(&self, id: Id) -> impl Iterator<Item = Inst<'_>> {
        let notes = if self.has(id, DECORATED) { self.notes_inline(id) } else { Default::default() };
        notes.into_iter().map(|note| self.inst(note))
    }

    /// Each decoration of `id` itself, with its literals.
    pub fn decorations(&self, id: Id) -> impl Iterator<Item = (Decoration, &[u32])> {
        let own = self.decoration_notes(id).filter(|note| note.op.is_decoration());
        own.map(|note| (note.decoration(), note.parameters()))
    }

    /// Each decoration of a struct's members: the member, the decoration and its literals.
    pub fn member_decorations(&self, ty: Id) -> impl Iterator<Item = (u32, Decoration, &[u32])> {
        self.decoration_notes(ty)
            .filter(|note| note.op.is_member_decoration())
            .map(|note| (note.member(), note.decoration(), note.parameters()))
    }

    /// The ids that the decorations of `id` and of its members name.
    pub fn decoration_args(&self, id: Id) -> impl Iterator<Item = Id> {
        self.decoration_notes(id).flat_map(|note| note.args.iter().copied())
    }

    /// The decoration's literals, if `id` has it.
    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<&[u32]> {
        self.decorations(id).find(|&(found, _)| found == decoration).map(|(_, literals)| literals)
    }

    /// The one literal of a decoration such as `Binding`, if `id` has it.
    pub fn decoration_value(&self, id: Id, decoration: Decoration) -> Option<u32> {
        self.decoration(id, decoration)?.first().copied()
    }

    /// What other modules may do with a function or a variable.
    pub fn linkage(&self, id: Id) -> Option<LinkageType> {
        self.decoration(id, Decoration::LinkageAttributes)?.last().copied().map(LinkageType)
    }

    /// Whether a kernel's parameter has this `FuncParamAttr`.
    pub fn has_parameter_attribute(&self, parameter: Id, attribute: FunctionParameterAttribute) -> bool {
        self.decorations(parameter).any(|found| found == (Decoration::FuncParamAttr, &[attribute.0]))
    }

    /// Whether the instruction itself has it, as opposed to one of its members.
    pub fn has_decoration(&self, id: Id, decoration: Decoration) -> bool {
        self.decoration(id, decoration).is_some()
    }

    /// It takes the place of one of its kind that `id` has, unless several of that kind may stand together.
    pub fn decorate(&mut self, id: Id, decoration: Decoration, literals: &[u32]) {
        use Decoration as D;
        let may_repeat = matches!(
            decoration,
            D::FuncParamAttr | D::UserSemantic | D::CacheControlLoadINTEL | D::CacheControlStoreINTEL
        ) || matches!(
            decoration,
            D::FunctionRoundingModeINTEL | D::FunctionDenormModeINTEL | D::FunctionFloatingPointModeINTEL
        );
        if !may_repeat
            && !literals.is_empty()
            && self.decoration(id, decoration).is_some_and(|old| old != literals)
        {
            self.undecorate(id, decoration);
        }
        self.add_note(id, Op::Decorate, &[], &[&[decoration.0], literals].concat());
    }

    /// Removes each such decoration of the instruction itself.
    pub fn undecorate(&mut self, id: Id, decoration: Decoration) {
        let is_it = |note: &Inst<'_>| note.op.is_decoration() && note.decoration() == decoration;
        let notes: Vec<Id> = self.decoration_notes(id).filter(is_it).map(|note| note.id).collect();
        notes.into_iter().for_each(|note| self.remove(note));
    }

    /// Whether both have the same decorations, in the same order.
    pub fn have_same_decorations(&self, a: Id, b: Id) -> bool {
        let contents = |id| {
            let decorations = self.decoration_notes(id).filter(|note| !note.op.is_name());
            decorations.map(|note| (note.op, note.args, note.literals))
        };
        contents(a).eq(contents(b))
    }

    /// Its `OpName`.
    pub fn name(&self, id: Id) -> Option<String> {
        let notes = if self.has(id, flag::NAMED) { self.notes(id) } else { Vec::new() };
        self.text(notes.into_iter().find(|&note| self.op(note) == Op::Name)?)
    }

    /// Gives it an `OpName`.
    pub fn set_name(&mut self, id: Id, name: &str) {
        for note in self.notes(id) {
            if self.op(note) == Op::Name {
                self.remove(note);
            }
        }
        self.add_note(id, Op::Name, &[], &encode_string(name));
    }

    /// Hangs a name or a decoration of any form from `target`, which its operands leave out.
    pub fn add_note(&mut self, target: Id, op: Op, args: &[Id], literals: &[u32]) {
        self.insert(At::NoteOn(target), Id::NONE, op, Id::NONE, args, literals);
    }
}
