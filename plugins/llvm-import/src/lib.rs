//! spvforge's LLVM front end. `docs/llvm.md` is its manual.
//!
//! `llvm` reads a module through libLLVM, `translate` walks it, `builtins` knows OpenCL C's functions,
//! `intrinsics` knows LLVM's, `debug` its debug information, and `spirv` writes the instructions.

mod builtins;
mod debug;
mod input;
mod intrinsics;
#[allow(unsafe_code)]
mod llvm;
pub mod mangling;
mod spirv;
mod translate;

use std::collections::BTreeSet;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::section;
use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub use self::builtins::is_import;

/// Translates LLVM's text or bitcode for a `spir` or `spirv` triple, and carries its metadata along.
#[pass(name = "translate", imports = input::is_llvm)]
fn import(
    module: &mut Module,
    /// The libLLVM to read with: a major version or a path. By default `SPVFORGE_LIBLLVM`, else the newest.
    library: String,
    /// Export no function, not even a kernel's body: no other module will be linked with this one.
    whole_program: bool,
    /// What `-g` becomes: OpenCL.DebugInfo.100, NonSemantic.Shader.DebugInfo.100, or only OpLine.
    #[option(default = "opencl", choices = ["opencl", "shader", "lines"])]
    debug_info: String,
) -> Result<()> {
    if module.imported_bytes().is_empty() {
        return Err(Error::new("there is no LLVM input; this pass runs by itself when there is"));
    }
    let api = llvm::open(&library).map_err(Error::new)?;
    let (source, target) = (input::cleaned(module.imported_bytes()), spirv::Target::of(module));
    let debug_set = match &debug_info[..] {
        "opencl" => Some(debug::Set::OpenCl),
        "shader" => Some(debug::Set::Shader),
        _ => None,
    };
    let options = translate::Options { host: module, whole_program, debug_set };
    let translate = || translate::module(&llvm::Module::parse(api, &source)?, target, options);
    let (words, warnings) =
        llvm::isolated(source.len(), &llvm::age_advice(api), translate).map_err(Error::new)?;
    warnings.lines().for_each(|line| log::warn!("{}", line.trim_start_matches("warning: ")));
    module.load(&words)?;
    enable_declared(module)
}

/// Adds the capabilities and extensions of the drops' instructions, which only the host can.
fn enable_declared(module: &mut Module) -> Result<()> {
    let functions = module.children(section::FUNCTIONS);
    let insts = functions.iter().flat_map(|&function| module.function(function).body());
    let names: BTreeSet<String> =
        insts.filter_map(|inst| Some(module.declaration_of(&inst)?.name.to_owned())).collect();
    names.iter().try_for_each(|name| module.enable_instruction(name))
}

pub static PLUGIN: Plugin = plugin!("llvm-import", [import]);

link_plugin!(PLUGIN);
