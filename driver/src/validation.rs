//! Whether, when and by which rules modules are validated.

use spvforge_ir::Module;
use spvforge_validate::{Relaxation, Rules, Violation};

use crate::{ConfigError, ModuleError, Place, TargetEnv, suggest};

const SKIP: &str = "skip-validation";
const AFTER_ALL: &str = "validate-after-all";

/// By default the input is validated, and the output if a pass changed it. Start from `Validation::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Validation {
    /// Check only what the passes rely on.
    pub skip: bool,
    /// Validate after every pass that changed the module, too.
    pub after_each_pass: bool,
    /// What is relaxed or limited. The API is that of the target environment, whatever this says.
    pub rules: Rules,
}

impl Validation {
    /// Turns on what the flag of this name does, such as `scalar-block-layout`.
    pub fn set(&mut self, name: &str) -> Result<(), ConfigError> {
        match Relaxation::ALL.iter().find(|relaxation| relaxation.name() == name) {
            Some(&relaxation) => self.rules.relax(relaxation, true),
            None if name == SKIP => self.skip = true,
            None if name == AFTER_ALL => self.after_each_pass = true,
            None => {
                let known =
                    Relaxation::ALL.iter().map(|relaxation| relaxation.name()).chain([SKIP, AFTER_ALL]);
                let hint = suggest::hint(name, known);
                return Err(ConfigError::new(format!("unknown flag of validation `{name}`; {hint}")));
            }
        }
        Ok(())
    }

    /// Those that [`set`](Self::set) has turned on.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        let relaxed = self.relaxations().map(Relaxation::name);
        relaxed.chain(self.skip.then_some(SKIP)).chain(self.after_each_pass.then_some(AFTER_ALL))
    }

    fn relaxations(&self) -> impl Iterator<Item = Relaxation> {
        Relaxation::ALL.iter().copied().filter(|&relaxation| self.rules.is_relaxed(relaxation))
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.skip |= other.skip;
        self.after_each_pass |= other.after_each_pass;
        other.relaxations().for_each(|relaxation| self.rules.relax(relaxation, true));
        self.rules.limits.extend(&other.rules.limits);
    }

    /// Whether it lets in types that only the lenient verifier takes.
    pub(crate) fn relaxes_types(&self) -> bool {
        self.relaxations().any(|relaxation| {
            matches!(
                relaxation,
                Relaxation::StructStores | Relaxation::LogicalPointers | Relaxation::BeforeLegalisation
            )
        })
    }

    /// `is_legal` says which side of legalisation the module is on, if the pipeline legalises.
    pub(crate) fn rules_for(&self, target_env: Option<TargetEnv>, is_legal: Option<bool>) -> Rules {
        let mut rules = self.rules.clone();
        rules.api = target_env.map(TargetEnv::api).unwrap_or_default();
        is_legal.into_iter().for_each(|is_legal| rules.relax(Relaxation::BeforeLegalisation, !is_legal));
        rules
    }
}

/// The module must be verified.
pub(crate) fn validate(module: &mut Module, rules: &Rules) -> Result<(), ModuleError> {
    Ok(spvforge_validate::validate(module, rules)?)
}

impl From<Box<Violation>> for ModuleError {
    fn from(violation: Box<Violation>) -> Self {
        let place = violation.word_offset.map(|words| Place::Byte(words * 4));
        Self { vuid: violation.vuid.clone(), ..Self::new(place, violation.to_string()) }
    }
}
