//! Keeps a pass that crashes or hangs from taking more than its module with it.

#[cfg(unix)]
mod pool;
#[cfg(unix)]
mod process;
#[cfg(unix)]
mod status;
#[cfg(not(unix))]
mod threads;

#[cfg(unix)]
pub use self::{
    pool::run,
    process::{enter_pass, guard, leave_pass},
};
#[cfg(not(unix))]
pub use threads::{enter_pass, guard, leave_pass, run};

/// How a job ended that gave no result.
pub struct Death {
    pub message: String,
    /// The `plugin/pass` that was running, and its step.
    pub pass: Option<(String, u64)>,
}

/// The jobs of a batch.
pub struct Jobs<'a> {
    pub count: usize,
    pub at_once: usize,
    /// The CPU-seconds that one job's passes may take; 0 for any number.
    pub timeout: u32,
    /// Runs the job of that number. An empty result is not passed on.
    pub work: &'a (dyn Fn(usize) -> Vec<u8> + Sync),
    /// Hears how many have been started.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// Each with its job's number, in no order.
pub type Results = Vec<(usize, Result<Vec<u8>, Death>)>;
