//! Walks an LLVM module and writes its SPIR-V.

mod annotations;
mod atomics;
mod built_ins;
mod builtin_calls;
mod calls;
mod carry;
mod casts;
mod constants;
mod control;
mod decorations;
mod dominance;
mod floats;
mod freezing;
mod functions;
mod handles;
mod inference;
mod instructions;
mod integers;
mod loops;
mod memory;
mod pointer_lanes;
mod poison;
mod types;
mod variables;
mod wide;

use std::cell::RefCell;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::grammar::LinkageType;

pub use self::floats::COMPARISONS;
use self::inference::Inference;
pub use self::integers::Integer;
use self::types::Types;
pub use self::types::storage_class;
use crate::debug::{self, Debug};
use crate::llvm::{Linkage, Module, Value};
use crate::spirv::{Target, Val, Writer, extension};

/// Types and constants nest at most this deep, which is also SPIR-V's limit for structs.
const MAX_DEPTH: usize = 255;
/// Of what a message quotes.
const MAX_QUOTED_CHARACTERS: usize = 400;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Only asked what the drops declare.
    pub host: &'a spvforge_plugin_api::Module,
    pub whole_program: bool,
    pub debug_set: Option<debug::Set>,
}

struct Translator<'a> {
    options: Options<'a>,
    debug: Option<Debug<'a>>,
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

pub fn module(llvm: &Module, target: Target, options: Options<'_>) -> Result<Vec<u32>> {
    let mut w = Writer::new(target, address_width(&llvm.triple())?);
    ensure!(!llvm.data_layout().split('-').any(|item| item == "E"), "the data layout is big-endian");
    ensure!(!llvm.has_assembly(), "OpenCL has no inline assembly");
    let frozen = freezing::reaching_a_freeze(llvm);
    w.avoids_undefined = !frozen.is_empty();
    let types = Types::new(llvm, &w);
    let mut translator = Translator {
        options,
        debug: None,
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
    translator.begin_debug_info()?;
    for function in llvm.functions().filter(|function| !function.is_declaration()) {
        translator.define_function(function).with_context(|| format!("in function `{}`", function.name()))?;
    }
    translator.annotate_globals();
    drop(translator);
    w.finish()
}

fn address_width(triple: &str) -> Result<u32> {
    // A version may follow, as in `spirv64v1.2`.
    let architecture = triple.split('-').next().unwrap_or_default();
    match architecture.split_once("v1.").map_or(architecture, |(name, _)| name) {
        "spir" | "spirv32" => Ok(32),
        "spir64" | "spirv64" => Ok(64),
        "spirv" if !triple.contains("vulkan") => Ok(64),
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
    fn begin_debug_info(&mut self) -> Result<()> {
        let has_units = || self.llvm.named_metadata().iter().any(|(name, _)| name == "llvm.dbg.cu");
        let Some(set) = self.options.debug_set.filter(|_| has_units()) else { return Ok(()) };
        // What is wrong with a signature is said when its function's turn comes.
        let defined = self.llvm.functions().filter(|function| !function.is_declaration());
        let functions: Vec<_> = defined.filter_map(|one| Some((one, self.signature(one).ok()?.id))).collect();
        self.debug = Debug::new(self.w, self.llvm.listing()?, set, &functions);
        for (debug, variable) in
            self.debug.iter().flat_map(|debug| self.llvm.variables().map(move |one| (debug, one)))
        {
            if let Some(defined) = self.variables.borrow().get(&variable) {
                debug.describe_variable(variable, defined.id);
            }
        }
        Ok(())
    }

    /// `None` if other modules cannot see it.
    fn linkage(&self, global: Value) -> Option<LinkageType> {
        match global.linkage() {
            _ if global.is_declaration() => Some(LinkageType::Import),
            // The host may still look a variable up.
            _ if self.options.whole_program && global.kind() == crate::llvm::ValueKind::Function => None,
            Linkage::Hidden => None,
            Linkage::Shared => Some(LinkageType::LinkOnceODR),
            Linkage::Exported => Some(LinkageType::Export),
        }
    }

    /// Names a function or a variable, for people and for the linker.
    fn publish(&self, global: Value, id: u32) {
        let name = global.name();
        self.w.name(id, &name);
        if let Some(linkage) = self.linkage(global) {
            self.link(id, &name, linkage);
        }
    }

    fn link(&self, id: u32, name: &str, linkage: LinkageType) {
        let is_possible = linkage != LinkageType::LinkOnceODR || self.w.try_extension(extension::LINK_ONCE);
        self.w.link(id, name, if is_possible { linkage } else { LinkageType::Export });
    }
}
