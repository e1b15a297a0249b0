//! Finds plugins by name, and loads each once.

mod naming;
mod stock;
mod truncation;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{env, fs};

use crate::{ConfigError, Plugin, boundary, suggest};

/// A search path, and the plugins loaded from it so far.
///
/// Loading a library runs its code, so one is opened only when it is asked for by name. The order is:
/// the given folders, the folders of the stock plugins near the executable, the copies linked in.
/// Clones share what is loaded.
#[derive(Clone, Debug)]
pub struct Plugins {
    user_folders: Arc<[Folder]>,
    own_folders: Arc<OnceLock<Vec<Folder>>>,
    loaded: Arc<Mutex<Vec<Arc<Plugin>>>>,
}

#[derive(Debug)]
struct Folder {
    path: PathBuf,
    role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    User,
    /// Shared with unrelated files, so only stock plugins are taken from it.
    NearExecutable,
    Installation,
}

impl Folder {
    fn may_hold(&self, name: &str) -> bool {
        self.role != Role::NearExecutable || stock::contains(name)
    }
}

impl Plugins {
    /// The variable that lists more folders, in the syntax of `PATH`.
    pub const PATH_VARIABLE: &str = "SPVFORGE_PLUGIN_PATH";

    /// Searches `folders` before the stock plugins. An empty path is ignored; the current folder is `.`.
    pub fn new(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let folders = folders.into_iter().filter(|path| !path.as_os_str().is_empty());
        Self {
            user_folders: folders.map(|path| Folder { path, role: Role::User }).collect(),
            own_folders: Arc::default(),
            loaded: Arc::default(),
        }
    }

    /// Searches `folders`, then those of [`Self::PATH_VARIABLE`], before the stock plugins.
    pub fn from_environment(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let variable = env::var_os(Self::PATH_VARIABLE).unwrap_or_default();
        Self::new(folders.into_iter().chain(env::split_paths(&variable)))
    }

    /// The names of all plugins on the search path, sorted. It opens none of them.
    pub fn names(&self) -> Vec<String> {
        let linked = stock::PLUGINS.iter().filter(|(_, entry)| entry.is_some());
        let mut names: BTreeSet<String> = linked.map(|&(name, _)| name.to_owned()).collect();
        for folder in self.folders() {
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
        let folders = || self.folders().filter(|folder| folder.may_hold(name));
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

    /// The folders that may have `pipelines`, `families` and `parts` beside their libraries.
    pub(crate) fn drops(&self) -> impl Iterator<Item = &Path> {
        self.folders()
            .filter(|folder| folder.role != Role::NearExecutable)
            .map(|folder| folder.path.as_path())
    }

    fn folders(&self) -> impl Iterator<Item = &Folder> {
        self.user_folders.iter().chain(self.own_folders.get_or_init(own_folders))
    }
}

fn own_folders() -> Vec<Folder> {
    let executable = env::current_exe().ok();
    // Linux has resolved the links already; elsewhere the command may be a link into its installation.
    let executable = if cfg!(target_os = "linux") {
        executable
    } else {
        executable.and_then(|path| path.canonicalize().ok())
    };
    let Some(home) = executable.as_deref().and_then(|path| path.parent()) else { return Vec::new() };
    let mut folders = vec![
        // Cargo always builds into `deps`, but refreshes the copy beside the executable only at times.
        Folder { path: home.join("deps"), role: Role::NearExecutable },
        Folder { path: home.to_owned(), role: Role::NearExecutable },
    ];
    let installed = home.parent().map(|prefix| prefix.join("lib").join("spvforge"));
    folders.extend(installed.map(|path| Folder { path, role: Role::Installation }));
    folders
}
