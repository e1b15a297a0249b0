//! Constants into and out of functions, and what a function never needs.

use spvforge_plugin_api::prelude::*;

use super::{calls_of, final_functions};

/// Moves a constant that every call passes into the function, and one that it always returns out of it. Removes
/// unused parameters, and calls without effect whose result is unused.
#[pass(preserves = ControlFlow)]
pub fn propagate_arguments(module: &mut Module) -> Result<()> {
    if !module.changed_since_last_run(section::FUNCTIONS) {
        return Ok(());
    }
    let (graph, is_open) = (module.call_graph(), final_functions(module));
    let functions = || graph.bottom_up().iter().copied().filter(|&function| is_open.contains(function));

    // Arguments flow down from the callers, results and effects up from the callees.
    for function in functions().rev().filter(|&function| !graph.is_root(function)) {
        if let (calls, true) = calls_of(module, function) {
            trim_parameters(module, function, &calls);
        }
    }
    let mut harmless = IdSet::default();
    for function in functions() {
        let (result, is_harmless) =
            (constant_result(module, function), has_no_effect(module, function, &harmless));
        for call in calls_of(module, function).0 {
            result.into_iter().for_each(|constant| module.replace_uses(call, constant));
            if is_harmless && module.use_count(call) == 0 {
                module.remove(call);
            }
        }
        harmless.extend(is_harmless.then_some(function));
    }
    Ok(())
}

fn trim_parameters(module: &mut Module, function: Id, calls: &[Id]) {
    let parameters = module.parameters(function);
    for (&parameter, at) in parameters.iter().zip(0..) {
        // A recursive call that passes the parameter on adds nothing.
        let mut passed = calls
            .iter()
            .map(|&call| module.inst(call).arguments()[at])
            .filter(|&argument| argument != parameter);
        let Some(first) = passed.next().filter(|&first| passed.all(|other| other == first)) else { continue };
        let is_copied =
            module.has(parameter, flag::OTHER_DECORATION) && module.type_of(parameter).op == Op::TypePointer;
        if module.is_constant(first) && !is_copied {
            module.weak_uses(parameter).into_iter().for_each(|found| module.remove(found.user));
            module.replace_uses(parameter, first);
        }
    }

    let is_used: Vec<bool> = parameters.iter().map(|&parameter| module.use_count(parameter) > 0).collect();
    if is_used.iter().all(|&is_used| is_used) {
        return;
    }
    // The first argument is the callee, or the result's type.
    let trimmed = |module: &Module, id: Id| -> Args {
        let args = module.args(id).iter().zip([true].iter().chain(&is_used));
        args.filter_map(|(&arg, keep)| keep.then_some(arg)).collect()
    };
    let signature = module.intern(
        Op::TypeFunction,
        Id::NONE,
        &trimmed(module, module.inst(function).function_type()),
        &[],
    );
    module.set(function, Operand::FunctionType, signature);
    calls.iter().for_each(|&call| module.set_args(call, &trimmed(module, call)));
    parameters
        .into_iter()
        .zip(&is_used)
        .filter(|(_, is_used)| !**is_used)
        .for_each(|(parameter, _)| module.remove(parameter));
}

fn constant_result(module: &Module, function: Id) -> Option<Id> {
    let exits = module.function(function).labels().map(|label| module.terminator(label.id));
    let mut results = exits.filter(|exit| exit.op == Op::ReturnValue).map(|exit| exit.value());
    results.next().filter(|&first| module.is_constant(first) && results.all(|other| other == first))
}

/// Whether it always returns, and changes nothing but its own variables. It may call those in `harmless`.
fn has_no_effect(module: &Module, function: Id, harmless: &IdSet) -> bool {
    let cfg = module.cfg(function);
    let is_harmless = |inst: Inst<'_>| match inst.op {
        Op::Branch
        | Op::BranchConditional
        | Op::Switch
        | Op::SelectionMerge
        | Op::Return
        | Op::ReturnValue => true,
        Op::FunctionCall => harmless.contains(inst.function()),
        Op::Store if inst.is_plain_access() => {
            let root = module.pointer_root(inst.pointer());
            root.op == Op::Variable && !module.is_global(root.id) && !module.is_volatile(root.id)
        }
        _ => inst.has(flag::DEBUG) || module.is_removable(&inst),
    };
    cfg.reachable().all(|block| {
        cfg.successors(block).all(|to| to > block) && module.insts(cfg.label(block)).all(is_harmless)
    })
}
