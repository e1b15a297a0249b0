//! Functions that are the same but for their names.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::{calls_of, final_functions};

/// Makes the calls of equal functions call one of them.
#[pass(preserves = ControlFlow)]
pub fn merge_functions(module: &mut Module) -> Result<()> {
    if !module.changed_since_last_run(section::FUNCTIONS) {
        return Ok(());
    }
    let (graph, is_open) = (module.call_graph(), final_functions(module));
    let (mut by_contents, mut numbers) = (FxHashMap::default(), IdMap::default());
    // Callees first: once they are merged, their callers may be equal too.
    for &function in graph.bottom_up().iter().filter(|&&function| is_open.contains(function)) {
        let (calls, _) = calls_of(module, function);
        // One that is not called may be an entry point, which nothing may call.
        if !calls.is_empty() {
            let first = *by_contents.entry(contents(module, function, &mut numbers)).or_insert(function);
            calls.into_iter().for_each(|call| module.set(call, Operand::Function, first));
        }
    }
    Ok(())
}

/// All that the function means, as words in which its own values are numbered in order.
fn contents(module: &Module, function: Id, numbers: &mut IdMap<u32>) -> Vec<u32> {
    const LOCAL: u32 = 1 << 31;
    let cfg = module.cfg(function);
    let mut insts: Vec<Inst<'_>> =
        [function].into_iter().chain(module.parameters(function)).map(|id| module.inst(id)).collect();
    for label in cfg.blocks().map(|block| cfg.label(block)) {
        insts.push(module.inst(label));
        insts.extend(module.label(label).code());
    }
    numbers.clear();
    insts.iter().zip(0..).for_each(|(inst, number)| _ = numbers.insert(inst.id, LOCAL | number));

    let mut words = Vec::new();
    let mut append = |inst: &Inst<'_>| {
        words.extend([inst.op.0.into(), inst.ty.0, inst.args.len() as u32, inst.literals.len() as u32]);
        words.extend(inst.args.iter().map(|&arg| numbers.get(arg).copied().unwrap_or(arg.0)));
        words.extend(inst.literals);
    };
    let is_decorated =
        flag::RELAXED_PRECISION | flag::NO_CONTRACTION | flag::NON_UNIFORM | flag::OTHER_DECORATION;
    for inst in &insts {
        append(inst);
        for note in if inst.has(is_decorated) { module.notes(inst.id) } else { Vec::new() } {
            let note = module.inst(note);
            if !note.op.is_name() && note.decoration() != Decoration::LinkageAttributes {
                append(&note);
            }
        }
    }
    words
}
