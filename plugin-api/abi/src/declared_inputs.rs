//! `declared-inputs/1`: the inputs that entry points list, read or not. The threading and lifetime rules of
//! [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{ModuleRef, NamedTable, Slice, StageInputsView, Str};

#[repr(C)]
#[derive(StableAbi)]
pub struct DeclaredInputsTable {
    /// `(module, bytes, out) -> error`: like `stage_inputs_of` in `stage-inputs/1`, with all that each entry
    /// point of another binary module lists.
    pub declared_inputs_of: unsafe extern "C" fn(ModuleRef, Slice<u8>, *mut StageInputsView) -> Str,
}

impl NamedTable for DeclaredInputsTable {
    const NAME: &'static str = "declared-inputs/1";
}
