//! A fragment shader must enter and leave its interlock exactly once. HLSL's front ends wrap each access in one.

use spvforge_plugin_api::prelude::*;

use crate::inline::single_return;

const BEGIN: Op = Op::BeginInvocationInterlockEXT;
const END: Op = Op::EndInvocationInterlockEXT;

/// Leaves each entry point one interlock, outside all control flow, around all that any of its interlocks held.
#[pass]
pub fn place_interlocks(module: &mut Module) -> Result<()> {
    use Capability as C;
    let kinds = [
        C::FragmentShaderPixelInterlockEXT,
        C::FragmentShaderSampleInterlockEXT,
        C::FragmentShaderShadingRateInterlockEXT,
    ];
    if !kinds.into_iter().any(|kind| module.has_capability(kind)) {
        return Ok(());
    }
    let (graph, mut locking, mut entries) = (module.call_graph(), IdSet::default(), IdSet::default());
    entries.extend(module.entry_points().map(|entry| entry.entry_point()));
    for &function in graph.bottom_up() {
        if marks(module, function, &locking).is_empty() {
            continue;
        }
        if module.has(function, flag::FROZEN) {
            return Err(Error::at(
                function,
                "its interlock cannot be moved, because it has an unknown instruction",
            ));
        }
        if entries.contains(function) {
            place(module, function, &locking)?;
        } else if !graph.is_root(function) {
            remove_all(module, &marks(module, function, &locking));
            locking.insert(function);
        }
    }
    Ok(())
}

/// The instructions that an interlock must hold: its own, and calls that had one. They are in structured order.
fn marks(module: &Module, function: Id, locking: &IdSet) -> Vec<Id> {
    let is_mark = |inst: Inst<'_>| {
        matches!(inst.op, BEGIN | END) || inst.op == Op::FunctionCall && locking.contains(inst.function())
    };
    let function = module.function(function);
    if !function.body().any(is_mark) {
        return Vec::new();
    }
    function.body_in_order().into_iter().filter(|&id| is_mark(module.inst(id))).collect()
}

fn remove_all(module: &mut Module, marks: &[Id]) {
    for &mark in marks {
        if module.op(mark) != Op::FunctionCall {
            module.remove(mark);
        }
    }
}

fn place(module: &mut Module, function: Id, locking: &IdSet) -> Result<()> {
    if !single_return::establish(module, function) {
        return Err(Error::at(
            function,
            "its returns cannot become one, so some would not leave the interlock",
        ));
    }
    let (cfg, marks) = (module.cfg(function), marks(module, function, locking));
    let (Some(&first), Some(&last)) = (marks.first(), marks.last()) else { return Ok(()) };
    // The blocks that every invocation runs once, unless it is discarded.
    let onward = |&block: &Block| {
        cfg.merge(block).or_else(|| cfg.successors(block).next().filter(|&next| next > block))
    };
    let spine: Vec<Block> = std::iter::successors(cfg.blocks().next(), onward)
        .filter(|&block| !module.label(cfg.label(block)).is_loop_header())
        .collect();
    let [from, to] = [first, last].map(|mark| cfg.block(module.parent(mark)));
    let begin = match spine.iter().rfind(|&&block| block <= from) {
        Some(&block) if block != from => module.before_exit(cfg.label(block)),
        _ => At::Before(first),
    };
    let end = match spine.iter().find(|&&block| block >= to) {
        Some(&block) if block != to => module.after_head(cfg.label(block)),
        _ => At::After(last),
    };
    if (marks.len(), module.op(first), module.op(last), begin, end)
        != (2, BEGIN, END, At::Before(first), At::After(last))
    {
        module.insert(begin, first, BEGIN, Id::NONE, &[], &[]);
        module.insert(end, last, END, Id::NONE, &[], &[]);
        remove_all(module, &marks);
    }
    Ok(())
}
