//! Runs a batch's jobs on several threads.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use spvforge::{Pipeline, Settings};

use super::plan::Plan;
use super::{Failure, logger};

/// That of a usual main thread, so that a pass which works on one file works in a batch.
const STACK_BYTES: usize = 8 << 20;

pub fn run(
    plan: &Plan,
    threads: Option<NonZeroUsize>,
    pipeline: &Pipeline,
    settings: &Settings,
) -> Result<(), Failure> {
    plan.faults.iter().for_each(logger::error);
    // Largest first, so that no core is left alone with a large module at the end.
    let mut queue: Vec<usize> = (0..plan.jobs.len()).collect();
    queue.sort_by_key(|&number| Reverse(plan.jobs[number].1));

    let (next, failures, messages) = (AtomicUsize::new(0), AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let Some(&number) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            let (result, lines) = logger::capture(|| plan.jobs[number].0.run_in_batch(pipeline, settings));
            failures.fetch_add(usize::from(result.is_err()), Ordering::Relaxed);
            if !lines.is_empty() {
                messages.lock().unwrap_or_else(PoisonError::into_inner).push((number, lines));
            }
        }
    };
    let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    thread::scope(|scope| {
        for _ in 1..threads.min(queue.len()) {
            // With fewer threads than asked for, the work still gets done.
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_err() {
                break;
            }
        }
        work();
    });

    let mut messages = messages.into_inner().unwrap_or_else(PoisonError::into_inner);
    messages.sort_unstable();
    messages.iter().for_each(|(_, lines)| logger::emit(lines));
    match failures.into_inner() + plan.faults.len() {
        0 => Ok(()),
        failed => {
            logger::error(format_args!("{failed} of {} inputs failed", plan.jobs.len() + plan.faults.len()));
            Err(Failure::Work)
        }
    }
}
