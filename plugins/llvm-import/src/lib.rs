//! spvforge's LLVM front end. `docs/llvm.md` is its manual.
//!
//! `llvm` reads a module through libLLVM, `translate` walks it, `builtins` knows OpenCL C's functions,
//! `intrinsics` knows LLVM's, and `spirv` writes the instructions.

mod builtins;
mod input;
mod intrinsics;
#[allow(unsafe_code)]
mod llvm;
pub mod mangling;
mod spirv;
mod translate;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub use self::builtins::is_import;

/// Translates LLVM's text or bitcode for a `spir` or `spirv` triple, and carries its metadata along.
#[pass(name = "translate", imports = input::is_llvm)]
fn import(
    module: &mut Module,
    /// The libLLVM to read with: a major version or a path. By default `SPVFORGE_LIBLLVM`, else the newest.
    library: String,
) -> Result<()> {
    if module.imported_bytes().is_empty() {
        return Err(Error::new("there is no LLVM input; this pass runs by itself when there is"));
    }
    let api = llvm::open(&library).map_err(Error::new)?;
    let (source, target) = (input::cleaned(module.imported_bytes()), spirv::Target::of(module));
    let translate = || translate::module(&llvm::Module::parse(api, &source)?, target);
    let (words, warnings) =
        llvm::isolated(source.len(), &llvm::age_advice(api), translate).map_err(Error::new)?;
    warnings.lines().for_each(|line| log::warn!("{}", line.trim_start_matches("warning: ")));
    module.load(&words)
}

pub static PLUGIN: Plugin = plugin!("llvm-import", [import]);

link_plugin!(PLUGIN);
