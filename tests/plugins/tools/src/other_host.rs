//! Shows the plugin a host of another release. It lacks `aliasing/1` and `records/1`, its `calls/1` has the right
//! size and other fields, and no fingerprint is ours.
#![allow(unsafe_code, reason = "it stands between the host and the safe layer")]

use std::sync::OnceLock;

use spvforge_plugin_api::abi::{Layout, Query, Str, Table};

static HOST: OnceLock<Query> = OnceLock::new();

unsafe extern "C" fn query(name: Str) -> Table {
    // SAFETY: the plugin lends the name for the call.
    let name = match &*unsafe { name.to_text() } {
        "aliasing/1" | "records/1" => return Table::ABSENT,
        "calls/1" => Str::text("loops/1"),
        _ => name,
    };
    // SAFETY: as above.
    let table = HOST.get().map_or(Table::ABSENT, |host| unsafe { host(name) });
    Table { layout: Layout { fingerprint: 1, ..table.layout }, ..table }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn spvforge_plugin_entry(host: Query) -> Query {
    HOST.get_or_init(|| host);
    // SAFETY: `query` keeps the contract as far as `host` does.
    unsafe { crate::linked_entry(query) }
}
