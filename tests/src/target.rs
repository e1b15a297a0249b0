//! Places in cargo's target folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};

/// The folder with the executables of the running test's profile, such as `target/debug`.
pub fn target_folder() -> PathBuf {
    let mut folder = env::current_exe().expect("the running test has a path");
    folder.pop();
    if folder.ends_with("deps") {
        folder.pop();
    }
    folder
}

/// A folder for one test's files, which outlives the test only if that fails.
pub struct Scratch {
    folder: PathBuf,
}

impl Scratch {
    /// Runs `test` in an empty folder. No two tests may share a `name`.
    pub fn with<T>(name: &str, test: impl FnOnce(&Scratch) -> Result<T>) -> Result<T> {
        let scratch = Scratch { folder: target_folder().join("test-files").join(name) };
        if scratch.folder.exists() {
            fs::remove_dir_all(&scratch.folder)?;
        }
        fs::create_dir_all(&scratch.folder)?;
        let value = test(&scratch)
            .map_err(|error| anyhow!("{error:#}\nThe files are left in {}", scratch.folder.display()))?;
        fs::remove_dir_all(&scratch.folder)?;
        Ok(value)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, file: impl AsRef<Path>) -> PathBuf {
        self.folder.join(file)
    }

    pub fn write(&self, file: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(file);
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}
