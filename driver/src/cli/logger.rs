//! Everything that goes to standard error.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};

use log::{Level, LevelFilter, Log, Metadata, Record};

thread_local! {
    /// The input that this thread is working on.
    static FILE: RefCell<Option<String>> = const { RefCell::new(None) };
    /// Holds lines back during [`capture`].
    static CAPTURED: RefCell<Option<String>> = const { RefCell::new(None) };
}

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        let level = match record.level() {
            Level::Error => "error",
            Level::Warn => "warning",
            Level::Info => "info",
            Level::Debug => "debug",
            Level::Trace => "trace",
        };
        let file = FILE.with_borrow(|file| file.as_ref().map(|file| format!("{file}: "))).unwrap_or_default();
        let pass = spvforge::running_pass().map(|pass| format!("{pass}: ")).unwrap_or_default();
        emit(&format!("{level}: {file}{pass}{}\n", record.args()));
    }

    fn flush(&self) {}
}

pub fn install(level: LevelFilter) {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(level);
    }
    // A panic during a module's run comes back as that module's error; only its place is added here.
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match FILE.with_borrow(Option::is_some) {
        true => log::info!("{panic}"),
        false => default_hook(panic),
    }));
}

pub fn error(message: impl Display) {
    emit(&format!("error: {message}\n"));
}

/// Writes whole lines. With standard error gone there is nobody to tell, so failures are dropped.
pub fn emit(lines: &str) {
    CAPTURED.with_borrow_mut(|captured| match captured {
        Some(captured) => captured.push_str(lines),
        None => drop(io::stderr().write_all(lines.as_bytes())),
    });
}

/// Names the file in each record that `work` logs.
pub fn about_file<T>(name: &str, work: impl FnOnce() -> T) -> T {
    FILE.set(Some(name.to_owned()));
    let result = work();
    FILE.set(None);
    result
}

/// Returns what `work` would have written, for [`emit`] to write later.
pub fn capture<T>(work: impl FnOnce() -> T) -> (T, String) {
    CAPTURED.set(Some(String::new()));
    let result = work();
    (result, CAPTURED.take().unwrap_or_default())
}
