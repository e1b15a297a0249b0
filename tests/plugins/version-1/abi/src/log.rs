//! `log/1`: a plugin's log records, on their way to the user.

use abi_stable::StableAbi;

use crate::{NamedTable, Str};

/// Levels run from 1 (error) through 2 (warning), 3 (info) and 4 (debug) to 5 (trace).
#[repr(C)]
#[derive(StableAbi)]
pub struct LogTable {
    /// The most detailed level that anyone listens to; 0 for none.
    pub max_level: unsafe extern "C" fn() -> u32,
    /// `(level, message)`. The host copies the message, and adds the names of the plugin and the pass
    /// that the calling thread is running. Any thread may call it.
    pub write: unsafe extern "C" fn(u32, Str),
}

impl NamedTable for LogTable {
    const NAME: &'static str = "log/1";
}
