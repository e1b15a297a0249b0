//! Signal handlers, `fork` and shared memory: the command's only `unsafe` code.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nix::libc;
use nix::sys::mman::{MapFlags, ProtFlags, mmap_anonymous};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction};
use nix::unistd::{ForkResult, Pid, getpid};
use spvforge::PassRun;

use super::status::{Status, TICKS_PER_SECOND};

const CRASHES: [Signal; 6] =
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGILL, Signal::SIGFPE, Signal::SIGABRT, Signal::SIGTRAP];

struct Guard {
    status: &'static Status,
    /// A pass may start processes of its own, which inherit the handlers.
    owner: Pid,
    most_ticks: u64,
    /// What goes before the message, if no other process will tell of the end.
    heading: Option<String>,
}

static GUARD: OnceLock<Guard> = OnceLock::new();

/// From here on a crash or the timeout ends this process with a message about `name`, and status 1.
pub fn guard(name: &str, timeout: u32) {
    static OWN: Status = Status::new();
    install(&OWN, timeout, Some(format!("error: {name}: ")));
}

pub fn enter_pass(run: PassRun<'_>) {
    GUARD.get().inspect(|guard| guard.status.enter(run));
}

pub fn leave_pass() {
    GUARD.get().inspect(|guard| guard.status.leave());
}

pub(super) fn install(status: &'static Status, timeout: u32, heading: Option<String>) {
    let _ = GUARD.set(Guard {
        status,
        owner: getpid(),
        most_ticks: u64::from(timeout) * TICKS_PER_SECOND,
        heading,
    });
    // Rust gives the main thread a second stack, on which an overflow of the first can be told of.
    let action =
        |flags| SigAction::new(SigHandler::Handler(handle), flags | SaFlags::SA_ONSTACK, SigSet::empty());
    let tick = libc::timeval { tv_sec: 0, tv_usec: (1_000_000 / TICKS_PER_SECOND) as _ };
    // SAFETY: the handler uses only atomics and calls that are safe in one. The timer's description outlives the call.
    unsafe {
        CRASHES.into_iter().for_each(|signal| _ = sigaction(signal, &action(SaFlags::SA_RESETHAND)));
        if timeout != 0 && sigaction(Signal::SIGPROF, &action(SaFlags::SA_RESTART)).is_ok() {
            let timer = libc::itimerval { it_interval: tick, it_value: tick };
            libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut());
        }
    }
}

extern "C" fn handle(signal: c_int) {
    let Some(Guard { status, most_ticks, heading, .. }) = GUARD.get().filter(|guard| guard.owner == getpid())
    else {
        // The default action is back in place.
        Signal::try_from(signal).into_iter().for_each(|signal| _ = raise(signal));
        return;
    };
    if signal == libc::SIGPROF && (!status.is_in_pass() || status.ticks.fetch_add(1, Relaxed) < *most_ticks) {
        return;
    }
    status.signal.store(signal, Relaxed);
    if let Some(heading) = heading {
        let mut line = io::Cursor::new([0; 512]);
        let _ = writeln!(line, "{status}");
        for part in [heading.as_bytes(), &line.get_ref()[..line.position() as usize]] {
            let _ = nix::unistd::write(io::stderr(), part);
        }
    }
    // SAFETY: it ends the process at once, and runs none of its code.
    unsafe { libc::_exit(1) }
}

/// Whether the signal is waiting to be let through, and would then not be ignored.
pub(super) fn is_due(signal: Signal) -> bool {
    // SAFETY: both are plain data, which the calls fill in.
    unsafe {
        let (mut pending, mut action): (libc::sigset_t, libc::sigaction) = std::mem::zeroed();
        libc::sigpending(&mut pending) == 0
            && libc::sigismember(&pending, signal as c_int) == 1
            && libc::sigaction(signal as c_int, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction != libc::SIG_IGN
    }
}

/// A counter and statuses that this process shares with those that it starts from now on.
pub(super) fn shared_memory(statuses: usize) -> nix::Result<(&'static AtomicUsize, &'static [Status])> {
    let bytes = NonZeroUsize::MIN.saturating_add((statuses + 1) * size_of::<Status>());
    // SAFETY: the mapping is new, aligned to a page, and never unmapped. It is all zeros, which atomics may be.
    unsafe {
        let start =
            mmap_anonymous(None, bytes, ProtFlags::PROT_READ | ProtFlags::PROT_WRITE, MapFlags::MAP_SHARED)?;
        let all = std::slice::from_raw_parts(start.cast::<Status>().as_ptr(), statuses + 1);
        Ok((&all[0].job, &all[1..]))
    }
}

/// Runs `work` in a copy of this process.
pub(super) fn spawn(work: impl FnOnce()) -> nix::Result<Pid> {
    // SAFETY: the command starts no thread, so no lock is held that the copy could not release.
    match unsafe { nix::unistd::fork() }? {
        ForkResult::Parent { child } => Ok(child),
        ForkResult::Child => {
            // Such a signal waits while an output is half written.
            #[cfg(target_os = "linux")]
            let _ = nix::sys::prctl::set_pdeathsig(Signal::SIGTERM);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
            std::process::exit(outcome.map_or(1, |()| 0))
        }
    }
}
