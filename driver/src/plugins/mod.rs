//! Finds plugins by name, and loads each once.

mod naming;
mod stock;
mod truncation;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs};

use crate::{ConfigError, Plugin, boundary, suggest};

/// A search path, and the plugins loaded from it so far.
///
/// Loading a library runs its code, so one is opened only when it is asked for by name. It searches the
/// folders that it is given, in that order, and then takes the copies linked in. Clones share what is loaded.
#[derive(Clone, Debug)]
pub struct Plugins {
    folders: Vec<Folder>,
    loaded: Arc<Mutex<Vec<Arc<Plugin>>>>,
}

#[derive(Clone, Debug)]
struct Folder {
    path: PathBuf,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    User,
    /// Shared with unrelated files, so only stock plugins are taken from it.
    StockOnly,
    Installation,
}

impl Folder {
    fn may_hold(&self, name: &str) -> bool {
        self.role != Role::StockOnly || stock::contains(name)
    }
}

impl Plugins {
    /// The variable that lists more folders, in the syntax of `PATH`.
    pub const PATH_VARIABLE: &str = "SPVFORGE_PLUGIN_PATH";

    /// Searches `folders` before the stock plugins. An empty path is ignored; the current folder is `.`.
    pub fn new(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { folders: Vec::new(), loaded: Arc::default() }.with(Role::User, folders)
    }

    /// Searches `folders`, then those of [`Self::PATH_VARIABLE`], before the stock plugins.
    pub fn from_environment(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let variable = env::var_os(Self::PATH_VARIABLE).unwrap_or_default();
        Self::new(folders.into_iter().chain(env::split_paths(&variable)))
    }

    /// Searches `folders` next, but only for the libraries of the stock plugins.
    #[must_use]
    pub fn with_stock_folders(self, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(Role::StockOnly, folders)
    }

    /// Searches the `lib/spvforge` of an installation next. It is a drop whose stock plugins count as ours.
    #[must_use]
    pub fn with_installation(self, folder: PathBuf) -> Self {
        self.with(Role::Installation, [folder])
    }

    fn with(mut self, role: Role, folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let folders = folders.into_iter().filter(|path| !path.as_os_str().is_empty());
        self.folders.extend(folders.map(|path| Folder { path, role }));
        self
    }

    /// Whether a plugin could have this name.
    pub fn is_name(name: &str) -> bool {
        naming::is_valid(name)
    }

    /// The names of all plugins on the search path, sorted. It opens none of them.
    pub fn names(&self) -> Vec<String> {
        let linked = stock::PLUGINS.iter().filter(|(_, entry)| entry.is_some());
        let mut names: BTreeSet<String> = linked.map(|&(name, _)| name.to_owned()).collect();
        for folder in &self.folders {
            let files = fs::read_dir(&folder.path).into_iter().flatten().flatten();
            let found = files.filter_map(|file| naming::plugin_name(file.file_name().to_str()?));
            names.extend(found.filter(|name| folder.may_hold(name)));
        }
        names.into_iter().collect()
    }

    /// The first plugin of that name on the search path. If it is faulty, no later one stands in for it.
    pub fn load(&self, name: &str) -> Result<Arc<Plugin>, ConfigError> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(plugin) = loaded.iter().find(|plugin| plugin.name == name) {
            return Ok(Arc::clone(plugin));
        }
        let plugin = Arc::new(self.find_and_open(name).map_err(ConfigError::new)?);
        loaded.push(Arc::clone(&plugin));
        Ok(plugin)
    }

    fn find_and_open(&self, name: &str) -> Result<Plugin, String> {
        if !naming::is_valid(name) {
            let rule = "use lower-case letters, digits and `-`";
            return Err(format!("`{name}` is not a plugin name: {rule}{}", self.nearest_hint(name)));
        }
        let file_name = naming::file_name(name);
        let folders = || self.folders.iter().filter(|folder| folder.may_hold(name));
        for folder in folders() {
            let file = folder.path.join(&file_name);
            // A dangling link counts as found: the user meant it to win, and should hear that it cannot.
            if file.symlink_metadata().is_ok() {
                log::info!("loading plugin `{name}` from {}", file.display());
                let is_stock = folder.role != Role::User && stock::contains(name);
                return truncation::check(&file)
                    .and_then(|()| boundary::open(name, &file, is_stock))
                    .map_err(|cause| {
                        format!("cannot load plugin `{name}` from {}: {cause}", file.display())
                    });
            }
        }
        if let Some(entry) = stock::linked_entry(name) {
            log::info!("using the built-in copy of plugin `{name}`");
            return boundary::connect_linked(name, entry)
                .map_err(|cause| format!("cannot load the built-in plugin `{name}`: {cause}"));
        }
        let searched: String = folders().map(|folder| format!("\n  {}", folder.path.display())).collect();
        Err(format!(
            "plugin `{name}` was not found{}\n\
             looked for {file_name} in these folders (--plugin-dir and {} add more):{searched}",
            self.nearest_hint(name),
            Self::PATH_VARIABLE,
        ))
    }

    fn nearest_hint(&self, name: &str) -> String {
        let names = self.names();
        let nearest = suggest::nearest(name, names.iter().map(String::as_str));
        nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
    }

    /// Each plugin's name and file, in the order of the search. Ours come once, without a file.
    pub(crate) fn libraries(&self) -> Vec<(String, Option<PathBuf>)> {
        let mut libraries = Vec::new();
        for folder in self.folders.iter().filter(|folder| folder.role != Role::StockOnly) {
            for file in fs::read_dir(&folder.path).into_iter().flatten().flatten() {
                let name = file.file_name().to_str().and_then(naming::plugin_name);
                let name = name.filter(|name| folder.role == Role::User || !stock::contains(name));
                libraries.extend(name.map(|name| (name, Some(file.path()))));
            }
        }
        libraries.extend(stock::PLUGINS.iter().map(|&(name, _)| (name.to_owned(), None)));
        libraries
    }

    /// The folders that may have `pipelines`, `families`, `parts` and `grammars` beside their libraries.
    pub(crate) fn drops(&self) -> impl Iterator<Item = &Path> {
        self.folders
            .iter()
            .filter(|folder| folder.role != Role::StockOnly)
            .map(|folder| folder.path.as_path())
    }
}
