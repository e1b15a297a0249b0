//! Local variables become values and phis.

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::Promoter;

use crate::support::pointers;

/// Turns local variables that are only loaded and stored, whole or at constant indices, into values.
#[pass(preserves = ControlFlow)]
pub fn ssa(
    module: &mut Module,
    /// Promote only the variables that hold images, samplers or pointers.
    only_handles: bool,
) -> Result<()> {
    let mut promoter = Promoter::default();
    for function in module.changed_functions() {
        // Promoting a variable that holds a pointer can uncover the variable that it points to.
        for _ in 0..MAX_POINTER_DEPTH {
            let mut variables = pointers::local_variables(module, function);
            variables.retain(|&variable| !module.is_volatile(variable));
            if variables.is_empty() {
                break;
            }
            let holds =
                |module: &Module, variable: Id| module.pointee(module.ty(variable)).unwrap_or_default();
            if only_handles {
                variables.retain(|&variable| {
                    !module.is_plain_data(holds(module, variable))
                        || module.op(holds(module, variable)) == Op::TypePointer
                });
            }
            let holders: Args = variables
                .iter()
                .copied()
                .filter(|&variable| module.op(holds(module, variable)) == Op::TypePointer)
                .collect();
            promoter.promote(module, function, &variables);
            if !holders.iter().any(|&holder| module.is_removed(holder)) {
                break;
            }
        }
    }
    Ok(())
}

const MAX_POINTER_DEPTH: usize = 4;
