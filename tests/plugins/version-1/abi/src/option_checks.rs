//! `option-checks/1`: a plugin's own checks of option values, made before any module is read.

use std::ffi::c_void;

use abi_stable::StableAbi;

use crate::{NamedTable, OptionValue, Slice, Str};

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct OptionFault {
    /// The name of the option to point at.
    pub option: Str,
    pub message: Str,
}

/// A plugin offers this if types, ranges and choices do not say all that its options must meet.
#[repr(C)]
#[derive(StableAbi)]
pub struct OptionChecksTable {
    /// `(data, options, out) -> ok`: checks them for the pass with that
    /// [`PassDescriptor::data`](crate::PassDescriptor::data). Before it answers false it fills in `out`,
    /// whose texts the plugin keeps until that thread calls again.
    pub check: unsafe extern "C" fn(*const c_void, Slice<OptionValue>, *mut OptionFault) -> bool,
}

impl NamedTable for OptionChecksTable {
    const NAME: &'static str = "option-checks/1";
}
