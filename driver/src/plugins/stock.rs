//! The plugins that come with spvforge.

use crate::boundary::LinkedEntry;

/// Each name, with the copy that is linked in.
pub(super) const PLUGINS: &[(&str, Option<LinkedEntry>)] = &[
    #[cfg(feature = "linked-plugins")]
    ("opt-levels", Some(LinkedEntry(spvforge_opt_levels_passes::linked_entry))),
    #[cfg(not(feature = "linked-plugins"))]
    ("opt-levels", None),
];

pub(super) fn contains(name: &str) -> bool {
    PLUGINS.iter().any(|&(stock, _)| stock == name)
}

pub(super) fn linked_entry(name: &str) -> Option<LinkedEntry> {
    PLUGINS.iter().find(|&&(stock, _)| stock == name)?.1
}
