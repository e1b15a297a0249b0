//! Two C symbols that together spare a run on a small module a tenth of its time. `build.rs` does its share.
#![allow(unsafe_code, reason = "naming a symbol is unsafe; the code is not")]

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};

use nix::sys::signal::{SigSet, Signal};

/// Rust's own start-up reads `/proc/self/maps`, only to word a stack overflow. This does the rest of it.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // A write to a closed pipe then fails instead of ending the process.
    let _ = SigSet::from(Signal::SIGPIPE).thread_block();
    // An output must not take the place of a standard stream that was closed.
    while let Some(filler) = File::open("/dev/null").ok().filter(|file| file.as_raw_fd() <= 2) {
        let _ = filler.into_raw_fd();
    }
    crate::cli::main().into()
}

/// The progress bar calls it, and nothing else would need the system's maths library loaded.
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
