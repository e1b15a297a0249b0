//! Legalisation: every image, sampler and buffer must be traced to its variable at compile time.
//!
//! The input may have the wrong pointer types that HLSL front ends leave. They are repaired after each step
//! that can bring a pointer to its users.

mod continues;
mod faults;
mod handles;
pub mod interlocks;
mod operands;
mod pointer_types;
mod reaching;
pub mod returns;
mod sole_source;
mod texels;

use self::texels::Texels;
use crate::read_in_place::read_in_place;
use spvforge_plugin_api::grammar::SourceLanguage;
use spvforge_plugin_api::prelude::*;

use crate::dead_code::dead_code;
use crate::loops::unroll::unroll;
use crate::private_to_local::private_to_local;
use crate::propagate_constants::propagate_constants;
use crate::simplify::simplify;
use crate::simplify_cfg::simplify_cfg;
use crate::split_aggregates::split_aggregates;
use crate::ssa::ssa;
use handles::Handles;

/// A round uncovers at least one level of variables that hold one another's handles, or of nested loops.
const MAX_ROUNDS: usize = 32;
/// The most parts that a copy of an aggregate with a handle in it may become.
const MAX_PARTS: u32 = 4096;
/// How much a loop may grow. Each is tried only when the one before leaves a fault.
const UNROLL_THRESHOLDS: [u32; 3] = [0, 1000, 50_000];
const UNROLL_BUDGET: u32 = 200_000;

/// Takes images, samplers and pointers out of variables and repairs HLSL-style code, after inlining. It
/// optimises only a module that is not legal otherwise, and fails on one that cannot be made so.
#[pass]
pub fn legalise(
    module: &mut Module,
    /// Allow run-time offsets on any image access, not only on gathers, as OpenGL and VK_KHR_maintenance8 do.
    dynamic_offsets: bool,
) -> Result<()> {
    let handles = Handles::find(module);
    let find_fault = |module: &Module| faults::check(module, &handles, dynamic_offsets);
    repair(module, &handles)?;
    let mut texels = Texels::default();
    settle(module, |module| {
        promote_handles(module, &handles, &mut texels).map(|()| find_fault(module).is_ok())
    })?;
    for threshold in UNROLL_THRESHOLDS {
        if find_fault(module).is_ok() {
            return Ok(());
        }
        settle(module, |module| {
            fold(module, &handles, &mut texels)?;
            if find_fault(module).is_ok() {
                return Ok(true);
            }
            continues::leave_switches(module)?;
            unroll(module, threshold, true, UNROLL_BUDGET, UNROLL_BUDGET, 0).map(|()| false)
        })?;
    }
    match find_fault(module) {
        Err(_) if !is_hlsl(module) && faults::check(module, &handles, true).is_ok() => {
            let message =
                "an image offset varies at run time, which Vulkan allows only with VK_KHR_maintenance8";
            module.remark(Remark::for_host("dynamic-offset", message));
            Ok(())
        }
        verdict => verdict,
    }
}

/// Gives each pointer the storage class and the pointee of what it is derived from.
#[pass(preserves = ControlFlow)]
pub fn fix_storage_classes(module: &mut Module) -> Result<()> {
    repair(module, &Handles::find(module))
}

/// Gives each `InterpolateAt*` of a loaded input the pointer to that input.
#[pass(preserves = ControlFlow)]
pub fn fix_interpolants(module: &mut Module) -> Result<()> {
    code(module).into_iter().for_each(|id| operands::repair_interpolant(module, id));
    Ok(())
}

/// Its front ends count on legalisation to make each offset constant, or to say that it is not.
fn is_hlsl(module: &Module) -> bool {
    let mut sources = module.insts(section::SOURCES).filter(|inst| inst.op == Op::Source);
    sources.any(|source| source.source_language() == SourceLanguage::HLSL)
}

/// Repeats `round` until it says that it is done, or neither makes nor removes an instruction.
fn settle(module: &mut Module, mut round: impl FnMut(&mut Module) -> Result<bool>) -> Result<()> {
    let progress = |module: &Module| (module.id_bound(), code(module).len());
    for _ in 0..MAX_ROUNDS {
        let before = progress(module);
        if round(module)? || progress(module) == before {
            break;
        }
    }
    Ok(())
}

fn repair(module: &mut Module, handles: &Handles) -> Result<()> {
    if !module.has_physical_addressing() {
        pointer_types::repair(module, handles)?;
    }
    Ok(())
}

fn promote_handles(module: &mut Module, handles: &Handles, texels: &mut Texels) -> Result<()> {
    handles.drop_unused(module);
    private_to_local(module, true)?;
    sole_source::forward(module, handles);
    repair(module, handles)?;
    texels.stage(module);
    split_aggregates(module, MAX_PARTS, true)?;
    ssa(module, true)?;
    handles.forward_parts(module);
    reaching::forward(module, handles);
    texels.resolve(module);
    repair(module, handles)?;
    handles.drop_unused(module);
    module.functions().into_iter().for_each(|function| module.localise_sampled_images(function));
    operands::repair(module);
    Ok(())
}

/// Finds the conditions and indices that are constant. Nothing here reasons about memory by its storage class,
/// which a pointer that still comes out of a variable may state wrongly.
fn fold(module: &mut Module, handles: &Handles, texels: &mut Texels) -> Result<()> {
    private_to_local(module, false)?;
    split_aggregates(module, MAX_PARTS, false)?;
    ssa(module, false)?;
    repair(module, handles)?;
    propagate_constants(module)?;
    simplify(module)?;
    simplify_cfg(module)?;
    repair(module, handles)?;
    read_in_place(module, false)?;
    dead_code(module)?;
    promote_handles(module, handles, texels)
}

/// The instructions of every function that may be edited, each after its operands but for phis.
fn code(module: &Module) -> Vec<Id> {
    module.functions().into_iter().flat_map(|function| module.function(function).body_in_order()).collect()
}
