//! `post-dominators/1`: a function's post-dominator tree. The threading and lifetime rules of
//! [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Dominance, Id, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct PostDominatorsTable {
    /// `(module, function, out) -> ok`
    pub post_dominators: unsafe extern "C" fn(ModuleRef, Id, *mut PostDominatorsView) -> bool,
}

impl NamedTable for PostDominatorsTable {
    const NAME: &'static str = "post-dominators/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct PostDominatorsView {
    /// One entry for each block. The root is a virtual exit, which shows as [`NO_BLOCK`](crate::NO_BLOCK).
    /// It follows each reachable block that has no successor; and then, while some reachable blocks do not
    /// lead to it, the last of those.
    pub tree: Slice<Dominance>,
}
