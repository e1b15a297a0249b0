//! The plugins that come with spvforge.

use crate::boundary::LinkedEntry;

macro_rules! stock_plugins {
    ($($name:literal => $passes:ident,)*) => {
        /// Each name, with the copy that is linked in.
        #[cfg(feature = "linked-plugins")]
        pub(super) const PLUGINS: &[(&str, Option<LinkedEntry>)] =
            &[$(($name, Some(LinkedEntry($passes::linked_entry)))),*];
        #[cfg(not(feature = "linked-plugins"))]
        pub(super) const PLUGINS: &[(&str, Option<LinkedEntry>)] = &[$(($name, None)),*];
    };
}

stock_plugins! {
    "adapt" => spvforge_adapt_passes,
    "cross-stage" => spvforge_cross_stage_passes,
    "io-expansion" => spvforge_io_expansion_passes,
    "llvm-import" => spvforge_llvm_import_passes,
    "metadata" => spvforge_metadata_passes,
    "opt-levels" => spvforge_opt_levels_passes,
    "unsafe-math" => spvforge_unsafe_math_passes,
}

pub(super) fn contains(name: &str) -> bool {
    PLUGINS.iter().any(|&(stock, _)| stock == name)
}

pub(super) fn linked_entry(name: &str) -> Option<LinkedEntry> {
    PLUGINS.iter().find(|&&(stock, _)| stock == name)?.1
}
