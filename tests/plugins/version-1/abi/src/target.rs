//! `target/1`: what the output may use.

use abi_stable::StableAbi;

use crate::{ModuleRef, NamedTable, Str};

/// Versions are as in a module's header: 0x00010300 is 1.3.
#[repr(C)]
#[derive(StableAbi)]
pub struct TargetTable {
    /// The newest version that the target environment takes; 0 if none was named.
    pub max_version: unsafe extern "C" fn(ModuleRef) -> u32,
    /// `(name)`: whether the user allows a pass to start using this extension.
    pub allows_extension: unsafe extern "C" fn(ModuleRef, Str) -> bool,
    /// `(version) -> ok`: changes the header and nothing else.
    pub set_version: unsafe extern "C" fn(ModuleRef, u32) -> bool,
}

impl NamedTable for TargetTable {
    const NAME: &'static str = "target/1";
}
