//! Takes one module through a pipeline.

mod blame;
mod confinement;
mod observer;
mod program;
mod reproducer;
mod results;
mod rivals;
mod steps;

use std::borrow::Cow;

use spvforge_ir::{Module, Numbering};
use spvforge_validate::Rules;

use crate::boundary::host::{Surroundings, Workpiece};
use crate::input::Input;
use crate::pipeline::{self, Stages, Step};
use crate::validation::validate;
use crate::{ModuleError, Pipeline, TargetEnv};
use blame::Detective;
use observer::Deaf;
pub use observer::{Observer, PassOutcome, PassRun};
pub use reproducer::Reproducer;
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
    /// If a pass breaks the module, gives it as text in [`ModuleError::broken`].
    pub keep_broken: bool,
    /// Runs the input and the output in the interpreter, and fails with the pass at fault if their results differ.
    pub check_results: bool,
    /// The seed and the effort for that, and for [`Observer::compared`].
    pub comparison: spvforge_interpret::Options,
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
        without_panics(|| match self.decode(bytes) {
            Ok(input) => {
                let result =
                    self.take(|| input.read(&self.vocabulary), Some(input.words()), settings, observer);
                let output = result.and_then(|(module, changed)| {
                    encode(module, Some(input.words()).filter(|_| !changed), settings)
                });
                output.map_err(|error| input.localise(error))
            }
            Err(error) if spvforge_ir::is_binary(bytes) => Err(error),
            Err(error) => {
                let steps = self.import_steps(bytes, observer)?.ok_or(error)?;
                let empty = || Ok(Module::with_vocabulary(FIRST_VERSION, &self.vocabulary));
                let mut imported = self.traced(steps, empty, Some(bytes), settings, observer)?.0;
                self.check_target(&mut imported)?;
                encode(self.transform(|| Ok(imported.clone()), true, settings, observer)?.0, None, settings)
            }
        })
    }

    /// Runs the passes on a copy of `module`, so that one parse serves many runs. The result is validated,
    /// and ready for [`spvforge_ir::write`].
    pub fn run_on_module(&self, module: &Module, settings: &Settings) -> Result<Module, ModuleError> {
        self.run_on_loaded(|| Ok(module.clone()), settings)
    }

    pub(crate) fn run_on_loaded(
        &self,
        load: impl Fn() -> Result<Module, ModuleError>,
        settings: &Settings,
    ) -> Result<Module, ModuleError> {
        // The caller has read it, perhaps without the drops' grammars.
        let reread = || match load()? {
            module if self.vocabulary.is_empty() || module.vocabulary().is(&self.vocabulary) => Ok(module),
            mut module => {
                verify(&mut module, true)?;
                Ok(spvforge_ir::read_with(&spvforge_ir::write(&mut module)?, &self.vocabulary)?)
            }
        };
        without_panics(|| Ok(self.take(reread, None, settings, &mut ())?.0))
    }

    /// Checks a binary or assembly text as [`run`](Self::run) checks its input, even if the pipeline skips that, and
    /// runs no pass. Of the settings only `max_id_bound` counts.
    pub fn validate(&self, bytes: &[u8], settings: &Settings) -> Result<(), ModuleError> {
        let (input, _) = self.read_input(bytes, true)?;
        check_bound(input.words(), "the module has", settings)
    }

    fn decode<'a>(&self, bytes: &'a [u8]) -> Result<Input<'a>, ModuleError> {
        Input::decode(bytes, self.target_env.map(TargetEnv::spirv_version), &self.vocabulary)
    }

    fn read_input<'a>(&self, bytes: &'a [u8], validates: bool) -> Result<(Input<'a>, Module), ModuleError> {
        without_panics(|| {
            let input = self.decode(bytes)?;
            let admitted = input
                .read(&self.vocabulary)
                .and_then(|module| self.admit(module, Some(input.words()), validates));
            let module = admitted.map_err(|error| input.localise(error))?;
            Ok((input, module))
        })
    }

    /// Verifies and validates an input. `words` are those that it was read from.
    fn admit(
        &self,
        mut module: Module,
        words: Option<&[u32]>,
        validates: bool,
    ) -> Result<Module, ModuleError> {
        verify(&mut module, self.takes_hlsl || self.validation.relaxes_types())?;
        self.check_target(&mut module)?;
        if validates {
            words.map_or(Ok(()), spvforge_validate::validate_words)?;
            validate(&mut module, &self.rules(false))?;
        }
        Ok(module)
    }

    fn rules(&self, is_for_output: bool) -> Rules {
        self.validation.rules_for(self.target_env, self.takes_hlsl.then_some(is_for_output))
    }

    fn check_target(&self, module: &mut Module) -> Result<(), ModuleError> {
        self.target_env.map_or(Ok(()), |env| env.check(module))
    }

    /// Takes a module from its checks as an input to those as an output. Returns it and whether it changed.
    fn take(
        &self,
        read: impl Fn() -> Result<Module, ModuleError>,
        words: Option<&[u32]>,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<(Module, bool), ModuleError> {
        let load = || self.admit(read()?, words, !self.validation.skip);
        self.suited_to(&read)?.transform(load, false, settings, observer)
    }

    /// The pipeline itself, or the one that legalises first if the module needs that.
    fn suited_to(&self, read: impl Fn() -> Result<Module, ModuleError>) -> Result<&Self, ModuleError> {
        Ok(match &self.legalising {
            Some(legalising) if verify(&mut read()?, false).is_err() => legalising,
            _ => self,
        })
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

    /// Returns the module and whether it changed. `load` gives a verified module that suits the target.
    fn transform(
        &self,
        load: impl Fn() -> Result<Module, ModuleError>,
        is_imported: bool,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<(Module, bool), ModuleError> {
        let (mut module, changed) = self.traced(&self.steps, &load, None, settings, observer)?;
        self.check_target(&mut module)?;
        let rules = self.rules(true);
        if !self.validation.skip
            && (changed || is_imported || self.takes_hlsl)
            && let Err(error) = validate(&mut module, &rules)
        {
            log::info!("running again and validating after each pass, to find the one at fault");
            let mut detective = Detective::new(&rules, settings.keep_broken);
            let again = Settings { verify_each: true, ..settings.clone() };
            let rerun = self.traced(&self.steps, &load, None, &again, &mut detective);
            return Err(rerun.err().or(detective.finding).unwrap_or_else(|| {
                let error =
                    blame::validate_as_output(&module, &rules, settings.keep_broken).err().unwrap_or(error);
                let subject =
                    if is_imported { "the imported module" } else { "even after legalisation the module" };
                ModuleError { message: format!("{subject} is invalid: {}", error.message), ..error }
            }));
        }
        if settings.check_results && changed || observer.wants_comparison() {
            let rerun = |observer: &mut dyn Observer| {
                self.traced(&self.steps, &load, None, settings, observer).map(drop)
            };
            self.check_results(load()?, &module, &rerun, settings, observer)?;
        }
        observer.finished(&mut module);
        Ok((module, changed))
    }

    fn start<'a>(
        &'a self,
        mut module: Module,
        imported: Option<&'a [u8]>,
        settings: &Settings,
        observer: &'a mut dyn Observer,
    ) -> Run<'a> {
        let is_import = imported.is_some();
        if !is_import {
            observer.started(&mut module);
        }
        let surroundings = Surroundings {
            max_version: self.target_env.map(TargetEnv::spirv_version),
            extensions: &self.extensions,
            plugins: &self.plugins,
            imported,
            wants_remarks: observer.wants_remarks(),
        };
        Run {
            workpiece: Workpiece::new(module, surroundings),
            observer,
            verify_each: settings.verify_each,
            validate_each: (self.validation.after_each_pass && !is_import).then(|| self.rules(false)),
            keeps_broken: settings.keep_broken,
            is_verified: !is_import,
            is_lenient: self.takes_hlsl && !is_import,
            steps_run: (!is_import).then_some(0),
            last_step: settings.last_step,
            held_remarks: None,
            halt: None,
        }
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
            let mut run = self.start(load().map_err(Stop::Traced)?, imported, settings, observer);
            run.verify_each = verify_each;
            let changed = run.steps(steps, Stages::ALL)?.is_some();
            run.conclude(changed)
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
pub(crate) fn write<'a>(
    mut module: Module,
    unchanged: Option<&'a [u32]>,
    settings: &Settings,
) -> Result<Cow<'a, [u32]>, ModuleError> {
    let max_bound = settings.max_id_bound.unwrap_or(u32::MAX);
    let words: Cow<'_, [u32]> = match (settings.ids, unchanged) {
        (Some(numbering), _) => spvforge_ir::write_numbered(&mut module, numbering)?.into(),
        (None, Some(input)) if input[BOUND_WORD] <= max_bound => input.into(),
        (None, _) => spvforge_ir::write(&mut module)?.into(),
    };
    check_bound(&words, "the output needs", settings).map(|()| words)
}

fn encode(module: Module, unchanged: Option<&[u32]>, settings: &Settings) -> Result<Vec<u8>, ModuleError> {
    let vocabulary = module.vocabulary().clone();
    // The module is gone before the bytes are made, which lowers the peak of memory.
    let words = write(module, unchanged, settings)?;
    match settings.output {
        OutputFormat::Binary => {
            Ok(words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened())
        }
        OutputFormat::Text => spvforge_ir::text::disassemble_with(&words, &vocabulary)
            .map(String::into_bytes)
            .map_err(|error| ModuleError::new(None, format!("cannot write the output as text: {error}"))),
        // Read back, so that the graph has the ids that the other formats show.
        OutputFormat::Graph => {
            Ok(spvforge_ir::graphviz(&mut spvforge_ir::read_with(&words, &vocabulary)?).into_bytes())
        }
    }
}

fn check_bound(words: &[u32], subject: &str, settings: &Settings) -> Result<(), ModuleError> {
    match (words[BOUND_WORD], settings.max_id_bound) {
        (bound, Some(most)) if bound > most => Err(ModuleError::new(
            None,
            format!("{subject} an id bound of {bound}, above the limit of {most}"),
        )),
        _ => Ok(()),
    }
}
