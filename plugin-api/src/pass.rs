//! What the host is told about a pass.

use crate::{Module, OptionSpec, Result, Value};

/// What a pass promises to leave as it was. The host sees every edit, and fails a pass that breaks its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preserves {
    Nothing,
    /// The blocks, edges and merges of every function that remains.
    ControlFlow,
    /// The pass only reads.
    Everything,
}

/// Made by [`#[pass]`](crate::pass).
#[derive(Clone, Copy)]
pub struct Pass {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) preserves: Preserves,
    pub(crate) options: fn() -> Vec<OptionSpec>,
    pub(crate) run: fn(&mut Module, &[Value]) -> Result<()>,
}

impl Pass {
    /// `run` gets one value for each of `options`, in their order.
    pub const fn new(
        name: &'static str,
        help: &'static str,
        preserves: Preserves,
        options: fn() -> Vec<OptionSpec>,
        run: fn(&mut Module, &[Value]) -> Result<()>,
    ) -> Self {
        Self { name, help, preserves, options, run }
    }
}

/// Implemented by [`#[pass]`](crate::pass), for a type that has the function's name.
pub trait DescribesPass {
    const PASS: Pass;
}
