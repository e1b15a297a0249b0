//! States the layout of every table of the first release. The host checks a Rust plugin's by the names of types
//! and fields too, so this one is refused once any of them is renamed or moved.
#![allow(unsafe_code, reason = "it speaks the ABI without the safe layer")]

use std::ffi::c_void;
use std::sync::OnceLock;

use spvforge_abi_version_1::*;

static HOST: OnceLock<Query> = OnceLock::new();

/// Without a fingerprint, which could spare it the deep check.
fn layout<T: NamedTable>() -> Layout {
    Layout { fingerprint: 0, ..Layout::of::<T>() }
}

fn offer<T: NamedTable>(table: T) -> Table {
    Table { data: Box::into_raw(Box::new(table)).cast(), layout: layout::<T>() }
}

macro_rules! requirements {
    ($($table:ty),*) => {
        vec![$(Requirement { name: Str::text(<$table>::NAME), layout: layout::<$table>() }),*]
    };
}

fn plugin() -> PluginTable {
    let requires = requirements![
        AliasingTable,
        BuiltInsTable,
        CallsTable,
        CfgTable,
        DebugInfoTable,
        EvolutionTable,
        ImportTable,
        IrTable,
        LogTable,
        LoopsTable,
        PostDominatorsTable,
        PressureTable,
        RecordsTable,
        RemarksTable,
        StageInputsTable,
        TargetTable,
        UniformityTable,
        ValueNumbersTable
    ];
    let pass = PassDescriptor {
        name: Str::text("count-globals"),
        help: Str::text("Logs the number of globals."),
        options: Slice::EMPTY,
        preserves: preserves::EVERYTHING,
        data: std::ptr::null(),
        run: count_globals,
    };
    PluginTable {
        name: Str::text("old-rust"),
        version: Str::text("1"),
        requires: Slice::new(requires.leak()),
        passes: Slice::new(vec![pass].leak()),
    }
}

extern "C" fn count_globals(_: *const c_void, module: ModuleRef, _: Slice<OptionValue>) -> u32 {
    const WARNING: u32 = 2;
    let Some(host) = HOST.get() else { return status::FAILED };
    // SAFETY: the host has checked both tables, and lends the module for the call.
    unsafe {
        let ir = &*host(Str::text(IrTable::NAME)).data.cast::<IrTable>();
        let log = &*host(Str::text(LogTable::NAME)).data.cast::<LogTable>();
        let count = (ir.children)(module, section::GLOBALS).get().len();
        (log.write)(WARNING, Str::text(&format!("globals={count}")));
    }
    status::DONE
}

extern "C" fn is_importer(_: *const c_void) -> bool {
    false
}

extern "C" fn recognises(_: *const c_void, _: Slice<u8>) -> bool {
    false
}

extern "C" fn check(_: *const c_void, _: Slice<OptionValue>, _: *mut OptionFault) -> bool {
    true
}

extern "C" fn query(name: Str) -> Table {
    // SAFETY: the host lends the name for the call.
    match &*unsafe { name.to_text() } {
        PluginTable::NAME => offer(plugin()),
        ImportersTable::NAME => offer(ImportersTable { is_importer, recognises }),
        OptionChecksTable::NAME => offer(OptionChecksTable { check }),
        _ => Table::ABSENT,
    }
}

#[unsafe(no_mangle)]
extern "C" fn spvforge_plugin_entry(host: Query) -> Query {
    HOST.get_or_init(|| host);
    query
}
