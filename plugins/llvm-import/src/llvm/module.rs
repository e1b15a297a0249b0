//! A parsed and verified module.

use std::cell::{OnceCell, RefCell};
use std::ptr::{null, null_mut};

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::api::{Api, Ref, list, text};
use super::{Type, TypeKind, Value};

/// `LLVMReturnStatusAction`: the verifier only reports.
const RETURN_STATUS: i32 = 2;

pub struct Module {
    pub(super) api: &'static Api,
    pub(super) context: Ref,
    pub(super) raw: Ref,
    pub(super) listing: OnceCell<Option<super::Listing>>,
    pub(super) attachment_names: RefCell<FxHashMap<u32, String>>,
}

/// No library can tell a newer compiler's output from a damaged file.
pub fn age_advice(api: &Api) -> String {
    format!(
        "This is libLLVM {}. What a newer compiler wrote needs a libLLVM that is as new.",
        api.major_version()
    )
}

impl Module {
    /// Takes text or bitcode.
    pub fn parse(api: &'static Api, source: &[u8]) -> Result<Self> {
        let context = call!(api, LLVMContextCreate());
        let (start, name) = (source.as_ptr().cast(), c"input".as_ptr());
        let buffer = call!(api, LLVMCreateMemoryBufferWithMemoryRangeCopy(start, source.len(), name));
        let (mut raw, mut message) = (null_mut(), null());
        if call!(api, LLVMParseIRInContext(context, buffer, &mut raw, &mut message)) != 0 {
            bail!("LLVM cannot read it: {}\n{}", text(message).trim_end(), age_advice(api));
        }
        if call!(api, LLVMVerifyModule(raw, RETURN_STATUS, &mut message)) != 0 {
            bail!("LLVM finds it invalid: {}\n{}", text(message).trim_end(), age_advice(api));
        }
        Ok(Self { api, context, raw, listing: OnceCell::new(), attachment_names: RefCell::default() })
    }

    pub fn triple(&self) -> String {
        text(call!(self.api, LLVMGetTarget(self.raw)))
    }

    pub fn has_assembly(&self) -> bool {
        let mut length = 0;
        call!(self.api, LLVMGetModuleInlineAsm(self.raw, &mut length));
        length != 0
    }

    /// Empty if it states none.
    pub fn data_layout(&self) -> String {
        text(call!(self.api, LLVMGetDataLayoutStr(self.raw)))
    }

    /// The size and the members' offsets under the data layout. The type must have a size.
    pub fn layout_of(&self, ty: Type) -> (u64, Vec<u64>) {
        let layout = call!(self.api, LLVMGetModuleDataLayout(self.raw));
        let count = if let TypeKind::Struct { members, .. } = ty.kind() { members.len() as u32 } else { 0 };
        let offset = |index| call!(self.api, LLVMOffsetOfElement(layout, ty.raw, index));
        (call!(self.api, LLVMABISizeOfType(layout, ty.raw)), (0..count).map(offset).collect())
    }

    pub fn functions(&self) -> impl Iterator<Item = Value> {
        let first = call!(self.api, LLVMGetFirstFunction(self.raw));
        list(first, self.api.LLVMGetNextFunction).map(|raw| Value::new(self.api, raw))
    }

    pub fn variables(&self) -> impl Iterator<Item = Value> {
        let first = call!(self.api, LLVMGetFirstGlobal(self.raw));
        list(first, self.api.LLVMGetNextGlobal).map(|raw| Value::new(self.api, raw))
    }
}
