//! Snapshots of the host's analyses. A pass may keep them while it edits, and must then mind itself what is
//! out of date.

mod aliasing;
mod calls;
mod loops;

pub use aliasing::{Access, Aliasing, Overlap};
pub use calls::CallGraph;
pub use loops::{Loop, Loops};
