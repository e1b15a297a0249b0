//! Operand kinds and their enumerants.

use std::fmt;

use crate::generated::tables::{CATEGORIES, KINDS};
use crate::table::Entry;
use crate::{Availability, Capability, OperandKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandSpec {
    pub kind: OperandKind,
    pub quantifier: Quantifier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    One,
    Optional,
    /// Zero or more.
    Many,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Id,
    Literal,
    ValueEnum,
    BitEnum,
    /// A pair of other kinds.
    Composite,
}

/// A value of an enum kind, or one bit of a mask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Enumerant(&'static Entry);

impl Enumerant {
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    #[inline]
    pub fn value(self) -> u32 {
        self.0.value
    }

    /// The operands that follow when this enumerant is used.
    #[inline]
    pub fn parameters(self) -> &'static [OperandSpec] {
        self.0.operands()
    }

    /// Any one of these enables the enumerant.
    #[inline]
    pub fn capabilities(self) -> &'static [Capability] {
        self.0.capabilities()
    }

    /// The first core version that has the enumerant, as a header word.
    #[inline]
    pub fn min_version(self) -> Option<u32> {
        self.0.min_version()
    }

    pub fn availability(self) -> Availability {
        self.0.availability()
    }
}

impl fmt::Debug for Enumerant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The set bits of a mask, lowest first.
pub(crate) fn bits(mask: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..u32::BITS - mask.leading_zeros()).map(|position| 1 << position).filter(move |bit| mask & bit != 0)
}

impl OperandKind {
    pub fn name(self) -> &'static str {
        KINDS[self as usize].name()
    }

    #[inline]
    pub fn category(self) -> Category {
        CATEGORIES[self as usize]
    }

    #[inline]
    pub fn is_id(self) -> bool {
        self.category() == Category::Id
    }

    /// Whether this is a value enum or a mask.
    #[inline]
    pub fn is_enum(self) -> bool {
        matches!(self.category(), Category::ValueEnum | Category::BitEnum)
    }

    /// For a mask, `value` is a single bit or zero.
    #[inline]
    pub fn enumerant(self, value: u32) -> Option<Enumerant> {
        KINDS[self as usize].find(value).map(Enumerant)
    }

    /// Finds a name or an alias.
    pub fn enumerant_named(self, name: &str) -> Option<Enumerant> {
        KINDS[self as usize].find_named(name).map(Enumerant)
    }

    /// Every enumerant, in numeric order.
    pub fn enumerants(self) -> impl ExactSizeIterator<Item = Enumerant> + Clone {
        KINDS[self as usize].entries().iter().map(Enumerant)
    }

    /// Writes a value by name, and a mask as `A|B`.
    pub fn format_value(self, value: u32, out: &mut impl fmt::Write) -> fmt::Result {
        if let Some(enumerant) = self.enumerant(value) {
            return out.write_str(enumerant.name());
        }
        if self.category() != Category::BitEnum || value == 0 {
            return write!(out, "{} {value}", self.name());
        }
        for (index, bit) in bits(value).enumerate() {
            if index > 0 {
                out.write_char('|')?;
            }
            match self.enumerant(bit) {
                Some(enumerant) => out.write_str(enumerant.name())?,
                None => write!(out, "{bit:#x}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for OperandKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl crate::StorageClass {
    /// Whether images and samplers live there, so that each load of one gives the same.
    pub fn holds_handles(self) -> bool {
        matches!(self, Self::UniformConstant | Self::TileImageEXT | Self::TileAttachmentQCOM)
    }
}

impl Capability {
    /// These and all that they imply, each once.
    pub fn with_implied(declared: impl IntoIterator<Item = Self>) -> std::collections::BTreeSet<Self> {
        let (mut all, mut pending) = (std::collections::BTreeSet::new(), Vec::from_iter(declared));
        while let Some(capability) = pending.pop() {
            if all.insert(capability) {
                pending.extend(capability.implies());
            }
        }
        all
    }

    /// The capabilities that declaring this one directly declares too.
    pub fn implies(self) -> &'static [Capability] {
        Self::KIND.enumerant(self.0).map_or(&[], Enumerant::capabilities)
    }
}
