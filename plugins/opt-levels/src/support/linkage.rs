//! What other modules may do with a function or a variable of this one.

use spvforge_plugin_api::prelude::*;

pub fn is_exported(module: &Module, id: Id) -> bool {
    module.linkage(id).is_some_and(|kind| kind != LinkageType::Import)
        || module.has_decoration(id, Decoration::ReferencedIndirectlyINTEL)
}

/// Whether this very definition is the one that runs. Another module's copy of a `LinkOnceODR` function has the same
/// source, but may have been optimised otherwise, so what is found of this one need not hold for it.
pub fn is_final(module: &Module, id: Id) -> bool {
    module.linkage(id).is_none_or(|kind| kind == LinkageType::Export)
}

/// Whether the definition may stand in for the one that runs. A weak one may be replaced by anything.
pub fn may_be_copied(module: &Module, id: Id) -> bool {
    is_final(module, id) || module.linkage(id) == Some(LinkageType::LinkOnceODR)
}
