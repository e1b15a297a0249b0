//! Runs a vendor's file tests. `tests/filetest` builds and starts it.

use std::process::ExitCode;

use anyhow::{Result, bail};
use libtest_mimic::Arguments;

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((folder, flags)) = arguments.split_first().filter(|(folder, _)| !folder.starts_with('-')) else {
        bail!("usage: tests/filetest FOLDER [SPVFORGE'S FLAGS, such as --plugin-dir DROP]");
    };
    let trials = spvforge_tests::file_tests(folder.as_ref(), flags)?;
    Ok(libtest_mimic::run(&Arguments::default(), trials).exit_code())
}
