//! Runs every file below this folder as a test.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use libtest_mimic::Arguments;

fn main() -> Result<ExitCode> {
    let trials = spvforge_tests::file_tests(&Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests"), &[])?;
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
