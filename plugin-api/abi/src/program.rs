//! `program/1`: the stages that are linked with the module. The threading and lifetime rules of
//! [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{ModuleRef, NamedTable};

/// Each step runs on every stage before the next step runs on any. A pass sees all stages, its own too, as they were
/// before its step, so that two of them can come to one plan and each carry out its half.
#[repr(C)]
#[derive(StableAbi)]
pub struct ProgramTable {
    /// `(module) -> count`: 0 unless the module is being linked.
    pub stage_count: unsafe extern "C" fn(ModuleRef) -> u32,
    /// `(module) -> index`: the module's own place, in the order in which the stages run.
    pub position: unsafe extern "C" fn(ModuleRef) -> u32,
    /// `(module, index) -> stage`: for any table to read, until the pass returns. An edit to it fails the pass. It is
    /// null past the last stage. The handles of the module's own stage are the module's.
    pub stage: unsafe extern "C" fn(ModuleRef, u32) -> ModuleRef,
}

impl NamedTable for ProgramTable {
    const NAME: &'static str = "program/1";
}
