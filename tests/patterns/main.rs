//! Runs the `.spvasm` file tests with no tool but spvforge.

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/filetests");
    libtest_mimic::run(&Arguments::from_args(), spvforge_tests::assembly_tests(&root).unwrap()).exit_code()
}
