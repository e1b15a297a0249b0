//! Where the command looks for plugins.

use std::path::PathBuf;

use spvforge::Plugins;

/// The user's folders, then those that lie around the executable.
pub fn plugins(folders: &[PathBuf]) -> Plugins {
    let plugins = Plugins::from_environment(folders.iter().cloned());
    // The command may be a link into its installation.
    let executable = std::env::current_exe().and_then(|path| path.canonicalize()).unwrap_or_default();
    let Some(home) = executable.parent() else { return plugins };
    // Cargo always builds into `deps`, but refreshes the copy beside the executable only at times.
    plugins
        .with_stock_folders([home.join("deps"), home.to_owned()])
        .with_installation(home.parent().unwrap_or(home).join("lib").join("spvforge"))
}
