//! Walks an LLVM module and writes its SPIR-V.

mod atomics;
mod built_ins;
mod calls;
mod carry;
mod casts;
mod constants;
mod decorations;
mod floats;
mod freezing;
mod functions;
mod inference;
mod instructions;
mod integers;
mod memory;
mod poison;
mod types;
mod variables;
mod wide;

use std::cell::RefCell;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::grammar::LinkageType;

use self::inference::Inference;
pub use self::integers::Integer;
use self::types::Types;
use crate::llvm::{Linkage, Module, Value};
use crate::spirv::{Target, Val, Writer, extension};

/// Types and constants nest at most this deep, which is also SPIR-V's limit for structs.
const MAX_DEPTH: usize = 255;
/// Of what a message quotes.
const MAX_QUOTED_CHARACTERS: usize = 400;

struct Translator<'a> {
    llvm: &'a Module,
    w: &'a Writer,
    types: &'a Types<'a>,
    inference: Inference<'a>,
    /// What a `freeze` depends on, and so must have a definite value whatever its operands are.
    frozen: FxHashSet<Value>,
    variables: RefCell<FxHashMap<Value, Val>>,
    constants: RefCell<constants::Known>,
    signatures: RefCell<FxHashMap<Value, functions::Signature>>,
    locals: RefCell<functions::Locals>,
}

pub fn module(llvm: &Module, target: Target) -> Result<Vec<u32>> {
    let mut w = Writer::new(target, address_width(&llvm.triple())?);
    ensure!(!llvm.data_layout().split('-').any(|item| item == "E"), "the data layout is big-endian");
    ensure!(!llvm.has_assembly(), "OpenCL has no inline assembly");
    let frozen = freezing::reaching_a_freeze(llvm);
    w.avoids_undefined = !frozen.is_empty();
    let types = Types::new(llvm, &w);
    let translator = Translator {
        llvm,
        w: &w,
        types: &types,
        inference: Inference::of(llvm, &types),
        frozen,
        variables: RefCell::default(),
        constants: RefCell::default(),
        signatures: RefCell::default(),
        locals: RefCell::default(),
    };
    translator.carry_named_metadata()?;
    translator.define_variables()?;
    for function in llvm.functions().filter(|function| !function.is_declaration()) {
        translator.define_function(function).with_context(|| format!("in function `{}`", function.name()))?;
    }
    drop(translator);
    w.finish()
}

fn address_width(triple: &str) -> Result<u32> {
    // A version may follow, as in `spirv64v1.2`.
    let architecture = triple.split('-').next().unwrap_or_default();
    match architecture.split_once("v1.").map_or(architecture, |(name, _)| name) {
        "spir" | "spirv32" => Ok(32),
        "spir64" | "spirv64" => Ok(64),
        _ => bail!("the target triple is `{triple}`; compile for `spir`, `spir64`, `spirv32` or `spirv64`"),
    }
}

fn quoted(text: impl ToString) -> String {
    let text = text.to_string();
    match text.char_indices().nth(MAX_QUOTED_CHARACTERS) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

impl Translator<'_> {
    /// Names a function or a variable, for people and for the linker.
    fn publish(&self, global: Value, id: u32) {
        let name = global.name();
        self.w.name(id, &name);
        let linkage = match global.linkage() {
            _ if global.is_declaration() => LinkageType::Import,
            Linkage::Hidden => return,
            Linkage::Shared => LinkageType::LinkOnceODR,
            Linkage::Exported => LinkageType::Export,
        };
        self.link(id, &name, linkage);
    }

    fn link(&self, id: u32, name: &str, linkage: LinkageType) {
        let is_possible = linkage != LinkageType::LinkOnceODR || self.w.try_extension(extension::LINK_ONCE);
        self.w.link(id, name, if is_possible { linkage } else { LinkageType::Export });
    }
}
