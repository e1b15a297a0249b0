//! The driver's side of the plugin boundary, and its only `unsafe` code.
#![allow(unsafe_code)]

mod descriptors;
mod handshake;
pub(crate) mod host;
mod invocation;

pub use descriptors::{Analysis, Pass, Plugin};
pub(crate) use handshake::{LinkedEntry, connect_linked, open};
pub(crate) use invocation::Invocation;
