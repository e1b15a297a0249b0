//! Runs a batch's jobs on several threads.

use std::cmp::Reverse;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

use super::job::{Extras, Job};
use super::plan::Plan;
use super::{Failure, interrupts, logger};

/// That of a usual main thread, so that a pass which works on one file works in a batch.
const STACK_BYTES: usize = 8 << 20;

/// Returns the extras of the jobs, in their order, and whether all succeeded.
pub fn run(
    plan: &Plan,
    threads: Option<NonZeroUsize>,
    run_job: impl Fn(&Job) -> (Extras, Result<(), Failure>) + Sync,
) -> (Extras, Result<(), Failure>) {
    plan.faults.iter().for_each(logger::error);
    // Largest first, so that no core is left alone with a large module at the end.
    let mut queue: Vec<usize> = (0..plan.jobs.len()).collect();
    queue.sort_by_key(|&number| Reverse(plan.jobs[number].1));

    let threads = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    interrupts::share_between_threads();
    let progress = progress_bar(queue.len());
    let (next, failures, results) = (AtomicUsize::new(0), AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        while let Some(&number) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            let ((extras, result), lines) = logger::capture(|| run_job(&plan.jobs[number].0));
            failures.fetch_add(usize::from(result.is_err()), Ordering::Relaxed);
            if !(lines.is_empty() && extras.rules.is_empty() && extras.reports.is_empty()) {
                results.lock().unwrap_or_else(PoisonError::into_inner).push((number, lines, extras));
            }
            progress.iter().for_each(|bar| bar.inc(1));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(queue.len()) {
            // With fewer threads than asked for, the work still gets done.
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_err() {
                break;
            }
        }
        work();
    });
    progress.iter().for_each(ProgressBar::finish_and_clear);

    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_unstable_by_key(|&(number, ..)| number);
    let mut all = Extras::default();
    for (_, lines, extras) in results {
        logger::emit(&lines);
        all.append(extras);
    }
    let inputs = plan.jobs.len() + plan.faults.len();
    match failures.into_inner() + plan.faults.len() {
        0 => (all, Ok(())),
        _ if inputs == 1 && plan.jobs.iter().all(|(job, _)| job.output.is_none()) => {
            (all, Err(Failure::Work))
        }
        failed => (all, Err(Failure::report(format_args!("{failed} of {inputs} inputs failed")))),
    }
}

fn progress_bar(jobs: usize) -> Option<ProgressBar> {
    let style =
        || ProgressStyle::with_template("{wide_bar} {pos}/{len} modules").expect("the template is valid");
    (io::stderr().is_terminal() && log::log_enabled!(log::Level::Warn))
        .then(|| ProgressBar::new(jobs as u64).with_style(style()))
}
