//! `value-numbers/1`: which of a function's values are surely equal. The threading and lifetime rules of
//! [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, IdPair, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct ValueNumbersTable {
    /// `(module, function, out) -> ok`
    pub value_numbers: unsafe extern "C" fn(ModuleRef, Id, *mut ValueNumbersView) -> bool,
}

impl NamedTable for ValueNumbersTable {
    const NAME: &'static str = "value-numbers/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct ValueNumbersView {
    /// From a value to the first one in block order that equals it wherever both are available, sorted by
    /// `from`. A value that is not listed stands for itself.
    pub equals: Slice<IdPair>,
}
