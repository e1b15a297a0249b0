//! Snapshots of the host's analyses. A pass may keep them while it edits, and must then mind itself what is
//! out of date.

mod aliasing;
mod built_ins;
mod calls;
mod debug_info;
mod evolution;
mod loops;
mod pressure;
mod stage_inputs;
mod values;

pub use aliasing::{Access, Aliasing, Overlap};
pub use calls::CallGraph;
pub use debug_info::DebugInfo;
pub use evolution::{Evolution, Linear, Recurrence, Sign, TripCount};
pub use loops::{Loop, Loops};
pub use pressure::RegisterPressure;
pub use stage_inputs::{Slot, Stage, StageInputs};
pub use values::{Uniformity, ValueNumbers};
