//! Makes `Private` variables local to the entry points that use them.

use std::collections::BTreeMap;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{DebugInfo, Location};

use crate::support::linkage::is_exported;

/// Turns a private variable that only entry points use into a local variable of each.
///
/// Any other function may run twice in one invocation, and must then find the value that it left.
#[pass(preserves = ControlFlow)]
pub fn private_to_local(
    module: &mut Module,
    /// Move only the variables that hold images, samplers or pointers.
    only_handles: bool,
) -> Result<()> {
    let is_private =
        |inst: &Inst<'_>| inst.op == Op::Variable && inst.storage_class() == StorageClass::Private;
    let variables: Vec<Id> = module.insts(section::GLOBALS).filter(is_private).map(|inst| inst.id).collect();
    if variables.is_empty() {
        return Ok(());
    }
    let mut entry_points = IdSet::default();
    for function in module.entry_points().map(|inst| inst.entry_point()) {
        let is_called = || module.uses(function).iter().any(|found| !module.is_global(found.user));
        if !module.has(function, flag::FROZEN) && !is_exported(module, function) && !is_called() {
            entry_points.insert(function);
        }
    }
    let (debug, mut heads) = (module.debug_info(), Heads::new());
    for variable in variables {
        let is_chosen = !only_handles || !module.type_of(variable).pointee().is_plain_data();
        if is_chosen
            && !module.has(variable, flag::OTHER_DECORATION)
            && let Some(chains) = derived_chains(module, variable, &entry_points)
        {
            localise(module, &debug, &mut heads, variable, chains);
        }
    }
    Ok(())
}

/// Where each function's variables end. New ones go first, so that does not move.
type Heads = BTreeMap<Id, At>;

/// The access chains whose type must change, unless a pointer goes where its storage class matters.
fn derived_chains(module: &Module, variable: Id, entry_points: &IdSet) -> Option<Vec<Id>> {
    let (mut found_so_far, mut next) = (vec![variable], 0);
    while let Some(&pointer) = found_so_far.get(next) {
        next += 1;
        for found in module.uses(pointer) {
            let user = module.inst(found.user);
            entry_points.contains(module.function_of(user.id)?).then_some(())?;
            match user.op {
                Op::Load | Op::Store | Op::ImageTexelPointer if user.has_at(found.index, Address) => {}
                Op::CopyMemory => {}
                Op::AccessChain | Op::InBoundsAccessChain => found_so_far.push(user.id),
                _ => return None,
            }
        }
    }
    (module.use_count(variable) > 0).then(|| found_so_far.split_off(1))
}

fn localise(module: &mut Module, debug: &DebugInfo, heads: &mut Heads, variable: Id, chains: Vec<Id>) {
    let global = module.inst(variable).to_owned();
    let (ty, name) = (module.pointee(global.ty).unwrap_or_default(), module.name(variable));
    let mut locals = BTreeMap::new();
    for found in module.uses(variable) {
        let function = module.function_of(found.user).unwrap_or_default();
        let local = *locals
            .entry(function)
            .or_insert_with(|| module.add_variable(function, ty, global.initializer()));
        module.set_arg(found.user, found.index, local);
    }
    for (&function, &local) in &locals {
        module.inherit(local, variable);
        if let Some(name) = &name {
            module.set_name(local, name);
        }
        declare_for_debugger(module, debug, heads, variable, function, local);
    }
    for chain in chains {
        let pointer = module.pointer_type(StorageClass::Function, module.type_of(chain).pointee().id);
        module.set_type(chain, pointer);
    }
    module.remove(variable);
}

/// A debugger goes on seeing the global, as a local of the entry point.
fn declare_for_debugger(
    module: &mut Module,
    debug: &DebugInfo,
    heads: &mut Heads,
    global: Id,
    function: Id,
    local: Id,
) {
    let (Some(record), Some(scope)) = (debug.records(global).next(), debug.debug_function(function)) else {
        return;
    };
    let record = module.inst(record).to_owned();
    if record.literals[..] != [DebugOp::DebugGlobalVariable.0] {
        return;
    }
    let [set, name, ty, source, line, column, _, _, _, flags, ..] = record.args[..] else { return };

    let described = [set, name, ty, source, line, column, scope, flags];
    let described = module.add_global(Op::ExtInst, record.ty, &described, &[DebugOp::DebugLocalVariable.0]);
    let expression = module.intern(Op::ExtInst, record.ty, &[set], &[DebugOp::DebugExpression.0]);
    let args = [set, described, local, expression];
    let at = *heads.entry(function).or_insert_with(|| module.after_head(module.parent(local)));
    let declaration = module.insert(at, Id::NONE, Op::ExtInst, record.ty, &args, &[DebugOp::DebugDeclare.0]);
    let scope = module.intern(Op::ExtInst, record.ty, &[set, scope], &[DebugOp::DebugScope.0]);
    module.set_location(declaration, Location { scope, ..Location::default() });
}
