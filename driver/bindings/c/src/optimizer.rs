//! What stands behind the handle of an optimiser.

use std::sync::OnceLock;

use driver::{ConfigError, Pipeline, Plugins, Recipe, Specializer, ir};

use crate::listener::{Failure, Listener};

/// Passes with their plugins loaded and their options checked. Any number of threads may use one at once.
pub struct Optimizer {
    recipe: Recipe,
    plugins: Plugins,
    pipeline: Pipeline,
    specializer: OnceLock<Result<Specializer, ConfigError>>,
}

impl Optimizer {
    pub(crate) fn new(recipe: Recipe) -> Result<Self, Failure> {
        let plugins = Plugins::new(recipe.plugin_folders.iter().cloned());
        let pipeline = Pipeline::resolve_tuned(&plugins, &recipe.parts, &recipe.tuning)?;
        Ok(Self { recipe, plugins, pipeline, specializer: OnceLock::new() })
    }

    pub(crate) fn run(&self, input: &[u8], mut listener: Listener) -> Result<Vec<u32>, Failure> {
        Ok(ir::words_from_bytes(&self.pipeline.run_observed(input, &self.recipe.settings, &mut listener)?)?)
    }

    pub(crate) fn validate(&self, input: &[u8]) -> Result<(), Failure> {
        Ok(self.pipeline.validate(input, &self.recipe.settings)?)
    }

    pub(crate) fn specialize(
        &self,
        module: &ir::Module,
        values: &[(u32, &[u8])],
    ) -> Result<Vec<u32>, Failure> {
        let Recipe { parts, tuning, settings, .. } = &self.recipe;
        let specializer = self.specializer.get_or_init(|| Specializer::resolve(&self.plugins, parts, tuning));
        Ok(specializer.as_ref().map_err(ConfigError::clone)?.run_to_words(module, values, settings)?)
    }
}
