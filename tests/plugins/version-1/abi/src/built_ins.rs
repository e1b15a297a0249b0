//! `built-ins/1`: the variables that hold built-in inputs. The threading and lifetime rules of
//! [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable};

#[repr(C)]
#[derive(StableAbi)]
pub struct BuiltInsTable {
    /// `(module, built_in)`: the first `Input` variable that is decorated with it, or none.
    pub built_in: unsafe extern "C" fn(ModuleRef, u32) -> Id,
}

impl NamedTable for BuiltInsTable {
    const NAME: &'static str = "built-ins/1";
}
