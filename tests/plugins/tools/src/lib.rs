//! Passes that use the API's builders, and rely on what the host keeps in order.

mod other_host;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Plugin, link_plugin, plugin};

static PLUGIN: Plugin = plugin!("tools", [divide, multiply, record, restart, ask]);
link_plugin!(PLUGIN);

/// Makes `x / y` a choice that gives `x` for 0 and 1, shifts for 2, and otherwise divides.
#[pass]
fn divide(module: &mut Module) -> Result<()> {
    module.rewrite([Op::UDiv], |b, inst| {
        let [x, y] = inst.operands();
        let (one, two) = (b.splat(inst.ty, 1), b.splat(inst.ty, 2));
        let is_large = b.compare(Op::UGreaterThan, y, two);
        let by_case = |b: &mut Builder<'_>| {
            let long = b.int_type(64, false);
            b.add_capability(Capability::Int64);
            let selector = b.resize(y, long, false);
            b.switch(selector, [1, 2], |b, case| {
                [if case == 2 { b.binary(Op::ShiftRightLogical, x, one) } else { x }]
            })
        };
        let quotient = b.if_else(is_large, |b| Args::from_elem(b.binary(Op::UDiv, x, y), 1), by_case);
        Ok(Rewrite::Replace(quotient[0]))
    })
}

/// Makes `x * y` a loop over the bits of `y`, which carries the sum and the shifted `x`.
#[pass]
fn multiply(module: &mut Module) -> Result<()> {
    module.rewrite([Op::IMul], |b, inst| {
        let [x, y] = inst.operands();
        let [zero, one, width] = [0, 1, 32].map(|value| b.splat(inst.ty, value));
        let last = b.counted_loop(zero, width, 1, &[zero, x], |b, bit, carried| {
            let (sum, addend) = (carried[0], carried[1]);
            let mask = b.binary(Op::ShiftLeftLogical, one, bit);
            let masked = b.binary(Op::BitwiseAnd, y, mask);
            let is_set = b.compare(Op::INotEqual, masked, zero);
            let sum = b.if_else(is_set, |b| [b.binary(Op::IAdd, sum, addend)], |_| [sum])[0];
            [sum, b.binary(Op::IAdd, addend, addend)]
        });
        Ok(Rewrite::Replace(last[0]))
    })
}

/// Stores the operand of each `OpNot` in a new buffer at binding 7: extended with zeros, then with its sign.
#[pass(preserves = ControlFlow)]
fn record(module: &mut Module) -> Result<()> {
    module.add_capability(Capability::Int64);
    let long = module.int_type(64, true);
    let longs = module.add_array_type(long, None, 8);
    let buffer = module.add_storage_buffer(0, 7, longs, &[Decoration::NonReadable]);
    let pointer = module.pointer_type(module.storage_buffer_class(), long);
    module.rewrite([Op::Not], |b, inst| {
        let [value] = inst.operands();
        for extends_sign in [false, true] {
            let chain = [buffer, b.uint(0), b.uint(extends_sign.into())];
            let (element, wide) =
                (b.emit(Op::AccessChain, pointer, &chain, &[]), b.resize(value, long, extends_sign));
            b.store(element, wide);
        }
        Ok(Rewrite::Keep)
    })
}

/// Gives each `Private` variable, which must be a vector of two words, a new constant as its initializer.
#[pass(preserves = ControlFlow)]
fn restart(module: &mut Module) -> Result<()> {
    for id in module.children(section::GLOBALS) {
        let ty = module.ty(id);
        if let (Some(StorageClass::Private), Some(pair)) = (module.storage_class(ty), module.pointee(ty)) {
            let initializer = module.constant(pair, &[1200, 34]);
            module.set_args(id, &[initializer]);
        }
    }
    Ok(())
}

/// Asks for an analysis.
#[pass(preserves = Everything)]
fn ask(module: &mut Module, #[option(default = "loops")] analysis: String) -> Result<()> {
    let function = module.functions()[0];
    match &*analysis {
        "aliasing" => drop(module.aliasing(function)),
        "calls" => drop(module.call_graph()),
        _ => drop(module.loops(function)),
    }
    Ok(())
}
