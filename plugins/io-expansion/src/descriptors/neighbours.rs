//! The functions whose results depend on which invocations call them together.

use spvforge_plugin_api::prelude::*;

/// A switch around a call of one would keep invocations apart that it needs together.
pub fn functions_that_need_them(module: &Module) -> IdSet {
    let (graph, mut needy) = (module.call_graph(), IdSet::default());
    for &function in graph.bottom_up() {
        if !module.function(function).has_body()
            || graph.is_recursive(function)
            || graph.callees(function).iter().any(|&callee| needy.contains(callee))
            || module.function(function).body().any(|inst| needs_neighbours(&inst))
        {
            needy.insert(function);
        }
    }
    needy
}

/// Branches, calls and accesses of memory count as convergent only so that nothing moves them.
fn needs_neighbours(inst: &Inst<'_>) -> bool {
    let is_access = matches!(inst.op, Op::Load | Op::Store | Op::CopyMemory | Op::ImageRead | Op::ImageWrite);
    inst.has(flag::CONVERGENT)
        && !is_access
        && !matches!(inst.op.class(), OpClass::Atomic | OpClass::ControlFlow | OpClass::Function)
}
