//! The C tables through which spvforge and its plugins talk.
//!
//! A plugin exports one symbol, [`ENTRY_SYMBOL`], through which each side hands the other a [`Query`]
//! function. A query answers a name such as `ir/1` with a [`Table`]. A released table never changes:
//! a new ability is a new table, so a plugin built against any release loads in every later one.
//!
//! No allocation crosses the boundary and no call may unwind through it. Function parameters are left
//! unnamed because the layout check compares their names; the documentation lists them in order.
#![allow(unsafe_code, reason = "`StableAbi` is an unsafe trait, and C slices are raw pointers")]

mod aliasing;
mod built_ins;
mod calls;
mod cfg;
mod debug_info;
mod declared_inputs;
mod evolution;
mod handshake;
mod import;
mod instruction_sets;
mod ir;
mod log;
mod loops;
mod option_checks;
mod plugin;
mod post_dominators;
mod pressure;
mod program;
mod records;
mod remarks;
mod scoped_uniformity;
mod shared_analyses;
mod slice;
mod stage_inputs;
mod target;
mod traits;
mod uniformity;
mod value_numbers;

pub use abi_stable;
pub use aliasing::*;
pub use built_ins::*;
pub use calls::*;
pub use cfg::*;
pub use debug_info::*;
pub use declared_inputs::*;
pub use evolution::*;
pub use handshake::*;
pub use import::*;
pub use instruction_sets::*;
pub use ir::*;
pub use log::*;
pub use loops::*;
pub use option_checks::*;
pub use plugin::*;
pub use post_dominators::*;
pub use pressure::*;
pub use program::*;
pub use records::*;
pub use remarks::*;
pub use scoped_uniformity::*;
pub use shared_analyses::*;
pub use slice::*;
pub use stage_inputs::*;
pub use target::*;
pub use traits::*;
pub use uniformity::*;
pub use value_numbers::*;
