//! `cfg/1`: a function's control-flow graph, dominators and structured constructs.
//!
//! Each is built on first use and kept until an edit changes the function's edges. The threading and
//! lifetime rules of [`IrTable`](crate::IrTable) apply. Blocks are numbered by their place in
//! [`CfgView::blocks`].

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

/// Stands for "no block" where a block's number is expected.
pub const NO_BLOCK: u32 = u32::MAX;

#[repr(C)]
#[derive(StableAbi)]
pub struct CfgTable {
    /// `(module, function, out) -> ok`
    pub cfg: unsafe extern "C" fn(ModuleRef, Id, *mut CfgView) -> bool,
    /// `(module, function, out) -> ok`, with one entry for each block.
    pub dominators: unsafe extern "C" fn(ModuleRef, Id, *mut Slice<Dominance>) -> bool,
    /// `(module, function, out) -> ok`, with one entry for each block.
    pub structure: unsafe extern "C" fn(ModuleRef, Id, *mut Slice<Nesting>) -> bool,
}

impl NamedTable for CfgTable {
    const NAME: &'static str = "cfg/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct CfgView {
    /// In reverse post-order from the entry. In a shader each construct is contiguous, and is followed by
    /// its merge block, reachable or not. Blocks that not even a merge instruction leads to come last.
    pub blocks: Slice<CfgBlock>,
    pub edges: Slice<u32>,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CfgBlock {
    pub label: Id,
    /// `edges[successors..predecessors]` are the distinct successors, in the terminator's order.
    pub successors: u32,
    /// `edges[predecessors..end]` are the distinct predecessors, unreachable ones too, in rising order.
    pub predecessors: u32,
    pub end: u32,
    /// What the block's merge instruction names, or [`NO_BLOCK`].
    pub merge: u32,
    pub continue_target: u32,
    /// Whether branches lead here from the entry.
    pub reachable: bool,
}

/// A block's place in the dominator tree. An unreachable block has [`NO_BLOCK`] and an empty range.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dominance {
    pub immediate: u32,
    /// A dominates B if B's `first` is in A's `first..end`. `first` is the place in a pre-order walk
    /// that takes children in block order.
    pub first: u32,
    pub end: u32,
}

/// The constructs around a block. A header counts as outside the construct that it opens. A kernel has
/// no constructs.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nesting {
    /// The header of the innermost selection, switch or loop.
    pub construct: u32,
    /// The header of the innermost loop.
    pub loop_header: u32,
    /// The header of the innermost switch, unless a loop lies in between.
    pub switch_header: u32,
    /// The header that names this block as its merge.
    pub merge_of: u32,
    /// The header that names this block as its continue target.
    pub continue_of: u32,
    /// Whether the block is in the continue construct of any loop around it.
    pub in_continue: bool,
}
