//! What can go wrong in a run.

use std::fmt;

use spvforge_ir::Id;

/// An invocation's place among those that run together.
pub type Lane = u16;

/// Why a run cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The behaviour is undefined. The text completes "it …".
    Undefined(&'static str),
    Steps,
    Memory,
    /// What the interpreter lacks.
    Unsupported(&'static str),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined(deed) => f.write_str(deed),
            Self::Steps => f.write_str("runs past the bound on steps"),
            Self::Memory => f.write_str("needs more memory than the bound"),
            Self::Unsupported(what) => write!(f, "has {what}, which the interpreter cannot run"),
        }
    }
}

/// Undefined behaviour that devices survive. It gives an undefined value, and the run goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    Division,
    Conversion,
    Component,
    Read,
    Descriptor,
    Barrier,
    Interlock,
}

impl Hazard {
    /// Whether it comes of invocations that disagree, and so explains no fault of a single one.
    pub fn is_divergence(self) -> bool {
        matches!(self, Self::Descriptor | Self::Barrier)
    }

    pub fn deed(self) -> &'static str {
        match self {
            Self::Division => "divides by zero or by an undefined value, or overflows in a division",
            Self::Conversion => "converts a float that is undefined or out of range to an integer",
            Self::Component => "indexes a vector out of bounds",
            Self::Read => "reads out of bounds, or through an undefined pointer",
            Self::Descriptor => "indexes descriptors or push constants with a value that is not uniform",
            Self::Barrier => "reaches a barrier without the rest of its group",
            Self::Interlock => "enters or leaves the interlock out of turn",
        }
    }
}

/// Where something happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub inst: Id,
    pub lane: Lane,
}
