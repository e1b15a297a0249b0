//! Writes the modules that `.ci/build-dist` trains on into a folder: those of the file tests, and generated ones.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use spvforge_tests::generator::{Language, generate};
use spvforge_tests::tools;

/// They are far larger than the file tests, and so stand for real code.
const GENERATED: u64 = 30;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("usage: write-training FOLDER")?);
    let mut sources = Vec::new();
    for topic in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests"))? {
        sources.extend(fs::read_dir(topic?.path()).into_iter().flatten().flatten().map(|file| file.path()));
    }
    sources.sort();
    for (seed, (language, extension)) in (0..GENERATED)
        .flat_map(|seed| [(Language::Glsl, "comp"), (Language::OpenCl, "cl")].map(|one| (seed, one)))
    {
        sources.push(folder.join(format!("generated-{seed}.{extension}")));
        fs::write(&sources[sources.len() - 1], generate(language, seed))?;
    }
    for (number, source) in sources.iter().enumerate() {
        let env = if source.extension().is_some_and(|one| one == "cl") { "spv1.2" } else { "vulkan1.1" };
        // A test that needs more flags, or is meant to fail, is no loss.
        _ = tools::build(source, env, &[], &folder.join(format!("{number}.spv")));
    }
    Ok(())
}
