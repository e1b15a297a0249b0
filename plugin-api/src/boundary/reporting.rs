//! Sends a library's log records and panics to the host. Each library has its own `log` and `std` statics.

use std::any::Any;
use std::cell::Cell;

use log::{LevelFilter, Log, Metadata, Record};
use spvforge_abi::{LogTable, Str};

use super::required_table;

thread_local! {
    static PANIC_PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

struct Forwarder;

impl Log for Forwarder {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        if let Some(table) = required_table::<LogTable>() {
            // SAFETY: the message outlives the call.
            unsafe { (table.write)(record.level() as u32, Str::text(&record.args().to_string())) }
        }
    }

    fn flush(&self) {}
}

/// For a shared library only: a linked-in plugin shares the host's logger and panic hook.
pub(super) fn take_over() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let _ = log::set_logger(&Forwarder);
        std::panic::set_hook(Box::new(|panic| PANIC_PLACE.set(panic.location().map(ToString::to_string))));
    });
}

/// The host's level may change between runs.
pub(super) fn follow_level() {
    // SAFETY: it takes no arguments.
    let level = required_table::<LogTable>().map_or(0, |table| unsafe { (table.max_level)() });
    let level = LevelFilter::iter().nth(level as usize).unwrap_or(LevelFilter::Trace);
    // A needless store would take the cache line from the other threads.
    if level != log::max_level() {
        log::set_max_level(level);
    }
}

pub(super) fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    let text = text.unwrap_or("no message");
    PANIC_PLACE.take().map_or_else(|| text.to_owned(), |place| format!("{text} (at {place})"))
}
