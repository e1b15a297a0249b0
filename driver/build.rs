//! Embeds every file of `config/pipelines`, so that adding a stock pipeline is adding a file.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it for build scripts"));
    let package = variable("CARGO_MANIFEST_DIR");
    // `config` is a link so that `cargo package` takes the files along. Git may check it out as a plain file.
    let linked = package.join("config");
    let config = if linked.is_dir() { linked } else { package.join("../config") };
    println!("cargo::rustc-env=SPVFORGE_CONFIG={}", config.display());
    let folder = config.join("pipelines");
    println!("cargo::rerun-if-changed={}", folder.display());

    let mut files = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();
    let entry =
        |file: &Path| format!("({:?}, include_str!({file:?})),\n", file.file_stem().unwrap_or_default());
    let entries: String = files.iter().map(|file| entry(file)).collect();
    fs::write(variable("OUT_DIR").join("stock_pipelines.rs"), format!("&[\n{entries}]\n"))
}
