//! Turns LLVM's debug information into one of SPIR-V's two sets of debug instructions.
//!
//! It is read from LLVM's text, since the C API shows few of its fields. What the sets cannot say is left out.

mod code;
mod nodes;
mod types;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::{DebugOp, Op, SourceLanguage};

pub use self::code::Described;
use self::nodes::Node;
use crate::llvm::{Listing, Value};
use crate::spirv::{Section, Ty, Writer, extension};

/// What lies deeper among nodes that are all new is left out.
const MAX_DEPTH: u32 = 200;
const FORMAT_VERSION: u32 = 0x0001_0000;
const DWARF_VERSION: u32 = 4;

/// LLVM's names for the bits that both sets have.
const FLAGS: [(&str, u32); 10] = [
    ("DIFlagProtected", 0x1),
    ("DIFlagPrivate", 0x2),
    ("DIFlagPublic", 0x3),
    ("DISPFlagLocalToUnit", IS_LOCAL),
    ("DISPFlagDefinition", IS_DEFINITION),
    ("DIFlagFwdDecl", IS_FORWARD),
    ("DIFlagArtificial", 0x20),
    ("DIFlagPrototyped", 0x80),
    ("DIFlagObjectPointer", 0x100),
    ("DISPFlagOptimized", 0x2000),
];
const IS_LOCAL: u32 = 0x4;
const IS_DEFINITION: u32 = 0x8;
const IS_FORWARD: u32 = 0x10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Set {
    OpenCl,
    Shader,
}

pub struct Debug<'a> {
    w: &'a Writer,
    listing: &'a Listing,
    set: Set,
    /// The first of the module's units.
    unit: &'a str,
    /// By the reference of its node.
    functions: FxHashMap<&'a str, u32>,
    made: RefCell<FxHashMap<&'a str, u32>>,
    /// The first `typedef` of each type.
    aliases: RefCell<FxHashMap<&'a str, String>>,
    /// The composites whose members are being made.
    open: RefCell<Vec<&'a str>>,
    depth: Cell<u32>,
    /// The scope and the line that the current block has stated.
    stated: RefCell<[Vec<u32>; 2]>,
}

impl<'a> Debug<'a> {
    /// `functions` are those with a body, each with its id.
    pub fn new(w: &'a Writer, listing: &'a Listing, set: Set, functions: &[(Value, u32)]) -> Option<Self> {
        let units = Node::read(listing, "!llvm.dbg.cu").items;
        let has_any = |unit: &&str| {
            Node::read(listing, unit).field("emissionKind").is_some_and(|kind| kind != "NoDebug")
        };
        let unit = units.into_iter().find(has_any)?;
        let described = |&(function, id)| Some((nodes::attached(listing.line(function))?, id));
        let (made, aliases, open, depth, stated) = Default::default();
        let functions = functions.iter().filter_map(described).collect();
        if set == Set::Shader {
            w.add_extension(extension::NON_SEMANTIC);
        }
        let debug = Self { w, listing, set, unit, functions, made, aliases, open, depth, stated };
        debug.entity(unit).map(|_| debug)
    }

    pub fn describe_variable(&self, variable: Value, id: u32) {
        let Some(pair) = nodes::attached(self.listing.line(variable)) else { return };
        let node = self.node(self.node(pair).field("var").unwrap_or_default());
        let bit = |key, bit| if node.field(key) == Some("true") { bit } else { 0 };
        let flags = self.word(bit("isLocal", IS_LOCAL) | bit("isDefinition", IS_DEFINITION));
        let rest = [self.parent(&node), self.text(&node, "linkageName"), id, flags];
        self.add(DebugOp::DebugGlobalVariable, &[&self.typed_head(&node, "type")[..], &rest].concat());
    }

    fn node(&self, reference: &'a str) -> Node<'a> {
        Node::read(self.listing, reference)
    }

    /// A literal in the one set, and a constant in the other.
    fn word(&self, value: u32) -> u32 {
        if self.set == Set::Shader { self.w.int(value).id } else { value }
    }

    fn text(&self, node: &Node<'_>, key: &str) -> u32 {
        self.w.text(&node.text(key))
    }

    fn flags(&self, node: &Node<'_>) -> u32 {
        self.word(FLAGS.iter().filter(|(name, _)| node.has_flag(name)).fold(0, |all, (_, bit)| all | bit))
    }

    fn instruction(&self, op: DebugOp, operands: &[u32]) -> Vec<u32> {
        let name =
            if self.set == Set::Shader { "NonSemantic.Shader.DebugInfo.100" } else { "OpenCL.DebugInfo.100" };
        [&[self.w.import(name), op.0], operands].concat()
    }

    fn add_as(&self, id: u32, op: DebugOp, operands: &[u32]) -> u32 {
        let words = [vec![self.w.ty(Ty::Void), id], self.instruction(op, operands)].concat();
        self.w.add(Section::DebugInfo, Op::ExtInst, &words);
        id
    }

    fn add(&self, op: DebugOp, operands: &[u32]) -> u32 {
        self.add_as(self.w.new_id(), op, operands)
    }

    /// For what is the same whenever its operands are.
    fn shared(&self, op: DebugOp, operands: &[u32]) -> u32 {
        self.w.unique(
            Section::DebugInfo,
            Op::ExtInst,
            Some(self.w.ty(Ty::Void)),
            &self.instruction(op, operands),
        )
    }

    fn none(&self) -> u32 {
        self.shared(DebugOp::DebugInfoNone, &[])
    }

    fn source(&self, node: &Node<'a>) -> u32 {
        let file = node.field("file").or(self.node(self.unit).field("file"));
        file.and_then(|file| self.entity(file)).unwrap_or_else(|| self.file(""))
    }

    /// llvm-spirv 15, through which drivers read kernels, fails without the optional text.
    fn file(&self, path: &str) -> u32 {
        let text = (self.set == Set::OpenCl).then(|| self.w.text(""));
        self.shared(DebugOp::DebugSource, &[&[self.w.text(path)], text.as_slice()].concat())
    }

    /// Its source, line and column.
    fn place(&self, node: &Node<'a>) -> [u32; 3] {
        [self.source(node), self.word(node.number("line")), self.word(node.number("column"))]
    }

    /// How most records begin: a name, a type and a place.
    fn typed_head(&self, node: &Node<'a>, type_key: &str) -> [u32; 5] {
        let [source, line, column] = self.place(node);
        [self.text(node, "name"), self.ty(node.field(type_key)), source, line, column]
    }

    /// The scope that it is in, else the unit.
    fn parent(&self, node: &Node<'a>) -> u32 {
        let is_scope = |reference: &&'a str| {
            let scope = self.node(reference);
            match scope.kind {
                "DICompositeType" => node.kind == "DISubprogram" && types::composite_tag(&scope).is_some(),
                // A function's type may name a type of its own body.
                "DISubprogram" | "DILexicalBlock" | "DILexicalBlockFile" => !node.kind.ends_with("Type"),
                kind => kind == "DINamespace",
            }
        };
        // llvm-spirv 15 cannot read a second unit.
        let scope =
            node.field("scope").filter(is_scope).or(node.field("unit").filter(|_| self.set == Set::Shader));
        scope.and_then(|scope| self.entity(scope)).unwrap_or_else(|| self.made.borrow()[self.unit])
    }

    /// The record of a node, which is made at its first use.
    fn entity(&self, reference: &'a str) -> Option<u32> {
        if let Some(&known) = self.made.borrow().get(reference) {
            return Some(known);
        }
        if self.depth.get() == MAX_DEPTH {
            return None;
        }
        self.depth.set(self.depth.get() + 1);
        let id = self.new_entity(reference, &self.node(reference));
        self.depth.set(self.depth.get() - 1);
        self.made.borrow_mut().extend(id.map(|id| (reference, id)));
        id
    }

    fn new_entity(&self, reference: &'a str, node: &Node<'a>) -> Option<u32> {
        use DebugOp as D;
        let scope = || self.entity(node.field("scope")?);
        Some(match node.kind {
            "DIFile" => {
                let path = std::path::Path::new(&node.text("directory")).join(node.text("filename"));
                self.file(&path.to_string_lossy())
            }
            "DICompileUnit" => {
                let language = match node.field("language").unwrap_or_default() {
                    "DW_LANG_OpenCL" => SourceLanguage::OpenCL_C,
                    name if name.contains("plus_plus") || name.ends_with("CPP") => {
                        SourceLanguage::CPP_for_OpenCL
                    }
                    _ => SourceLanguage::Unknown,
                };
                let [version, dwarf, language] =
                    [FORMAT_VERSION, DWARF_VERSION, language.0].map(|word| self.word(word));
                self.add(D::DebugCompilationUnit, &[version, dwarf, self.source(node), language])
            }
            "DINamespace" => self.add(
                D::DebugLexicalBlock,
                &[&self.place(node)[..], &[self.parent(node), self.text(node, "name")]].concat(),
            ),
            "DILexicalBlock" | "DILexicalBlockFile" => {
                self.add(D::DebugLexicalBlock, &[&self.place(node)[..], &[scope()?]].concat())
            }
            "DISubprogram" => self.function(reference, node),
            "DILocalVariable" => {
                let argument = node.field("arg").map(|_| self.word(node.number("arg")));
                let rest = [scope()?, self.flags(node)];
                self.add(
                    D::DebugLocalVariable,
                    &[&self.typed_head(node, "type")[..], &rest, argument.as_slice()].concat(),
                )
            }
            // Only the place of an inlined call is a record.
            "DILocation" => self.add(
                D::DebugInlinedAt,
                &[vec![self.word(node.number("line"))], self.scope_of(node)?].concat(),
            ),
            _ => return self.new_type(reference, node),
        })
    }

    fn function(&self, reference: &'a str, node: &Node<'a>) -> u32 {
        let [source, line, column] = self.place(node);
        let ty = node
            .field("type")
            .and_then(|ty| self.entity(ty))
            .unwrap_or_else(|| self.function_type(&Node::default()));
        let mut operands = vec![self.text(node, "name"), ty, source, line, column, self.parent(node)];
        operands.extend([
            self.text(node, "linkageName"),
            self.flags(node),
            self.word(node.number("scopeLine")),
        ]);
        if self.set == Set::OpenCl {
            operands.push(self.functions.get(reference).copied().unwrap_or_else(|| self.none()));
        }
        self.add(DebugOp::DebugFunction, &operands)
    }

    /// A location's scope, and any call that it is inlined at.
    fn scope_of(&self, location: &Node<'a>) -> Option<Vec<u32>> {
        let parts = [location.field("scope")?].into_iter().chain(location.field("inlinedAt"));
        parts.map(|part| self.entity(part)).collect()
    }
}
