//! Extended instruction sets.

use std::fmt;

use crate::generated::tables::SETS;
use crate::table::{Entry, Group};
use crate::{Capability, ExtSet, OperandSpec};

const NON_SEMANTIC_PREFIX: &str = "NonSemantic.";

/// An instruction of an extended set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ExtInst(&'static Entry);

impl ExtInst {
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    #[inline]
    pub fn number(self) -> u32 {
        self.0.value
    }

    /// The operands after the instruction's number.
    #[inline]
    pub fn operands(self) -> &'static [OperandSpec] {
        self.0.operands()
    }

    pub fn capabilities(self) -> &'static [Capability] {
        self.0.capabilities()
    }
}

impl fmt::Debug for ExtInst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ExtSet {
    #[inline]
    fn group(self) -> Option<&'static Group> {
        SETS.get(self as usize)
    }

    /// The set that an `OpExtInstImport` names.
    pub fn from_import_name(name: &str) -> ExtSet {
        let matches =
            |known: &str| if known.ends_with('.') { name.starts_with(known) } else { name == known };
        match Self::ALL.into_iter().find(|set| set.import_name().is_some_and(matches)) {
            Some(set) => set,
            None if name.starts_with(NON_SEMANTIC_PREFIX) => ExtSet::OtherNonSemantic,
            None => ExtSet::Unknown,
        }
    }

    /// The name to import. One that ends in a dot needs a version number after it.
    pub fn import_name(self) -> Option<&'static str> {
        self.group().map(Group::name)
    }

    /// Whether the set's instructions take only ids and may be dropped without changing behaviour.
    pub fn is_non_semantic(self) -> bool {
        self == ExtSet::OtherNonSemantic
            || self.import_name().is_some_and(|name| name.starts_with(NON_SEMANTIC_PREFIX))
    }

    #[inline]
    pub fn instruction(self, number: u32) -> Option<ExtInst> {
        self.group()?.find(number).map(ExtInst)
    }

    pub fn instruction_named(self, name: &str) -> Option<ExtInst> {
        self.group()?.find_named(name).map(ExtInst)
    }

    /// Every instruction, in numeric order.
    pub fn instructions(self) -> impl ExactSizeIterator<Item = ExtInst> + Clone {
        self.group().map_or(&[][..], Group::entries).iter().map(ExtInst)
    }
}
