//! Takes one module through a pipeline.

mod confinement;
mod observer;
mod rivals;
mod steps;

use std::borrow::Cow;

use spvforge_ir::{Module, Numbering};

use crate::boundary::host::{Surroundings, Workpiece};
use crate::input::Input;
use crate::pipeline::{self, Step};
use crate::{ModuleError, Pipeline, TargetEnv};
use observer::Deaf;
pub use observer::{Observer, PassOutcome, PassRun};
use steps::{Run, Stop, verify, without_panics};

/// Where the header holds the id bound.
const BOUND_WORD: usize = 3;
/// Of the empty module that an importer starts from.
const FIRST_VERSION: u32 = 0x0001_0000;

/// How to run a pipeline. Start from `Settings::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Verify after every pass that changed the module, not only after those of plugins that are not stock.
    pub verify_each: bool,
    /// Run no more than this many passes, as [`PassRun::step`] counts them.
    pub last_step: Option<u64>,
    /// What [`Pipeline::run`] returns.
    pub output: OutputFormat,
    /// Has [`Pipeline::run`] number the ids this way, even if no pass changed anything.
    pub ids: Option<Numbering>,
    /// Has [`Pipeline::run`] fail if the output needs a higher id bound.
    pub max_id_bound: Option<u32>,
}

/// The form of an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputFormat {
    /// Little-endian words.
    #[default]
    Binary,
    /// Assembly text, which `spirv-as` reads.
    Text,
    /// The control-flow graphs, in Graphviz's DOT.
    Graph,
}

impl Pipeline {
    /// Reads a binary in either byte order, assembly text or what an importer recognises, runs the passes,
    /// and writes the result.
    ///
    /// If no pass changes anything, the result has the input's words. A panic comes back as an error.
    pub fn run(&self, input: &[u8], settings: &Settings) -> Result<Vec<u8>, ModuleError> {
        self.run_observed(input, settings, &mut ())
    }

    /// Like [`run`](Self::run), and tells `observer` of each step.
    pub fn run_observed(
        &self,
        bytes: &[u8],
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<Vec<u8>, ModuleError> {
        without_panics(|| match Input::decode(bytes, self.target_env.map(TargetEnv::spirv_version)) {
            Ok(input) => {
                let load = || self.verified(input.read()?);
                let result = self.transform(load, settings, observer);
                let output = result.and_then(|(module, changed)| {
                    encode(module, Some(input.words()).filter(|_| !changed), settings)
                });
                output.map_err(|error| input.localise(error))
            }
            Err(error) if spvforge_ir::is_binary(bytes) => Err(error),
            Err(error) => {
                let steps = self.import_steps(bytes, observer)?.ok_or(error)?;
                let empty = || Ok(Module::new(FIRST_VERSION));
                let imported = self.traced(steps, empty, Some(bytes), settings, observer)?.0;
                encode(self.transform(|| Ok(imported.clone()), settings, observer)?.0, None, settings)
            }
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
        without_panics(|| Ok(self.transform(|| self.verified(load()?), settings, &mut ())?.0))
    }

    fn verified(&self, mut module: Module) -> Result<Module, ModuleError> {
        verify(&mut module, self.takes_hlsl)?;
        Ok(module)
    }

    fn import_steps(
        &self,
        bytes: &[u8],
        observer: &mut dyn Observer,
    ) -> Result<Option<&[Step]>, ModuleError> {
        let importers = self.import.importers().map_err(|error| {
            ModuleError::new(None, format!("it is not SPIR-V, and the importers cannot be loaded: {error}"))
        })?;
        let files = importers.files.iter().map(|path| &**path).chain(pipeline::libraries(&importers.steps));
        files.for_each(|path| observer.file_used(path));
        Ok(importers.steps_for(bytes))
    }

    /// Returns the module and whether it changed. `load` gives a verified module.
    fn transform(
        &self,
        load: impl Fn() -> Result<Module, ModuleError>,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<(Module, bool), ModuleError> {
        let check_target = |module: &mut Module| self.target_env.map_or(Ok(()), |env| env.check(module));
        let load = || load().and_then(|mut module| check_target(&mut module).map(|()| module));
        let (mut module, changed) = self.traced(&self.steps, load, None, settings, observer)?;
        check_target(&mut module)?;
        observer.finished(&mut module);
        Ok((module, changed))
    }

    /// Runs the steps. `load` is called again if a fault has to be traced to its pass.
    fn traced(
        &self,
        steps: &[Step],
        load: impl Fn() -> Result<Module, ModuleError>,
        imported: Option<&[u8]>,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<(Module, bool), ModuleError> {
        let attempt = |verify_each: bool, observer: &mut dyn Observer| {
            let mut module = load().map_err(Stop::Traced)?;
            let is_import = imported.is_some();
            if !is_import {
                observer.started(&mut module);
            }
            let surroundings = Surroundings {
                max_version: self.target_env.map(TargetEnv::spirv_version),
                extensions: &self.extensions,
                imported,
                wants_remarks: observer.wants_remarks(),
            };
            let run = Run {
                workpiece: Workpiece::new(module, surroundings),
                observer,
                verify_each,
                is_verified: !is_import,
                is_lenient: self.takes_hlsl && !is_import,
                steps_run: (!is_import).then_some(0),
                last_step: settings.last_step,
                held_remarks: None,
            };
            run.finish(steps)
        };
        attempt(settings.verify_each, observer).map_err(|stop| match stop {
            Stop::Traced(error) => error,
            Stop::Untraced(error) => {
                log::info!("running again and verifying after each pass, to find the one at fault");
                match attempt(true, &mut Deaf) {
                    Err(Stop::Traced(traced)) => traced,
                    _ => error,
                }
            }
        })
    }
}

/// `unchanged` is the input, if the module is still that.
fn encode(
    mut module: Module,
    unchanged: Option<&[u32]>,
    settings: &Settings,
) -> Result<Vec<u8>, ModuleError> {
    let max_bound = settings.max_id_bound.unwrap_or(u32::MAX);
    let words: Cow<'_, [u32]> = match (settings.ids, unchanged) {
        (Some(numbering), _) => spvforge_ir::write_numbered(&mut module, numbering)?.into(),
        (None, Some(input)) if input[BOUND_WORD] <= max_bound => input.into(),
        (None, _) => spvforge_ir::write(&mut module)?.into(),
    };
    if words[BOUND_WORD] > max_bound {
        let message =
            format!("the output needs an id bound of {}, above the limit of {max_bound}", words[BOUND_WORD]);
        return Err(ModuleError::new(None, message));
    }
    // Gone before the bytes are made, which lowers the peak of memory.
    drop(module);
    match settings.output {
        OutputFormat::Binary => {
            Ok(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened())
        }
        OutputFormat::Text => spvforge_ir::text::disassemble(&words)
            .map(String::into_bytes)
            .map_err(|error| ModuleError::new(None, format!("cannot write the output as text: {error}"))),
        // Read back, so that the graph has the ids that the other formats show.
        OutputFormat::Graph => Ok(spvforge_ir::graphviz(&mut spvforge_ir::read(&words)?).into_bytes()),
    }
}
