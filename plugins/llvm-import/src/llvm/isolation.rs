//! Runs LLVM's reader in a child process.
//!
//! On damaged input LLVM exits, aborts, overflows the stack or asks for all memory, and no handler can make
//! it return. In a fork that costs one module, and the rest of a batch goes on. LLVM runs nowhere else, so
//! the child finds none of its locks taken. For the same reason only the child makes `anyhow` errors: they may
//! take the lock of the standard library's backtraces.

use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};

/// The pipe carries what the child printed, then its answer, the answer's length, and one of these.
const WORDS_END: &[u8; 8] = b"\0words\0\0";
const ERROR_END: &[u8; 8] = b"\0error\0\0";

/// Both limits are a hundred times what a sound module needs.
const BASE_SECONDS: usize = 60;
const INPUT_BYTES_FOR_EACH_SECOND: usize = 20_000;
const BASE_MEMORY: u64 = 1 << 30;
const MEMORY_FOR_EACH_INPUT_BYTE: u64 = 4000;

/// Held while a pipe's writing end is open here, so that no other child inherits it and delays the end of file.
static FORKING: Mutex<()> = Mutex::new(());

/// Returns what `work` returned, and what it wrote to the standard error. `advice` follows a crash.
pub fn isolated(
    input_size: usize,
    advice: &str,
    work: impl FnOnce() -> Result<Vec<u32>>,
) -> Result<(Vec<u32>, String), String> {
    let failed = |error: io::Error| format!("cannot run LLVM's reader in a process of its own: {error}");
    let (mut reader, child) = {
        let _forking = FORKING.lock().unwrap_or_else(PoisonError::into_inner);
        let (reader, writer) = io::pipe().map_err(failed)?;
        // SAFETY: the child only computes, allocates, which the C library keeps working after a fork, and
        // writes to the pipe. It never returns into the host.
        match unsafe { libc::fork() } {
            -1 => return Err(failed(io::Error::last_os_error())),
            0 => {
                drop(reader);
                serve(writer, input_size, work)
            }
            child => (reader, child),
        }
    };
    let mut output = Vec::new();
    let read = reader.read_to_end(&mut output);
    drop(reader);
    let status = wait(child);
    read.map_err(failed)?;

    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if let Some((printed, words)) = split_answer(&output, WORDS_END) {
        let word = |bytes: &[u8]| u32::from_ne_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
        return Ok((words.chunks_exact(4).map(word).collect(), text(printed)));
    }
    if let Some((_, message)) = split_answer(&output, ERROR_END) {
        return Err(text(message));
    }
    let cause = match status.and_then(|status| status.signal()) {
        Some(libc::SIGALRM) => "LLVM's reader did not finish in time".to_owned(),
        Some(signal) => format!("LLVM's reader died of signal {signal}"),
        None => "LLVM's reader gave up".to_owned(),
    };
    Err(format!("{cause}; the file is damaged or nests too deep\n{advice}\n{}", text(&output))
        .trim_end()
        .to_owned())
}

fn split_answer<'a>(output: &'a [u8], end: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let (rest, length) = output.strip_suffix(end)?.split_last_chunk()?;
    rest.split_at_checked(rest.len().checked_sub(usize::from_ne_bytes(*length))?)
}

/// `None` if the host has its children reaped in another way.
fn wait(child: libc::pid_t) -> Option<ExitStatus> {
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    while unsafe { libc::waitpid(child, &mut status, 0) } == -1 {
        if io::Error::last_os_error().kind() != io::ErrorKind::Interrupted {
            return None;
        }
    }
    Some(ExitStatus::from_raw(status))
}

fn serve(mut pipe: PipeWriter, input_size: usize, work: impl FnOnce() -> Result<Vec<u32>>) -> ! {
    confine(&pipe, input_size);
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(anyhow!("the importer has a bug: {}", message.unwrap_or("it panicked")))
    });
    let (mut answer, end): (Vec<u8>, _) = match result {
        Ok(words) => (words.iter().flat_map(|word| word.to_ne_bytes()).collect(), WORDS_END),
        Err(error) => (format!("{error:#}").into_bytes(), ERROR_END),
    };
    answer.extend(answer.len().to_ne_bytes());
    answer.extend(end);
    // If this fails nobody is listening.
    _ = pipe.write_all(&answer);
    leave()
}

/// Ends the child without the host's exit handlers, which would flush its buffers a second time.
fn leave() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(0) }
}

fn confine(pipe: &PipeWriter, input_size: usize) {
    extern "C" fn on_exit() {
        leave()
    }
    // SAFETY: these change only the child, and take no pointer but to what outlives the call.
    unsafe {
        libc::dup2(pipe.as_raw_fd(), libc::STDOUT_FILENO);
        libc::dup2(pipe.as_raw_fd(), libc::STDERR_FILENO);
        libc::atexit(on_exit);
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGALRM, libc::SIGINT, libc::SIGTERM]
        {
            libc::signal(signal, libc::SIG_DFL);
        }
        // A batch blocks Ctrl-C and its kin in every thread, and a fork inherits that.
        let mut no_signals = std::mem::zeroed();
        libc::sigemptyset(&mut no_signals);
        libc::sigprocmask(libc::SIG_SETMASK, &no_signals, std::ptr::null_mut());
        // A signal that is sent to the host alone must not leave the child behind.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::alarm((BASE_SECONDS + input_size / INPUT_BYTES_FOR_EACH_SECOND) as u32);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        if let Some(pages) = mapped_pages() {
            let mapped = pages * libc::sysconf(libc::_SC_PAGESIZE) as u64;
            let limit =
                (mapped + BASE_MEMORY + MEMORY_FOR_EACH_INPUT_BYTE * input_size as u64) as libc::rlim_t;
            libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: limit, rlim_max: limit });
        }
    }
}

fn mapped_pages() -> Option<u64> {
    std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()
}
