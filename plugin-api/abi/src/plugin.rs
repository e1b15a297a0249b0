//! `plugin/1`: what a plugin offers. Everything reachable from it lives as long as the process.

use std::ffi::c_void;

use abi_stable::StableAbi;

use crate::{ModuleRef, NamedTable, Requirement, Slice, Str};

#[repr(C)]
#[derive(StableAbi)]
pub struct PluginTable {
    /// As pipelines spell it: `acme-tools` for `libspvforge_acme_tools.so`.
    pub name: Str,
    pub version: Str,
    pub requires: Slice<Requirement>,
    pub passes: Slice<PassDescriptor>,
}

impl NamedTable for PluginTable {
    const NAME: &'static str = "plugin/1";
}

#[repr(C)]
#[derive(StableAbi)]
pub struct PassDescriptor {
    pub name: Str,
    pub help: Str,
    pub options: Slice<OptionDescriptor>,
    /// Bits of [`preserves`].
    pub preserves: u32,
    /// Handed back to `run`.
    pub data: *const c_void,
    /// `(data, module, options) -> status`. There is one value for each of `options`, in their order;
    /// the values and the module are valid until it returns. Threads may run it at once, each on its own
    /// module. It returns one of [`status`].
    pub run: unsafe extern "C" fn(*const c_void, ModuleRef, Slice<OptionValue>) -> u32,
}

/// What a pass promises to leave as it was.
pub mod preserves {
    pub const NOTHING: u32 = 0;
    /// The blocks, edges and merges of every function that remains.
    pub const CONTROL_FLOW: u32 = 1;
    /// The pass only reads.
    pub const EVERYTHING: u32 = u32::MAX;
}

/// How a pass ended. Before either failure it gives the reason to [`IrTable::fail`](crate::IrTable::fail).
pub mod status {
    pub const DONE: u32 = 0;
    pub const FAILED: u32 = 1;
    pub const PANICKED: u32 = 2;
}

#[repr(C)]
#[derive(StableAbi)]
pub struct OptionDescriptor {
    pub name: Str,
    pub help: Str,
    /// One of [`option_kind`].
    pub kind: u32,
    pub default: OptionValue,
    /// The least and greatest value of an integer.
    pub min: i64,
    pub max: i64,
    /// Unless empty, all that a text or an item of a list may be.
    pub choices: Slice<Str>,
}

pub mod option_kind {
    pub const BOOL: u32 = 0;
    pub const INTEGER: u32 = 1;
    pub const FLOAT: u32 = 2;
    pub const TEXT: u32 = 3;
    pub const TEXT_LIST: u32 = 4;
    /// Added to `BOOL`, `INTEGER` or `FLOAT`: a list of such. Its items are in `list`, as `true`, `-7` or `0.5`.
    pub const LIST_OF: u32 = 16;
    /// Added to one of those or to `TEXT`: a table of such. `list` has a key and a value in turn, sorted by key.
    /// `choices` are its keys.
    pub const TABLE_OF: u32 = 32;
}

/// Only the field for the option's kind means anything; a bool is `integer` 0 or 1.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct OptionValue {
    pub integer: i64,
    pub float: f64,
    pub text: Str,
    pub list: Slice<Str>,
}

impl OptionValue {
    pub const ZERO: Self = Self { integer: 0, float: 0.0, text: Str::EMPTY, list: Slice::EMPTY };
}
