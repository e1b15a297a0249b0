//! The module as LLVM prints it, for what the C API does not show, or not in every version.

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::api::text;
use super::{Module, Value};

/// Printing one instruction numbers its whole function, so the module is printed once instead.
#[derive(Default)]
pub struct Listing {
    /// Of each instruction, variable and function with a body.
    lines: FxHashMap<Value, String>,
    /// The debug records before an instruction, such as `#dbg_value(…)`.
    records: FxHashMap<Value, Vec<String>>,
    /// By reference, such as `!7`.
    nodes: FxHashMap<String, String>,
}

impl Module {
    pub fn listing(&self) -> Result<&Listing> {
        let read = || Listing::of(self, &text(call!(self.api, LLVMPrintModuleToString(self.raw))));
        self.listing.get_or_init(read).as_ref().context("this libLLVM prints modules in an unknown way")
    }
}

impl Listing {
    fn of(module: &Module, printed: &str) -> Option<Self> {
        let mut instructions = module.functions().flat_map(Value::instructions);
        let mut functions = module.functions().filter(|function| !function.is_declaration());
        let (mut listing, mut variables) = (Self::default(), module.variables());
        let (mut records, mut latest) = (Vec::new(), None);
        for line in printed.lines() {
            let owner = match line.as_bytes() {
                [b' ', b' ', b' ' | b';', ..] => {
                    records
                        .extend(line.trim_start().starts_with("#dbg_").then(|| line.trim_start().to_owned()));
                    continue;
                }
                // The end of a switch.
                [b' ', b' ', b']', ..] => {
                    listing.lines.get_mut(&latest?)?.push_str(line);
                    continue;
                }
                [b' ', b' ', ..] => Some(instructions.next()?),
                // Aliases come after the variables.
                [b'@', ..] => variables.next(),
                [b'!', ..] => {
                    listing
                        .nodes
                        .extend(line.split_once(" = ").map(|(name, node)| (name.into(), node.into())));
                    continue;
                }
                _ if line.starts_with("define ") => functions.next(),
                _ => continue,
            };
            latest = owner;
            listing.lines.extend(owner.map(|owner| (owner, line.trim_start().to_owned())));
            listing
                .records
                .extend(owner.filter(|_| !records.is_empty()).map(|one| (one, std::mem::take(&mut records))));
        }
        instructions.next().is_none().then_some(listing)
    }

    pub fn line(&self, owner: Value) -> &str {
        self.lines.get(&owner).map_or("", String::as_str)
    }

    pub fn records(&self, instruction: Value) -> &[String] {
        self.records.get(&instruction).map_or(&[], Vec::as_slice)
    }

    pub fn node(&self, reference: &str) -> Option<&str> {
        self.nodes.get(reference).map(String::as_str)
    }
}
