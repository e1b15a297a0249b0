//! Calls, as inliners and drivers want them.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

/// Removes each `DontInline`.
#[pass(preserves = ControlFlow)]
pub fn allow_inlining(module: &mut Module) -> Result<()> {
    for function in module.children(section::FUNCTIONS) {
        let inst = module.inst(function).to_owned();
        if !inst.has(flag::FROZEN) && inst.function_control().contains(FunctionControl::DontInline) {
            let control = inst.function_control().0 & !FunctionControl::DontInline.0;
            module.update(function, inst.op, inst.ty, &inst.args, &[control]);
        }
    }
    Ok(())
}

/// Passes a variable of its own, copied in and out, for each argument that is a part of a local variable.
#[pass(preserves = ControlFlow)]
pub fn pass_variables(module: &mut Module) -> Result<()> {
    module.rewrite([Op::FunctionCall], |b, call| {
        let (mut args, mut copies) = (call.args.clone(), FxHashMap::default());
        for argument in &mut args {
            let (part, pointer) = (*argument, b.type_of(*argument));
            if b.op(part).is_inner_chain() && pointer.class() == Some(StorageClass::Function) {
                let (held, function) = (pointer.pointee().id, b.parent(call.parent));
                *argument = *copies.entry(part).or_insert_with(|| {
                    let (variable, value) = (b.add_variable(function, held, None), b.load(part));
                    b.store(variable, value);
                    let mut after = b.builder(At::After(call.id), call.id);
                    let value = after.load(variable);
                    after.store(part, value);
                    variable
                });
            }
        }
        if !copies.is_empty() {
            b.set_args(call.id, &args);
        }
        Ok(Rewrite::Keep)
    })
}

/// Moves each discard that a continue construct can call into a function of its own, so that its caller can be inlined.
#[pass]
pub fn wrap_discards(module: &mut Module) -> Result<()> {
    let mut called = Vec::new();
    for function in module.functions().into_iter().filter(|_| module.is_shader()) {
        let (cfg, structure) = (module.cfg(function), module.structure(function));
        let continuing = cfg
            .blocks()
            .filter(|&block| structure.in_continue(block) || cfg.continue_target(block) == Some(block));
        let insts = continuing.flat_map(|block| module.insts(cfg.label(block)));
        called.extend(insts.filter(|inst| inst.op == Op::FunctionCall).map(|call| call.function()));
    }
    let mut wrappers = FxHashMap::default();
    for function in module.call_graph().reachable_from(&called) {
        for block in module.blocks(function) {
            let (end, result) = (module.terminator(block).to_owned(), module.ty(function));
            if !matches!(end.op, Op::Kill | Op::TerminateInvocation) || module.has(function, flag::FROZEN) {
                continue;
            }
            let (void, wrapper) =
                (module.void_type(), *wrappers.entry(end.op).or_insert_with(|| add_wrapper(module, end.op)));
            module.before(end.id).emit(Op::FunctionCall, void, &[wrapper], &[]);
            match (result != void).then(|| module.undef(result)) {
                Some(value) => module.update(end.id, Op::ReturnValue, Id::NONE, &[value], &[]),
                None => module.update(end.id, Op::Return, Id::NONE, &[], &[]),
            }
        }
    }
    Ok(())
}

fn add_wrapper(module: &mut Module, discard: Op) -> Id {
    let void = module.void_type();
    let signature = module.intern(Op::TypeFunction, Id::NONE, &[void], &[]);
    let function =
        module.insert(At::EndOf(section::FUNCTIONS), Id::NONE, Op::Function, void, &[signature], &[0]);
    let block = module.add_block(At::EndOf(function));
    module.insert(At::EndOf(block), Id::NONE, discard, Id::NONE, &[], &[]);
    function
}
