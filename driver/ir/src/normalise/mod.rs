//! Rules of SPIR-V that a sound rewrite can break by accident. The host restores them once, after the last
//! pass, so that no pass need know of them.

mod branches;
mod copies;
mod handles;
mod indices;

use crate::{EditError, Module};

/// Makes the edits, none of which changes what the module computes. The module must be verified.
pub fn normalise(module: &mut Module) -> Result<(), EditError> {
    module.respell_negative_indices()?;
    module.remove_empty_copies()?;
    module.separate_branch_targets()?;
    module.localise_handles()
}
