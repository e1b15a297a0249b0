//! Looks for wrong results of spvforge's passes. `docs/testing.md` is the manual.
//!
//! Modules are made, optimised and run in this process, so nothing but the optimiser and the interpreter sets the rate.

mod edits;
pub mod faults;
pub mod generate;
pub mod mutate;
pub mod reduce;
pub mod settings;
pub mod trial;
