//! The plugin's side of the boundary, and this crate's only `unsafe` code.
#![allow(unsafe_code)]

/// A table that the plugin does not require. It is fetched and checked on first use. The first form gives an
/// error if the host lacks it, and the second ends the pass with that error.
macro_rules! table {
    (try $table:ty) => {{
        static TABLE: std::sync::OnceLock<$crate::Result<&$table>> = std::sync::OnceLock::new();
        TABLE.get_or_init($crate::boundary::checked_table).as_ref().copied()
    }};
    ($table:ty) => {
        table!(try $table).unwrap_or_else(|error| $crate::boundary::fail(error))
    };
}

mod analyses;
mod calls;
mod declared;
mod export;
mod program;
mod reporting;
mod shared;
mod surroundings;

use std::sync::OnceLock;

pub use calls::Module;
pub use declared::Declared;
pub use export::Plugin;
pub use program::Program;
pub use shared::Analysis;
use spvforge_abi::{Layout, NamedTable, Query, Str, Table};

use crate::{Error, Result};

static HOST: OnceLock<Query> = OnceLock::new();

fn offered<T: NamedTable>() -> Table {
    // SAFETY: the entry point's contract: `HOST` is the host's query function.
    HOST.get().map_or(Table::ABSENT, |query| unsafe { query(Str::text(T::NAME)) })
}

/// One of the tables that the plugin requires.
fn required_table<T: NamedTable>() -> Option<&'static T> {
    // SAFETY: the host has checked its layout, and its tables never die.
    unsafe { offered::<T>().data.cast::<T>().as_ref() }
}

fn checked_table<T: NamedTable>() -> Result<&'static T> {
    let (name, table) = (T::NAME, offered::<T>());
    if table.data.is_null() {
        return Err(Error::new(format!("it needs table `{name}`, which this spvforge lacks")));
    }
    // SAFETY: the layout is the host's own statement.
    if let Some((how, details)) = unsafe { Layout::of::<T>().difference(table.layout) } {
        details.inspect(|details| log::info!("the layouts of `{name}` differ:\n{details}"));
        return Err(Error::new(format!("its table `{name}` has the wrong layout: {how}")));
    }
    // SAFETY: the layouts agree, and the host's tables never die.
    Ok(unsafe { &*table.data.cast::<T>() })
}

/// Ends the pass as if it had returned the error.
#[cold]
fn fail(error: &Error) -> ! {
    std::panic::resume_unwind(Box::new(error.clone()))
}
