//! Front ends pass each argument by the address of a temporary, which a call that stays need not have.

use spvforge_plugin_api::prelude::*;

use super::{calls_of, final_functions};
use crate::support::pointers;

/// Passes a value where each call passes a variable that it has just set, and that nothing else uses.
#[pass(preserves = ControlFlow)]
pub fn pass_by_value(module: &mut Module) -> Result<()> {
    if !module.changed_since_last_run(section::FUNCTIONS) {
        return Ok(());
    }
    let (graph, is_open, stores) = (module.call_graph(), final_functions(module), temporaries(module));
    for &function in graph.bottom_up().iter().filter(|&&id| is_open.contains(id) && !graph.is_root(id)) {
        if let (calls, true) = calls_of(module, function) {
            convert(module, function, &calls, &stores);
        }
    }
    Ok(())
}

/// Each variable whose only uses are one store and then, in the same block, one argument. With that store.
fn temporaries(module: &Module) -> IdMap<Id> {
    let (mut stores, mut found) = (IdMap::<Id>::default(), IdMap::default());
    for inst in module.code() {
        if inst.op == Op::Store && inst.is_plain_access() {
            stores.insert(inst.pointer(), inst.id);
        } else if inst.op == Op::FunctionCall {
            for &argument in inst.arguments() {
                let is_temporary = module.op(argument) == Op::Variable
                    && !module.is_global(argument)
                    && module.use_count(argument) == 2
                    && !module.is_volatile(argument);
                if let Some(&store) = stores.get(argument)
                    && is_temporary
                    && module.parent(store) == inst.parent
                {
                    found.insert(argument, store);
                }
            }
        }
    }
    found
}

fn convert(module: &mut Module, function: Id, calls: &[Id], stores: &IdMap<Id>) {
    let parameters = module.parameters(function);
    let mut arguments = Vec::from_iter(calls.iter().map(|&call| module.inst(call).arguments().to_vec()));
    let mut has_changed = false;
    for (at, &parameter) in parameters.iter().enumerate() {
        let Some(held) = module.pointee(module.ty(parameter)) else { continue };
        let value_of = |passed: &Vec<Id>| Some(module.inst(*stores.get(passed[at])?).object());
        let Some(values) = arguments.iter().map(value_of).collect::<Option<Vec<Id>>>() else { continue };
        // A kernel may look at an aggregate's padding.
        let is_suitable = module.is_plain_data(held)
            && (module.is_shader() && module.op(held) != Op::TypePointer || module.numeric(held).is_some())
            && !module.has(parameter, flag::OTHER_DECORATION)
            && !calls.is_empty()
            // The address must not outlive the call.
            && pointers::accesses(module, parameter).is_some()
            && values.iter().all(|&value| module.ty(value) == held);
        if !is_suitable {
            continue;
        }
        arguments.iter_mut().zip(values).for_each(|(passed, value)| passed[at] = value);
        let copy = module.add_variable(function, held, None);
        module.inherit(copy, parameter);
        module.replace_uses(parameter, copy);
        module.set_type(parameter, held);
        let start = module.after_head(module.parent(copy));
        module.builder(start, Id::NONE).store(copy, parameter);
        has_changed = true;
    }
    if has_changed {
        let types = Vec::from_iter([function].iter().chain(&parameters).map(|&id| module.ty(id)));
        let signature = module.intern(Op::TypeFunction, Id::NONE, &types, &[]);
        module.set(function, Operand::FunctionType, signature);
        for (&call, passed) in calls.iter().zip(arguments) {
            module.set_args(call, &[&[function], &passed[..]].concat());
        }
    }
}
