//! The steps that make a module of an input that is not SPIR-V.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::draft::{self, Draft};
use super::part::Part;
use super::resolver::Resolver;
use super::{Action, Step, Tuning};
use crate::{ConfigError, Plugins};

/// Importers, each followed by the steps that finish its work.
pub(crate) struct Importers {
    pub steps: Vec<Step>,
    /// What they were read from, unless the pipeline lists it.
    pub files: Vec<PathBuf>,
}

impl Importers {
    pub(super) fn new(drafts: Vec<Draft>, files: Vec<PathBuf>) -> Result<Self, ConfigError> {
        if drafts.first().is_some_and(|first| !first.is_importer()) {
            return Err(ConfigError::new("the steps of `import` must begin with an importer"));
        }
        Ok(Self { steps: draft::finish(drafts)?, files })
    }

    /// The first importer that recognises the input, and the steps up to the next importer.
    pub fn steps_for(&self, input: &[u8]) -> Option<&[Step]> {
        let is_importer = |step: &Step| matches!(&step.action, Action::Pass(pass) if pass.pass().is_importer);
        let mut runs = self.steps.chunk_by(|_, next| !is_importer(next));
        runs.find(|run| matches!(&run[0].action, Action::Pass(pass) if pass.recognises(input)))
    }
}

pub(crate) enum Import {
    /// Read at the first such input, so that SPIR-V input loads none of its plugins.
    Unchanged(Plugins, Box<Tuning>, OnceLock<Result<Importers, ConfigError>>),
    Changed(Importers),
}

impl Import {
    pub fn importers(&self) -> Result<&Importers, &ConfigError> {
        match self {
            Self::Changed(importers) => Ok(importers),
            Self::Unchanged(plugins, tuning, read) => read
                .get_or_init(|| {
                    let mut resolver = Resolver::new(plugins, tuning);
                    Importers::new(resolver.take(Part::Import)?, resolver.files)
                })
                .as_ref(),
        }
    }
}
