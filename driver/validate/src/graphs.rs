//! Arm's graphs, which stand after the functions.

use rustc_hash::FxHashSet;
use spvforge_ir::grammar::{Capability, Op, OpClass, Operands, StorageClass};
use spvforge_ir::{Id, Inst, flag, section};

use crate::context::Context;
use crate::fault::{Blame, Check, fail, require};

pub(crate) fn check(cx: &Context<'_>) -> Check {
    if !cx.has(Capability::GraphARM) {
        return Ok(());
    }
    let module = cx.module;
    let mut numbers = FxHashSet::default();
    for id in module.children(section::GLOBALS).filter(|&id| module.op(id) == Op::GraphConstantARM) {
        require(numbers.insert(module.inst(id).graph_constant_id()), "another graph constant has its number")
            .at(id)?;
    }
    let (mut graph, mut has_entry) = (None, false);
    for id in module.children(section::TRAILER).filter(|&id| !module.has(id, flag::OPAQUE)) {
        let inst = module.inst(id);
        match (inst.op, graph) {
            (Op::GraphEntryPointARM, None) => {
                has_entry = true;
                check_entry(cx, inst)
            }
            (Op::GraphARM, None) | (Op::GraphEndARM, Some(_)) => {
                graph = inst.ty.some().map(|ty| module.inst(ty));
                Ok(())
            }
            (Op::GraphInputARM, Some(ty)) => {
                check_port(cx, ports(ty).0, inst.input_index(), inst.element_index(), inst.ty)
            }
            (Op::GraphSetOutputARM, Some(ty)) => check_port(
                cx,
                ports(ty).1,
                inst.output_index(),
                inst.element_index(),
                module.ty(inst.value()),
            ),
            (op, _) => require(
                matches!(op.class(), OpClass::Extension | OpClass::Composite),
                "it has no place in or among graphs",
            ),
        }
        .at(id)?;
    }
    require(graph.is_none(), "the last graph has no OpGraphEndARM")?;
    require(has_entry, "with the capability GraphARM a module needs an OpGraphEntryPointARM")
}

/// The types of a graph's inputs and outputs.
fn ports(ty: Inst<'_>) -> (&[Id], &[Id]) {
    let split = || ty.in_out_types().split_at_checked(ty.num_inputs() as usize);
    (ty.op == Op::TypeGraphARM).then(split).flatten().unwrap_or_default()
}

fn check_entry(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    require(cx.module.op(inst.graph()) == Op::GraphARM, "it must name an OpGraphARM")?;
    let (inputs, outputs) = ports(cx.module.inst(cx.module.ty(inst.graph())));
    let is_tensor =
        |&id: &Id| cx.is_variable(id) && cx.type_of(id).class == Some(StorageClass::UniformConstant);
    require(inst.interface().iter().all(is_tensor), "it may list only UniformConstant variables")?;
    let listed = inst.interface().iter().map(|&id| cx.data_type(id).id);
    require(
        listed.eq(inputs.iter().chain(outputs).copied()),
        "it must list a variable of the type of each input and output",
    )
}

fn check_port(cx: &Context<'_>, ports: &[Id], index: Id, elements: &[Id], ty: Id) -> Check {
    let Some(index) = cx.integer(index) else { return Ok(()) };
    let Some(port) = ports.get(index as usize).map(|&port| cx.ty(port)) else {
        return fail("the graph has no such input or output");
    };
    require(elements.is_empty() || port.is_array(), "only an array has elements")?;
    require(
        ty == if elements.is_empty() { port.id } else { port.element },
        "its type is not that of the graph's input or output",
    )
}
