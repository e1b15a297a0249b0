//! What running a program costs.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// Each figure is the least of this many runs.
const RUNS: usize = 3;

/// Where the pinned tools and their libraries are.
pub fn tools() -> PathBuf {
    env::var_os("SPV_TOOLS").expect("tests/benchmark sets it").into()
}

/// The pinned one, whatever else is on the path.
pub fn khronos(tool: &str) -> Command {
    Command::new(tools().join("bin").join(tool))
}

/// The one that was built with this program.
pub fn spvforge() -> Command {
    Command::new(env::current_exe().expect("a running program has a path").with_file_name("spvforge"))
}

#[derive(Clone, Copy)]
pub struct Seconds {
    /// User and system.
    pub cpu: f64,
    pub wall: f64,
}

impl Seconds {
    pub const ENDLESS: Self = Self { cpu: f64::INFINITY, wall: f64::INFINITY };

    pub fn min(self, other: Self) -> Self {
        Self { cpu: self.cpu.min(other.cpu), wall: self.wall.min(other.wall) }
    }
}

pub fn once(who: UsageWho, work: impl FnOnce() -> Result<()>) -> Result<Seconds> {
    let spent = || {
        getrusage(who).map(|usage| (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let (before, start) = (spent()?, Instant::now());
    work()?;
    Ok(Seconds { wall: start.elapsed().as_secs_f64(), cpu: spent()? - before })
}

pub fn timed(who: UsageWho, mut work: impl FnMut() -> Result<()>) -> Result<Seconds> {
    (0..RUNS).try_fold(Seconds::ENDLESS, |least, _| Ok(least.min(once(who, &mut work)?)))
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.stdin(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

pub fn run_once(command: &mut Command) -> Result<Seconds> {
    once(UsageWho::RUSAGE_CHILDREN, || run(command))
}

pub fn seconds(command: &mut Command) -> Result<Seconds> {
    timed(UsageWho::RUSAGE_CHILDREN, || run(command))
}

/// Through GNU time, because Linux counts the parent's memory in a child's peak.
pub fn peak_kibibytes(command: &Command) -> Result<f64> {
    let mut time = Command::new("time");
    let output = time.arg("--format=%M").arg(command.get_program()).args(command.get_args()).output();
    let report = String::from_utf8(output.context("cannot run GNU time")?.stderr)?;
    Ok(report.lines().last().context("GNU time said nothing")?.parse()?)
}

pub fn median<const N: usize>(mut figures: [f64; N]) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[N / 2]
}
