//! How a batch uses a second core, and how its memory follows the number of files.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{fmt, fs};

use anyhow::{Result, ensure};
use nix::sys::resource::UsageWho;

use crate::cost::{self, Seconds, spvforge};

/// The ways to run it take turns, so that a busy spell slows them all.
const TURNS: usize = 15;
const COPIES: usize = 10;

pub struct Batch {
    /// Seconds, on one thread.
    pub cpu: f64,
    speed_up: f64,
    /// Of two processes that each run the whole batch: all that the second core has to give.
    best_speed_up: f64,
    /// With each module once, and `COPIES` times.
    mebibytes: [f64; 2],
}

pub fn measure(modules: &[&Path], scratch: &Path) -> Result<Batch> {
    let (many, outputs) = (scratch.join("batch"), scratch.join("outputs"));
    let inputs = many.join("0");
    for copy in (0..COPIES).map(|copy| many.join(copy.to_string())) {
        fs::create_dir_all(&copy)?;
        for (number, module) in modules.iter().enumerate() {
            fs::copy(module, copy.join(format!("{number}.spv")))?;
        }
    }
    let command = |inputs: &Path, threads: &str, name: &str| {
        let mut command = spvforge();
        command.args(["-O2", threads]).arg(inputs).arg("--out-dir").arg(outputs.join(name));
        command
    };
    let mut ways = [
        vec![command(&inputs, "-j1", "one")],
        vec![command(&inputs, "-j2", "two")],
        vec![command(&inputs, "-j1", "left"), command(&inputs, "-j1", "right")],
    ];
    let mut turns = [[Seconds::ENDLESS; 3]; TURNS];
    for (seconds, way) in turns.iter_mut().flat_map(|turn| turn.iter_mut().zip(0..)) {
        *seconds = cost::once(UsageWho::RUSAGE_CHILDREN, || run_together(&mut ways[way]))?;
        fs::remove_dir_all(&outputs)?;
    }
    let peak = |inputs: &Path| anyhow::Ok(cost::peak_kibibytes(&command(inputs, "-j1", "peak"))? / 1024.0);
    Ok(Batch {
        cpu: cost::median(turns.map(|[one, ..]| one.cpu)),
        speed_up: cost::median(turns.map(|[one, two, _]| one.wall / two.wall)),
        best_speed_up: cost::median(turns.map(|[one, _, pair]| 2.0 * one.wall / pair.wall)),
        mebibytes: [peak(&inputs)?, peak(&many)?],
    })
}

fn run_together(commands: &mut [Command]) -> Result<()> {
    let children = commands.iter_mut().map(|command| command.stderr(Stdio::null()).spawn());
    for mut child in children.collect::<Result<Vec<Child>, _>>()? {
        ensure!(child.wait()?.success(), "the batch failed");
    }
    Ok(())
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { speed_up, best_speed_up, mebibytes: [few, many], .. } = self;
        writeln!(f, "The batch is {speed_up:.2} times as fast on two threads as on one.")?;
        writeln!(f, "Two separate processes get {best_speed_up:.2} times as much done as one.")?;
        write!(f, "Its peak memory is {few:.1} MiB, and {many:.1} MiB with {COPIES} times the files.")
    }
}
