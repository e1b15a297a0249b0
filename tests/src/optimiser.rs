//! Runs the optimiser under test.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::{self, Finished};
use crate::target_folder;

/// `SPVFORGE_BINARY` if that is set, else the `spvforge` built with the running test.
pub fn binary() -> PathBuf {
    match env::var_os("SPVFORGE_BINARY") {
        Some(path) => path.into(),
        None => target_folder().join("spvforge"),
    }
}

/// A command for [`binary`] that the user's own plugins cannot affect.
pub fn spvforge() -> Command {
    let mut command = Command::new(binary());
    command.env_remove("SPVFORGE_PLUGIN_PATH");
    command
}

/// Runs `spvforge FLAGS --verify-each INPUT -o OUTPUT`.
pub fn optimise(flags: &[impl AsRef<OsStr>], input: &Path, output: &Path) -> Result<Finished> {
    let mut command = spvforge();
    command.args(flags);
    if flags.iter().all(|flag| flag.as_ref() != "--verify-each") {
        command.arg("--verify-each");
    }
    process::run(command.arg(input).arg("-o").arg(output))
}
