//! What adjusts the options of a whole pipeline, from outside its files.

use std::str::FromStr;

use crate::{ConfigError, suggest};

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

/// Applies to every part of a pipeline. Start from `Tuning::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tuning {
    /// Whose `[devices]` tables apply.
    pub device: Device,
    /// Each is `plugin/pass:key=value,...`, and wins over all else wherever that pass runs.
    pub overrides: Vec<String>,
}
