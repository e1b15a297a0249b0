//! Puts off Ctrl-C and its kin while a temporary file exists. No handler is installed, so each signal still
//! does what whoever started us has chosen, and the exit status tells of it.

#[cfg(unix)]
use nix::sys::signal::{SigSet, SigmaskHow, Signal};

#[cfg(unix)]
pub const SIGNALS: [Signal; 5] =
    [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGXFSZ];

#[cfg(unix)]
pub fn defer<T>(work: impl FnOnce() -> T) -> T {
    let before = SigSet::from_iter(SIGNALS).thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = work();
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}

#[cfg(not(unix))]
pub fn defer<T>(work: impl FnOnce() -> T) -> T {
    work()
}
