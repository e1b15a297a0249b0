//! The importer through the command. `tests/filetests/llvm/` has the tests of single modules.

mod bad_input;
mod files;
mod generated;
mod integers;
mod mangling;
mod rounding;
mod toolchain;

use std::path::PathBuf;

use anyhow::Result;
use spvforge_tests::process::{self, Finished};
use spvforge_tests::{Scratch, spvforge};

const LIBRARIES: [&str; 2] = ["15", "19"];
const TRIPLE: &str = "target triple = \"spir64\"\n";
const KERNEL: &str = "target triple = \"spir64\"
define spir_kernel void @k(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}
";

/// Runs the command in the scratch folder.
fn run(scratch: &Scratch, library: &str, arguments: &[&str]) -> Result<Finished> {
    // A backtrace takes a lock, which a fork must not inherit.
    let variables = [("SPVFORGE_LIBLLVM", library), ("RUST_BACKTRACE", "1")];
    process::run(spvforge().current_dir(scratch.folder()).envs(variables).args(arguments))
}

fn translate(scratch: &Scratch, library: &str, level: &str, source: impl AsRef<[u8]>) -> Result<PathBuf> {
    scratch.write("in.ll", source)?;
    run(scratch, library, &[level, "--verify-each", "in.ll", "-o", "out.spv"])?.success()?;
    Ok(scratch.path("out.spv"))
}

#[track_caller]
fn assert_refused(finished: &Finished, texts: &[&str]) {
    let Finished { status, stderr, .. } = finished;
    assert_eq!(status.code(), Some(1), "wanted {texts:?}: {stderr}");
    assert!(texts.iter().all(|text| stderr.contains(text)), "wanted {texts:?}: {stderr}");
    assert!(!stderr.contains("has a bug") && !stderr.contains("in time"), "{stderr}");
}
