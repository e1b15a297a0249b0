//! Runs a module and its output in the interpreter, and puts a difference down to a pass.

use spvforge_interpret::{Comparison, Difference, Options, Verdict, compare};
use spvforge_ir::{Module, Numbering};

use super::blame::{self, blamed};
use super::steps::without_panics;
use super::{Observer, PassOutcome, PassRun, Settings};
use crate::{ModuleError, Pipeline};

const FREEZE: &str = "opt-levels/freeze-spec-constants";

impl Pipeline {
    /// Reads a binary or assembly text, and checks it as [`run`](Self::run) checks its input.
    pub fn read(&self, bytes: &[u8]) -> Result<Module, ModuleError> {
        Ok(self.read_input(bytes, !self.validation.skip)?.1)
    }

    /// Tells whether `second` does what `first` does, allowing for what this pipeline's passes may change: inexact
    /// float rewrites, the lowering for a family, and frozen constants. It runs no pass.
    pub fn compare(
        &self,
        first: &mut Module,
        second: &mut Module,
        options: &Options,
    ) -> Result<Comparison, ModuleError> {
        let mut options = self.allowances(options);
        options.default_specs |= self.passes().any(|pass| pass == FREEZE);
        without_panics(|| Ok(compare(first, second, &options)))
    }

    fn allowances(&self, options: &Options) -> Options {
        let mut options = options.clone();
        options.unsafe_math |= self.invocations().any(|step| step.pass().is_inexact());
        options.is_lowered |= self.passes().any(|pass| pass == "io-expansion/lower");
        options
    }

    /// `rerun` makes `output` of `input` again.
    pub(super) fn check_results(
        &self,
        input: Module,
        output: &Module,
        rerun: Rerun<'_>,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<(), ModuleError> {
        let options = self.allowances(&settings.comparison);
        let deliberate = &Vec::from_iter(
            self.invocations().filter(|step| step.pass().changes_results()).map(|step| step.label()),
        );
        let mut stages = Stages { deliberate, ends: vec![input], before: None };
        if !deliberate.is_empty() {
            rerun(&mut stages)?;
        }
        stages.ends.push(as_written(output)?);
        let mut doubt = None;
        for [before, after] in stages.ends.as_chunks_mut().0 {
            let comparison = compare(before, after, &options);
            observer.compared(&comparison);
            match comparison.verdict {
                _ if !settings.check_results => {}
                Verdict::Same => log::info!("{comparison}"),
                Verdict::Unknown(reason) => doubt = Some(reason),
                Verdict::Differ(difference) => {
                    return Err(blame_difference(rerun, deliberate, &difference, &options, settings));
                }
            }
        }
        doubt.iter().for_each(|reason| log::warn!("the results are not checked, because {reason}"));
        Ok(())
    }
}

type Rerun<'a> = &'a dyn Fn(&mut dyn Observer) -> Result<(), ModuleError>;

fn blame_difference(
    rerun: Rerun<'_>,
    deliberate: &[&str],
    difference: &Difference,
    options: &Options,
    settings: &Settings,
) -> ModuleError {
    log::info!("running again and comparing after each pass, to find the one at fault");
    let mut detective =
        Detective { deliberate, options, keeps_broken: settings.keep_broken, original: None, finding: None };
    let failure = rerun(&mut detective).err();
    let unexplained = || ModuleError::new(None, format!("the output's results differ {difference}"));
    detective.finding.or(failure).unwrap_or_else(unexplained)
}

/// The module as a reader of the output would get it, with the ids that the input had.
fn as_written(module: &Module) -> Result<Module, ModuleError> {
    without_panics(|| {
        let mut module = module.clone();
        spvforge_ir::normalise(&mut module).map_err(|error| ModuleError::new(None, error.to_string()))?;
        let mut written = spvforge_ir::read_with(
            &spvforge_ir::write_numbered(&mut module, Numbering::Stable)?,
            module.vocabulary(),
        )?;
        spvforge_ir::verify_leniently(&mut written)?;
        Ok(written)
    })
}

/// Collects the module at the two ends of each run of passes that must change no result.
struct Stages<'a> {
    /// The passes that are meant to change results.
    deliberate: &'a [&'a str],
    ends: Vec<Module>,
    before: Option<Module>,
}

impl Observer for Stages<'_> {
    fn before_pass(&mut self, run: PassRun<'_>, module: &mut Module) {
        self.before = self.deliberate.contains(&run.pass).then(|| as_written(module).ok()).flatten();
    }

    fn after_pass(&mut self, _: PassRun<'_>, outcome: PassOutcome, module: &mut Module) {
        if let Some(before) = self.before.take().filter(|_| outcome.changed) {
            self.ends.extend(as_written(module).map(|after| [before, after]).into_iter().flatten());
        }
    }
}

/// Watches a second run for the first pass after which the results differ.
struct Detective<'a> {
    deliberate: &'a [&'a str],
    options: &'a Options,
    keeps_broken: bool,
    original: Option<Module>,
    finding: Option<ModuleError>,
}

impl Observer for Detective<'_> {
    fn started(&mut self, module: &mut Module) {
        self.original = Some(module.clone());
    }

    fn after_pass(&mut self, run: PassRun<'_>, outcome: PassOutcome, module: &mut Module) {
        let Some(original) = self.original.as_mut().filter(|_| outcome.changed && self.finding.is_none())
        else {
            return;
        };
        let Ok(mut now) = as_written(module) else { return };
        if self.deliberate.contains(&run.pass) {
            *original = now;
        } else if let Verdict::Differ(difference) = compare(original, &mut now, self.options).verdict {
            let broken = self.keeps_broken.then(|| blame::as_text(&mut now)).flatten();
            let error = ModuleError { broken, ..ModuleError::new(None, format!("they differ {difference}")) };
            self.finding = Some(blamed(run, &format!("changed the results at step {}", run.step), error));
        }
    }
}
