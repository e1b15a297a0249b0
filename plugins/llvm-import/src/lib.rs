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

/// Translates LLVM's text or bitcode for a `spir` or `spirv` triple, and carries its metadata along.
#[pass(name = "translate", imports = input::is_llvm)]
fn import(
    module: &mut Module,
    /// The libLLVM to read with: a major version or a path. By default `SPVFORGE_LIBLLVM`, else the newest.
    library: String,
) -> Result<()> {
    let words = read(module, &library).map_err(|error| Error::new(format!("{error:#}")))?;
    module.load(&words)
}

fn read(module: &Module, library: &str) -> anyhow::Result<Vec<u32>> {
    anyhow::ensure!(
        !module.imported_bytes().is_empty(),
        "there is no LLVM input; this pass runs by itself when there is"
    );
    let api = llvm::open(library)?;
    let source = input::cleaned(module.imported_bytes());
    let target = spirv::Target::of(module);
    let (words, warnings) =
        llvm::isolated(source.len(), || translate::module(&llvm::Module::parse(api, &source)?, target))?;
    warnings.lines().for_each(|line| log::warn!("{}", line.trim_start_matches("warning: ")));
    Ok(words)
}

pub static PLUGIN: Plugin = plugin!("llvm-import", [import]);

link_plugin!(PLUGIN);
