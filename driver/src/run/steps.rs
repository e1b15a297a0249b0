//! Runs steps on a module, and puts each fault down to a pass.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use spvforge_ir::{EditError, Module};
use spvforge_validate::Rules;

use super::blame::{self, blamed};
use super::confinement::Confinement;
use super::reproducer::Halt;
use super::{Observer, PassOutcome, PassRun};
use crate::boundary::Invocation;
use crate::boundary::host::{FailureKind, Workpiece};
use crate::pipeline::{Action, Stages, Step};
use crate::{ModuleError, Remark, Value};

/// What an observer is told that the host's own edits are called.
const NORMALISE: &str = "spvforge/normalise";

pub(super) enum Stop {
    Traced(ModuleError),
    /// An earlier pass, whose work was not verified, may be the real cause.
    Untraced(ModuleError),
}

pub(super) struct Run<'a> {
    pub workpiece: Workpiece<'a>,
    pub observer: &'a mut dyn Observer,
    pub verify_each: bool,
    /// The rules to validate by after each pass, if that is wanted.
    pub validate_each: Option<Rules>,
    pub keeps_broken: bool,
    /// Whether the module is as it was when it was last verified.
    pub is_verified: bool,
    /// Whether pointer types may be wrong until the last pass has run.
    pub is_lenient: bool,
    /// None during an import, whose steps do not count.
    pub steps_run: Option<u64>,
    pub last_step: Option<u64>,
    /// While a rival runs: its remarks, which count only if it wins.
    pub held_remarks: Option<Vec<Remark>>,
    pub halt: Option<Halt>,
}

impl Run<'_> {
    /// After the last step. Returns the module and whether it changed.
    pub fn conclude(mut self, changed: bool) -> Result<(Module, bool), Stop> {
        self.is_verified &= !std::mem::take(&mut self.is_lenient);
        self.ensure_verified()?;
        if changed {
            self.normalise()?;
        }
        Ok((self.workpiece.module, changed))
    }

    /// The observer sees it as a second pass of the last step, unless the run was told to stop at that step's own.
    fn normalise(&mut self) -> Result<(), Stop> {
        let (run, is_shown) =
            (PassRun { pass: NORMALISE, step: self.steps_run.unwrap_or(0) }, !self.is_stopped());
        let module = &mut self.workpiece.module;
        if is_shown {
            self.observer.before_pass(run, module);
        }
        let (clock, start) = (module.clock(), self.observer.wants_times().then(Instant::now));
        spvforge_ir::normalise(module)
            .map_err(|error| Stop::Traced(ModuleError::new(None, error.to_string())))?;
        let (changed, time) =
            (module.clock() != clock, start.map(|start| start.elapsed()).unwrap_or_default());
        if is_shown {
            self.observer.after_pass(run, PassOutcome { changed, time }, module);
        }
        self.is_verified = !changed;
        self.ensure_verified()
    }

    pub fn ensure_verified(&mut self) -> Result<(), Stop> {
        if self.is_verified {
            return Ok(());
        }
        self.verify().map_err(|mut error| {
            error.message = format!("the passes left a broken module: {}", error.message);
            Stop::Untraced(error)
        })
    }

    /// Whether the last step that was asked for has run.
    pub fn is_stopped(&self) -> bool {
        self.last_step.is_some() && self.steps_run == self.last_step
    }

    pub fn remark(&mut self, remark: Remark) {
        match &mut self.held_remarks {
            Some(held) => held.push(remark),
            None => self.observer.remark(remark),
        }
    }

    /// Returns the last pass that changed the module. The groups around the steps are for the `outer` stages.
    pub fn steps<'s>(&mut self, steps: &'s [Step], outer: Stages) -> Result<Option<&'s Invocation>, Stop> {
        let mut changer = None;
        for step in steps {
            if self.is_stopped() {
                break;
            }
            let wanted = step.stages.intersection(outer);
            // Looking is not free, and most steps are for all stages.
            let present = if wanted == Stages::ALL { wanted } else { Stages::of(&mut self.workpiece.module) };
            let common = present.intersection(wanted);
            changer = match &step.action {
                _ if common == Stages::NONE => None,
                Action::Pass(pass) => {
                    self.pass(pass, (common != present).then_some(wanted))?.then_some(&**pass)
                }
                Action::Group { rounds, steps } => self.group(*rounds, steps, wanted)?,
                Action::Smallest(lists) => self.smallest(lists, wanted)?,
            }
            .or(changer);
        }
        Ok(changer)
    }

    fn group<'s>(
        &mut self,
        rounds: u32,
        steps: &'s [Step],
        wanted: Stages,
    ) -> Result<Option<&'s Invocation>, Stop> {
        let mut changer = None;
        for _ in 0..rounds {
            match self.steps(steps, wanted)? {
                None => return Ok(changer),
                last => changer = last,
            }
        }
        if let Some(pass) = changer.filter(|_| rounds > 1 && self.observer.wants_remarks()) {
            self.remark(Remark {
                pass: pass.label().to_owned(),
                name: "repeat-used-up".to_owned(),
                message: format!(
                    "its group stopped after {rounds} rounds, and the last still changed the module"
                ),
                fields: vec![("repeat".to_owned(), Value::Integer(rounds.into()))],
                function: None,
                source: None,
                is_for_host: false,
                is_warning: false,
            });
        }
        Ok(changer)
    }

    /// With `only`, the module has other stages too, and the pass is kept out of those.
    fn pass(&mut self, pass: &Arc<Invocation>, only: Option<Stages>) -> Result<bool, Stop> {
        let stop = if self.is_verified { Stop::Traced } else { Stop::Untraced };
        self.steps_run = self.steps_run.map(|count| count + 1);
        let run = PassRun { pass: pass.label(), step: self.steps_run.unwrap_or(0) };
        let blame = |what: &str, error: ModuleError| blamed(run, what, error);
        if let Some(halt) = self.halt.as_mut().filter(|halt| halt.before == run.step) {
            halt.next =
                Some(Step { action: Action::Pass(Arc::clone(pass)), stages: only.unwrap_or(Stages::ALL) });
            return Err(Stop::Traced(ModuleError::new(None, "the run was halted")));
        }
        self.observer.before_pass(run, &mut self.workpiece.module);
        if pass.pass().sees_everything()
            && let Some(cause) = self.workpiece.module.cause_of_freezing()
        {
            let error = self
                .workpiece
                .module
                .error_at(cause, "it keeps passes out of a function; a drop's grammar could declare it");
            return Err(Stop::Traced(blame("must see all the code", error.into())));
        }
        let unconfined = |error: EditError| {
            stop(blame("cannot be kept to its stages", ModuleError::new(None, error.to_string())))
        };
        let confinement = only.map(|wanted| Confinement::new(&mut self.workpiece.module, wanted));
        let confinement = confinement.transpose().map_err(unconfined)?;
        let start = self.observer.wants_times().then(Instant::now);
        let changed = pass.run(&mut self.workpiece).map_err(|failure| match failure.kind {
            FailureKind::Failed if pass.pass().is_importer => Stop::Traced(ModuleError {
                pass: Some(pass.label().to_owned()),
                step: Some(0),
                ..failure.error.into()
            }),
            FailureKind::Failed => Stop::Traced(blame("failed", failure.error.into())),
            FailureKind::Panicked => stop(blame("panicked", failure.error.into())),
            FailureKind::Misbehaved => stop(blame("misbehaved", failure.error.into())),
        })?;
        let outcome = PassOutcome { changed, time: start.map(|start| start.elapsed()).unwrap_or_default() };
        if let Some(confinement) = confinement {
            confinement.lift(&mut self.workpiece.module, changed).map_err(unconfined)?;
        }
        // Only the importer, which runs first, sees the input.
        self.workpiece.surroundings.imported = None;
        log::debug!("{}: {}", pass.label(), if changed { "changed the module" } else { "changed nothing" });
        if changed {
            self.is_verified = false;
            if self.verify_each || self.validate_each.is_some() || !pass.is_stock() {
                self.verify().map_err(|error| stop(blame("left a broken module", error)))?;
            }
            if let Some(rules) = &self.validate_each {
                blame::validate_as_output(&self.workpiece.module, rules, self.keeps_broken)
                    .map_err(|error| Stop::Traced(blame("left an invalid module", error)))?;
            }
        }
        self.observer.after_pass(run, outcome, &mut self.workpiece.module);
        std::mem::take(&mut self.workpiece.remarks).into_iter().for_each(|remark| self.remark(remark));
        self.workpiece.files_used.drain(..).for_each(|path| self.observer.file_used(&path));
        Ok(changed)
    }

    fn verify(&mut self) -> Result<(), ModuleError> {
        // Caught here so that even a module too broken to verify is put down to its pass.
        let module = &mut self.workpiece.module;
        without_panics(|| Ok(verify(module, self.is_lenient)?)).map_err(|error| ModuleError {
            broken: self.keeps_broken.then(|| blame::as_text(module)).flatten(),
            ..error
        })?;
        self.is_verified = true;
        Ok(())
    }
}

pub(super) fn verify(module: &mut Module, is_lenient: bool) -> spvforge_ir::Result<()> {
    if is_lenient { spvforge_ir::verify_leniently(module) } else { spvforge_ir::verify(module) }
}

pub(super) fn without_panics<T>(work: impl FnOnce() -> Result<T, ModuleError>) -> Result<T, ModuleError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(ModuleError::new(None, format!("internal error in spvforge: {cause}")))
    })
}
