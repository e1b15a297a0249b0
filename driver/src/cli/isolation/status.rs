//! What a process is doing, in a form that outlasts its crash and that a signal handler can read.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU8, AtomicU64, AtomicUsize};

use nix::sys::signal::Signal;
use spvforge::PassRun;

use super::Death;

pub const TICKS_PER_SECOND: u64 = 10;
const LABEL_BYTES: usize = 200;

/// All zeros is a process with no job.
#[repr(C, align(64))]
pub struct Status {
    /// One more than its number.
    pub job: AtomicUsize,
    /// The CPU time of the job's passes.
    pub ticks: AtomicU64,
    /// The one that ended the process.
    pub signal: AtomicI32,
    step: AtomicU64,
    /// 0 between passes.
    label_length: AtomicUsize,
    label: [AtomicU8; LABEL_BYTES],
}

impl Status {
    pub const fn new() -> Self {
        Self {
            job: AtomicUsize::new(0),
            ticks: AtomicU64::new(0),
            signal: AtomicI32::new(0),
            step: AtomicU64::new(0),
            label_length: AtomicUsize::new(0),
            label: [const { AtomicU8::new(0) }; LABEL_BYTES],
        }
    }

    pub fn start(&self, job: Option<usize>) {
        self.job.store(job.map_or(0, |number| number + 1), Relaxed);
        self.ticks.store(0, Relaxed);
        self.signal.store(0, Relaxed);
        self.leave();
    }

    pub fn enter(&self, run: PassRun<'_>) {
        self.label.iter().zip(run.pass.bytes()).for_each(|(slot, byte)| slot.store(byte, Relaxed));
        self.step.store(run.step, Relaxed);
        self.label_length.store(run.pass.len().min(LABEL_BYTES), Relaxed);
    }

    pub fn leave(&self) {
        self.label_length.store(0, Relaxed);
    }

    pub fn is_in_pass(&self) -> bool {
        self.label_length.load(Relaxed) != 0
    }

    /// It changes as long as a pass gets on.
    pub fn position(&self) -> (usize, u64, u64) {
        (self.job.load(Relaxed), self.step.load(Relaxed), self.ticks.load(Relaxed))
    }

    /// Names of passes are ASCII.
    fn label(&self) -> impl Iterator<Item = char> {
        self.label.iter().take(self.label_length.load(Relaxed)).map(|byte| byte.load(Relaxed).into())
    }

    pub fn death(&self) -> Death {
        let pass = self.is_in_pass().then(|| (self.label().collect(), self.step.load(Relaxed)));
        Death { message: self.to_string(), pass }
    }
}

/// Says how the process ended. It allocates nothing.
impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_in_pass() {
            f.write_str("pass `")?;
            self.label().try_for_each(|letter| fmt::Write::write_char(f, letter))?;
            write!(f, "`, at step {}, ", self.step.load(Relaxed))?;
        } else {
            f.write_str("spvforge ")?;
        }
        match Signal::try_from(self.signal.load(Relaxed)) {
            Ok(Signal::SIGPROF) => {
                write!(
                    f,
                    "ran past the --timeout of {} CPU-seconds",
                    self.ticks.load(Relaxed) / TICKS_PER_SECOND
                )
            }
            Ok(Signal::SIGALRM) => f.write_str("stood still for ten times the --timeout"),
            Ok(signal @ (Signal::SIGABRT | Signal::SIGKILL)) => {
                write!(f, "ran out of memory, or was aborted ({})", signal.as_str())
            }
            Ok(signal) => write!(f, "crashed ({})", signal.as_str()),
            Err(_) => f.write_str("ended the process"),
        }
    }
}
