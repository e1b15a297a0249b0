//! The plugin's side of the boundary, and this crate's only `unsafe` code.
#![allow(unsafe_code)]

mod analyses;
mod calls;
mod export;
mod reporting;
mod surroundings;

use std::sync::OnceLock;

pub use calls::Module;
pub use export::Plugin;
use spvforge_abi::{NamedTable, Query, Str};

static HOST: OnceLock<Query> = OnceLock::new();

/// The host has checked the layouts of the tables that the plugin requires. Any other is taken by its size.
fn host_table<T: NamedTable>() -> Option<&'static T> {
    // SAFETY: the entry point's contract: `HOST` is the host's query function, and its tables never die.
    unsafe {
        let table = HOST.get()?(Str::text(T::NAME));
        (table.layout.size as usize == size_of::<T>()).then(|| table.data.cast::<T>().as_ref())?
    }
}

fn table<T: NamedTable>() -> &'static T {
    host_table().expect("the plugin requires this table")
}
