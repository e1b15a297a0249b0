//! `loops/1`: a function's natural loops. The rules of [`CfgTable`](crate::CfgTable) apply.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

/// Stands for "no loop" where a loop's number is expected.
pub const NO_LOOP: u32 = u32::MAX;

#[repr(C)]
#[derive(StableAbi)]
pub struct LoopsTable {
    /// `(module, function, out) -> ok`
    pub loops: unsafe extern "C" fn(ModuleRef, Id, *mut LoopsView) -> bool,
}

impl NamedTable for LoopsTable {
    const NAME: &'static str = "loops/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct LoopsView {
    /// Each loop is followed by those nested in it; siblings are in the order of their headers.
    pub loops: Slice<LoopNode>,
    /// For each block: its innermost loop.
    pub innermost: Slice<u32>,
    /// The blocks that are in loops, sorted by their innermost loop.
    pub members: Slice<u32>,
}

/// A header, and the reachable blocks that lead back to it through blocks that it dominates.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopNode {
    pub header: u32,
    pub parent: u32,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The first loop after this one that is not nested in it.
    pub end: u32,
    /// `members[first_member..end_member]` are its blocks, those of nested loops too.
    pub first_member: u32,
    pub end_member: u32,
    /// Whether only one reachable block outside leads to the header, and does so with `OpBranch`.
    pub has_preheader: bool,
}
