//! Worker processes that take a batch's jobs from a shared counter. One that dies is replaced.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{Pid, getpid, getppid};

use super::status::Status;
use super::{Jobs, Results, process};
use crate::cli::interrupts;

/// How long the parent waits for news.
const NAP_MILLISECONDS: u16 = 100;
/// A pass that waits takes no CPU time, so it is given ten times the timeout on the wall clock.
const NAPS_PER_SECOND_OF_TIMEOUT: u64 = 10 * 1000 / NAP_MILLISECONDS as u64;

struct Worker {
    id: Pid,
    status: &'static Status,
    pipe: PipeReader,
    /// Each result follows its job's number and its length.
    received: Vec<u8>,
    /// Where it was last seen, and for how many naps.
    still: ((usize, u64, u64), u64),
}

pub fn run(jobs: &Jobs<'_>) -> Results {
    let mask = SigSet::thread_get_mask().unwrap_or(SigSet::empty());
    // Ctrl-C ends this process only once no worker has a temporary file.
    let (mut results, started) = interrupts::defer(|| supervise(jobs, mask).unwrap_or_default());
    // There is something left only if no process can be started.
    let own = (started..jobs.count).map(|number| (number, (jobs.work)(number)));
    results.extend(own.filter(|(_, bytes)| !bytes.is_empty()).map(|(number, bytes)| (number, Ok(bytes))));
    results
}

/// With how many jobs were started. `mask` has the signals that whoever started us has blocked.
fn supervise(jobs: &Jobs<'_>, mask: SigSet) -> nix::Result<(Results, usize)> {
    let (next, statuses) = process::shared_memory(jobs.at_once.min(jobs.count))?;
    let start = |status| {
        (next.load(Relaxed) < jobs.count).then(|| Worker::start(jobs, next, status, mask).ok()).flatten()
    };
    // With fewer workers than asked for, the work still gets done.
    let (mut workers, mut results) = (Vec::from_iter(statuses.iter().map_while(start)), Results::new());
    while !workers.is_empty() {
        for index in wait(&mut workers, jobs.timeout).into_iter().rev() {
            if !workers[index].receive() {
                let status = workers.swap_remove(index).finish(&mut results);
                workers.extend(start(status));
            }
        }
        (jobs.progress)(next.load(Relaxed).min(jobs.count));
        if let Some(signal) =
            interrupts::SIGNALS.into_iter().find(|&signal| !mask.contains(signal) && process::is_due(signal))
        {
            next.store(jobs.count, Relaxed);
            workers.iter().for_each(|worker| _ = kill(worker.id, signal));
        }
    }
    Ok((results, next.load(Relaxed).min(jobs.count)))
}

/// Returns the workers that have written or ended.
fn wait(workers: &mut [Worker], timeout: u32) -> Vec<usize> {
    let mut pipes =
        Vec::from_iter(workers.iter().map(|worker| PollFd::new(worker.pipe.as_fd(), PollFlags::POLLIN)));
    let has_napped = poll(&mut pipes, NAP_MILLISECONDS) == Ok(0);
    let ready = Vec::from_iter((0..pipes.len()).filter(|&index| pipes[index].any().unwrap_or(true)));
    for worker in workers.iter_mut().filter(|_| has_napped && timeout != 0) {
        let position = worker.status.position();
        let is_still = worker.status.is_in_pass() && position == worker.still.0;
        worker.still = (position, if is_still { worker.still.1 + 1 } else { 0 });
        if worker.still.1 == u64::from(timeout) * NAPS_PER_SECOND_OF_TIMEOUT {
            worker.status.signal.store(Signal::SIGALRM as i32, Relaxed);
            let _ = kill(worker.id, Signal::SIGKILL);
        }
    }
    ready
}

impl Worker {
    fn start(jobs: &Jobs<'_>, next: &AtomicUsize, status: &'static Status, mask: SigSet) -> io::Result<Self> {
        let ((pipe, writer), parent) = (io::pipe()?, getpid());
        status.start(None);
        let id = process::spawn(move || {
            let _ = mask.thread_set_mask();
            process::install(status, jobs.timeout, None);
            serve(jobs, next, status, writer, parent);
        })?;
        Ok(Self { id, status, pipe, received: Vec::new(), still: Default::default() })
    }

    /// Returns false once it has ended.
    fn receive(&mut self) -> bool {
        let mut chunk = [0; 1 << 14];
        match self.pipe.read(&mut chunk) {
            Ok(length) => {
                self.received.extend_from_slice(&chunk[..length]);
                length != 0
            }
            Err(error) => error.kind() == io::ErrorKind::Interrupted,
        }
    }

    fn finish(self, results: &mut Results) -> &'static Status {
        if let Ok(WaitStatus::Signaled(_, signal, _)) = waitpid(self.id, None) {
            let _ = self.status.signal.compare_exchange(0, signal as i32, Relaxed, Relaxed);
        }
        let mut rest = &self.received[..];
        while let Some((number, bytes)) = split_result(&mut rest) {
            results.push((number, Ok(bytes.to_vec())));
        }
        results.extend(
            self.status.job.load(Relaxed).checked_sub(1).map(|number| (number, Err(self.status.death()))),
        );
        self.status
    }
}

fn serve(jobs: &Jobs<'_>, next: &AtomicUsize, status: &Status, mut pipe: PipeWriter, parent: Pid) {
    while getppid() == parent {
        let Some(number) = Some(next.fetch_add(1, Relaxed)).filter(|&number| number < jobs.count) else {
            break;
        };
        status.start(Some(number));
        let bytes = (jobs.work)(number);
        if !bytes.is_empty()
            && pipe
                .write_all(&[&number.to_ne_bytes()[..], &bytes.len().to_ne_bytes(), &bytes].concat())
                .is_err()
        {
            return;
        }
    }
    status.start(None);
}

fn split_result<'a>(received: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let mut word = || Some(usize::from_ne_bytes(received.split_off(..size_of::<usize>())?.try_into().ok()?));
    let (number, length) = (word()?, word()?);
    Some((number, received.split_off(..length)?))
}
