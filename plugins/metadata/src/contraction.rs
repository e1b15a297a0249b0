//! Which kernels must not fuse a multiplication with an addition.

use spvforge_plugin_api::grammar::{ExecutionMode, FPFastMathMode};
use spvforge_plugin_api::metadata::UNCONTRACTED_SUM;
use spvforge_plugin_api::prelude::*;

use crate::kernels::Kernel;
use crate::requirements::{try_extension, try_version};

const FLOAT_CONTROLS_2: &str = "SPV_KHR_float_controls2";

pub fn decide(module: &mut Module, kernels: &mut [Kernel], option: &str) -> Result<()> {
    let strict = if option == "on" { strict_functions(module)? } else { IdSet::default() };
    let is_float = |inst: &Inst<'_>| inst.op == Op::TypeFloat;
    let floats: Vec<Id> = module.insts(section::GLOBALS).filter(is_float).map(|inst| inst.id).collect();
    for kernel in kernels {
        let is_stated = !kernel.modes.take(ExecutionMode::ContractionOff).is_empty();
        if !(is_stated || option == "off" || strict.contains(kernel.function)) {
            continue;
        }
        if floats.is_empty() || !module.allows_extension(FLOAT_CONTROLS_2) || !try_version(module, 2) {
            kernel.modes.add(ExecutionMode::ContractionOff, &[])?;
            continue;
        }
        try_extension(module, FLOAT_CONTROLS_2, &[Capability::FloatControls2]);
        // A default without bits says this too, and the two may not stand together.
        kernel.modes.take(ExecutionMode::SignedZeroInfNanPreserve);
        let (at, no_bits) = (At::EndOf(section::EXECUTION_MODES), module.uint(FPFastMathMode::None.0));
        for &ty in &floats {
            let args = [kernel.function, ty, no_bits];
            module.insert(
                at,
                Id::NONE,
                Op::ExecutionModeId,
                Id::NONE,
                &args,
                &[ExecutionMode::FPFastMathDefault.0],
            );
        }
    }
    Ok(())
}

/// Those that have a sum without the `contract` flag, or whose body is unknown, and all that lead to them.
fn strict_functions(module: &Module) -> Result<IdSet> {
    let (mut strict, mut pending) = (IdSet::default(), Vec::new());
    for function in module.children(section::FUNCTIONS) {
        if module.entry_block(function).is_none() || module.attribute(function, UNCONTRACTED_SUM)?.is_some() {
            pending.push(function);
        }
    }
    while let Some(function) = pending.pop() {
        if strict.insert(function) {
            pending.extend(module.uses(function).iter().filter_map(|found| module.function_of(found.user)));
        }
    }
    Ok(strict)
}
