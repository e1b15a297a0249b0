//! Carries metadata and attributes into the module as they are, for the `metadata` plugin.

use anyhow::Result;
use spvforge_plugin_api::grammar::{Decoration, Op, encode_string};
use spvforge_plugin_api::metadata::{Metadata, UNCONTRACTED_SUM, attribute_record, node_record};

use super::Translator;
use super::inference::uncast;
use super::integers::width_of;
use crate::llvm::{MetadataKind, Value, ValueKind};
use crate::spirv::{MAX_WORDS, Section};

/// Nodes may share operands, so one that is written out can be far larger than its file.
const MAX_OPERANDS: usize = 8192;
/// Leaves room for the rest of the instruction.
const MAX_RECORD_BYTES: usize = (MAX_WORDS - 8) * 4;

impl Translator<'_> {
    pub(super) fn carry_named_metadata(&self) -> Result<()> {
        let mut nodes = self.llvm.named_metadata();
        for list in self.llvm.variables() {
            let name = list.name();
            if name == "llvm.global_ctors" || name == "llvm.global_dtors" {
                let entries = list.initializer().into_iter().flat_map(Value::operands);
                nodes.extend(entries.map(|entry| (name.clone(), entry)));
            }
        }
        for (name, node) in nodes {
            self.w.add(Section::Processes, Op::ModuleProcessed, &encode_string(&record(&name, node)));
        }
        self.w.check()
    }

    pub(super) fn carry_attachments(&self, global: Value, id: u32) {
        for (name, node) in self.llvm.attachments(global) {
            self.attach(id, &record(&name, node));
        }
    }

    pub(super) fn carry_function(&self, function: Value, id: u32) {
        self.carry_attachments(function, id);
        self.carry_attributes(function, id);
    }

    pub(super) fn carry_attributes(&self, function: Value, id: u32) {
        for (key, value) in function.string_attributes() {
            self.attach(id, &attribute_record(&key, &value));
        }
    }

    pub(super) fn mark_uncontracted(&self, function: u32) {
        self.attach(function, &attribute_record(UNCONTRACTED_SUM, ""));
    }

    fn attach(&self, id: u32, record: &str) {
        let operands = [vec![id, Decoration::UserSemantic.0], encode_string(record)].concat();
        self.w.add(Section::Decorations, Op::DecorateString, &operands);
    }
}

fn record(name: &str, node: Value) -> String {
    let record = node_record(name, &converted(node));
    if record.len() > MAX_RECORD_BYTES { node_record(name, &Metadata::Omitted) } else { record }
}

pub fn converted(node: Value) -> Metadata {
    convert(node, 0, &mut { MAX_OPERANDS })
}

fn convert(value: Value, depth: usize, budget: &mut usize) -> Metadata {
    let operands = match (value.kind(), value.as_metadata()) {
        (_, MetadataKind::Text(text)) => return Metadata::Text(text),
        (_, MetadataKind::Tuple(operands)) => operands,
        (ValueKind::Metadata, _) => return Metadata::Omitted,
        // An entry of the constructors or destructors.
        _ if depth == 0 => value.operands().map(Some).collect(),
        _ => return constant(value),
    };
    let Some(left) = budget.checked_sub(operands.len()).filter(|_| depth < Metadata::MAX_DEPTH) else {
        *budget = budget.saturating_sub(operands.len());
        return Metadata::Omitted;
    };
    *budget = left;
    let operand =
        |operand: Option<Value>| operand.map_or(Metadata::Null, |one| convert(one, depth + 1, budget));
    Metadata::Node(operands.into_iter().map(operand).collect())
}

fn constant(value: Value) -> Metadata {
    let (symbol, width) = (uncast(value), width_of(value.ty()));
    if matches!(symbol.kind(), ValueKind::Function | ValueKind::Variable | ValueKind::Alias) {
        return Metadata::Symbol(symbol.name());
    }
    if let Some(value) = value.signed() {
        return Metadata::Integer { width, value };
    }
    // Typed and opaque pointers are to give the same.
    if value.ty().is_pointer() && value.is_zero() {
        return Metadata::Null;
    }
    let (ty, text) = (value.ty().to_string(), value.to_string());
    Metadata::Constant { value: text.strip_prefix(&ty).unwrap_or(&text).trim_start().to_owned(), ty }
}
