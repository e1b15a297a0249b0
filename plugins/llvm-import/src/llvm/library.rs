//! Finds the system's libLLVM and opens it, once for each choice.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use libloading::Library;
use spvforge_plugin_api::log;

use super::api::Api;

const VARIABLE: &str = "SPVFORGE_LIBLLVM";
/// The upper end only bounds the search: a newer one can be asked for.
const VERSIONS: RangeInclusive<u32> = 15..=40;

static OPENED: Mutex<Vec<(OsString, &'static Api)>> = Mutex::new(Vec::new());

/// `option` is a major version, a path, or empty.
pub fn open(option: &str) -> Result<&'static Api, String> {
    let choice =
        if option.is_empty() { std::env::var_os(VARIABLE).unwrap_or_default() } else { option.into() };
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&(_, api)) = opened.iter().find(|(known, _)| *known == choice) {
        return Ok(api);
    }
    let library = Box::leak(Box::new(find(&choice)?));
    let api = Api::of(library).map_err(|missing| {
        let name = if choice.is_empty() { "the libLLVM found".into() } else { choice.to_string_lossy() };
        format!("{name} lacks {missing}, so it is no libLLVM {} or newer; {}", VERSIONS.start(), advice(19))
    })?;
    let api = Box::leak(Box::new(api));
    opened.push((choice, api));
    Ok(api)
}

fn find(choice: &OsStr) -> Result<Library, String> {
    let oldest = VERSIONS.start();
    if choice.is_empty() {
        let names = VERSIONS.rev().flat_map(names_of).chain(["libLLVM.so".to_owned()]);
        return load_first(names).map_err(|fault| {
            fault.unwrap_or_else(|| {
                format!("LLVM input needs libLLVM {oldest} or newer, and none was found; {}", advice(19))
            })
        });
    }
    if let Some(version) = choice.to_str().and_then(|text| text.parse::<u32>().ok()) {
        if version < *oldest {
            return Err(format!("libLLVM {version} is too old: {oldest} or newer is needed"));
        }
        return load_first(names_of(version)).map_err(|fault| {
            fault.unwrap_or_else(|| format!("libLLVM {version} was not found; {}", advice(version)))
        });
    }
    load(choice)
        .map_err(|cause| format!("cannot open {} as libLLVM: {cause}; {}", choice.display(), advice(19)))
}

fn advice(version: u32) -> String {
    format!(
        "install `libllvm{version}` (Debian, Ubuntu) or `llvm-libs` (Fedora, Arch), or set {VARIABLE} to the \
         library's path"
    )
}

/// LLVM changed its naming in 18, and distributions have their own.
fn names_of(version: u32) -> [String; 4] {
    [
        format!("libLLVM.so.{version}.1"),
        format!("libLLVM-{version}.so.1"),
        format!("libLLVM-{version}.so"),
        format!("libLLVM.so.{version}"),
    ]
}

/// The error tells of the first library that is there but does not load, if there is one.
fn load_first(names: impl IntoIterator<Item = String>) -> Result<Library, Option<String>> {
    let mut fault = None;
    for name in names {
        let cause = match load(&name) {
            Ok(library) => {
                if let Some(fault) = fault {
                    log::warn!("{fault}; using {name}");
                }
                return Ok(library);
            }
            Err(cause) => cause,
        };
        // The loader has only its message to tell a missing library from a missing dependency.
        if !(cause.contains(&name)
            && cause.to_lowercase().contains("no such file")
            && !cause.contains("needed by"))
        {
            fault.get_or_insert(format!("{name} is there but cannot be loaded: {cause}"));
        }
    }
    Err(fault)
}

fn load(name: impl AsRef<OsStr>) -> Result<Library, String> {
    // SAFETY: it is the system's libLLVM or the user's choice, and its initialisers are trusted as a plugin's are.
    let loaded = unsafe { Library::new(name.as_ref()) };
    loaded.map_err(|error| error.source().map_or(error.to_string(), ToString::to_string))
}
