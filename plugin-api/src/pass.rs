//! What the host is told about a pass.

use spvforge_abi::pass_trait;

use crate::{Module, OptionError, OptionSpec, Result, Value};

/// What a pass promises to leave as it was. The host sees every edit, and fails a pass that breaks its word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preserves {
    /// It may change anything.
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
    pub(crate) check: OptionCheck,
    pub(crate) traits: u32,
    pub(crate) recognises: Option<fn(&[u8]) -> bool>,
}

type OptionCheck = fn(&[Value]) -> Result<(), OptionError>;

impl Pass {
    /// `run` gets one value for each of `options`, in their order.
    pub const fn new(
        name: &'static str,
        help: &'static str,
        preserves: Preserves,
        options: fn() -> Vec<OptionSpec>,
        run: fn(&mut Module, &[Value]) -> Result<()>,
    ) -> Self {
        Self { name, help, preserves, options, run, check: |_| Ok(()), recognises: None, traits: 0 }
    }

    /// For a pass that hardens or lowers: the run fails if an unknown instruction would keep it out of a function.
    pub const fn sees_everything(self) -> Self {
        Self { traits: self.traits | pass_trait::SEES_EVERYTHING, ..self }
    }

    /// It is meant to change what the module does or how it is bound, so `--check-results` checks the passes around it.
    pub const fn changes_results(self) -> Self {
        Self { traits: self.traits | pass_trait::CHANGES_RESULTS, ..self }
    }

    /// It makes inexact float rewrites, for which `--check-results` has a tolerance.
    pub const fn inexact(self) -> Self {
        Self { traits: self.traits | pass_trait::INEXACT, ..self }
    }

    /// Has the host ask `check` about the options' values before it reads any module.
    pub const fn checked_by(self, check: OptionCheck) -> Self {
        Self { check, ..self }
    }

    /// Makes it a front end. For an input that is not SPIR-V and that `recognises` accepts, it runs first,
    /// on an empty module: see [`Module::imported_bytes`] and [`Module::load`].
    pub const fn importing(self, recognises: fn(&[u8]) -> bool) -> Self {
        Self { recognises: Some(recognises), ..self }
    }
}

/// Implemented by [`#[pass]`](crate::pass), for a type that has the function's name.
pub trait DescribesPass {
    /// The pass's name, options and code.
    const PASS: Pass;
}
