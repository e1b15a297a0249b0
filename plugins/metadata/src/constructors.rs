//! Has the module's constructors and destructors run. SPIR-V runs only kernels, and in no set order, so where
//! that will not do, one new kernel calls them.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::metadata::{Metadata, Owner};
use spvforge_plugin_api::prelude::*;

use crate::kernels::{Kernel, StatedMode};
use crate::nodes::{Node, word};

const LAST_PRIORITY: u32 = 65535;

/// Each list, with its mode and the name of the kernel that runs it.
const LISTS: [(&str, ExecutionMode, &str); 2] = [
    ("llvm.global_ctors", ExecutionMode::Initializer, "__spvforge_constructors"),
    ("llvm.global_dtors", ExecutionMode::Finalizer, "__spvforge_destructors"),
];

/// `elsewhere` has the modes that metadata gives to functions that are no kernels.
pub fn arrange(module: &mut Module, kernels: &mut Vec<Kernel>, elsewhere: &[StatedMode]) -> Result<()> {
    let mut to_call = Vec::new();
    for (list, mode, name) in LISTS {
        let mut entries = entries(module, list)?;
        for stated in elsewhere.iter().filter(|stated| stated.mode == mode) {
            if entries.iter().all(|(_, name)| *name != stated.function) {
                entries.push((LAST_PRIORITY, stated.function.clone()));
            }
        }
        if !entries.is_empty() {
            to_call.push((mode, name, entries));
        }
    }
    if to_call.is_empty() {
        return Ok(());
    }
    let named = |function| Some((module.name(function)?, function));
    let functions: FxHashMap<String, Id> =
        module.children(section::FUNCTIONS).into_iter().filter_map(named).collect();
    let positions: FxHashMap<String, usize> =
        kernels.iter().map(|kernel| kernel.name.clone()).zip(0..).collect();

    for (mode, name, mut entries) in to_call {
        // It runs already.
        entries.retain(|(_, name)| positions.get(name).is_none_or(|&at| !kernels[at].modes.has(mode)));
        entries.sort_by_key(|&(priority, _)| priority);
        if mode == ExecutionMode::Finalizer {
            entries.reverse();
        }
        let function = |(_, name): &(u32, String)| {
            let found = functions.get(name).copied().filter(|&one| module.parameters(one).is_empty());
            found.ok_or_else(|| {
                Error::new(format!("the {mode} `{name}` must be a function with a body and no parameters"))
            })
        };
        let callees = entries.iter().map(function).collect::<Result<Vec<_>>>()?;
        let own: Vec<usize> = entries.iter().filter_map(|(_, name)| positions.get(name).copied()).collect();
        let mut seen = IdSet::default();
        let is_unordered = entries.iter().all(|entry| entry.0 == entries[0].0)
            && callees.iter().all(|&one| seen.insert(one));
        if entries.is_empty()
            || mode == ExecutionMode::Initializer && own.len() == entries.len() && is_unordered
        {
            own.into_iter().try_for_each(|at| kernels[at].modes.add(mode, &[]))?;
            continue;
        }
        own.into_iter().for_each(|at| free_body(module, &mut kernels[at], &functions));
        let mut name = name.to_owned();
        while functions.contains_key(&name) {
            name.push('_');
        }
        kernels.push(add_kernel(module, name, &callees, mode)?);
    }
    Ok(())
}

/// Each function's priority and name.
fn entries(module: &Module, list: &'static str) -> Result<Vec<(u32, String)>> {
    let entry = |node: &Node| match node.operands() {
        Some([] | [_, Metadata::Null, ..]) => None,
        Some([priority, Metadata::Symbol(name), ..]) => Some(Ok((word(priority)?, name.clone()))),
        _ => Some(Err(node.refuse("a priority and a function"))),
    };
    Node::all(module, Owner::Module, list)?.iter().filter_map(entry).collect()
}

/// An entry point may not be called, so the kernel gets a new one that calls the old.
fn free_body(module: &mut Module, kernel: &mut Kernel, functions: &FxHashMap<String, Id>) {
    let body = kernel.function;
    if functions.get(&kernel.name) != Some(&body) {
        return;
    }
    kernel.function = add_caller(module, &kernel.name, &[body]);
    module.set_name(body, &format!("{}.body", kernel.name));
    module.set(kernel.entry_point, Operand::EntryPoint, kernel.function);
}

fn add_kernel(module: &mut Module, name: String, callees: &[Id], mode: ExecutionMode) -> Result<Kernel> {
    let function = add_caller(module, &name, callees);
    let is_input = |inst: &Inst<'_>| inst.op == Op::Variable && inst.storage_class() == StorageClass::Input;
    let inputs = module.insts(section::GLOBALS).filter(is_input).map(|inst| inst.id);
    let args: Vec<Id> = [function].into_iter().chain(inputs).collect();
    let literals = [vec![ExecutionModel::Kernel.0], encode_string(&name)].concat();
    let entry_point =
        module.insert(At::EndOf(section::ENTRY_POINTS), Id::NONE, Op::EntryPoint, Id::NONE, &args, &literals);
    let mut kernel = Kernel { function, entry_point, name, modes: Default::default() };
    kernel.modes.add(mode, &[])?;
    kernel.modes.add(ExecutionMode::LocalSize, &[1, 1, 1])?;
    Ok(kernel)
}

fn add_caller(module: &mut Module, name: &str, callees: &[Id]) -> Id {
    let void = module.void_type();
    let signature = module.intern(Op::TypeFunction, Id::NONE, &[void], &[]);
    let (at, control) = (At::EndOf(section::FUNCTIONS), FunctionControl::None.0);
    let function = module.insert(at, Id::NONE, Op::Function, void, &[signature], &[control]);
    let end = At::EndOf(module.add_block(At::EndOf(function)));
    for &callee in callees {
        module.insert(end, Id::NONE, Op::FunctionCall, module.ty(callee), &[callee], &[]);
    }
    module.insert(end, Id::NONE, Op::Return, Id::NONE, &[], &[]);
    module.set_name(function, name);
    function
}
