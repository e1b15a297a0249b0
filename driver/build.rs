//! Embeds the files of `config/`, so that adding a stock pipeline or family is adding a file.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it for build scripts"));
    let package = variable("CARGO_MANIFEST_DIR");
    // `config` is a link so that `cargo package` takes the files along. Git may check it out as a plain file.
    let linked = package.join("config");
    let config = if linked.is_dir() { linked } else { package.join("../config") };
    println!("cargo::rustc-env=SPVFORGE_CONFIG={}", config.display());
    for kind in ["pipelines", "parts", "families"] {
        println!("cargo::rerun-if-changed={}", config.join(kind).display());
        fs::write(variable("OUT_DIR").join(format!("{kind}.rs")), table(&config.join(kind))?)?;
    }
    Ok(())
}

/// Rust for a slice of each file's name and text.
fn table(folder: &Path) -> io::Result<String> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "toml"));
    files.sort();
    let entry =
        |file: &PathBuf| format!("({:?}, include_str!({file:?})),\n", file.file_stem().unwrap_or_default());
    Ok(format!("&[\n{}]\n", files.iter().map(entry).collect::<String>()))
}
