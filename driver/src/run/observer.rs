//! Watching a module go through a pipeline.

use std::path::Path;
use std::time::Duration;

use spvforge_interpret::Comparison;
use spvforge_ir::Module;

use crate::Remark;

/// One run of one pass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassRun<'a> {
    /// `plugin/pass`.
    pub pass: &'a str,
    /// Counts from 1, through every round of a group. It is 0 for the steps of an import.
    pub step: u64,
}

/// What came of a [`PassRun`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassOutcome {
    /// Whether the pass edited the module.
    pub changed: bool,
    /// On the wall clock, with the analyses that it asked for.
    pub time: Duration,
}

/// Hears what happens in [`Pipeline::run_observed`](crate::Pipeline::run_observed). It gets the module as
/// mutable so that it can ask for analyses, and must not edit it.
#[allow(unused_variables)]
pub trait Observer {
    /// Whether passes should make the remarks that the host program need not act on.
    fn wants_remarks(&self) -> bool {
        false
    }
    /// Whether it reads [`PassOutcome::time`], which is otherwise zero.
    fn wants_times(&self) -> bool {
        true
    }
    /// Whether the input and the output should be run in the interpreter, even if the settings do not check results.
    fn wants_comparison(&self) -> bool {
        false
    }
    /// The module has been read or imported, and verified.
    fn started(&mut self, module: &mut Module) {}
    /// A pass is about to run.
    fn before_pass(&mut self, run: PassRun<'_>, module: &mut Module) {}
    /// A pass has succeeded.
    fn after_pass(&mut self, run: PassRun<'_>, outcome: PassOutcome, module: &mut Module) {}
    /// Another module has taken the place of the last: a rival starts, or the smallest result goes on.
    fn replaced(&mut self, module: &mut Module) {}
    /// The pass that has just run had this to say.
    fn remark(&mut self, remark: Remark) {}
    /// The output depends on this file too.
    fn file_used(&mut self, path: &Path) {}
    /// The input and the output have been run. A pass that is meant to change results parts this into two calls.
    fn compared(&mut self, comparison: &Comparison) {}
    /// The last pass has run, and the module is verified.
    fn finished(&mut self, module: &mut Module) {}
}

/// Hears nothing, except that it logs what the host program must do.
impl Observer for () {
    fn remark(&mut self, remark: Remark) {
        log::warn!("{}: {}", remark.pass, remark.message);
    }
}

/// Collects the warnings, and what the host program must do.
impl Observer for Vec<Remark> {
    fn wants_times(&self) -> bool {
        false
    }

    fn remark(&mut self, remark: Remark) {
        self.push(remark);
    }
}

/// For a second run, which has nothing new to tell.
pub(super) struct Deaf;

impl Observer for Deaf {}
