//! `log/1`. A record's target is the `plugin/pass` that the thread is running.

use std::cell::RefCell;
use std::panic::catch_unwind;

use log::Level;
use spvforge_abi::{LogTable, Str};

pub(super) static TABLE: LogTable = LogTable { max_level, write };

thread_local! {
    static RUNNING: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(super) fn within<T>(label: &str, run: impl FnOnce() -> T) -> T {
    RUNNING.with_borrow_mut(|running| label.clone_into(running));
    let result = run();
    RUNNING.with_borrow_mut(String::clear);
    result
}

/// The `plugin/pass` that this thread is running, for a logger to put before a record.
///
/// A shared library's records have it as their target too, but those of a plugin that is linked in do not.
pub fn running_pass() -> Option<String> {
    Some(RUNNING.with_borrow(String::clone)).filter(|label| !label.is_empty())
}

extern "C" fn max_level() -> u32 {
    log::max_level() as u32
}

unsafe extern "C" fn write(level: u32, message: Str) {
    let level = Level::iter().nth(level.saturating_sub(1) as usize).unwrap_or(Level::Trace);
    // SAFETY: the plugin lends the message for the call.
    let message = unsafe { message.to_text() };
    // A logger that panics must not unwind into the plugin.
    let _ =
        catch_unwind(|| log::log!(target: running_pass().as_deref().unwrap_or("plugin"), level, "{message}"));
}
