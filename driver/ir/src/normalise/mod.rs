//! Rules of SPIR-V that a sound rewrite can break by accident. The host restores them, so that no pass need know
//! of them: the order of the globals after each pass, and the others after the last.

mod branches;
mod constants;
mod copies;
mod handles;
mod indices;
mod interfaces;
mod narrow_values;
mod order;
mod pointers;

use spvforge_abi::{Id, Position};
use spvforge_grammar::Op;

use crate::module::{Edit, Inst};
use crate::{EditError, Module};

/// Makes the edits, none of which changes what the module computes. The module must be verified.
pub fn normalise(module: &mut Module) -> Result<(), EditError> {
    module.respell_negative_indices()?;
    module.remove_empty_copies()?;
    module.hide_forbidden_constants()?;
    module.forget_narrow_values()?;
    module.separate_branch_targets()?;
    module.localise_handles()?;
    module.localise_chains()?;
    module.complete_interfaces()
}

impl Module {
    fn insert_copy(&mut self, value: Id, at: Position) -> Edit<Id> {
        self.insert(
            Inst { op: Op::CopyObject, ty: self.ty(value), args: &[value], literals: &[] },
            at,
            at.anchor,
        )
    }
}
