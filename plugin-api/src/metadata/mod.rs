//! The raw metadata and attributes that an importer carries along, until the `metadata` plugin interprets them.
//!
//! ```
//! use spvforge_plugin_api::metadata::{Metadata, Owner};
//! use spvforge_plugin_api::prelude::*;
//!
//! /// Turns `!acme.lanes` into a required sub-group size.
//! #[pass(preserves = ControlFlow)]
//! fn lanes(module: &mut Module) -> Result<()> {
//!     for function in module.functions() {
//!         for node in module.metadata(function, "acme.lanes")? {
//!             module.add_metadata(function, "reqd_sub_group_size", &node);
//!         }
//!     }
//!     module.add_metadata(Owner::Module, "spirv.SourceExtension", &Metadata::Node(vec!["cl_acme".into()]));
//!     Ok(())
//! }
//! ```
//!
//! They are strings inside the module, so they need no table of the ABI: `OpModuleProcessed` for the module's
//! own, and `UserSemantic` decorations, which go with their target, for those of functions and variables.

mod record;

use std::fmt;

use spvforge_grammar::{Decoration, Op, decode_string, encode_string};

pub use self::record::{attribute_record, node_record};
use crate::{At, Error, Id, Module, Result, section};

/// An attribute that an importer gives a function with an `fadd` or `fsub` that lacks the `contract` flag.
pub const UNCONTRACTED_SUM: &str = "spvforge.uncontracted-sum";

/// A node, or one of its operands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metadata {
    /// LLVM's `null`.
    Null,
    /// Sign-extended from its width, which is at most 64.
    Integer {
        /// In bits.
        width: u32,
        /// Its value.
        value: i64,
    },
    /// A string.
    Text(String),
    /// The function or variable whose `OpName` this is.
    Symbol(String),
    /// Any other constant, as LLVM spells its type and its value: `<4 x float>` and `undef`.
    Constant {
        /// Its type.
        ty: String,
        /// Its value.
        value: String,
    },
    /// A list of operands.
    Node(Vec<Metadata>),
    /// Debug information, or a node that is too deep or too large to carry, as one that holds itself is.
    Omitted,
}

impl Metadata {
    /// Nodes nest at most this deep.
    pub const MAX_DEPTH: usize = 16;

    /// An integer of 32 bits.
    pub fn i32(value: i32) -> Self {
        Self::Integer { width: 32, value: value.into() }
    }
}

impl From<&str> for Metadata {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// Much as LLVM prints it.
impl fmt::Display for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Integer { width, value } => write!(f, "i{width} {value}"),
            Self::Text(text) => write!(f, "!{text:?}"),
            Self::Symbol(name) => write!(f, "@{}", name.escape_debug()),
            Self::Constant { ty, value } => write!(f, "{ty} {value}"),
            Self::Node(operands) => {
                let operands: Vec<String> = operands.iter().map(Self::to_string).collect();
                write!(f, "!{{{}}}", operands.join(", "))
            }
            Self::Omitted => f.write_str("..."),
        }
    }
}

/// What metadata is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// It has the named metadata, and the entries of `llvm.global_ctors` and `llvm.global_dtors`.
    Module,
    /// A function or a variable. A kernel's metadata is on its entry point.
    Global(Id),
}

impl From<Id> for Owner {
    fn from(id: Id) -> Self {
        Self::Global(id)
    }
}

impl Module {
    /// The instructions that hold the owner's records which begin with `prefix`, and their strings.
    fn records(&self, owner: Owner, prefix: &str) -> Vec<(Id, &[u32])> {
        let holders = match owner {
            Owner::Module => self.children(section::PROCESSES),
            Owner::Global(id) => self.notes(id),
        };
        let record = |id| {
            let inst = self.inst(id);
            let words = match inst.op {
                Op::ModuleProcessed => inst.literals,
                Op::DecorateString => inst.literals.strip_prefix(&[Decoration::UserSemantic.0])?,
                _ => return None,
            };
            let start = words.iter().flat_map(|word| word.to_le_bytes()).take(prefix.len());
            start.eq(prefix.bytes()).then_some((id, words))
        };
        holders.into_iter().filter_map(record).collect()
    }

    fn parsed_records(&self, owner: Owner, prefix: &str) -> Result<Vec<(String, Metadata)>> {
        let parse = |(id, words)| {
            let text = decode_string(words).and_then(|(bytes, _)| String::from_utf8(bytes).ok());
            text.and_then(|text| record::parse(&text))
                .ok_or_else(|| Error::at(id, "this metadata is damaged"))
        };
        self.records(owner, prefix).into_iter().map(parse).collect()
    }

    fn add_record(&mut self, owner: Owner, record: &str) {
        let mut words = encode_string(record);
        let (at, op) = match owner {
            Owner::Module => (At::EndOf(section::PROCESSES), Op::ModuleProcessed),
            Owner::Global(id) => {
                words.insert(0, Decoration::UserSemantic.0);
                (At::NoteOn(id), Op::DecorateString)
            }
        };
        self.insert(at, Id::NONE, op, Id::NONE, &[], &words);
    }

    fn remove_records(&mut self, owner: Owner, prefix: &str) {
        let holders: Vec<Id> = self.records(owner, prefix).into_iter().map(|(id, _)| id).collect();
        holders.into_iter().for_each(|id| self.remove(id));
    }

    /// The nodes under `name`, which is given without its `!`. A function has one as a rule.
    pub fn metadata(&self, owner: impl Into<Owner>, name: &str) -> Result<Vec<Metadata>> {
        let records = self.parsed_records(owner.into(), &record::head(record::NODE, name))?;
        Ok(records.into_iter().map(|(_, node)| node).collect())
    }

    /// Every node, with its name.
    pub fn all_metadata(&self, owner: impl Into<Owner>) -> Result<Vec<(String, Metadata)>> {
        self.parsed_records(owner.into(), record::NODE)
    }

    /// Adds a node after any others of that name.
    pub fn add_metadata(&mut self, owner: impl Into<Owner>, name: &str, node: &Metadata) {
        self.add_record(owner.into(), &node_record(name, node));
    }

    /// Removes the owner's metadata of that name.
    pub fn remove_metadata(&mut self, owner: impl Into<Owner>, name: &str) {
        self.remove_records(owner.into(), &record::head(record::NODE, name));
    }

    /// The value of a function's attribute, which is empty if it is a mere flag.
    pub fn attribute(&self, function: Id, key: &str) -> Result<Option<String>> {
        let mut records = self.parsed_records(function.into(), &record::head(record::ATTRIBUTE, key))?;
        Ok(records.pop().map(|(_, value)| match value {
            Metadata::Text(text) => text,
            other => other.to_string(),
        }))
    }

    /// Sets a function's attribute, or with `None` removes it.
    pub fn set_attribute(&mut self, function: Id, key: &str, value: Option<&str>) {
        self.remove_records(function.into(), &record::head(record::ATTRIBUTE, key));
        if let Some(value) = value {
            self.add_record(function.into(), &attribute_record(key, value));
        }
    }

    /// Removes all metadata and attributes from the module and from all that it holds.
    pub fn discard_metadata(&mut self) {
        self.remove_records(Owner::Module, record::ANY);
        for id in [section::GLOBALS, section::FUNCTIONS].map(|section| self.children(section)).concat() {
            if matches!(self.op(id), Op::Variable | Op::Function) {
                self.remove_records(id.into(), record::ANY);
            }
        }
    }
}
