//! `uniformity/1`: what is the same for all invocations of a work-group, or of a draw in a stage that has
//! none, provided that they all enter the function. The threading and lifetime rules of
//! [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct UniformityTable {
    /// `(module, function, out) -> ok`
    pub uniformity: unsafe extern "C" fn(ModuleRef, Id, *mut UniformityView) -> bool,
}

impl NamedTable for UniformityTable {
    const NAME: &'static str = "uniformity/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct UniformityView {
    /// The uniform ones among the values that the function defines or uses, sorted.
    pub values: Slice<Id>,
    /// For each block: whether all invocations that have not ended execute it equally often.
    pub blocks: Slice<bool>,
}
