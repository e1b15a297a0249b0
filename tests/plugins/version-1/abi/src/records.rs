//! `records/1`: reading instructions without a call for each.
//!
//! It shows how the host stores a module, so a later host may not offer it. A plugin does not require it: it
//! asks for it, checks its size, and does with [`IrTable::view`](crate::IrTable::view) if it is absent.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct RecordsTable {
    /// The arrays are valid until the next edit.
    pub records: unsafe extern "C" fn(ModuleRef) -> RecordsView,
}

impl NamedTable for RecordsTable {
    const NAME: &'static str = "records/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct RecordsView {
    /// By handle.
    pub records: Slice<Record>,
    pub args: *const Id,
    pub literals: *const u32,
}

/// As an [`InstView`](crate::InstView), with the operands given by their places in the view's arrays.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct Record {
    pub op: u16,
    pub flags: u16,
    pub ty: Id,
    pub parent: Id,
    pub previous: Id,
    pub next: Id,
    pub first_child: Id,
    pub last_child: Id,
    pub args_start: u32,
    pub literals_start: u32,
    pub arg_count: u16,
    pub literal_count: u16,
    /// The host's own, which any call may change.
    pub reserved_0: u32,
    pub reserved_1: u32,
}

impl RecordsView {
    pub const EMPTY: Self =
        Self { records: Slice::EMPTY, args: std::ptr::null(), literals: std::ptr::null() };
}
