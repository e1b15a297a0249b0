//! Everything that goes to standard error.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::AnsiColor;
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
            Level::Error => coloured("error", AnsiColor::Red),
            Level::Warn => coloured("warning", AnsiColor::Yellow),
            Level::Info => coloured("info", AnsiColor::Green),
            Level::Debug => coloured("debug", AnsiColor::Blue),
            Level::Trace => coloured("trace", AnsiColor::Magenta),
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
    emit(&format!("{}: {message}\n", coloured("error", AnsiColor::Red)));
}

/// Shown unless only errors are.
pub fn note(message: impl Display) {
    if log::log_enabled!(Level::Warn) {
        emit(&format!("{}: {message}\n", coloured("note", AnsiColor::Cyan)));
    }
}

fn coloured(word: &str, colour: AnsiColor) -> String {
    let style = colour.on_default().bold();
    match AutoStream::choice(&io::stderr()) {
        ColorChoice::Never => word.to_owned(),
        _ => format!("{style}{word}{style:#}"),
    }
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
