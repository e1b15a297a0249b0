//! What several passes need.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

/// An entry point, and all that it can come to run or name.
pub struct Stage {
    pub entry: Id,
    pub model: ExecutionModel,
    pub functions: Vec<Id>,
    pub variables: Vec<Id>,
}

pub fn stages(module: &Module) -> Vec<Stage> {
    let mut named = FxHashMap::default();
    let describe = |entry: Inst<'_>| {
        let (mut seen, mut all) = (rustc_hash::FxHashSet::default(), vec![entry.entry_point()]);
        seen.insert(entry.entry_point());
        for next in 0.. {
            let Some(&global) = all.get(next) else { break };
            let onward: &Vec<Id> = named.entry(global).or_insert_with(|| named_by(module, global));
            all.extend(onward.iter().filter(|&&id| seen.insert(id)));
        }
        let (functions, mut variables): (_, Vec<Id>) =
            all.into_iter().partition(|&id| module.op(id) == Op::Function);
        variables.retain(|&id| module.op(id).is_variable());
        Stage { entry: entry.id, model: entry.execution_model(), functions, variables }
    };
    module.entry_points().map(describe).collect()
}

fn named_by(module: &Module, global: Id) -> Vec<Id> {
    let users =
        module.function(global).body().chain([module.inst(global)]).filter(|inst| !inst.has(flag::DEBUG));
    let leads_on = |&id: &Id| {
        let op = module.op(id);
        module.is_global(id)
            && (op.is_variable()
                || matches!(op, Op::Function | Op::SpecConstantOp | Op::SpecConstantComposite))
    };
    let mut named: Vec<Id> = users.flat_map(|inst| inst.args).copied().filter(leads_on).collect();
    named.sort_unstable();
    named.dedup();
    named
}

/// A pass that changes the whole module cannot be kept to some stages.
pub fn require_all_editable(module: &Module) -> Result<()> {
    match module.insts(section::FUNCTIONS).find(|function| function.has(flag::FROZEN)) {
        Some(frozen) => Err(Error::at(
            frozen.id,
            "this pass needs the whole module, and the function is outside the step's `stages`",
        )),
        None => Ok(()),
    }
}

/// The instructions of all functions that may be edited, each after its operands but for phis.
pub fn code_in_order(module: &Module) -> Vec<Id> {
    module.functions().into_iter().flat_map(|function| module.function(function).body_in_order()).collect()
}

pub fn require_version(module: &mut Module, minor: u8, what: &str) -> Result<()> {
    let is_raised = module.try_version(minor);
    is_raised
        .then_some(())
        .ok_or_else(|| Error::new(format!("{what} needs SPIR-V 1.{minor}, which the target does not take")))
}

pub fn remove_extension(module: &mut Module, name: &str) {
    module.remove_idle_extensions(&[(name, &[])]);
}

/// Two numbers, as in `0:5`.
pub fn parse_pair(text: &str) -> Option<(u32, u32)> {
    let (first, second) = text.split_once(':')?;
    first.parse().ok().zip(second.parse().ok())
}

pub fn takes_derivatives(op: Op) -> bool {
    op.class() == OpClass::Derivative
        || op == Op::ImageQueryLod
        || op.name().is_some_and(|name| name.ends_with("ImplicitLod"))
}
