//! Copying a function's body in place of one call.

use spvforge_plugin_api::grammar::DebugOperand;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::MAX_PHI_EDGES;

use super::{debug_scopes, single_return};
use crate::simplify_cfg;
use crate::support::debug_budget::{DebugBudget, value_records};
use crate::support::{layout, pointers};

const MAX_MOVED_USES: u32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub call: Id,
    pub in_continue: bool,
    /// It came with the body of a call that the budget has covered.
    pub is_paid_for: bool,
}

/// In the order of the blocks and within each.
pub(super) fn call_sites(module: &Module, function: Id) -> Vec<Site> {
    let (cfg, structure) = (module.cfg(function), module.structure(function));
    let mut sites = Vec::new();
    for block in cfg.blocks() {
        // A loop of one block gets a continue target of its own when it is split.
        let continues_at_itself =
            cfg.continue_target(block) == Some(block) && cfg.predecessor_position(block, block).is_none();
        let in_continue = structure.in_continue(block) || continues_at_itself;
        let calls = module.insts(cfg.label(block)).filter(|inst| inst.op == Op::FunctionCall);
        sites.extend(calls.map(|call| Site { call: call.id, in_continue, is_paid_for: false }));
    }
    sites
}

/// A function that is ready to be copied.
pub(super) struct Callee {
    parameters: Vec<Id>,
    /// Its blocks; or, if it is one block that returns, the instructions.
    body: Vec<Id>,
    is_straight: bool,
    /// Its calls that lie in a continue construct.
    continuing_calls: Vec<Id>,
    /// Whether every invocation that enters it comes back, as far as its own blocks show.
    always_returns: bool,
    records: Vec<Id>,
}

impl Callee {
    pub fn prepare(module: &mut Module, function: Id) -> Option<Self> {
        simplify_cfg::clean(module, function);
        if module.is_shader() && !single_return::establish(module, function) {
            return None;
        }
        let (cfg, blocks) = (module.cfg(function), module.blocks(function));
        let ends = cfg.reachable().filter(|&block| cfg.successors(block).len() == 0);
        let (returns, others): (Vec<Block>, Vec<Block>) =
            ends.partition(|&block| module.terminator(cfg.label(block)).op.is_return());
        let result = module.ty(function);
        let can_join = || module.is_plain_data(result) && returns.len() <= MAX_PHI_EDGES;
        if returns.len() != 1 && module.op(result) != Op::TypeVoid && !can_join() {
            return None;
        }
        let is_straight = blocks.len() == 1 && returns.len() == 1;
        let mut continuing_calls: Vec<Id> = call_sites(module, function)
            .iter()
            .filter(|site| site.in_continue)
            .map(|site| site.call)
            .collect();
        continuing_calls.sort_unstable();
        Some(Self {
            records: value_records(module, &blocks),
            parameters: module.parameters(function),
            body: if is_straight { module.children(blocks[0]) } else { blocks },
            is_straight,
            continuing_calls,
            always_returns: others.is_empty() && !returns.is_empty(),
        })
    }

    /// Drops the function's debug records, unless the budget covers another copy of them.
    pub fn pay_for_records(&mut self, module: &mut Module, budget: &mut DebugBudget) {
        if !budget.copy_or_drop(module, &self.records, 1) {
            self.records.clear();
            self.body.retain(|&id| !module.is_removed(id));
        }
    }

    pub fn has_control_flow(&self) -> bool {
        !self.is_straight
    }

    pub fn fits(&self, module: &Module, site: &Site) -> bool {
        let call = module.inst(site.call);
        // Accesses through a parameter would lose what only the parameter says.
        let keeps_decorations = |(&parameter, &argument): (&Id, &Id)| {
            let is_lost = |decoration| {
                module.has_decoration(parameter, decoration)
                    && !module.has_decoration(module.pointer_root(argument).id, decoration)
            };
            !module.has(parameter, flag::OTHER_DECORATION)
                || !module.is_shader()
                || !is_lost(Decoration::Volatile) && !is_lost(Decoration::Coherent)
        };
        let is_copied_locally = |&parameter: &Id| {
            !module.has_parameter_attribute(parameter, FunctionParameterAttribute::ByVal)
                || module.type_of(parameter).class() == Some(StorageClass::Function)
                    && module.pointee(module.ty(parameter)).is_some()
        };
        (self.always_returns || !site.in_continue)
            && (self.is_straight
                || !module.label(call.parent).is_loop_header()
                || module.can_split_loop_header(call.parent))
            && self.parameters.iter().zip(call.arguments()).all(keeps_decorations)
            && self.parameters.iter().all(is_copied_locally)
    }

    /// Returns the calls that came with the body.
    pub fn expand(&self, module: &mut Module, caller: Id, site: &Site) -> Vec<Site> {
        if !self.is_straight && module.label(module.parent(site.call)).is_loop_header() {
            module.split_loop_header(module.parent(site.call));
        }
        let call = module.inst(site.call).to_owned();
        let arguments: Vec<IdPair> = self
            .parameters
            .iter()
            .zip(call.arguments())
            .map(|(&from, &to)| IdPair { from, to: pass(module, caller, call.id, from, to) })
            .collect();
        let rest = (!self.is_straight).then(|| module.split_block(call.id));
        let copies = module.duplicate(&self.body, &arguments, At::Before(rest.unwrap_or(call.id)));
        debug_scopes::mark_inlined(module, call.id, &copies);
        if rest.is_some() {
            module.add_branch(call.parent, copies[0].to, call.id);
        }

        let (mut sites, mut results) = (Vec::new(), Args::new());
        for copy in &copies {
            let inst = module.inst(copy.to);
            match inst.op {
                Op::FunctionCall => {
                    let in_continue =
                        site.in_continue || self.continuing_calls.binary_search(&copy.from).is_ok();
                    sites.push(Site { call: copy.to, in_continue, ..*site });
                }
                Op::Variable | Op::UntypedVariableKHR => hoist_variable(module, caller, copy.to),
                op if op.is_return() => {
                    results.extend(inst.args.iter().flat_map(|&value| [value, inst.parent]));
                    match rest {
                        Some(rest) => module.set_branch(inst.parent, rest),
                        None => module.remove(copy.to),
                    }
                }
                _ if inst.has(flag::DEBUG) && !holds_after_inlining(module, &inst) => module.remove(copy.to),
                _ => {}
            }
        }
        match (&results[..], rest) {
            _ if module.op(call.ty) == Op::TypeVoid => module.remove(call.id),
            // In a chain of calls that return their argument, the uses would pile up and move at each link.
            (&[value, _], _)
                if module.use_count(call.id) > MAX_MOVED_USES
                    && call.args.contains(&value)
                    && module.is_plain_data(call.ty) =>
            {
                module.update(call.id, Op::CopyObject, call.ty, &[value], &[])
            }
            (&[value, _], _) => module.replace(call.id, value),
            (_, Some(rest)) if !results.is_empty() => {
                let phi = module.add_phi(rest, call.ty, &results);
                module.inherit(phi, call.id);
                module.inherit(phi, call.function());
                module.replace(call.id, phi);
            }
            _ => {
                let undefined = module.undef(call.ty);
                module.replace(call.id, undefined);
            }
        }
        sites
    }
}

/// What stands for the parameter in the copy.
fn pass(module: &mut Module, caller: Id, call: Id, parameter: Id, argument: Id) -> Id {
    if module.has(parameter, flag::NON_UNIFORM) && !module.is_global(argument) {
        module.inherit_decorations(argument, flag::NON_UNIFORM);
    }
    if !module.has_parameter_attribute(parameter, FunctionParameterAttribute::ByVal) {
        return argument;
    }
    let (ty, storage) = (module.ty(parameter), [StorageClass::Function.0]);
    let copy =
        module.insert(At::StartOf(module.entry_block(caller)), Id::NONE, Op::Variable, ty, &[], &storage);
    module.inherit(copy, parameter);
    match size_with_padding(module, call, parameter, copy) {
        Some(size) => {
            module.insert(At::Before(call), call, Op::CopyMemorySized, Id::NONE, &[copy, argument, size], &[])
        }
        None => module.insert(At::Before(call), call, Op::CopyMemory, Id::NONE, &[copy, argument], &[]),
    };
    copy
}

/// The bytes to copy, if padding may hold data as in a union. Drivers may make an `OpCopyMemory` a load and a
/// store, which drop it.
fn size_with_padding(module: &mut Module, call: Id, parameter: Id, copy: Id) -> Option<Id> {
    let ty = module.ty(parameter);
    let known = layout::of(module, module.pointee(ty)?);
    if !module.has_physical_addressing()
        || known.is_some_and(|known| known.is_dense)
        || pointers::is_used_only_as_declared(module, parameter, None, u32::MAX)
    {
        return None;
    }
    if let Some(size) = known.and_then(|known| u32::try_from(known.size).ok()) {
        return Some(module.uint(size));
    }
    // The driver knows the size of any type.
    let (uint, one) = (module.int_type(32, false), module.uint(1));
    let end = module.insert(At::Before(call), call, Op::PtrAccessChain, ty, &[copy, one], &[]);
    let addresses = [end, copy]
        .map(|pointer| module.insert(At::Before(call), call, Op::ConvertPtrToU, uint, &[pointer], &[]));
    Some(module.insert(At::Before(call), call, Op::ISub, uint, &addresses, &[]))
}

/// An initializer runs at each call, so it becomes a store.
fn hoist_variable(module: &mut Module, caller: Id, variable: Id) {
    let inst = module.inst(variable).to_owned();
    if let Some(value) = inst.initializer() {
        module.insert(At::After(variable), variable, Op::Store, Id::NONE, &[variable, value], &[]);
        module.set_args(variable, inst.get(Operand::DataType).as_slice());
    }
    module.move_to(variable, At::StartOf(module.entry_block(caller)));
}

/// Only a variable or a parameter can be declared, and the copy defines no function.
fn holds_after_inlining(module: &Module, record: &Inst<'_>) -> bool {
    match DebugOp(record.instruction()) {
        DebugOp::DebugFunctionDefinition => false,
        DebugOp::DebugDeclare => record
            .get(DebugOperand::Described)
            .is_some_and(|id| matches!(module.op(id), Op::Variable | Op::FunctionParameter)),
        _ => true,
    }
}
