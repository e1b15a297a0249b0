//! Comparing the versions of plugins and of spvforge itself.

use semver::Version;

pub(crate) const OURS: &str = env!("CARGO_PKG_VERSION");

/// `1` and `1.2` count as `1.0.0` and `1.2.0`.
pub(crate) fn parse(text: &str) -> Option<Version> {
    ["", ".0", ".0.0"].iter().find_map(|padding| [text, padding].concat().parse().ok())
}
