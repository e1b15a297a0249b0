//! Takes one module through a pipeline.

use std::panic::{AssertUnwindSafe, catch_unwind};

use spvforge_ir::{Module, Numbering};

use crate::boundary::Invocation;
use crate::boundary::host::{FailureKind, Surroundings, Workpiece};
use crate::input::Input;
use crate::pipeline::Step;
use crate::{Extensions, ModuleError, Pipeline, TargetEnv};

/// Where the header holds the id bound.
const BOUND_WORD: usize = 3;

/// How to run a pipeline. Start from `Settings::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Verify after every pass that changed the module, not only after those of plugins that are not stock.
    pub verify_each: bool,
    /// Refuse a module that this environment cannot take.
    pub target_env: Option<TargetEnv>,
    /// What passes may start to use, over what the pipeline allows.
    pub extensions: Extensions,
    /// What [`Pipeline::run`] returns.
    pub output: OutputFormat,
    /// Has [`Pipeline::run`] number the ids this way, even if no pass changed anything.
    pub ids: Option<Numbering>,
    /// Has [`Pipeline::run`] fail if the output needs a higher id bound.
    pub max_id_bound: Option<u32>,
}

/// The form of an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputFormat {
    /// Little-endian words.
    #[default]
    Binary,
    /// Assembly text, which `spirv-as` reads.
    Text,
}

impl Pipeline {
    /// Reads a binary in either byte order or assembly text, runs the passes, and writes the result.
    ///
    /// If no pass changes anything, the result has the input's words. A panic comes back as an error.
    pub fn run(&self, input: &[u8], settings: &Settings) -> Result<Vec<u8>, ModuleError> {
        self.run_and_inspect(input, settings, |_| {})
    }

    /// Like [`run`](Self::run), and shows `inspect` the module after the last pass, so that it can ask for
    /// analyses. It must not edit the module.
    pub fn run_and_inspect(
        &self,
        input: &[u8],
        settings: &Settings,
        inspect: impl FnOnce(&mut Module),
    ) -> Result<Vec<u8>, ModuleError> {
        without_panics(|| {
            let input = Input::decode(input, settings.target_env.map(TargetEnv::spirv_version))?;
            self.run_on_words(input.words(), settings, inspect).map_err(|error| input.localise(error))
        })
    }

    /// Runs the passes on a copy of `module`, so that one parse serves many runs. The result is verified,
    /// and ready for [`spvforge_ir::write`].
    pub fn run_on_module(&self, module: &Module, settings: &Settings) -> Result<Module, ModuleError> {
        self.run_on_loaded(|| Ok(module.clone()), settings)
    }

    pub(crate) fn run_on_loaded(
        &self,
        load: impl Fn() -> Result<Module, ModuleError>,
        settings: &Settings,
    ) -> Result<Module, ModuleError> {
        without_panics(|| Ok(self.transform(load, settings)?.0))
    }

    fn run_on_words(
        &self,
        input: &[u32],
        settings: &Settings,
        inspect: impl FnOnce(&mut Module),
    ) -> Result<Vec<u8>, ModuleError> {
        let (mut module, changed) = self.transform(|| Ok(spvforge_ir::read(input)?), settings)?;
        inspect(&mut module);
        let max_bound = settings.max_id_bound.unwrap_or(u32::MAX);
        let written = match settings.ids {
            Some(numbering) => Some(spvforge_ir::write_numbered(&mut module, numbering)?),
            None if changed || input[BOUND_WORD] > max_bound => Some(spvforge_ir::write(&mut module)?),
            None => None,
        };
        let words = written.as_deref().unwrap_or(input);
        if words[BOUND_WORD] > max_bound {
            let message = format!(
                "the output needs an id bound of {}, above the limit of {max_bound}",
                words[BOUND_WORD]
            );
            return Err(ModuleError::new(None, message));
        }
        match settings.output {
            OutputFormat::Binary => {
                Ok(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened())
            }
            OutputFormat::Text => spvforge_ir::text::disassemble(words)
                .map(String::into_bytes)
                .map_err(|error| ModuleError::new(None, format!("cannot write the output as text: {error}"))),
        }
    }

    /// Returns the module and whether it changed. `load` is called again if a fault has to be traced.
    fn transform(
        &self,
        load: impl Fn() -> Result<Module, ModuleError>,
        settings: &Settings,
    ) -> Result<(Module, bool), ModuleError> {
        let mut module = load()?;
        verify(&mut module, self.takes_hlsl)?;
        if let Some(env) = settings.target_env {
            env.check(&mut module)?;
        }
        match Run::new(module, settings, settings.verify_each, self.takes_hlsl).finish(&self.steps) {
            Ok(result) => Ok(result),
            Err(Stop::Traced(error)) => Err(error),
            Err(Stop::Untraced(error)) => {
                log::info!("running again and verifying after each pass, to find the one at fault");
                match Run::new(load()?, settings, true, self.takes_hlsl).finish(&self.steps) {
                    Err(Stop::Traced(traced)) => Err(traced),
                    _ => Err(error),
                }
            }
        }
    }
}

enum Stop {
    Traced(ModuleError),
    /// An earlier pass, whose work was not verified, may be the real cause.
    Untraced(ModuleError),
}

struct Run<'a> {
    workpiece: Workpiece<'a>,
    verify_each: bool,
    /// Whether the module is as it was when it was last verified.
    is_verified: bool,
    /// Whether pointer types may be wrong until the last pass has run.
    is_lenient: bool,
}

impl<'a> Run<'a> {
    fn new(module: Module, settings: &'a Settings, verify_each: bool, is_lenient: bool) -> Self {
        let surroundings = Surroundings {
            max_version: settings.target_env.map(TargetEnv::spirv_version),
            extensions: &settings.extensions,
            imported: None,
            wants_remarks: false,
        };
        Self { workpiece: Workpiece::new(module, surroundings), verify_each, is_verified: true, is_lenient }
    }

    fn finish(mut self, steps: &[Step]) -> Result<(Module, bool), Stop> {
        let changed = self.steps(steps)?;
        if std::mem::take(&mut self.is_lenient) || !self.is_verified {
            self.verify().map_err(|mut error| {
                error.message = format!("the passes left a broken module: {}", error.message);
                Stop::Untraced(error)
            })?;
        }
        Ok((self.workpiece.module, changed))
    }

    fn steps(&mut self, steps: &[Step]) -> Result<bool, Stop> {
        let mut changed = false;
        for step in steps {
            match step {
                Step::Pass(pass) => changed |= self.pass(pass)?,
                Step::Group { rounds, steps } => {
                    for _ in 0..*rounds {
                        if !self.steps(steps)? {
                            break;
                        }
                        changed = true;
                    }
                }
            }
        }
        Ok(changed)
    }

    fn pass(&mut self, pass: &Invocation) -> Result<bool, Stop> {
        let stop = if self.is_verified { Stop::Traced } else { Stop::Untraced };
        let blame = |what: &str, error: ModuleError| ModuleError {
            message: format!("pass `{}` {what}: {}", pass.label(), error.message),
            pass: Some(pass.label().to_owned()),
            ..error
        };
        let changed = pass.run(&mut self.workpiece).map_err(|failure| match failure.kind {
            FailureKind::Failed => Stop::Traced(blame("failed", failure.error.into())),
            FailureKind::Panicked => stop(blame("panicked", failure.error.into())),
            FailureKind::Misbehaved => stop(blame("misbehaved", failure.error.into())),
        })?;
        log::debug!("{}: {}", pass.label(), if changed { "changed the module" } else { "changed nothing" });
        if changed {
            self.is_verified = false;
            if self.verify_each || !pass.is_stock() {
                self.verify().map_err(|error| stop(blame("left a broken module", error)))?;
            }
        }
        Ok(changed)
    }

    fn verify(&mut self) -> Result<(), ModuleError> {
        // Caught here so that even a module too broken to verify is put down to its pass.
        without_panics(|| Ok(verify(&mut self.workpiece.module, self.is_lenient)?))?;
        self.is_verified = true;
        Ok(())
    }
}

fn verify(module: &mut Module, is_lenient: bool) -> spvforge_ir::Result<()> {
    if is_lenient { spvforge_ir::verify_leniently(module) } else { spvforge_ir::verify(module) }
}

fn without_panics<T>(work: impl FnOnce() -> Result<T, ModuleError>) -> Result<T, ModuleError> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let cause = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(ModuleError::new(None, format!("internal error in spvforge: {cause}")))
    })
}
