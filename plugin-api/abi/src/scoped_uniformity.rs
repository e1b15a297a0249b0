//! `scoped-uniformity/1`: as `uniformity/1`, for fewer invocations.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, UniformityView};

#[repr(C)]
#[derive(StableAbi)]
pub struct ScopedUniformityTable {
    /// `(module, function, out) -> ok`
    pub in_subgroup: unsafe extern "C" fn(ModuleRef, Id, *mut UniformityView) -> bool,
    /// `(module, function, out) -> ok`: helper invocations count.
    pub in_quad: unsafe extern "C" fn(ModuleRef, Id, *mut UniformityView) -> bool,
}

impl NamedTable for ScopedUniformityTable {
    const NAME: &'static str = "scoped-uniformity/1";
}
