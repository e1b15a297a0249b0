//! Metadata, which the C API hands out wrapped as values.

use std::ffi::CString;
use std::ptr::null_mut;

use super::api::{Ref, counted_text, list};
use super::{Module, Value, ValueKind};

const STRING: u32 = 0;
/// A node of one constant turns into this when it is wrapped, and the C API reads it as a node all the same.
const LONE_CONSTANT: u32 = 1;
const TUPLE: u32 = 4;

pub enum MetadataKind {
    Text(String),
    /// `None` is `null`. An operand that is a constant is that constant.
    Tuple(Vec<Option<Value>>),
    Other,
}

impl Value {
    /// Empty unless it is a tuple.
    pub fn tuple(self) -> Vec<Option<Value>> {
        if let MetadataKind::Tuple(operands) = self.as_metadata() { operands } else { Vec::new() }
    }

    pub fn metadata_text(self) -> Option<String> {
        if let MetadataKind::Text(text) = self.as_metadata() { Some(text) } else { None }
    }

    pub fn as_metadata(self) -> MetadataKind {
        let Self { api, raw } = self;
        if self.kind() != ValueKind::Metadata {
            return MetadataKind::Other;
        }
        let metadata = call!(api, LLVMValueAsMetadata(raw));
        match call!(api, LLVMGetMetadataKind(metadata)) {
            STRING => {
                let mut length = 0;
                MetadataKind::Text(counted_text(
                    call!(api, LLVMGetMDString(raw, &mut length)),
                    length as usize,
                ))
            }
            TUPLE | LONE_CONSTANT => {
                let mut operands = vec![null_mut(); call!(api, LLVMGetMDNodeNumOperands(raw)) as usize];
                call!(api, LLVMGetMDNodeOperands(raw, operands.as_mut_ptr()));
                MetadataKind::Tuple(
                    operands.into_iter().map(|raw| (!raw.is_null()).then(|| self.with(raw))).collect(),
                )
            }
            _ => MetadataKind::Other,
        }
    }
}

impl Module {
    /// Each node of each named list, with the list's name.
    pub fn named_metadata(&self) -> Vec<(String, Value)> {
        let api = self.api;
        let mut found = Vec::new();
        for named in list(call!(api, LLVMGetFirstNamedMetadata(self.raw)), api.LLVMGetNextNamedMetadata) {
            let mut length = 0;
            let name = counted_text(call!(api, LLVMGetNamedMetadataName(named, &mut length)), length);
            // The C API finds a list by its name, so one that is no text cannot be read.
            let Ok(key) = CString::new(name.as_str()) else { continue };
            let count = call!(api, LLVMGetNamedMetadataNumOperands(self.raw, key.as_ptr()));
            let mut nodes: Vec<Ref> = vec![null_mut(); count as usize];
            call!(api, LLVMGetNamedMetadataOperands(self.raw, key.as_ptr(), nodes.as_mut_ptr()));
            found.extend(nodes.into_iter().map(|node| (name.clone(), Value::new(api, node))));
        }
        found
    }

    /// The nodes on a function, a variable or an instruction, with their names.
    pub fn attachments(&self, owner: Value) -> Vec<(String, Value)> {
        owner.expect(&[ValueKind::Function, ValueKind::Variable, ValueKind::Instruction]);
        let (api, mut count) = (self.api, 0);
        let entries = match owner.kind() {
            ValueKind::Instruction if call!(api, LLVMHasMetadata(owner.raw)) == 0 => return Vec::new(),
            ValueKind::Instruction => {
                call!(api, LLVMInstructionGetAllMetadataOtherThanDebugLoc(owner.raw, &mut count))
            }
            _ => call!(api, LLVMGlobalCopyAllMetadata(owner.raw, &mut count)),
        };
        let read = |index| {
            let kind = call!(api, LLVMValueMetadataEntriesGetKind(entries, index));
            let node = call!(api, LLVMValueMetadataEntriesGetMetadata(entries, index));
            let mut names = self.attachment_names.borrow_mut();
            let name = names.entry(kind).or_insert_with(|| self.attachment_name(kind, owner));
            (name.clone(), owner.with(call!(api, LLVMMetadataAsValue(self.context, node))))
        };
        (0..count as u32).map(read).collect()
    }

    pub fn attachment(&self, owner: Value, name: &str) -> Option<Value> {
        self.attachments(owner).into_iter().find(|(found, _)| found == name).map(|(_, node)| node)
    }

    /// The C API has no way from a kind to its name, but for printing something that has such an attachment.
    fn attachment_name(&self, kind: u32, any: Value) -> String {
        let api = self.api;
        let scratch = call!(api, LLVMModuleCreateWithNameInContext(c"".as_ptr(), self.context));
        let probe = call!(api, LLVMAddGlobal(scratch, any.ty().integer_beside(8).raw, c"probe".as_ptr()));
        let empty = call!(api, LLVMMDNodeInContext2(self.context, null_mut(), 0));
        call!(api, LLVMGlobalSetMetadata(probe, kind, empty));
        let printed = any.with(probe).to_string();
        unescape(printed.split_once(", !").and_then(|(_, rest)| rest.split(' ').next()).unwrap_or_default())
    }
}

/// LLVM prints an unusual byte as a backslash and two hexadecimal digits.
pub fn unescape(name: &str) -> String {
    let name = name.replace("\\\\", "\\5C");
    let mut pieces = name.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
