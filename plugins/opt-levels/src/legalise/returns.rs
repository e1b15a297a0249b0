//! The results of several returns meet in a phi when their function is inlined, and handles may not.

use spvforge_plugin_api::prelude::*;

use super::handles::Handles;

/// Makes a function that returns an image, sampler or pointer from among its branches store it through a new
/// parameter instead, so that it can be inlined. `legalise` must follow.
#[pass]
pub fn return_through_variables(module: &mut Module) -> Result<()> {
    let handles = Handles::find(module);
    for function in module.functions() {
        let result = module.ty(function);
        let is_handle = handles.holds(module, result) || module.op(result) == Op::TypePointer;
        if !is_handle || module.is_plain_data(result) || module.blocks(function).len() == 1 {
            continue;
        }
        let is_call =
            |found: &Use| module.op(found.user) == Op::FunctionCall && module.is_editable_code(found.user);
        let uses = module.uses(function);
        if uses.iter().all(is_call) && !module.has_decoration(function, Decoration::LinkageAttributes) {
            store_result(module, function, result);
            uses.iter().for_each(|found| load_result(module, found.user));
        }
    }
    Ok(())
}

fn store_result(module: &mut Module, function: Id, result: Id) {
    let (void, pointer) = (module.void_type(), module.pointer_type(StorageClass::Function, result));
    let header = module.inst(function).to_owned();
    let signature = [&[void], module.function(function).signature().parameter_types(), &[pointer]].concat();
    let signature = module.intern(Op::TypeFunction, Id::NONE, &signature, &[]);
    module.update(function, Op::Function, void, &[signature], &header.literals);
    let at = At::Before(module.entry_block(function));
    let parameter = module.insert(at, Id::NONE, Op::FunctionParameter, pointer, &[], &[]);
    for block in module.blocks(function) {
        let exit = module.terminator(block).to_owned();
        if exit.op == Op::ReturnValue {
            module.before(exit.id).store(parameter, exit.value());
            module.update(exit.id, Op::Return, Id::NONE, &[], &[]);
        }
    }
}

fn load_result(module: &mut Module, call: Id) {
    let (mut call, void) = (module.inst(call).to_owned(), module.void_type());
    let variable = module.add_variable(module.parent(call.parent), call.ty, None);
    call.args.push(variable);
    module.insert(At::Before(call.id), call.id, Op::FunctionCall, void, &call.args, &[]);
    module.update(call.id, Op::Load, call.ty, &[variable], &[]);
}
