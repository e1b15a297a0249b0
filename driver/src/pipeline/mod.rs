//! Pipelines: from names, files and `--pass` arguments to steps that are ready to run.

mod draft;
mod file;
mod pass_argument;
mod print;
mod source;
mod steps;
mod tuning;
mod values;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::boundary::Invocation;
use crate::{ConfigError, Plugins};
use draft::Draft;
use source::Source;
pub use tuning::{Device, Tuning};

/// The version of the file format.
const FORMAT_VERSION: i64 = 1;
/// How deep groups may nest.
const MAX_DEPTH: usize = 8;
/// The most rounds of one group.
const MAX_ROUNDS: u32 = 1000;
/// The most passes that a pipeline may run if no group ever settles.
const MAX_PASS_RUNS: u64 = 1_000_000;

/// One of the things that a [`Pipeline`] is put together from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PipelinePart {
    /// One of [`Pipeline::stock_names`].
    Stock(String),
    /// A TOML file.
    File(PathBuf),
    /// TOML text. A path that it extends is relative to the current folder.
    Toml(String),
    /// `plugin/pass[:key=value,...]`.
    Pass(String),
}

impl PipelinePart {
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
#[derive(Clone, Default)]
pub struct Pipeline {
    pub(crate) steps: Vec<Step>,
    /// Whether the first part with steps says `input = "hlsl"`.
    pub(crate) takes_hlsl: bool,
}

#[derive(Clone)]
pub(crate) enum Step {
    Pass(Arc<Invocation>),
    /// Runs until a round changes nothing, `rounds` times at most.
    Group {
        rounds: u32,
        steps: Vec<Step>,
    },
}

impl Pipeline {
    /// The parts, one after the other. Loads the plugins that they name, and no others.
    pub fn resolve(plugins: &Plugins, parts: &[PipelinePart]) -> Result<Self, ConfigError> {
        Self::resolve_tuned(plugins, parts, &Tuning::default())
    }

    /// Like [`Pipeline::resolve`], for another device or with some options overridden.
    pub fn resolve_tuned(
        plugins: &Plugins,
        parts: &[PipelinePart],
        tuning: &Tuning,
    ) -> Result<Self, ConfigError> {
        let (mut drafts, mut takes_hlsl) = (Vec::new(), false);
        for part in parts {
            let source = match part {
                PipelinePart::Stock(name) => Source::stock(name),
                PipelinePart::File(path) => Source::file(path),
                PipelinePart::Toml(text) => Ok(Source::text(text)),
                PipelinePart::Pass(argument) => {
                    let (pass, own) = pass_argument::parse(plugins, "--pass", argument)?;
                    drafts.push(Draft::pass(pass, own));
                    continue;
                }
            };
            let contents = file::read(plugins, &source.map_err(ConfigError::new)?, tuning.device)?;
            // Any pass before it would be misled by the wrong pointer types.
            takes_hlsl |= contents.takes_hlsl && drafts.is_empty();
            drafts.extend(contents.steps);
        }
        for argument in &tuning.overrides {
            let (pass, assignments) = pass_argument::parse(plugins, "--option", argument)?;
            draft::each_pass(&mut drafts, &mut |step| {
                if step.pass == pass {
                    step.own.extend(assignments.iter().cloned());
                }
            });
        }
        Ok(Self { steps: draft::finish(drafts)?, takes_hlsl })
    }

    /// The pipelines that are built in, such as `O2`.
    pub fn stock_names() -> impl Iterator<Item = &'static str> {
        source::STOCK.iter().map(|&(name, _)| name)
    }
}

impl std::fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
