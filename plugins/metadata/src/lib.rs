//! Turns the metadata and attributes that an importer has carried along into SPIR-V. `docs/llvm.md` lists them.

mod arguments;
mod callees;
mod constructors;
mod contraction;
mod directed_kernels;
mod kernels;
mod memory_model;
mod modes;
mod nodes;
mod requirements;
mod rounding;
mod source;
mod vector_compute;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Plugin, link_plugin, plugin};

use self::kernels::Kernel;

/// Turns LLVM's metadata and attributes into execution modes, decorations and capabilities, and drops the rest.
#[pass]
fn apply(
    module: &mut Module,
    /// Which kernels may fuse a multiplication with an addition: those whose flags allow it, none, or all.
    #[option(default = "on", choices = ["on", "off", "fast"])]
    contraction: String,
    /// Keep the types and qualifiers of kernels' arguments as strings, from which Mesa's rusticl reads them.
    argument_types: bool,
) -> Result<()> {
    source::describe(module)?;
    let mut kernels = Kernel::all(module);
    for kernel in &mut kernels {
        let read = kernel.read_metadata(module).and_then(|()| arguments::describe(module, kernel.function));
        read.map_err(|error| kernel.blame(error))?;
        if argument_types {
            arguments::keep_types(module, kernel.function).map_err(|error| kernel.blame(error))?;
        }
    }
    let elsewhere = kernels::read_stated_modes(module, &mut kernels)?;
    constructors::arrange(module, &mut kernels, &elsewhere)?;
    vector_compute::mark_functions(module)?;
    callees::check_modes(module, &kernels, &elsewhere)?;
    directed_kernels::emulate(module, &mut kernels);
    rounding::spell_out(module)?;
    contraction::decide(module, &mut kernels, &elsewhere, &contraction)?;
    memory_model::set(module)?;
    for kernel in &kernels {
        kernel.modes.write(module, kernel.function).map_err(|error| kernel.blame(error))?;
    }
    module.discard_metadata();
    Ok(())
}

pub static PLUGIN: Plugin = plugin!("metadata", [apply]);

link_plugin!(PLUGIN);
