//! Finds the pass that made a module invalid.

use spvforge_ir::{Module, Numbering};
use spvforge_validate::Rules;

use super::steps::without_panics;
use super::{Observer, PassOutcome, PassRun};
use crate::ModuleError;
use crate::validation::validate;

/// Validates the module as it would be written now: the host's last edits mend some of what a pass may leave.
pub(super) fn validate_as_output(
    module: &Module,
    rules: &Rules,
    keeps_broken: bool,
) -> Result<(), ModuleError> {
    without_panics(|| {
        let mut output = module.clone();
        spvforge_ir::normalise(&mut output).map_err(|error| ModuleError::new(None, error.to_string()))?;
        validate(&mut output, rules).map_err(|error| {
            // Only once it is written do the instructions that passes made have ids to show.
            let written = stable_words(&mut output)
                .and_then(|words| spvforge_ir::read_with(&words, module.vocabulary()).ok());
            let verified = written
                .and_then(|mut module| spvforge_ir::verify_leniently(&mut module).ok().map(|()| module));
            let reworded = verified.and_then(|mut module| validate(&mut module, rules).err());
            let broken = keeps_broken.then(|| as_text(&mut output)).flatten();
            ModuleError { place: error.place, broken, ..reworded.unwrap_or(error) }
        })
    })
}

fn stable_words(module: &mut Module) -> Option<Vec<u32>> {
    without_panics(|| Ok(spvforge_ir::write_numbered(module, Numbering::Stable)?)).ok()
}

/// With the input's ids. None if the module is too broken to write.
pub(super) fn as_text(module: &mut Module) -> Option<String> {
    spvforge_ir::text::disassemble_with(&stable_words(module)?, module.vocabulary()).ok()
}

pub(super) fn blamed(PassRun { pass, step }: PassRun<'_>, what: &str, error: ModuleError) -> ModuleError {
    ModuleError {
        message: format!("pass `{pass}` {what}: {}", error.message),
        pass: Some(pass.to_owned()),
        step: Some(step),
        ..error
    }
}

/// Watches a second run. A pass may leave what a later one mends, so the culprit is the last to break a valid module.
pub(super) struct Detective<'a> {
    rules: &'a Rules,
    keeps_broken: bool,
    is_valid: bool,
    pub finding: Option<ModuleError>,
}

impl<'a> Detective<'a> {
    pub fn new(rules: &'a Rules, keeps_broken: bool) -> Self {
        Self { rules, keeps_broken, is_valid: false, finding: None }
    }
}

impl Observer for Detective<'_> {
    fn started(&mut self, module: &mut Module) {
        self.replaced(module);
    }

    fn replaced(&mut self, module: &mut Module) {
        self.is_valid = validate_as_output(module, self.rules, false).is_ok();
    }

    fn after_pass(&mut self, run: PassRun<'_>, outcome: PassOutcome, module: &mut Module) {
        if outcome.changed {
            let checked = validate_as_output(module, self.rules, self.keeps_broken && self.is_valid);
            let was_valid = std::mem::replace(&mut self.is_valid, checked.is_ok());
            if let Some(error) = checked.err().filter(|_| was_valid) {
                self.finding = Some(blamed(run, "left an invalid module", error));
            }
        }
    }
}
