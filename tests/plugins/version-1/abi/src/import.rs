//! `importers/1` and `import/1`: front ends. An importer is a pass that runs first, on an empty module,
//! if it recognises an input that is not SPIR-V.

use std::ffi::c_void;

use abi_stable::StableAbi;

use crate::{ModuleRef, NamedTable, Slice, Str};

/// A plugin offers this if it has importers. A pass is named by its
/// [`PassDescriptor::data`](crate::PassDescriptor::data).
#[repr(C)]
#[derive(StableAbi)]
pub struct ImportersTable {
    /// `(data)`
    pub is_importer: unsafe extern "C" fn(*const c_void) -> bool,
    /// `(data, bytes)`: whether the input is in its language, even if it is faulty.
    pub recognises: unsafe extern "C" fn(*const c_void, Slice<u8>) -> bool,
}

impl NamedTable for ImportersTable {
    const NAME: &'static str = "importers/1";
}

#[repr(C)]
#[derive(StableAbi)]
pub struct ImportTable {
    /// The input file, which is valid until the pass returns. It is empty unless the pass is an importer.
    pub input: unsafe extern "C" fn(ModuleRef) -> Slice<u8>,
    /// `(words) -> error`: the module becomes this binary, and all earlier handles lose their meaning. The
    /// answer is empty, or says why the words cannot be read. Only an importer may call it.
    pub load: unsafe extern "C" fn(ModuleRef, Slice<u32>) -> Str,
}

impl NamedTable for ImportTable {
    const NAME: &'static str = "import/1";
}
