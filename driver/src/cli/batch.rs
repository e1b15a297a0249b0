//! Runs a batch's jobs on several cores, and puts together what they have to say.

use std::cmp::Reverse;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

use super::isolation::{self, Jobs};
use super::job::{Context, Extras, Job};
use super::plan::Plan;
use super::{Failure, logger};

/// Returns the extras of the jobs, in their order, and whether all succeeded.
pub fn run(
    plan: &Plan,
    context: &Context<'_>,
    run_job: impl Fn(&Job) -> Extras + Sync,
) -> (Extras, Result<(), Failure>) {
    plan.faults.iter().for_each(logger::error);
    let mut all = Extras::default();
    for (lines, extras) in run_apart(&plan.jobs, context, run_job) {
        logger::emit(&lines);
        all.append(extras);
    }
    let inputs = plan.jobs.len() + plan.faults.len();
    match all.failures.len() + plan.faults.len() {
        0 => (all, Ok(())),
        _ if inputs == 1 && plan.jobs.iter().all(|(job, _)| job.output.is_none()) => {
            (all, Err(Failure::Work))
        }
        failed => (all, Err(Failure::report(format_args!("{failed} of {inputs} inputs failed")))),
    }
}

/// Each job comes with its input's size. Returns the messages and the extras of those that have any, in their order.
pub fn run_apart(
    jobs: &[(Job, u64)],
    context: &Context<'_>,
    run_job: impl Fn(&Job) -> Extras + Sync,
) -> Vec<(String, Extras)> {
    // Largest first, so that no core is left alone with a large module at the end.
    let mut queue: Vec<usize> = (0..jobs.len()).collect();
    queue.sort_by_key(|&number| Reverse(jobs[number].1));
    let bar = progress_bar(queue.len());
    let work = |place: usize| match logger::capture(|| run_job(&jobs[queue[place]].0)) {
        (extras, lines) if lines.is_empty() && extras == Extras::default() => Vec::new(),
        (extras, lines) => serde_json::to_vec(&(lines, extras)).expect("it has only texts and numbers"),
    };
    let mut results = isolation::run(&Jobs {
        count: queue.len(),
        at_once: context
            .at_once
            .or_else(|| thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get),
        timeout: context.timeout,
        work: &work,
        progress: &|started| bar.iter().for_each(|bar| bar.set_position(started as u64)),
    });
    bar.iter().for_each(ProgressBar::finish_and_clear);
    results.sort_by_key(|&(place, _)| queue[place]);
    let unpack = |(place, result): (usize, Result<Vec<u8>, _>)| {
        // A pass that has overwritten its process's memory may garble what that sends.
        let garbled =
            |_| isolation::Death { message: "its process sent a garbled result".to_owned(), pass: None };
        result.and_then(|bytes| serde_json::from_slice(&bytes).map_err(garbled)).unwrap_or_else(|death| {
            let (extras, lines) = logger::capture(|| jobs[queue[place]].0.died(context, death));
            (lines, extras)
        })
    };
    results.into_iter().map(unpack).collect()
}

fn progress_bar(jobs: usize) -> Option<ProgressBar> {
    let style =
        || ProgressStyle::with_template("{wide_bar} {pos}/{len} modules").expect("the template is valid");
    (io::stderr().is_terminal() && log::log_enabled!(log::Level::Warn))
        .then(|| ProgressBar::new(jobs as u64).with_style(style()))
}
