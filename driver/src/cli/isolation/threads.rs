//! Without `fork` the jobs share one process, so a crash ends them all.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use spvforge::PassRun;

use super::{Jobs, Results};

/// That of a usual main thread, so that a pass which works on one file works in a batch.
const STACK_BYTES: usize = 8 << 20;

pub fn guard(_name: &str, _timeout: u32) {}

pub fn enter_pass(_run: PassRun<'_>) {}

pub fn leave_pass() {}

pub fn run(&Jobs { count, at_once, work, progress, timeout: _timeout }: &Jobs<'_>) -> Results {
    let next = AtomicUsize::new(0);
    let serve = || -> Results {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&number| number < count);
        let results = numbers.inspect(|&number| progress(number)).map(|number| (number, work(number)));
        results.filter(|(_, bytes)| !bytes.is_empty()).map(|(number, bytes)| (number, Ok(bytes))).collect()
    };
    thread::scope(|scope| {
        // With fewer threads than asked for, the work still gets done.
        let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve).ok();
        let others = Vec::from_iter((1..at_once.min(count)).map_while(spawn));
        let mut results = serve();
        results.extend(others.into_iter().flat_map(|other| other.join().expect("a job catches its panics")));
        results
    })
}
