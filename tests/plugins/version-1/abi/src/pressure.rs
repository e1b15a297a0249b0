//! `register-pressure/1`: upper bounds on the live values of a function, in 32-bit registers. The
//! threading and lifetime rules of [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct PressureTable {
    /// `(module, function, out) -> ok`
    pub register_pressure: unsafe extern "C" fn(ModuleRef, Id, *mut PressureView) -> bool,
}

impl NamedTable for PressureTable {
    const NAME: &'static str = "register-pressure/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct PressureView {
    /// One for each block; zeros for an unreachable one.
    pub blocks: Slice<BlockPressure>,
    /// The peak of each loop of `loops/1`.
    pub loops: Slice<u32>,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockPressure {
    /// Without the block's own phis.
    pub live_in: u32,
    /// With what the successors' phis take from the block.
    pub live_out: u32,
    pub peak: u32,
}
