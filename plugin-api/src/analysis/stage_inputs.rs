//! What a stage reads of the one before it.

use spvforge_abi::{self as abi, NO_BUILT_IN, StageFacts};
use spvforge_grammar::{BuiltIn, ExecutionModel};

/// A part of the interface between two stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A built-in variable or member.
    BuiltIn(BuiltIn),
    /// The same components, one bit each, of the locations `first..end`. What is not known is covered
    /// generously, up to `u32::MAX`.
    Locations {
        /// The first location.
        first: u32,
        /// One past the last.
        end: u32,
        /// Bit 0 is the first component.
        components: u8,
    },
}

impl Slot {
    pub(crate) fn from_raw(slot: &abi::Slot) -> Self {
        match slot.built_in {
            NO_BUILT_IN => Self::Locations {
                first: slot.first_location,
                end: slot.end_location,
                components: slot.components as u8,
            },
            built_in => Self::BuiltIn(BuiltIn(built_in)),
        }
    }

    /// Whether they share a built-in, or a component of a location.
    pub fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (
                Self::Locations { first, end, components },
                Self::Locations { first: other_first, end: other_end, components: others },
            ) => first.max(other_first) < end.min(other_end) && components & others != 0,
            _ => self == other,
        }
    }
}

/// An entry point, with the inputs that it or its callees may read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    /// Its stage.
    pub model: ExecutionModel,
    /// The entry point's name.
    pub name: String,
    /// What it reads.
    pub slots: Vec<Slot>,
}

impl Stage {
    /// Whether its code may read any of the slot. Fixed-function stages read built-ins too, such as `Position`.
    pub fn reads(&self, slot: Slot) -> bool {
        self.slots.iter().any(|read| read.overlaps(slot))
    }
}

/// What each entry point of a module takes from the stage before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StageInputs(Vec<Stage>);

impl StageInputs {
    pub(crate) fn new(stages: Vec<StageFacts>, slots: Vec<abi::Slot>, names: Vec<u8>) -> Self {
        let stage = |facts: &StageFacts| Stage {
            model: ExecutionModel(facts.execution_model),
            name: String::from_utf8_lossy(&names[facts.first_byte as usize..facts.end_byte as usize])
                .into_owned(),
            slots: slots[facts.first_slot as usize..facts.end_slot as usize]
                .iter()
                .map(Slot::from_raw)
                .collect(),
        };
        Self(stages.iter().map(stage).collect())
    }

    /// One for each entry point, in order.
    pub fn stages(&self) -> &[Stage] {
        &self.0
    }

    /// Whether any entry point may read any of the slot.
    pub fn reads(&self, slot: Slot) -> bool {
        self.0.iter().any(|stage| stage.reads(slot))
    }
}
