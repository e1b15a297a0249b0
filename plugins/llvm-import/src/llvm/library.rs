//! Finds the system's libLLVM and opens it, once for each choice.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use libloading::Library;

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
        let newest = VERSIONS.rev().find_map(load_version).or_else(|| load("libLLVM.so").ok());
        return newest.ok_or_else(|| {
            format!("LLVM input needs libLLVM {oldest} or newer, and none was found; {}", advice(19))
        });
    }
    if let Some(version) = choice.to_str().and_then(|text| text.parse::<u32>().ok()) {
        if version < *oldest {
            return Err(format!("libLLVM {version} is too old: {oldest} or newer is needed"));
        }
        return load_version(version)
            .ok_or_else(|| format!("libLLVM {version} was not found; {}", advice(version)));
    }
    load(choice).map_err(|error| {
        let cause = error.source().map_or(error.to_string(), ToString::to_string);
        format!("cannot open {} as libLLVM: {cause}; {}", choice.display(), advice(19))
    })
}

fn advice(version: u32) -> String {
    format!(
        "install `libllvm{version}` (Debian, Ubuntu) or `llvm-libs` (Fedora, Arch), or set {VARIABLE} to the \
         library's path"
    )
}

/// LLVM changed its naming in 18, and distributions have their own.
fn load_version(version: u32) -> Option<Library> {
    let names = [
        format!("libLLVM.so.{version}.1"),
        format!("libLLVM-{version}.so.1"),
        format!("libLLVM-{version}.so"),
        format!("libLLVM.so.{version}"),
    ];
    names.into_iter().find_map(|name| load(name).ok())
}

fn load(name: impl AsRef<OsStr>) -> Result<Library, libloading::Error> {
    // SAFETY: it is the system's libLLVM or the user's choice, and its initialisers are trusted as a plugin's are.
    unsafe { Library::new(name.as_ref()) }
}
