//! What other modules may do with a function or a variable of this one.

use spvforge_plugin_api::grammar::LinkageType;
use spvforge_plugin_api::prelude::*;

fn of(module: &Module, id: Id) -> Option<LinkageType> {
    module.decoration(id, Decoration::LinkageAttributes)?.last().copied().map(LinkageType)
}

pub fn is_exported(module: &Module, id: Id) -> bool {
    of(module, id).is_some_and(|kind| kind != LinkageType::Import)
        || module.has_decoration(id, Decoration::ReferencedIndirectlyINTEL)
}

/// Whether this very definition is the one that runs. Another module's copy of a `LinkOnceODR` function has the same
/// source, but may have been optimised otherwise, so what is found of this one need not hold for it.
pub fn is_final(module: &Module, id: Id) -> bool {
    of(module, id).is_none_or(|kind| kind == LinkageType::Export)
}

/// Whether the definition may stand in for the one that runs. A weak one may be replaced by anything.
pub fn may_be_copied(module: &Module, id: Id) -> bool {
    is_final(module, id) || of(module, id) == Some(LinkageType::LinkOnceODR)
}
