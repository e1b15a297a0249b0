//! Instructions as a pass sees them, and the places where they can go.

use smallvec::SmallVec;
use spvforge_abi::{Id, Position, flag, place};
use spvforge_grammar::{Op, Operand, Operands, Place};

/// A short list of ids.
pub type Args = SmallVec<[Id; 6]>;
/// A short list of words.
pub type Literals = SmallVec<[u32; 4]>;

/// A view of an instruction, valid until the next edit.
///
/// Operands are split into ids and literal words, each in their order. `OpCompositeExtract` has one argument
/// and its indices as literals; `OpExtInst` has its set and operands as arguments, and its number as a literal.
/// [`Operands`] reads them by name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Inst<'m> {
    /// Its handle, which is also its result.
    pub id: Id,
    /// Its opcode.
    pub op: Op,
    /// Bits of [`flag`].
    pub flags: u32,
    /// Its result's type, or none.
    pub ty: Id,
    /// The ids among its operands.
    pub args: &'m [Id],
    /// The words of its other operands.
    pub literals: &'m [u32],
    /// Its block, function or section; for a name or decoration, its target.
    pub parent: Id,
    /// The instruction before it in its parent, or none.
    pub previous: Id,
    /// The instruction after it in its parent, or none.
    pub next: Id,
    /// The first of what a section, function or block holds, or none.
    pub first_child: Id,
    /// The last of what a section, function or block holds, or none.
    pub last_child: Id,
}

impl<'m> Inst<'m> {
    /// Whether it has any of these [`flag`]s.
    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether its result depends on its operands alone, and it has no other effect.
    #[inline]
    pub fn is_pure(&self) -> bool {
        !self.has(flag::READS | flag::WRITES | flag::CONVERGENT | flag::DEBUG | flag::REMOVED)
    }

    /// Whether it is pure, and harmless where the program would not have run it. A decoration such as
    /// `NoSignedWrap` makes it not so.
    #[inline]
    pub fn is_speculatable(&self) -> bool {
        self.is_pure() && !self.has(flag::GUARDED | flag::OTHER_DECORATION)
    }

    /// Whether it is a load or a store with no memory operand that matters.
    #[inline]
    pub fn is_plain_access(&self) -> bool {
        matches!(self.op, Op::Load | Op::Store) && !self.has(flag::CONVERGENT)
    }

    /// Whether it is [such an access](Self::is_plain_access) through its argument `index`.
    #[inline]
    pub fn is_plain_use(&self, index: u32) -> bool {
        self.is_plain_access() && self.has_at(index, Operand::Pointer)
    }

    /// Its first arguments, to give them names.
    ///
    /// # Panics
    /// If it has fewer than `N` arguments.
    #[inline]
    pub fn operands<const N: usize>(&self) -> [Id; N] {
        std::array::from_fn(|at| self.args[at])
    }

    /// A phi's (value, predecessor) pairs.
    #[inline]
    pub fn incoming(&self) -> impl ExactSizeIterator<Item = (Id, Id)> + Clone + use<'m> {
        self.args.chunks_exact(2).map(|pair| (pair[0], pair[1]))
    }

    /// The blocks that a terminator names, repeats included; a switch's default comes first.
    #[inline]
    pub fn targets(&self) -> &'m [Id] {
        self.branch_targets()
    }

    /// A copy that outlives edits.
    #[inline]
    pub fn to_owned(&self) -> OwnedInst {
        let Self { id, op, flags, ty, parent, .. } = *self;
        OwnedInst {
            id,
            op,
            flags,
            ty,
            parent,
            args: Args::from_slice(self.args),
            literals: Literals::from_slice(self.literals),
        }
    }
}

impl<'m> Operands<'m> for &Inst<'m> {
    type Id = Id;

    #[inline(always)]
    fn parts(self) -> (Op, &'m [Id], &'m [u32]) {
        (self.op, self.args, self.literals)
    }
}

/// What an instruction was when it was copied.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OwnedInst {
    /// Its handle, which is also its result.
    pub id: Id,
    /// Its opcode.
    pub op: Op,
    /// Bits of [`flag`].
    pub flags: u32,
    /// Its result's type, or none.
    pub ty: Id,
    /// Its block, function or section; for a name or decoration, its target.
    pub parent: Id,
    /// The ids among its operands.
    pub args: Args,
    /// The words of its other operands.
    pub literals: Literals,
}

impl OwnedInst {
    /// Whether it has any of these [`flag`]s.
    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// # Panics
    /// If it has fewer than `N` arguments.
    #[inline]
    pub fn operands<const N: usize>(&self) -> [Id; N] {
        std::array::from_fn(|at| self.args[at])
    }

    /// Changes an operand of the copy, not of the module.
    ///
    /// # Panics
    /// If it has no such operand.
    #[inline]
    pub fn put(&mut self, place: impl Place, value: Id) {
        let index = index_of(place, self.op, &self.literals);
        self.args[index] = value;
    }
}

impl<'m> Operands<'m> for &'m OwnedInst {
    type Id = Id;

    #[inline(always)]
    fn parts(self) -> (Op, &'m [Id], &'m [u32]) {
        (self.op, &self.args, &self.literals)
    }
}

#[inline]
pub(crate) fn index_of(place: impl Place, op: Op, literals: &[u32]) -> usize {
    place.index(op, literals).unwrap_or_else(|| panic!("this {op} has no operand {place:?}"))
}

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum At {
    /// Just before this one.
    Before(Id),
    /// Just after this one.
    After(Id),
    /// Of a section, function or block.
    StartOf(Id),
    /// After all that a section, function or block holds.
    EndOf(Id),
    /// As a name or decoration of this target.
    NoteOn(Id),
}

impl From<At> for Position {
    #[inline]
    fn from(at: At) -> Self {
        let (place, anchor) = match at {
            At::Before(anchor) => (place::BEFORE, anchor),
            At::After(anchor) => (place::AFTER, anchor),
            At::StartOf(anchor) => (place::START_OF, anchor),
            At::EndOf(anchor) => (place::END_OF, anchor),
            At::NoteOn(anchor) => (place::NOTE_ON, anchor),
        };
        Self { place, anchor }
    }
}
