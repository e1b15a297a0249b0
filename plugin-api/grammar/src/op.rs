//! Opcodes.

use std::fmt;

use crate::generated::tables::{ENTRIES, OP_FACTS, OPS};
use crate::table::{Entry, OpFacts};
use crate::{Availability, Capability, OpClass, OperandSpec};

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

/// An opcode's facts, with its row in `ENTRIES`.
#[derive(Clone, Copy)]
struct Slot {
    row: u16,
    class: OpClass,
    flags: u8,
    shape: Shape,
}

const UNKNOWN: Slot = Slot {
    row: u16::MAX,
    class: OpClass::Unknown,
    flags: 0,
    shape: Shape { ids: 0, literals: 0, rest: Rest::None },
};

static BY_OPCODE: [Slot; OPCODE_LIMIT] = {
    let mut slots = [UNKNOWN; OPCODE_LIMIT];
    let mut row = 0;
    while row < OP_FACTS.len() {
        let OpFacts { opcode, class, flags, shape } = OP_FACTS[row];
        slots[opcode as usize] = Slot { row: row as u16, class, flags, shape };
        row += 1;
    }
    slots
};

impl Op {
    #[inline]
    fn slot(self) -> &'static Slot {
        BY_OPCODE.get(usize::from(self.0)).unwrap_or(&UNKNOWN)
    }

    #[inline]
    fn entry(self) -> Option<&'static Entry> {
        ENTRIES.get(usize::from(self.slot().row))
    }

    #[inline]
    fn has_flag(self, flag: u8) -> bool {
        self.slot().flags & flag != 0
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
        self.slot().row != UNKNOWN.row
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
        self.slot().class
    }

    /// The first core version that has the opcode, as a header word.
    #[inline]
    pub fn min_version(self) -> Option<u32> {
        self.entry()?.min_version()
    }

    /// `None` only for an unknown opcode.
    pub fn availability(self) -> Option<Availability> {
        self.entry().map(Entry::availability)
    }

    /// Any one of these enables the opcode.
    #[inline]
    pub fn capabilities(self) -> &'static [Capability] {
        self.entry().map_or(&[], Entry::capabilities)
    }

    /// `None` only for an unknown opcode.
    #[inline]
    pub fn fixed_shape(self) -> Option<Shape> {
        self.is_known().then_some(self.slot().shape)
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
