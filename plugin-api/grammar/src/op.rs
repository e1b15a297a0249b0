//! Opcodes.

use std::fmt;

use crate::generated::tables::{ENTRIES, OP_FACTS, OPS};
use crate::table::{Entry, OpFacts};
use crate::{Capability, OpClass, OperandSpec};

/// An opcode, which the grammar may or may not know.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Op(pub u16);

/// How an opcode's operands begin, for readers that skip the cursor when they can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The required ids that come first.
    pub ids: u8,
    /// The required single-word literals, or enumerants that never take parameters, after those.
    pub literals: u8,
    pub rest: Rest,
}

/// What follows the fixed operands of a [`Shape`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    None,
    /// Any number of ids.
    Ids,
    /// Any number of single-word literals.
    Literals,
    /// Something that needs an [`OperandCursor`](crate::OperandCursor).
    Grammar,
}

const OPCODE_LIMIT: usize = OP_FACTS[OP_FACTS.len() - 1].opcode as usize + 1;

/// Each opcode's row in `OP_FACTS` and `ENTRIES`; out of range for an unknown one.
static ROWS: [u16; OPCODE_LIMIT] = {
    let mut rows = [u16::MAX; OPCODE_LIMIT];
    let mut row = 0;
    while row < OP_FACTS.len() {
        rows[OP_FACTS[row].opcode as usize] = row as u16;
        row += 1;
    }
    rows
};

impl Op {
    #[inline]
    fn row(self) -> Option<usize> {
        ROWS.get(usize::from(self.0)).map(|&row| usize::from(row))
    }

    #[inline]
    fn facts(self) -> Option<&'static OpFacts> {
        OP_FACTS.get(self.row()?)
    }

    #[inline]
    fn entry(self) -> Option<&'static Entry> {
        ENTRIES.get(self.row()?)
    }

    #[inline]
    fn has_flag(self, flag: u8) -> bool {
        self.facts().is_some_and(|facts| facts.flags & flag != 0)
    }

    /// Every known opcode, in numeric order.
    pub fn all() -> impl ExactSizeIterator<Item = Op> + Clone {
        OP_FACTS.iter().map(|facts| Op(facts.opcode))
    }

    /// The name without `Op`.
    pub fn name(self) -> Option<&'static str> {
        self.entry().map(Entry::name)
    }

    /// Finds a name or an alias, given without `Op`.
    pub fn from_name(name: &str) -> Option<Op> {
        OPS.find_named(name).map(|entry| Op(entry.value as u16))
    }

    #[inline]
    pub fn is_known(self) -> bool {
        self.facts().is_some()
    }

    #[inline]
    pub fn has_result(self) -> bool {
        self.has_flag(OpFacts::HAS_RESULT)
    }

    #[inline]
    pub fn has_type(self) -> bool {
        self.has_flag(OpFacts::HAS_TYPE)
    }

    /// Whether the name starts with `OpType`.
    #[inline]
    pub fn is_type(self) -> bool {
        self.has_flag(OpFacts::IS_TYPE)
    }

    /// The operands after the result type and the result id.
    #[inline]
    pub fn operands(self) -> &'static [OperandSpec] {
        self.entry().map_or(&[], Entry::operands)
    }

    #[inline]
    pub fn class(self) -> OpClass {
        self.facts().map_or(OpClass::Unknown, |facts| facts.class)
    }

    /// The first core version that has the opcode, as a header word.
    #[inline]
    pub fn min_version(self) -> Option<u32> {
        self.entry()?.min_version()
    }

    /// Any one of these enables the opcode.
    #[inline]
    pub fn capabilities(self) -> &'static [Capability] {
        self.entry().map_or(&[], Entry::capabilities)
    }

    /// `None` only for an unknown opcode.
    #[inline]
    pub fn fixed_shape(self) -> Option<Shape> {
        self.facts().map(|facts| facts.shape)
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "Op{name}"),
            None => write!(f, "opcode {}", self.0),
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
