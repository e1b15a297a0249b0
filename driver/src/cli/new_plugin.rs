//! `--new-plugin`: a copy of one of the SDK's examples, under another name.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use spvforge::Plugins;

use super::{Failure, output};

const SDK_VARIABLE: &str = "SPVFORGE_SDK";

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Language {
    #[default]
    Rust,
    C,
}

/// The folder's name is the plugin's.
pub fn run(folder: &Path, language: Language) -> Result<(), Failure> {
    write(folder, language).map_err(|error| Failure::Usage(format!("{error:#}")))?;
    output::print(
        format!("To build the drop and test it, run `make test` in {}\n", folder.display()).as_bytes(),
    )
}

fn write(folder: &Path, language: Language) -> Result<()> {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    ensure!(Plugins::is_name(name), "`{name}` is not a plugin name: use lower-case letters, digits and `-`");
    ensure!(
        !Plugins::new([]).names().iter().any(|stock| stock == name),
        "a plugin named `{name}` would hide the stock one"
    );
    ensure!(folder.symlink_metadata().is_err(), "{} exists already", folder.display());
    let (api, example) = (find_sdk()?.join("plugin-api"), if language == Language::C { "c" } else { "rust" });
    let source = api.join("examples").join(example);
    let renamings = [
        (format!("example-{example}"), name.to_owned()),
        (format!("example_{example}"), name.replace('-', "_")),
        ("\"../..\"".to_owned(), spvforge::Value::Text(api.to_string_lossy().into_owned()).to_string()),
    ];
    let cannot_write = || format!("cannot write {}", folder.display());
    let draft = tempfile::Builder::new()
        .prefix(".spvforge-")
        .tempdir_in(output::folder_of(folder))
        .with_context(cannot_write)?;
    let is_source = |entry: &walkdir::DirEntry| {
        entry.file_name() != "target" && !entry.file_name().to_string_lossy().contains("spvforge_example")
    };
    for entry in walkdir::WalkDir::new(&source).follow_links(true).into_iter().filter_entry(is_source) {
        let entry = entry?;
        let copy = draft.path().join(name).join(entry.path().strip_prefix(&source)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).with_context(cannot_write)?;
            continue;
        }
        let text = fs::read_to_string(entry.path())
            .with_context(|| format!("cannot read {}", entry.path().display()))?;
        fs::write(copy, renamings.iter().fold(text, |text, (old, new)| text.replace(old, new)))
            .with_context(cannot_write)?;
    }
    fs::rename(draft.path().join(name), folder).with_context(cannot_write)
}

/// The folder that has `plugin-api`: in the installation, or the checkout in which the command was built.
fn find_sdk() -> Result<PathBuf> {
    let executable = std::env::current_exe()?.canonicalize()?;
    let installed = executable.ancestors().nth(2).map(|prefix| prefix.join("share/spvforge/sdk"));
    let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = std::env::var_os(SDK_VARIABLE)
        .map_or_else(|| installed.into_iter().chain([built_in]).collect(), |given| vec![given.into()]);
    let found = folders.into_iter().find(|folder: &PathBuf| folder.join("plugin-api/examples").is_dir());
    let found = found.with_context(|| {
        format!(
            "the SDK is not found: set {SDK_VARIABLE} to an archive's share/spvforge/sdk, or to a checkout"
        )
    })?;
    Ok(found.canonicalize()?)
}
