//! Makes a test of every file below this folder, named by its path.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use libtest_mimic::{Arguments, Trial};
use spvforge_tests::{Scratch, filetest};

fn main() -> Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests");
    let mut files = Vec::new();
    collect(&root, &mut files)?;
    ensure!(!files.is_empty(), "there are no tests in {}", root.display());
    files.sort();

    let mut trials = Vec::new();
    for file in files {
        let name = file.strip_prefix(&root)?.display().to_string();
        trials.push(Trial::test(name.clone(), move || {
            Scratch::with(&format!("filetests/{name}"), |scratch| filetest::run(&file, scratch))
                .map_err(|error| format!("{error:#}").into())
        }));
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

/// A file of an unknown kind is collected too, so that it fails instead of being overlooked.
fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_dir() {
            collect(&path, files)?;
        } else if !(name.starts_with('.') || name.ends_with(".rs") || name.ends_with(".md")) {
            files.push(path);
        }
    }
    Ok(())
}
