//! From a plugin's name to its library's file name, and back.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

/// Leaves out all that could make a name act as a path, and all that would give two names one file.
pub(super) fn is_valid(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

pub(super) fn file_name(plugin: &str) -> String {
    format!("{DLL_PREFIX}spvforge_{}{DLL_SUFFIX}", plugin.replace('-', "_"))
}

pub(super) fn plugin_name(file: &str) -> Option<String> {
    let stem = file.strip_prefix(DLL_PREFIX)?.strip_prefix("spvforge_")?.strip_suffix(DLL_SUFFIX)?;
    Some(stem.replace('_', "-")).filter(|name| is_valid(name) && file_name(name) == file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_files_map_both_ways() {
        assert_eq!(plugin_name(&file_name("acme-tools")).as_deref(), Some("acme-tools"));
        // Cargo's name for a procedural macro, which lies in the same folder as the plugins.
        assert_eq!(plugin_name(&format!("{DLL_PREFIX}spvforge_plugin_macros-0123abcd{DLL_SUFFIX}")), None);
    }

    #[test]
    fn no_name_is_a_path() {
        for name in ["", ".", "..", "a/b", "a\\b", "c:", "a.b", "a\0", "Acme", "acme_tools"] {
            assert!(!is_valid(name), "{name:?}");
        }
    }
}
