//! Opens a plugin, and checks that both sides mean the same by each table.

use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::Path;

use libloading::Library;
use spvforge_abi::{ENTRY_SYMBOL, Entry, Layout, NamedTable, PluginTable, Query, Str};

use super::descriptors::{Hooks, Tables};
use super::{Plugin, host};
use crate::suggest;

/// [`Entry`], allowing for a C plugin that returns null.
type ForeignEntry = unsafe extern "C" fn(Query) -> Option<Query>;

/// The entry of a plugin that is compiled into this program.
#[derive(Clone, Copy)]
pub(crate) struct LinkedEntry(pub Entry);

/// Loads the library for good: its tables, thread-locals and panic hook must outlive every thread.
pub(crate) fn open(name: &str, file: &Path, is_stock: bool) -> Result<Plugin, String> {
    // SAFETY: loading runs the library's initialisers. The user put it on the search path, and so trusts it.
    let library = unsafe { Library::new(file) }.map_err(|error| {
        let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        let repeated_name = format!("{}: ", file.display());
        format!("it is not a loadable library ({})", cause.strip_prefix(&repeated_name).unwrap_or(&cause))
    })?;
    let library = ManuallyDrop::new(library);
    // SAFETY: the ABI fixes the type of this symbol.
    let entry = unsafe { library.get::<ForeignEntry>(ENTRY_SYMBOL) }
        .map_err(|_| format!("it is not a plugin: it does not export `{ENTRY_SYMBOL}`"))?;
    // SAFETY: the entry takes the host's query function, and may be called at any time.
    let query = unsafe { entry(host::query) }.ok_or("its entry function returned null")?;
    // SAFETY: the query function is a plugin's, whose library is never unloaded.
    unsafe { Plugin::copy(checked_tables(query)?, name, Some(file), is_stock) }
}

pub(crate) fn connect_linked(name: &str, entry: LinkedEntry) -> Result<Plugin, String> {
    // SAFETY: the entry is that of a stock plugin, which is part of this program.
    unsafe { Plugin::copy(checked_tables((entry.0)(host::query))?, name, None, true) }
}

/// The plugin's tables, once their layouts and those of the tables that it will use are known to be ours.
///
/// # Safety
/// `query` must keep the contract of [`Query`].
unsafe fn checked_tables(query: Query) -> Result<Tables, String> {
    // SAFETY: the caller vouches for `query`.
    let (table, importers, option_checks, traits, analyses) = unsafe {
        (offered::<PluginTable>(query)?, offered(query)?, offered(query)?, offered(query)?, offered(query)?)
    };
    let table = table.ok_or_else(|| {
        let (name, version) = (PluginTable::NAME, env!("CARGO_PKG_VERSION"));
        format!("it has no table `{name}`; it may need a newer spvforge than {version}")
    })?;
    // SAFETY: everything reachable from this table lives as long as the process.
    for requirement in unsafe { table.requires.get() } {
        // SAFETY: as above.
        let name = unsafe { requirement.name.to_text() };
        let ours = host::table(name.as_bytes()).ok_or_else(|| missing_table(&name))?;
        // SAFETY: the layout is the plugin's own statement.
        unsafe { check_layout(&name, requirement.layout, ours.layout) }?;
    }
    Ok(Tables { plugin: table, hooks: Hooks { importers, option_checks }, traits, analyses })
}

/// # Safety
/// `query` must keep the contract of [`Query`].
unsafe fn offered<T: NamedTable>(query: Query) -> Result<Option<&'static T>, String> {
    // SAFETY: the name outlives the call.
    let offered = unsafe { query(Str::text(T::NAME)) };
    if offered.data.is_null() {
        return Ok(None);
    }
    // SAFETY: the layout is the plugin's own statement.
    unsafe { check_layout(T::NAME, offered.layout, Layout::of::<T>()) }?;
    // SAFETY: the layouts agree, and a table lives as long as the process.
    Ok(Some(unsafe { &*offered.data.cast::<T>() }))
}

fn missing_table(name: &str) -> String {
    let is_other_version = |ours: &&str| ours.split('/').next() == name.split('/').next();
    let versions: Vec<&str> = host::TABLES.iter().copied().filter(is_other_version).collect();
    let ours = if versions.is_empty() {
        suggest::list(host::TABLES.iter().copied())
    } else {
        suggest::list(versions)
    };
    format!("it needs table `{name}`, and spvforge {} has only {ours}", env!("CARGO_PKG_VERSION"))
}

/// # Safety
/// Each description must be null or what its kind says.
unsafe fn check_layout(name: &str, theirs: Layout, ours: Layout) -> Result<(), String> {
    // SAFETY: the caller vouches for the descriptions.
    let Some((how, details)) = (unsafe { theirs.difference(ours) }) else { return Ok(()) };
    details.inspect(|details| log::info!("the layouts of `{name}` differ:\n{details}"));
    Err(format!("its table `{name}` has the wrong layout: {how}"))
}
