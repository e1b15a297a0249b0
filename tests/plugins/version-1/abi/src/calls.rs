//! `calls/1`: the call graph. The threading and lifetime rules of [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct CallsTable {
    /// `(module, out) -> ok`
    pub call_graph: unsafe extern "C" fn(ModuleRef, *mut CallGraphView) -> bool,
}

impl NamedTable for CallsTable {
    const NAME: &'static str = "calls/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct CallGraphView {
    /// Every function, after those that it calls, recursion aside.
    pub functions: Slice<CallNode>,
    pub callees: Slice<Id>,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallNode {
    pub function: Id,
    /// `callees[first_callee..end_callee]` has an entry for each `OpFunctionCall` in the function.
    pub first_callee: u32,
    pub end_callee: u32,
    /// Whether calls lead from it back to itself.
    pub is_recursive: bool,
    /// Whether it is an entry point, exported, frozen, or used by anything but calls, execution modes and
    /// debug information.
    pub is_root: bool,
}
