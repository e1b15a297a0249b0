//! The passes that look across the calls that remain.

pub mod fold_globals;
pub mod merge_functions;
pub mod pass_by_value;
pub mod propagate_arguments;

use spvforge_plugin_api::prelude::*;

use crate::support::linkage;

/// The functions that may be edited, and whose body is the one that runs.
fn final_functions(module: &Module) -> IdSet {
    let mut functions = IdSet::default();
    functions.extend(module.functions().into_iter().filter(|&function| linkage::is_final(module, function)));
    functions
}

/// The calls of the function that can be edited, and whether they are all its uses.
fn calls_of(module: &Module, function: Id) -> (Vec<Id>, bool) {
    let is_open_call = |found: &Use| {
        module.op(found.user) == Op::FunctionCall
            && module.inst(found.user).has_at(found.index, Operand::Function)
            && module.is_editable_code(found.user)
    };
    let calls: Vec<Id> =
        module.uses(function).iter().filter(|found| is_open_call(found)).map(|found| found.user).collect();
    let are_all = calls.len() == module.use_count(function) as usize;
    (calls, are_all)
}
