//! What spvforge's tests share. `docs/testing.md` is the manual.
//!
//! Nothing here uses spvforge's own reader or tables, so a fault in those cannot hide itself. Only
//! `execute::agreement` does, to put the interpreter on trial.

mod block_order;
#[cfg(feature = "tools")]
pub mod consumers;
pub mod execute;
pub mod filetest;
pub mod generator;
pub mod linking;
mod optimiser;
pub mod process;
mod suite;
mod target;
pub mod tools;

pub use optimiser::{binary, optimise, spvforge};
pub use spvforge_filetest::check;
pub use suite::{assembly_tests, file_tests};
pub use target::{Scratch, target_folder};
