//! The SPIR-V extensions that passes may start to use.

use std::fmt;
use std::str::FromStr;

use crate::ConfigError;

const ALL: &str = "all";

/// A list such as `+all,-SPV_INTEL_kernel_attributes`, in which the last word on an extension holds.
/// The default allows none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extensions(Vec<(bool, String)>);

impl Extensions {
    /// Whether a pass may add this extension to a module.
    pub fn allows(&self, name: &str) -> bool {
        self.0.iter().rfind(|(_, item)| item == name || item == ALL).is_some_and(|&(allowed, _)| allowed)
    }

    /// Adds a list that overrides this one.
    pub fn extend(&mut self, later: &Self) {
        self.0.extend_from_slice(&later.0);
    }

    /// Whether the list has no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromStr for Extensions {
    type Err = ConfigError;

    fn from_str(list: &str) -> Result<Self, ConfigError> {
        let is_name = |name: &str| {
            name == ALL
                || name.starts_with("SPV_") && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let parse = |item: &str| match item.split_at_checked(1) {
            Some((sign @ ("+" | "-"), name)) if is_name(name) => Ok((sign == "+", name.to_owned())),
            _ => Err(ConfigError::new(format!(
                "`{item}` must be `+` or `-` and then `all` or an extension, such as `+SPV_KHR_float_controls`"
            ))),
        };
        list.split_terminator(',').map(str::trim).map(parse).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (allowed, name)) in self.0.iter().enumerate() {
            write!(f, "{}{}{name}", if index == 0 { "" } else { "," }, if *allowed { '+' } else { '-' })?;
        }
        Ok(())
    }
}
