//! What adjusts the options of a whole pipeline, from outside its files.

use std::path::PathBuf;
use std::str::FromStr;

use crate::{ConfigError, Extensions, TargetEnv, Validation, suggest};

/// What will run the output. It chooses among a pipeline file's `[devices]` tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// A graphics processor.
    #[default]
    Gpu,
    /// A processor on which calls are cheap.
    Cpu,
}

impl FromStr for Device {
    type Err = ConfigError;

    fn from_str(name: &str) -> Result<Self, ConfigError> {
        match name {
            "gpu" => Ok(Self::Gpu),
            "cpu" => Ok(Self::Cpu),
            _ => {
                let hint = suggest::hint(name, ["gpu", "cpu"]);
                Err(ConfigError::new(format!("unknown device `{name}`; {hint}")))
            }
        }
    }
}

/// Applies to every part of a pipeline, and wins over what its files say. Start from `Tuning::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tuning {
    /// Whose `[devices]` tables apply.
    pub device: Option<Device>,
    /// Adds the inexact float rewrites, with these permissions or [`Self::ALL_PERMISSIONS`]. An empty list
    /// turns them off.
    pub unsafe_math: Option<Vec<String>>,
    /// Adds the steps that optimise across the stages of [`Pipeline::run_linked`](crate::Pipeline::run_linked).
    pub link: bool,
    /// Lowers for the device family of this name or file. An empty path turns that off.
    pub family: Option<PathBuf>,
    /// What passes may start to use.
    pub extensions: Extensions,
    /// Refuses a module that this environment cannot take, and caps the version of one that is imported.
    pub target_env: Option<TargetEnv>,
    /// Adds to what the files turn on.
    pub validation: Validation,
    /// Each is `plugin/pass:key=value,...`, and wins over all else wherever that pass runs, but for the steps that
    /// prepare for a family's lowering.
    pub overrides: Vec<String>,
}

impl Tuning {
    /// The permission that `--unsafe-math` alone gives.
    pub const ALL_PERMISSIONS: &str = super::permissions::Permissions::ALL;
}
