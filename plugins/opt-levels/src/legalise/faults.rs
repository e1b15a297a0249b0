//! What is still illegal.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::grammar::{ImageOperands, Interpolant};
use spvforge_plugin_api::prelude::*;

use super::handles::{Handles, is_variable_pointer};
use super::sole_source::is_only_read;
use super::{code, operands};

const RUN_TIME: &str = "which image, sampler or buffer this is depends on a run-time condition";

/// Fails with the first fault.
pub(super) fn check(module: &Module, handles: &Handles, dynamic_offsets: bool) -> Result<()> {
    let insts = code(module);
    // A variable that nothing writes holds no resource, so there is none to trace.
    let variables = module.children(section::GLOBALS).into_iter().chain(insts.iter().copied());
    let empty: FxHashSet<Id> = FxHashSet::from_iter(variables.filter(|&id| {
        handles.is_holder(module, &module.inst(id)) && module.args(id).is_empty() && is_only_read(module, id)
    }));
    let reads_empty = |id: Id| {
        module.inst(id).get(Address).is_some_and(|from| empty.contains(&module.pointer_root(from).id))
    };
    let first = |fault: &dyn Fn(&Inst<'_>) -> Option<&'static str>| {
        let error = |&id: &Id| {
            fault(&module.inst(id)).map(|cause| Error::at(id, with_name(module, handles, id, cause)))
        };
        insts.iter().filter(|&&id| empty.is_empty() || !reads_empty(id)).find_map(error).map_or(Ok(()), Err)
    };
    // A call that stays is the cause of whatever else stays, and a read is nearer the source line at fault
    // than its variable is.
    first(&|inst| of_call(module, handles, inst))?;
    first(&|inst| of_value(module, handles, inst).or_else(|| of_operands(module, inst, dynamic_offsets)))?;
    first(&|inst| {
        let uses_holder = inst.args.iter().any(|&arg| handles.is_holder(module, &module.inst(arg)));
        (uses_holder && !inst.has(flag::DEBUG))
            .then_some("it keeps an image, sampler or buffer in a variable")
    })
}

fn of_call(module: &Module, handles: &Handles, call: &Inst<'_>) -> Option<&'static str> {
    if call.op != Op::FunctionCall || module.has_physical_addressing() {
        return None;
    }
    let is_passable = |(&argument, &declared): (&Id, &Id)| {
        use StorageClass as S;
        let argument = module.inst(argument);
        let is_whole = matches!(argument.op, Op::Variable | Op::UntypedVariableKHR | Op::FunctionParameter);
        let holds_handle = module.pointee(argument.ty).is_some_and(|held| handles.holds(module, held));
        argument.ty == declared
            && match module.storage_class(argument.ty) {
                None | Some(S::UniformConstant) => true,
                _ if is_variable_pointer(module, argument.ty) => true,
                Some(S::Function | S::Private | S::Workgroup | S::AtomicCounter | S::TileImageEXT) => {
                    is_whole && !holds_handle
                }
                Some(_) => false,
            }
    };
    let parameters = module.function(call.function()).signature().parameter_types();
    let is_legal =
        !handles.holds(module, call.ty) && call.arguments().iter().zip(parameters).all(is_passable);
    (!is_legal).then_some("the call cannot be inlined, and no call may pass or return what this one does")
}

fn of_value(module: &Module, handles: &Handles, inst: &Inst<'_>) -> Option<&'static str> {
    let is_handle = handles.holds(module, inst.ty);
    // Variable pointers may be chosen between, but not across storage classes.
    let differs = |&value: &Id| module.ty(value) != inst.ty;
    let is_fault = match inst.op {
        Op::Phi => is_handle || inst.args.iter().step_by(2).any(differs),
        Op::Select => is_handle || [inst.object1(), inst.object2()].iter().any(differs),
        Op::CompositeConstruct | Op::CompositeInsert => is_handle,
        Op::Load if is_handle => matches!(
            module.type_of(inst.pointer()).class(),
            Some(StorageClass::Function | StorageClass::Private)
        ),
        Op::Store => {
            let stored = module.ty(inst.object());
            module.op(stored) == Op::TypePointer
                && !handles.holds(module, stored)
                && module.pointee(module.ty(inst.pointer())).is_some_and(|held| held != stored)
        }
        _ => false,
    };
    is_fault.then_some(RUN_TIME)
}

fn of_operands(module: &Module, inst: &Inst<'_>, dynamic_offsets: bool) -> Option<&'static str> {
    if operands::is_interpolation(module, inst) {
        let is_input = module.type_of(inst.get(Interpolant)?).class() == Some(StorageClass::Input);
        return (!is_input).then_some("what it interpolates cannot be traced to an input");
    }
    let offset = operands::offset(inst)?;
    let may_vary = (inst.op.is_gather() || dynamic_offsets || !module.is_shader())
        && !inst.image_operands().contains(ImageOperands::ConstOffset);
    (!may_vary && !operands::is_fixed(module, offset)).then_some("its offset must be a constant")
}

/// Names the variable that the instruction accesses, or the value itself.
fn with_name(module: &Module, handles: &Handles, id: Id, cause: &str) -> String {
    let roots = module.args(id).iter().map(|&arg| module.pointer_root(arg));
    let mut holders = roots.filter(|root| handles.is_holder(module, root)).map(|root| root.id).chain([id]);
    match holders.find_map(|holder| module.name(holder)).filter(|name| !name.is_empty()) {
        Some(name) => format!("{cause} (the variable is {name:?})"),
        None => cause.to_owned(),
    }
}
