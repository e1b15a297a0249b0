//! What spvforge's tests share. `docs/testing.md` is the manual.
//!
//! Nothing here uses spvforge's own reader or tables, so a fault in those cannot hide itself.

mod block_order;
pub mod check;
pub mod execute;
pub mod filetest;
pub mod generator;
mod listing;
mod optimiser;
pub mod process;
mod suite;
mod target;
pub mod tools;

pub use optimiser::{binary, optimise, spvforge};
pub use suite::{file_tests, pattern_tests};
pub use target::{Scratch, target_folder};
