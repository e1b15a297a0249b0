//! Makes a test of every file below a folder, named by its path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use crate::{Scratch, filetest, optimise};

/// `flags` go before each test's own.
pub fn file_tests(root: &Path, flags: &[String]) -> Result<Vec<Trial>> {
    let flags = flags.to_vec();
    trials(
        root,
        "filetests",
        |_| true,
        move |file, scratch| {
            filetest::run_with(file, scratch, |own, input, output| {
                optimise(&[&flags[..], own].concat(), input, output)
            })?;
            filetest::run_alone(file, scratch, &flags)
        },
    )
}

/// The part of the file tests that needs no tool but spvforge.
pub fn assembly_tests(root: &Path) -> Result<Vec<Trial>> {
    trials(
        root,
        "patterns",
        |file| filetest::has_extension(file, "spvasm"),
        |file, scratch| filetest::run_alone(file, scratch, &[]),
    )
}

fn trials(
    root: &Path,
    suite: &'static str,
    is_wanted: fn(&PathBuf) -> bool,
    run: impl Fn(&Path, &Scratch) -> Result<()> + Clone + Send + 'static,
) -> Result<Vec<Trial>> {
    let mut files = Vec::new();
    collect(root, &mut files)?;
    files.retain(is_wanted);
    ensure!(!files.is_empty(), "there are no tests in {}", root.display());
    files.sort();
    let trial = |file: PathBuf| {
        let (name, run) = (file.strip_prefix(root)?.display().to_string(), run.clone());
        Ok(Trial::test(name.clone(), move || {
            Scratch::with(&format!("{suite}/{name}"), |scratch| run(&file, scratch))
                .map_err(|error| format!("{error:#}").into())
        }))
    };
    files.into_iter().map(trial).collect()
}

/// A file of an unknown kind is collected too, so that it fails instead of being overlooked.
fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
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
