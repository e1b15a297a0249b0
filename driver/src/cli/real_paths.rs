//! Where a path leads, whether or not a file is there yet.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::output::{MAX_LINKS, folder_of};

/// Remembers folders, since a batch has many files in each.
#[derive(Default)]
pub struct RealPaths(HashMap<PathBuf, PathBuf>);

impl RealPaths {
    /// Equal for two paths if writing to one replaces what the other reads. So hard links differ.
    pub fn of(&mut self, path: &Path) -> PathBuf {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Ok(target) = path.read_link() else { break };
            path = folder_of(&path).join(target);
        }
        let Some(name) = path.file_name() else { return real_folder(&path) };
        self.0.entry(folder_of(&path)).or_insert_with_key(|folder| real_folder(folder)).join(name)
    }
}

fn real_folder(folder: &Path) -> PathBuf {
    let mut real = std::env::current_dir().unwrap_or_default();
    for component in folder.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = real.pop(),
            _ => {
                real.push(component);
                real = real.canonicalize().unwrap_or(real);
            }
        }
    }
    real
}
