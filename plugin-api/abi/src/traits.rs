//! `traits/1`: more that a plugin says about itself. Everything reachable from it lives as long as the process.

use abi_stable::StableAbi;

use crate::{NamedTable, Slice, Str};

#[repr(C)]
#[derive(StableAbi)]
pub struct TraitsTable {
    /// Who makes it. It may be empty.
    pub vendor: Str,
    /// The oldest spvforge that may load it, such as `0.1.0`. It may be empty.
    pub oldest_driver: Str,
    /// Bits of [`pass_trait`] for each of [`PluginTable::passes`](crate::PluginTable::passes), or for the first few.
    pub passes: Slice<u32>,
}

impl NamedTable for TraitsTable {
    const NAME: &'static str = "traits/1";
}

pub mod pass_trait {
    /// It hardens or lowers, so the run fails if an unknown instruction would keep it out of a function.
    pub const SEES_EVERYTHING: u32 = 1;
    /// It is meant to change what the module does or how it is bound. `--check-results` checks the passes around it.
    pub const CHANGES_RESULTS: u32 = 2;
    /// It makes inexact float rewrites, for which `--check-results` has a tolerance.
    pub const INEXACT: u32 = 4;
}
