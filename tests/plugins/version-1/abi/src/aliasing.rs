//! `aliasing/1`: what memory a function's loads and stores reach. The threading and lifetime rules of
//! [`IrTable`](crate::IrTable) apply.
//!
//! Two pointers are disjoint if their regions differ. With different roots they are disjoint if both roots
//! are [`DISTINCT`](access::DISTINCT), if one is a [`RESTRICT`](access::RESTRICT) parameter and the other a
//! variable or parameter, or if both are variables and one is `RESTRICT`. With the same base their
//! [`PathStep`]s decide. Any other two may overlap.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct AliasingTable {
    /// `(module, function, out) -> ok`
    pub aliasing: unsafe extern "C" fn(ModuleRef, Id, *mut AliasingView) -> bool,
}

impl NamedTable for AliasingTable {
    const NAME: &'static str = "aliasing/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct AliasingView {
    /// One for each pointer that an `OpLoad` or `OpStore` of the function uses, sorted by handle.
    pub pointers: Slice<PointerFacts>,
    pub steps: Slice<PathStep>,
    pub regions: Slice<Region>,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerFacts {
    pub pointer: Id,
    /// What remains when access chains and copies are taken off.
    pub root: Id,
    /// What the path starts from: the root, or a pointer on the way from it.
    pub base: Id,
    pub region: u32,
    /// `steps[first_step..end_step]` is the path. Its first step is the element, as in `OpPtrAccessChain`.
    pub first_step: u32,
    pub end_step: u32,
    /// Bits of [`access`].
    pub flags: u32,
}

/// The bits of [`PointerFacts::flags`].
pub mod access {
    /// It may be volatile or coherent.
    pub const VOLATILE: u32 = 1 << 0;
    /// The root is a variable, and each index is a constant inside a composite of known size.
    pub const IN_BOUNDS: u32 = 1 << 1;
    /// The root is a variable.
    pub const VARIABLE: u32 = 1 << 2;
    /// The root is a parameter.
    pub const PARAMETER: u32 = 1 << 3;
    /// The root is a variable with memory of its own.
    pub const DISTINCT: u32 = 1 << 4;
    /// The root is `Restrict` or `NoAlias`.
    pub const RESTRICT: u32 = 1 << 5;
    /// The pointer does not say how much is accessed through it.
    pub const UNTYPED: u32 = 1 << 6;
}

/// An index: `value + offset`, then widened. Two with the same `value` and `widening` are equal exactly if
/// their offsets are.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathStep {
    /// None for a constant.
    pub value: Id,
    pub offset: i32,
    /// `OpSConvert`, `OpUConvert` or 0.
    pub widening: u16,
    /// Whether different indices select different memory. Those of an array of buffers need not.
    pub separates: bool,
    /// Whether the index stays inside what the steps before it selected. A kernel's need not.
    pub is_contained: bool,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Nothing can change it while the invocation runs.
    pub is_read_only: bool,
    /// Nothing but this function's `OpStore`s can change it.
    pub is_local: bool,
}
