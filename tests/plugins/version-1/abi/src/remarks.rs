//! `remarks/1`: what a pass did, and what the program that uses the module must now do.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice, Str};

/// Whom a remark is for.
pub mod audience {
    /// Whoever asked for remarks.
    pub const CURIOUS: u32 = 0;
    /// The author of the program that loads the module, who gets it unasked.
    pub const HOST: u32 = 1;
}

/// A named fact of a remark: `integer` if `is_integer`, and otherwise `text`.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct RemarkField {
    pub key: Str,
    pub text: Str,
    pub integer: i64,
    pub is_integer: bool,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct RemarkData {
    /// What scripts match on, such as a rule's name.
    pub name: Str,
    pub message: Str,
    pub fields: Slice<RemarkField>,
    /// May be none. The host adds its function and source line.
    pub instruction: Id,
    /// One of [`audience`].
    pub audience: u32,
}

#[repr(C)]
#[derive(StableAbi)]
pub struct RemarksTable {
    /// Whether anyone reads remarks for [`audience::CURIOUS`].
    pub wanted: unsafe extern "C" fn(ModuleRef) -> bool,
    /// `(remark)`
    pub emit: unsafe extern "C" fn(ModuleRef, *const RemarkData),
    /// `(path)`: the output depends on this file, which the pass has read. It goes into the depfile.
    pub file_used: unsafe extern "C" fn(ModuleRef, Str),
}

impl NamedTable for RemarksTable {
    const NAME: &'static str = "remarks/1";
}
