//! One module through one setting.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spvforge::interpret::{Comparison, Verdict};
use spvforge::ir::Module;
use spvforge::{ModuleError, Observer, Pipeline, Plugins, Remark, Settings};

use crate::edits::to_bytes;
use crate::generate::generate;
use crate::mutate::mutate;
use crate::settings::Setting;

/// For each module. More modules find more than more trials do.
const TRIALS: u32 = 3;
const STEPS: u64 = 800_000;
/// Every so many generated modules are mutated too, half of them after they were optimised.
const MUTATED_SHARE: u64 = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Same,
    /// The module did nothing defined.
    Unknown,
    /// A family cannot take it.
    Refused,
    Failure(Failure),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// The pass at fault and what it did, which tells one kind of failure from another.
    pub kind: String,
    pub message: String,
}

/// Reads and optimises modules. Each thread has its own.
pub struct Judge {
    plugins: Plugins,
    pipelines: RefCell<FxHashMap<Setting, Pipeline>>,
    reader: Pipeline,
    settings: Settings,
}

#[derive(Default)]
struct LastVerdict(Option<Verdict>);

impl Observer for LastVerdict {
    fn wants_times(&self) -> bool {
        false
    }

    fn wants_comparison(&self) -> bool {
        true
    }

    fn compared(&mut self, comparison: &Comparison) {
        self.0 = Some(comparison.verdict.clone());
    }

    fn remark(&mut self, _: Remark) {}
}

impl Judge {
    pub fn new(plugins: Plugins) -> Self {
        let mut settings = Settings::default();
        settings.check_results = true;
        (settings.comparison.trials, settings.comparison.steps) = (TRIALS, STEPS);
        Self {
            reader: Setting::default().resolve(&plugins),
            plugins,
            pipelines: RefCell::default(),
            settings,
        }
    }

    /// Fails unless the module is valid.
    pub fn read(&self, bytes: &[u8]) -> Result<Module, ModuleError> {
        self.reader.read(bytes)
    }

    fn with_pipeline<T>(&self, setting: &Setting, work: impl FnOnce(&Pipeline) -> T) -> T {
        if !setting.passes.is_empty() {
            return work(&setting.resolve(&self.plugins));
        }
        work(
            self.pipelines
                .borrow_mut()
                .entry(setting.clone())
                .or_insert_with(|| setting.resolve(&self.plugins)),
        )
    }

    pub fn optimise(&self, bytes: &[u8], setting: &Setting) -> Option<Vec<u8>> {
        self.with_pipeline(setting, |pipeline| {
            pipeline.run_observed(bytes, &Settings::default(), &mut Quiet).ok()
        })
    }

    /// The seed's module: generated, and perhaps mutated.
    pub fn generated(&self, seed: u64) -> Vec<u8> {
        let bytes = to_bytes(&generate(seed).0);
        if seed.is_multiple_of(MUTATED_SHARE) { self.mutated(&bytes, seed) } else { bytes }
    }

    pub fn mutated(&self, bytes: &[u8], seed: u64) -> Vec<u8> {
        let level = Setting { level: Some("O1"), is_for_cpu: true, ..Setting::default() };
        let optimised =
            (seed / MUTATED_SHARE).is_multiple_of(2).then(|| self.optimise(bytes, &level)).flatten();
        mutate(optimised.as_deref().unwrap_or(bytes), seed, self)
    }

    /// `seed` is that of the interpreter's inputs.
    pub fn try_setting(&self, bytes: &[u8], setting: &Setting, seed: u64) -> Finding {
        let (mut settings, mut last) = (self.settings.clone(), LastVerdict::default());
        settings.comparison.seed = seed;
        let failure = |kind: String, message| Finding::Failure(Failure { kind, message });
        match (
            self.with_pipeline(setting, |pipeline| pipeline.run_observed(bytes, &settings, &mut last)),
            last.0,
        ) {
            (Ok(_), Some(Verdict::Same)) => Finding::Same,
            (Ok(_), Some(Verdict::Unknown(reason))) if reason.starts_with("the second") => {
                failure("the output does not end".into(), reason)
            }
            (Ok(_), _) => Finding::Unknown,
            (Err(error), _) if error.message.starts_with("pass `io-expansion/lower` failed") => {
                Finding::Refused
            }
            (Err(error), _) => {
                let kind = error.message.split([':', '%']).next().unwrap_or_default();
                failure(kind.split(" at step").next().unwrap_or_default().into(), error.message)
            }
        }
    }
}

struct Quiet;

impl Observer for Quiet {
    fn remark(&mut self, _: Remark) {}
}
