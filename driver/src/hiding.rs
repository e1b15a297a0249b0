//! Which files of the drops stand in the place of others.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::Plugins;
use crate::pipeline::KINDS;

/// A plugin, pipeline, part or family that is found before another of its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hiding {
    /// The one that is used.
    pub file: PathBuf,
    /// None for one of spvforge's own.
    pub hidden: Option<PathBuf>,
}

impl fmt::Display for Hiding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hidden {
            Some(hidden) => write!(f, "{} hides {}", self.file.display(), hidden.display()),
            None => write!(f, "{} hides the stock one of its name", self.file.display()),
        }
    }
}

impl Plugins {
    /// Every such case on the search path. It opens no file.
    pub fn hidings(&self) -> Vec<Hiding> {
        // By the path inside a drop.
        let mut found = BTreeMap::<PathBuf, Vec<Option<PathBuf>>>::new();
        for (name, file) in self.libraries() {
            found.entry(name.into()).or_default().push(file);
        }
        for kind in KINDS {
            let files =
                self.drops().filter_map(|drop| drop.join(kind.folder).read_dir().ok()).flatten().flatten();
            let files = files.filter_map(|file| {
                Some((file.file_name().to_str()?.strip_suffix(".toml")?.to_owned(), Some(file.path())))
            });
            for (name, file) in files.chain(kind.stock_names().map(|name| (name.to_owned(), None))) {
                found.entry(Path::new(kind.folder).join(name)).or_default().push(file);
            }
        }
        let real = |file: &Option<PathBuf>| file.as_ref().map(|file| file.canonicalize().ok());
        let mut hidings = Vec::new();
        for files in found.into_values().filter(|files| files.len() > 1) {
            let others = files[1..].iter().filter(|other| real(other) != real(&files[0]));
            hidings.extend(
                others.filter_map(|hidden| Some(Hiding { file: files[0].clone()?, hidden: hidden.clone() })),
            );
        }
        hidings.dedup();
        hidings
    }
}
