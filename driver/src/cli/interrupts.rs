//! Puts off Ctrl-C and its kin while a temporary file exists. No handler is installed, so each signal still
//! does what whoever started us has chosen, and the exit status tells of it.

pub use platform::{defer, share_between_threads};

#[cfg(unix)]
mod platform {
    use std::sync::{PoisonError, RwLock};
    use std::thread;

    use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};

    /// Read by each thread that defers; written to let a signal through.
    static DEFERRING: RwLock<()> = RwLock::new(());

    fn signals() -> SigSet {
        SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGXFSZ])
    }

    pub fn defer<T>(work: impl FnOnce() -> T) -> T {
        let _deferring = DEFERRING.read().unwrap_or_else(PoisonError::into_inner);
        let before = signals().thread_swap_mask(SigmaskHow::SIG_BLOCK);
        let result = work();
        let _ = before.and_then(|mask| mask.thread_set_mask());
        result
    }

    /// Call it before starting threads: a signal goes to any thread that does not block it, so all must, and
    /// one more waits for it.
    pub fn share_between_threads() {
        let pass_on = || {
            while let Ok(signal) = signals().wait() {
                let _nobody_defers = DEFERRING.write();
                // This returns only if the signal is ignored.
                let _ = raise(signal).and(signals().thread_unblock()).and(signals().thread_block());
            }
        };
        if signals().thread_block().is_ok() && thread::Builder::new().spawn(pass_on).is_err() {
            let _ = signals().thread_unblock();
        }
    }
}

#[cfg(not(unix))]
mod platform {
    pub fn defer<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    pub fn share_between_threads() {}
}
