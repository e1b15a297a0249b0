//! Which kernels must not fuse a multiplication with an addition.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::grammar::FPFastMathMode;
use spvforge_plugin_api::metadata::UNCONTRACTED_SUM;
use spvforge_plugin_api::prelude::*;

use crate::callees::with_callers;
use crate::kernels::{Kernel, StatedMode};
use crate::requirements::try_extension;

const FLOAT_CONTROLS_2: &str = "SPV_KHR_float_controls2";

pub fn decide(
    module: &mut Module,
    kernels: &mut [Kernel],
    elsewhere: &[StatedMode],
    option: &str,
) -> Result<()> {
    let stated = elsewhere.iter().filter(|stated| stated.mode == ExecutionMode::ContractionOff);
    let stated: FxHashSet<&str> = stated.map(|stated| &stated.function[..]).collect();
    let mut strict = Vec::new();
    for function in module.children(section::FUNCTIONS) {
        if option == "on" && may_have_uncontracted_sum(module, function)?
            || !stated.is_empty() && module.name(function).is_some_and(|name| stated.contains(&name[..]))
        {
            strict.push(function);
        }
    }
    let strict = with_callers(module, strict);
    let floats = module.globals(Op::TypeFloat);
    for kernel in kernels {
        let is_stated = !kernel.modes.take(ExecutionMode::ContractionOff).is_empty();
        if !(is_stated || option == "off" || strict.contains(kernel.function)) {
            continue;
        }
        if floats.is_empty() || !module.allows_extension(FLOAT_CONTROLS_2) || !module.try_version(2) {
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

/// Whether it has a sum without the `contract` flag, or its body is unknown.
fn may_have_uncontracted_sum(module: &Module, function: Id) -> Result<bool> {
    Ok(!module.function(function).has_body() || module.attribute(function, UNCONTRACTED_SUM)?.is_some())
}
