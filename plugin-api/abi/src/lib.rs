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
mod calls;
mod cfg;
mod handshake;
mod ir;
mod log;
mod loops;
mod plugin;
mod slice;

pub use abi_stable;
pub use aliasing::*;
pub use calls::*;
pub use cfg::*;
pub use handshake::*;
pub use ir::*;
pub use log::*;
pub use loops::*;
pub use plugin::*;
pub use slice::*;
