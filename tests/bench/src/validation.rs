//! `--validate` beside `spirv-val`, and what validation adds to `-O2`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cost::{self, khronos, spvforge};
use crate::speed::files_below;

/// The ways to run it take turns, so that a busy spell slows them all.
const TURNS: usize = 15;

pub fn measure(folder: &Path, scratch: &Path) -> Result<()> {
    let (inputs, outputs) = (scratch.join("valid"), scratch.join("validated"));
    fs::create_dir_all(&inputs)?;
    let (mut count, mut theirs) = (0, 0.0);
    for module in files_below(folder, &["spv"])? {
        if let Ok(seconds) = cost::seconds(khronos("spirv-val").arg(&module)) {
            fs::copy(&module, inputs.join(format!("{count}.spv")))?;
            (count, theirs) = (count + 1, theirs + seconds.cpu);
        }
    }
    ensure!(count > 0, "{} has no .spv file that spirv-val takes", folder.display());

    let batch = |flags: &[&str]| {
        let mut command = spvforge();
        command.arg("-j1").arg(&inputs).args(flags);
        command
    };
    let optimise = |flags: &[&str]| {
        let seconds = cost::run_once(batch(flags).arg("-O2").arg("--out-dir").arg(&outputs))?;
        anyhow::Ok(fs::remove_dir_all(&outputs).map(|()| seconds.cpu)?)
    };
    let alone = |mut command: Command| cost::run_once(&mut command).map(|seconds| seconds.cpu);
    let mut turns = [[0.0; 3]; TURNS];
    for turn in &mut turns {
        *turn = [alone(batch(&["--validate"]))?, optimise(&[])?, optimise(&["--skip-validation"])?];
    }
    let ours = cost::median(turns.map(|[validating, ..]| validating));
    let added = cost::median(turns.map(|[_, with, without]| with / without)) - 1.0;
    println!("| Measure | spvforge | spirv-val | Ratio |\n|---|--:|--:|--:|");
    println!(
        "| Validating {count} modules (ms) | {:.1} | {:.1} | {:.3} |\n",
        ours * 1e3,
        theirs * 1e3,
        ours / theirs
    );
    println!("Validation adds {:.1}% to a batch at -O2.", added * 100.0);
    Ok(())
}
