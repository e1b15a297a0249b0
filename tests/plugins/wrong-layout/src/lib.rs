//! A plugin whose idea of `log/1` has the right size and one wrong parameter.
//!
//! Its other tables are right but have foreign fingerprints, as those of a plugin from another release
//! do. They come first, so the refusal names `log/1` only if the deep check accepts them.
#![allow(unsafe_code, reason = "it speaks the ABI without the safe layer")]

use abi_stable::StableAbi;
use spvforge_abi::{
    CfgTable, IrTable, Layout, NamedTable, PluginTable, Query, Requirement, Slice, Str, Table,
};

#[repr(C)]
#[derive(StableAbi)]
struct LogTable {
    max_level: unsafe extern "C" fn() -> u32,
    write: unsafe extern "C" fn(u64, Str),
}

impl NamedTable for LogTable {
    const NAME: &'static str = "log/1";
}

fn foreign_layout<T: NamedTable>() -> Layout {
    Layout { fingerprint: 1, ..Layout::of::<T>() }
}

fn requirement<T: NamedTable>() -> Requirement {
    Requirement { name: Str::text(T::NAME), layout: foreign_layout::<T>() }
}

extern "C" fn query(name: Str) -> Table {
    // SAFETY: the host lends the name for the call.
    if unsafe { name.to_text() } != PluginTable::NAME {
        return Table::ABSENT;
    }
    let requires = vec![requirement::<IrTable>(), requirement::<CfgTable>(), requirement::<LogTable>()];
    let table = PluginTable {
        name: Str::text("wrong-layout"),
        version: Str::text("1"),
        requires: Slice::new(requires.leak()),
        passes: Slice::EMPTY,
    };
    Table { data: Box::into_raw(Box::new(table)).cast(), layout: foreign_layout::<PluginTable>() }
}

#[unsafe(no_mangle)]
extern "C" fn spvforge_plugin_entry(_host: Query) -> Query {
    query
}
