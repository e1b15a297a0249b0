//! What the command does on Linux with glibc to spare itself start-up work and page faults. `build.rs` does its
//! share.
#![allow(unsafe_code, reason = "it names C symbols and calls `mallopt`")]

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};

use nix::libc;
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
    keep_freed_memory();
    crate::cli::main().into()
}

/// Each pass makes its tables anew. Left alone, `malloc` hands their pages back and faults them in again.
fn keep_freed_memory() {
    // SAFETY: it only sets two of the allocator's parameters, and no other thread exists yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
    }
}

/// The progress bar calls it, and nothing else would need the system's maths library loaded.
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
