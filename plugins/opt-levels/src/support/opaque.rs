//! Instructions that the grammar does not know.

use spvforge_plugin_api::prelude::*;

/// Whether the module has one anywhere. A pass that must see every use of something then gives up.
pub fn is_present(module: &Module) -> bool {
    let mut globals =
        (section::CAPABILITIES.0..=section::TRAILER.0).flat_map(|section| module.insts(Id(section)));
    module.has(section::GLOBALS, flag::FROZEN) || globals.any(|inst| inst.has(flag::OPAQUE | flag::FROZEN))
}
