//! `debug-info/1`: the scopes and records of `NonSemantic.Shader.DebugInfo` and `OpenCL.DebugInfo.100`.
//! The threading and lifetime rules of [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, IdPair, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct DebugInfoTable {
    /// `(module, out) -> ok`
    pub debug_info: unsafe extern "C" fn(ModuleRef, *mut DebugInfoView) -> bool,
}

impl NamedTable for DebugInfoTable {
    const NAME: &'static str = "debug-info/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct DebugInfoView {
    /// Sorted by handle.
    pub nodes: Slice<DebugNode>,
    /// From an `OpFunction` to its `DebugFunction`, sorted.
    pub functions: Slice<IdPair>,
    /// From a variable or value to each `DebugDeclare`, `DebugValue` and `DebugGlobalVariable` that describes
    /// it, and from a `DebugLocalVariable` to each of the first two that names it. Sorted.
    pub records: Slice<IdPair>,
}

/// A lexical scope, or something in one: a source variable, a `DebugScope` or a `DebugInlinedAt`. Each field
/// but the first may be none.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugNode {
    pub id: Id,
    /// The scope that it is in.
    pub parent: Id,
    /// The nearest `DebugFunction` among itself and its ancestors.
    pub function: Id,
    /// The `DebugInlinedAt` that a `DebugScope` or `DebugInlinedAt` names.
    pub inlined_at: Id,
}
