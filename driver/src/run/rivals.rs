//! Runs several lists of steps on one module, and goes on with the smallest result.

use super::steps::{Run, Stop};
use crate::boundary::Invocation;
use crate::boundary::host::Progress;
use crate::pipeline::{Stages, Step};
use crate::{ModuleError, Remark};

struct Entry<'s> {
    words: usize,
    progress: Progress,
    remarks: Vec<Remark>,
    changer: Option<&'s Invocation>,
}

impl Run<'_> {
    /// Returns the last pass that changed the winner's module.
    pub(super) fn smallest<'s>(
        &mut self,
        lists: &'s [Vec<Step>],
        wanted: Stages,
    ) -> Result<Option<&'s Invocation>, Stop> {
        self.ensure_verified()?;
        let (start, outer_remarks) = (self.workpiece.progress(), self.held_remarks.take());
        let mut best: Option<Entry<'s>> = None;
        for (at, steps) in lists.iter().enumerate() {
            if at > 0 {
                self.resume(start.clone());
            }
            self.held_remarks = Some(Vec::new());
            let changer = self.steps(steps, wanted)?;
            self.ensure_verified()?;
            let words = spvforge_ir::output_words(&self.workpiece.module)
                .map_err(ModuleError::from)
                .map_err(Stop::Traced)?;
            // Whoever stops at a step wants to see what that step left.
            let is_stopped = self.is_stopped();
            if is_stopped || best.as_ref().is_none_or(|best| words < best.words) {
                let remarks = self.held_remarks.take().unwrap_or_default();
                best = Some(Entry { words, progress: self.workpiece.progress(), remarks, changer });
            }
            if is_stopped {
                break;
            }
        }
        self.held_remarks = outer_remarks;
        let Some(winner) = best else { return Ok(None) };
        self.resume(winner.progress);
        winner.remarks.into_iter().for_each(|remark| self.remark(remark));
        Ok(winner.changer)
    }

    fn resume(&mut self, progress: Progress) {
        self.workpiece.resume(progress);
        self.observer.replaced(&mut self.workpiece.module);
    }
}
