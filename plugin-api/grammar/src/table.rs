//! The rows of the generated tables.
//!
//! Rows refer to each other by index, never by pointer, so loading them needs no relocations.

use std::ops::Range;

use crate::generated::tables::{BY_NAME, CAPABILITIES, ENTRIES, EXTENSIONS, NAMES, OPERANDS};
use crate::{Capability, OpClass, OperandKind, OperandSpec, Quantifier, Rest, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    start: u16,
    len: u16,
}

impl Span {
    #[inline]
    fn range(self) -> Range<usize> {
        usize::from(self.start)..usize::from(self.start) + usize::from(self.len)
    }
}

/// An opcode, an enumerant or an extended instruction.
#[derive(PartialEq, Eq)]
pub(crate) struct Entry {
    pub value: u32,
    name: Span,
    operands: Span,
    capabilities: Span,
    /// The middle bytes of the header word; 0 if only an extension provides the entry.
    version: u16,
    /// Likewise; 0 if no version has dropped it.
    last_version: u16,
    extensions: Span,
}

impl Entry {
    pub const fn with(self, first_extension: u16, extensions: u16, last_version: u16) -> Self {
        Self { extensions: run(first_extension, extensions), last_version, ..self }
    }

    pub fn availability(&'static self) -> Availability {
        Availability(self)
    }

    pub fn name(&self) -> &'static str {
        &NAMES[self.name.range()]
    }

    #[inline]
    pub fn operands(&self) -> &'static [OperandSpec] {
        &OPERANDS[self.operands.range()]
    }

    #[inline]
    pub fn capabilities(&self) -> &'static [Capability] {
        &CAPABILITIES[self.capabilities.range()]
    }

    #[inline]
    pub fn min_version(&self) -> Option<u32> {
        (self.version != 0).then_some(u32::from(self.version) << 8)
    }
}

/// The versions and extensions that have an opcode or an enumerant.
#[derive(Clone, Copy)]
pub struct Availability(&'static Entry);

impl Availability {
    /// The first core version, as a header word.
    pub fn first_version(self) -> Option<u32> {
        self.0.min_version()
    }

    /// The last version, if a later one has dropped it.
    pub fn last_version(self) -> Option<u32> {
        (self.0.last_version != 0).then_some(u32::from(self.0.last_version) << 8)
    }

    /// Any one of these brings it to an earlier version.
    pub fn extensions(self) -> impl ExactSizeIterator<Item = &'static str> + Clone {
        EXTENSIONS[self.0.extensions.range()].iter().map(|name| &NAMES[name.range()])
    }
}

/// Whether the extension brings any opcode or enumerant of the grammar.
pub fn is_known_extension(name: &str) -> bool {
    EXTENSIONS.iter().any(|known| &NAMES[known.range()] == name)
}

/// A name or an alias of an entry.
pub(crate) struct Named {
    name: Span,
    entry: u16,
}

/// The entries of one namespace, sorted by value, and their names, sorted by spelling.
pub(crate) struct Group {
    name: Span,
    entries: Span,
    by_name: Span,
}

impl Group {
    pub fn name(&self) -> &'static str {
        &NAMES[self.name.range()]
    }

    #[inline]
    pub fn entries(&self) -> &'static [Entry] {
        &ENTRIES[self.entries.range()]
    }

    #[inline]
    pub fn find(&self, value: u32) -> Option<&'static Entry> {
        let entries = self.entries();
        // Most groups count up from zero before their vendor ranges begin.
        let direct = entries.get(value as usize).filter(|entry| entry.value == value);
        direct
            .or_else(|| entries.binary_search_by_key(&value, |entry| entry.value).ok().map(|at| &entries[at]))
    }

    pub fn find_named(&self, name: &str) -> Option<&'static Entry> {
        let names = &BY_NAME[self.by_name.range()];
        let at = names.binary_search_by(|named| NAMES.as_bytes()[named.name.range()].cmp(name.as_bytes()));
        Some(&ENTRIES[usize::from(names[at.ok()?].entry)])
    }
}

/// What is asked of nearly every instruction, kept apart from `Entry` to stay in cache.
pub(crate) struct OpFacts {
    pub opcode: u16,
    pub class: OpClass,
    pub flags: u8,
    pub shape: Shape,
}

impl OpFacts {
    pub const HAS_RESULT: u8 = 1;
    pub const HAS_TYPE: u8 = 2;
    pub const IS_TYPE: u8 = 4;
}

const fn span(spans: [u16; 6], index: usize) -> Span {
    Span { start: spans[2 * index], len: spans[2 * index + 1] }
}

pub(crate) const fn entry(value: u32, spans: [u16; 6], version: u16) -> Entry {
    let (name, operands, capabilities) = (span(spans, 0), span(spans, 1), span(spans, 2));
    Entry { value, name, operands, capabilities, version, last_version: 0, extensions: run(0, 0) }
}

pub(crate) const fn run(start: u16, len: u16) -> Span {
    Span { start, len }
}

pub(crate) const fn group(spans: [u16; 6]) -> Group {
    Group { name: span(spans, 0), entries: span(spans, 1), by_name: span(spans, 2) }
}

pub(crate) const fn named(start: u16, len: u16, entry: u16) -> Named {
    Named { name: Span { start, len }, entry }
}

pub(crate) const fn facts(
    opcode: u16,
    class: OpClass,
    flags: u8,
    ids: u8,
    literals: u8,
    rest: Rest,
) -> OpFacts {
    OpFacts { opcode, class, flags, shape: Shape { ids, literals, rest } }
}

pub(crate) const fn one(kind: OperandKind) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::One }
}

pub(crate) const fn opt(kind: OperandKind) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Optional }
}

pub(crate) const fn many(kind: OperandKind) -> OperandSpec {
    OperandSpec { kind, quantifier: Quantifier::Many }
}
