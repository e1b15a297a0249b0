//! Analyses that plugins offer, to their own passes and to others'. A plugin lists its own in `offered-analyses/1`,
//! and asks the host for any through `shared-analyses/1`.

use std::ffi::c_void;

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice, Str};

/// Everything reachable from it lives as long as the process.
#[repr(C)]
#[derive(StableAbi)]
pub struct OfferedAnalysesTable {
    pub analyses: Slice<AnalysisDescriptor>,
}

impl NamedTable for OfferedAnalysesTable {
    const NAME: &'static str = "offered-analyses/1";
}

#[repr(C)]
#[derive(StableAbi)]
pub struct AnalysisDescriptor {
    pub name: Str,
    /// It should say what the words of the result mean.
    pub help: Str,
    /// Whether it looks only at one function and the globals that it uses. Any edit outdates another.
    pub is_of_function: bool,
    /// Handed back to `run`.
    pub data: *const c_void,
    /// `(data, module, function) -> status`: it only reads, and gives its result to [`SharedAnalysesTable::answer`].
    /// It fails as a pass does. The function is none for an analysis of the module.
    pub run: unsafe extern "C" fn(*const c_void, ModuleRef, Id) -> u32,
}

/// The threading and lifetime rules of [`IrTable`](crate::IrTable) apply.
#[repr(C)]
#[derive(StableAbi)]
pub struct SharedAnalysesTable {
    /// `(module, name, function, out) -> error`: the result of `plugin/analysis`, which runs only if an edit has outdated
    /// the last. That plugin is loaded if need be. The error is empty if `out` is filled in.
    pub ask: unsafe extern "C" fn(ModuleRef, Str, Id, *mut Slice<u32>) -> Str,
    /// `(module, words)`: the result of the analysis that is running. The host copies it.
    pub answer: unsafe extern "C" fn(ModuleRef, Slice<u32>),
}

impl NamedTable for SharedAnalysesTable {
    const NAME: &'static str = "shared-analyses/1";
}
