//! Pipelines: from names, files and `--pass` arguments to steps that are ready to run.
//!
//! A file is parsed into the structs of `syntax`, `resolver` makes drafts of steps of them, and `compose` joins the
//! drafts with what the flags add.

mod compose;
mod document;
mod draft;
mod edits;
mod family;
mod import;
mod part;
mod pass_argument;
mod permissions;
mod points;
mod print;
mod requirements;
mod resolver;
mod source;
mod stages;
mod steps;
mod syntax;
mod tuning;
mod values;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spvforge_ir::Vocabulary;

use crate::boundary::Invocation;
use crate::{ConfigError, Extensions, Plugins, TargetEnv, Validation};
use import::Import;
pub(crate) use source::KINDS;
pub(crate) use stages::Stages;
pub use tuning::{Device, Tuning};

/// The version of the file format.
const FORMAT_VERSION: i64 = 1;
/// How deep groups may nest.
const MAX_DEPTH: usize = 8;
/// The most steps and groups of one file, with those that it inherits.
const MAX_STEPS: usize = 10_000;
/// The most rounds of one group.
const MAX_ROUNDS: u32 = 1000;
/// The most passes that a pipeline may run if no group ever settles.
const MAX_PASS_RUNS: u64 = 1_000_000;

/// One of the things that a [`Pipeline`] is put together from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PipelinePart {
    /// One of [`Pipeline::stock_names`], or a file in the `pipelines` folder of a drop on the search path.
    Stock(String),
    /// A TOML file.
    File(PathBuf),
    /// TOML text. A path that it extends is relative to the current folder.
    Toml(String),
    /// `plugin/pass[:key=value,...]`.
    Pass(String),
}

impl PipelinePart {
    /// Whether it only gives specialization constants their values, which may be done before legalisation.
    pub fn only_specializes(&self) -> bool {
        let Self::Pass(argument) = self else { return false };
        let pass = argument.split(':').next().and_then(|pass| pass.strip_prefix("opt-levels/"));
        matches!(pass, Some("set-spec-defaults" | "freeze-spec-constants" | "fold-spec-constants"))
    }

    /// Whether it takes what an HLSL front end leaves wrong, as a file does by `input = "hlsl"`.
    fn repairs(&self) -> bool {
        matches!(self, Self::Pass(argument) if argument == "opt-levels/fix-storage-classes")
    }

    /// A file if `name` ends in `.toml` or has a folder in it, and a stock pipeline otherwise.
    pub fn named(name: impl AsRef<OsStr>) -> Self {
        let path = Path::new(&name);
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        match path.to_str() {
            Some(name) if !is_toml && !name.contains(std::path::is_separator) => Self::Stock(name.to_owned()),
            _ => Self::File(path.to_owned()),
        }
    }
}

/// Passes in order, with their plugins loaded and their options checked. Threads may share one.
///
/// It displays as TOML that resolves to the same pipeline.
#[derive(Clone)]
pub struct Pipeline {
    pub(crate) steps: Vec<Step>,
    pub(crate) import: Arc<Import>,
    /// Whether the first part with steps says `input = "hlsl"`.
    pub(crate) takes_hlsl: bool,
    pub(crate) extensions: Extensions,
    pub(crate) target_env: Option<TargetEnv>,
    pub(crate) validation: Validation,
    pub(crate) plugins: Plugins,
    pub(crate) vocabulary: Vocabulary,
    /// The same after legalisation, for a module whose wrong types a relaxed rule has let in.
    pub(crate) legalising: Option<Box<Pipeline>>,
    /// The pipeline, family and grammar files that were read.
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub action: Action<Arc<Invocation>, Step>,
    pub stages: Stages,
}

#[derive(Clone)]
pub(crate) enum Action<Pass, Step> {
    Pass(Pass),
    /// Runs until a round changes nothing, `rounds` times at most.
    Group {
        rounds: u32,
        steps: Vec<Step>,
    },
    /// Runs each list on the module as it is, and keeps the smallest result. There is at least one.
    Smallest(Vec<Vec<Step>>),
}

impl Pipeline {
    /// The parts, one after the other. Loads the plugins that they name, and no others.
    pub fn resolve(plugins: &Plugins, parts: &[PipelinePart]) -> Result<Self, ConfigError> {
        Self::resolve_tuned(plugins, parts, &Tuning::default())
    }

    /// Like [`Pipeline::resolve`], with settings that win over those of the files.
    pub fn resolve_tuned(
        plugins: &Plugins,
        parts: &[PipelinePart],
        tuning: &Tuning,
    ) -> Result<Self, ConfigError> {
        compose::compose(plugins, parts, tuning)
    }

    /// The pipelines that are built in, such as `O2`.
    pub fn stock_names() -> impl Iterator<Item = &'static str> {
        source::PIPELINES.stock_names()
    }

    /// The families that are built in, such as `vulkan-core`.
    pub fn stock_families() -> impl Iterator<Item = &'static str> {
        source::FAMILIES.stock_names()
    }

    /// The pipelines, families and libraries that every output depends on; some may come twice. An
    /// [`Observer`](crate::Observer) hears of those that only one output does.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path).chain(libraries(&self.steps))
    }

    /// The `plugin/pass` of each step; some may come twice.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        self.invocations().map(Invocation::label)
    }

    /// What the drops' grammars declare.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub(crate) fn invocations(&self) -> impl Iterator<Item = &Invocation> {
        invocations(&self.steps)
    }
}

pub(crate) fn libraries(steps: &[Step]) -> impl Iterator<Item = &Path> {
    invocations(steps).filter_map(Invocation::library)
}

fn invocations(steps: &[Step]) -> Box<dyn Iterator<Item = &Invocation> + '_> {
    Box::new(steps.iter().flat_map(|step| match &step.action {
        Action::Pass(pass) => Box::new(std::iter::once(&**pass)),
        Action::Group { steps, .. } => invocations(steps),
        Action::Smallest(lists) => Box::new(lists.iter().flat_map(|steps| invocations(steps))),
    }))
}

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
