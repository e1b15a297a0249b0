//! The call graph, built-ins and debug information, by reading the whole module.

use std::collections::BTreeSet;

use spvforge_plugin_api::prelude::*;

use crate::body;

fn sorted(ids: impl IntoIterator<Item = Id>) -> Vec<Id> {
    let mut ids = Vec::from_iter(ids);
    ids.sort();
    ids
}

fn callees(module: &Module, function: Id) -> Vec<Id> {
    sorted(body(module, function).filter(|inst| inst.op == Op::FunctionCall).map(|call| call.args[0]))
}

pub fn reachable(module: &Module, mut pending: Vec<Id>) -> BTreeSet<Id> {
    let mut found = BTreeSet::new();
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(callees(module, function));
        }
    }
    found
}

pub fn check_calls(module: &Module) -> Result<()> {
    let (graph, functions) = (module.call_graph(), module.children(section::FUNCTIONS));
    agree!(Id::NONE, sorted(graph.bottom_up().to_vec()), sorted(functions.clone()));
    let place = |function: Id| graph.bottom_up().iter().position(|&found| found == function);
    for function in functions {
        let callees = callees(module, function);
        agree!(function, &sorted(graph.callees(function).to_vec()), &callees);
        agree!(
            function,
            sorted(graph.reachable_from(&[function, function])),
            sorted(reachable(module, vec![function]))
        );
        agree!(
            function,
            graph.is_recursive(function),
            reachable(module, callees.clone()).contains(&function)
        );
        for callee in callees {
            let is_in_order =
                place(callee) < place(function) || reachable(module, vec![callee]).contains(&function);
            require!(is_in_order, function, "it precedes its callee");
        }
        let is_escape = |found: &Use| {
            !(module.op(found.user) == Op::FunctionCall && found.index == 0
                || module.parent(found.user) == section::EXECUTION_MODES)
        };
        let is_root = module.has(function, flag::FROZEN)
            || module.insts(section::ENTRY_POINTS).any(|entry| entry.args.first() == Some(&function))
            || module
                .decoration(function, Decoration::LinkageAttributes)
                .is_some_and(|words| words.last() != Some(&LinkageType::Import.0))
            || module.has_decoration(function, Decoration::ReferencedIndirectlyINTEL)
            || module.uses(function).iter().any(is_escape);
        agree!(function, graph.is_root(function), is_root);
        agree!(function, graph.roots().contains(&function), is_root);
    }
    Ok(())
}

pub fn check_built_ins(module: &Module) -> Result<()> {
    let built_in = |id: Id| module.decoration(id, Decoration::BuiltIn).map(|words| BuiltIn(words[0]));
    let decorated: Vec<Inst<'_>> =
        module.insts(section::GLOBALS).filter(|inst| built_in(inst.id).is_some()).collect();
    for wanted in decorated.iter().filter_map(|inst| built_in(inst.id)).chain([BuiltIn::FragCoord]) {
        let is_it = |inst: &&Inst<'_>| {
            module.storage_class(inst.ty) == Some(StorageClass::Input) && built_in(inst.id) == Some(wanted)
        };
        agree!(Id::NONE, module.built_in(wanted), decorated.iter().find(is_it).map(|inst| inst.id));
    }
    Ok(())
}

/// Finds operands by what they are, not by where they stand.
pub fn check_debug_info(module: &Module) -> Result<()> {
    use DebugOp as D;
    let info = module.debug_info();
    let kind = |id: Id| {
        let inst = module.inst(id);
        let is_covered = inst.has(flag::DEBUG) && module.import_set(inst.args[0]) != ExtSet::DebugInfo;
        is_covered.then(|| DebugOp(inst.literals[0]))
    };
    let operands = |id: Id, kinds: &[DebugOp]| -> Vec<Id> {
        module
            .args(id)
            .iter()
            .copied()
            .filter(|&arg| kind(arg).is_some_and(|kind| kinds.contains(&kind)))
            .collect()
    };
    let scopes = [
        D::DebugCompilationUnit,
        D::DebugFunction,
        D::DebugLexicalBlock,
        D::DebugLexicalBlockDiscriminator,
        D::DebugTypeComposite,
    ];
    let parent = |id: Id| match kind(id)? {
        // A variable's type may be a scope too, and comes first.
        D::DebugLocalVariable | D::DebugGlobalVariable => operands(id, &scopes).last().copied(),
        D::DebugScope | D::DebugInlinedAt | D::DebugFunctionDeclaration => {
            operands(id, &scopes).first().copied()
        }
        other => operands(id, &scopes).first().copied().filter(|_| scopes.contains(&other)),
    };
    let outer_call = |&id: &Id| operands(id, &[D::DebugInlinedAt]).first().copied();

    let (mut records, mut functions) = (BTreeSet::new(), BTreeSet::new());
    let all = || (1..module.id_bound()).map(Id);
    for (id, own_kind) in all().filter_map(|id| Some((id, kind(id)?))) {
        let mut ancestors = std::iter::successors(Some(id), |&id| parent(id));
        agree!(id, info.parent(id), parent(id));
        agree!(id, info.enclosing_function(id), ancestors.find(|&id| kind(id) == Some(D::DebugFunction)));
        let args = module.args(id);
        let of_op = |op: Op| args.iter().copied().filter(move |&arg| module.op(arg) == op);
        match own_kind {
            D::DebugScope | D::DebugInlinedAt => {
                agree!(
                    id,
                    info.inlined_at(id).collect::<Vec<_>>(),
                    std::iter::successors(outer_call(&id), outer_call).collect::<Vec<_>>()
                );
            }
            D::DebugDeclare | D::DebugValue => {
                records.extend(
                    args[1..3]
                        .iter()
                        .filter(|&&arg| kind(arg) != Some(D::DebugInfoNone))
                        .map(|&arg| (arg, id)),
                );
            }
            D::DebugGlobalVariable => {
                let after_linkage_name =
                    args.iter().rposition(|&arg| module.op(arg) == Op::String).map(|at| args[at + 1]);
                records.extend(
                    after_linkage_name
                        .filter(|&arg| kind(arg) != Some(D::DebugInfoNone))
                        .map(|arg| (arg, id)),
                );
            }
            D::DebugFunction => functions.extend(of_op(Op::Function).map(|function| (function, id))),
            D::DebugFunctionDefinition => {
                functions.extend(of_op(Op::Function).zip(operands(id, &[D::DebugFunction])))
            }
            _ => {}
        }
    }
    for id in all() {
        let of_id = |pairs: &BTreeSet<(Id, Id)>| {
            pairs.range((id, Id::NONE)..(Id(id.0 + 1), Id::NONE)).map(|pair| pair.1).collect::<Vec<_>>()
        };
        agree!(id, info.records(id).collect::<Vec<_>>(), of_id(&records));
        agree!(id, info.debug_function(id), of_id(&functions).first().copied());
    }
    Ok(())
}
