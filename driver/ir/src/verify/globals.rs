//! Everything outside the functions.

use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{Capability, Op, OpClass, Operands, StorageClass};

use super::{Check, State, is_global, require, types, typing};
use crate::{Error, Module, Result};

pub(super) fn check(module: &mut Module, state: &mut State) -> Result<()> {
    let may_lack_entry =
        module.has_capability(Capability::Linkage) || module.has_capability(Capability::GraphARM);
    let module = &*module;
    if module.children(section::MEMORY_MODEL).filter(|&id| module.op(id) == Op::MemoryModel).count() != 1 {
        return Err(Error::whole("the module must have exactly one OpMemoryModel; it may be cut short"));
    }
    if module.first_child(section::ENTRY_POINTS).is_none() && !may_lack_entry {
        return Err(Error::whole(
            "the module has no entry point and no Linkage capability; it may be cut short",
        ));
    }
    for section in (section::CAPABILITIES.0..=section::LOCATIONS.0).map(Id) {
        for id in module.children(section) {
            let checked =
                state.check_form(module, id).and_then(|()| check_global(module, section, id, state));
            checked.map_err(|cause| module.error_at(id, cause))?;
            state.is_defined[id.index()] = true;
        }
    }
    Ok(())
}

fn check_global(module: &Module, section: Id, id: Id, state: &mut State) -> Check {
    let inst = module.inst(id);
    if module.has(id, flag::OPAQUE) {
        return Ok(());
    }
    require(
        inst.args.iter().all(|&arg| is_global(module, arg)),
        "it uses a value that is local to a function",
    )?;
    let is_function = |id: Id| module.op(id) == Op::Function;
    match (section, inst.op) {
        (section::ENTRY_POINTS, Op::EntryPoint) => {
            require(is_function(inst.entry_point()), "its entry point is no function")?;
            let is_variable = |&id: &Id| {
                matches!(module.op(id), Op::Variable | Op::UntypedVariableKHR) || module.has(id, flag::OPAQUE)
            };
            require(
                inst.interface().iter().all(is_variable),
                "its interface lists something that is no variable",
            )
        }
        (section::EXECUTION_MODES, Op::ExecutionMode | Op::ExecutionModeId) => {
            require(is_function(inst.entry_point()), "its entry point is no function")
        }
        (section::LOCATIONS, Op::Line) => {
            require(module.op(inst.file()) == Op::String, "its file is no OpString")
        }
        (section::FUNCTIONS, _) => {
            let signature = module.inst(inst.function_type());
            require(signature.op == Op::TypeFunction, "its function type is no OpTypeFunction")?;
            require(signature.return_type() == inst.ty, "its result type is not that of its function type")
        }
        (section::GLOBALS, _) => check_declaration(module, id, state),
        _ => Ok(()),
    }
}

fn check_declaration(module: &Module, id: Id, state: &mut State) -> Check {
    let inst = module.inst(id);
    if inst.op == Op::TypeForwardPointer {
        let pointer = inst.pointer_type();
        let is_pointer = matches!(module.op(pointer), Op::TypePointer | Op::TypeUntypedPointerKHR);
        state.is_defined[pointer.index()] = true;
        return require(is_pointer, "it declares something that is no pointer type");
    }
    let may_look_ahead = module.has(id, flag::DEBUG) || inst.op == Op::ExtInstWithForwardRefsKHR;
    let is_ready = |&used: &Id| state.is_defined[used.index()] || module.op(used) == Op::Function;
    if let Some(&early) = inst
        .args
        .iter()
        .filter(|_| !may_look_ahead)
        .chain(inst.ty.some().as_ref())
        .find(|used| !is_ready(used))
    {
        return Err(format!("it uses {} before its definition", module.spell(early)).into());
    }
    match inst.op.class() {
        OpClass::TypeDeclaration => types::check_declaration(module, inst, state.has_long_vectors),
        OpClass::ConstantCreation => typing::check_constant(module, inst),
        _ if inst.op == Op::Variable => {
            require(
                inst.storage_class() != StorageClass::Function,
                "a Function variable must be in a function",
            )?;
            typing::check_variable(module, inst)
        }
        OpClass::Reserved | OpClass::Exclude | OpClass::Graph => Ok(()),
        _ => require(
            matches!(
                inst.op,
                Op::Undef
                    | Op::PoisonKHR
                    | Op::UntypedVariableKHR
                    | Op::ExtInst
                    | Op::ExtInstWithForwardRefsKHR
                    | Op::ConstantPipeStorage
            ),
            "it must be inside a function",
        ),
    }
}
