//! `stage-inputs/1`: the input locations and built-ins that entry points may read. The threading and
//! lifetime rules of [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice, Str};

#[repr(C)]
#[derive(StableAbi)]
pub struct StageInputsTable {
    /// `(module, out) -> ok`
    pub stage_inputs: unsafe extern "C" fn(ModuleRef, *mut StageInputsView) -> bool,
    /// `(module, bytes, out) -> error`: the same of another binary module. If that is not valid, the text is
    /// not empty and `out` is untouched; the pass may go on.
    pub stage_inputs_of: unsafe extern "C" fn(ModuleRef, Slice<u8>, *mut StageInputsView) -> Str,
    /// `(module, entry_point, pointer)`: what an `Input` or `Output` variable, or an access chain into one,
    /// may cover in the stage of that `OpEntryPoint`. For any other pointer: every location.
    pub slots: unsafe extern "C" fn(ModuleRef, Id, Id) -> Slice<Slot>,
}

impl NamedTable for StageInputsTable {
    const NAME: &'static str = "stage-inputs/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct StageInputsView {
    /// One for each entry point, in order.
    pub stages: Slice<StageFacts>,
    pub slots: Slice<Slot>,
    pub names: Str,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct StageFacts {
    pub execution_model: u32,
    /// `names[first_byte..end_byte]` is the entry point's name.
    pub first_byte: u32,
    pub end_byte: u32,
    /// `slots[first_slot..end_slot]` is what it may read: sorted, though they may overlap.
    pub first_slot: u32,
    pub end_slot: u32,
}

/// Stands for "no built-in".
pub const NO_BUILT_IN: u32 = u32::MAX;

/// A built-in, or the same components of a range of locations.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// If this is not [`NO_BUILT_IN`], the rest is 0.
    pub built_in: u32,
    pub first_location: u32,
    /// `u32::MAX` if a specialization constant decides.
    pub end_location: u32,
    /// One bit for each of the four 32-bit components.
    pub components: u32,
}
