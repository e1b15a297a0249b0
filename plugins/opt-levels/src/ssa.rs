//! Local variables become values and phis.

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::Promoter;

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
            let mut variables = module.function(function).variables();
            variables.retain(|&variable| !module.is_volatile(variable));
            if variables.is_empty() {
                break;
            }
            let holds_pointer =
                |module: &Module, variable: Id| module.type_of(variable).pointee().op == Op::TypePointer;
            if only_handles {
                variables
                    .retain(|&id| !module.type_of(id).pointee().is_plain_data() || holds_pointer(module, id));
            }
            let holders: Args = variables.iter().copied().filter(|&id| holds_pointer(module, id)).collect();
            promoter.promote(module, function, &variables);
            if !holders.iter().any(|&holder| module.is_removed(holder)) {
                break;
            }
        }
    }
    Ok(())
}

const MAX_POINTER_DEPTH: usize = 4;
