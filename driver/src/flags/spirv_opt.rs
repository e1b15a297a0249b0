//! Turns spirv-opt's flags into ours, as `config/spirv-opt.toml` says.

use std::cell::LazyCell;
use std::ffi::OsString;

use toml::de::{DeTable, DeValue};

const TABLE: &str = include_str!(concat!(env!("SPVFORGE_CONFIG"), "/spirv-opt.toml"));

/// Replaces each of spirv-opt's flags by what it means.
/// `is_ours` is asked about the names of long flags; the table is parsed only if it denies one.
pub fn translate(arguments: Vec<OsString>, is_ours: impl Fn(&str) -> bool) -> Result<Vec<OsString>, String> {
    let table = LazyCell::new(|| DeTable::parse(TABLE).expect("tests check the built-in table").into_inner());
    let mut rest = arguments.into_iter();
    let mut translated = Vec::new();
    while let Some(argument) = rest.next() {
        match argument.to_str() {
            Some("--") => translated.extend([argument].into_iter().chain(&mut rest)),
            // If its value were optional instead, it would swallow the file after it.
            Some("-O") => translated.push("-O2".into()),
            Some(text) if is_level_in_lower_case(text) => {
                let name = text.split_once('o').map_or("", |(_, name)| name);
                return Err(format!(
                    "did you mean `-O{name}`? For an output of that name, write `-o {name}`"
                ));
            }
            Some(text) if text.starts_with("--") => {
                let (name, value) =
                    text[2..].split_once('=').map_or((&text[2..], None), |(name, value)| (name, Some(value)));
                let entry = |group| table.get(group)?.get_ref().get(name).map(|entry| entry.get_ref());
                if is_ours(name) {
                    translated.push(argument);
                } else if let Some(meaning) = entry("accepted") {
                    translated.extend(expand(name, meaning, value, &mut rest)?);
                } else if let Some(advice) = entry("refused").and_then(DeValue::as_str) {
                    let separator = if advice.is_empty() { "" } else { "; " };
                    return Err(format!("spvforge lacks spirv-opt's `--{name}`{separator}{advice}"));
                } else if let Some(nearest) = nearest(&table, name) {
                    return Err(format!("unknown flag `--{name}`; did you mean `--{nearest}`?"));
                } else {
                    translated.push(argument);
                }
            }
            _ => translated.push(argument),
        }
    }
    Ok(translated)
}

/// Such as `-o2`, which would name the output, or be overridden by another `-o`, and optimise nothing.
fn is_level_in_lower_case(argument: &str) -> bool {
    let value = argument
        .strip_prefix('-')
        .and_then(|flags| flags.trim_start_matches(['S', 'q', 'v']).strip_prefix('o'));
    value.is_some_and(|value| {
        matches!(value.as_bytes(), [b'0'..=b'9' | b's' | b'z']) || value.starts_with("config=")
    })
}

/// Only a slip of two letters counts, which leaves misspellings of our own flags to the parser.
fn nearest<'a>(table: &'a DeTable<'_>, name: &str) -> Option<&'a str> {
    let known = table.get("accepted")?.get_ref().as_table()?.keys().map(|key| &**key.get_ref());
    let distances =
        known.filter(|known| known.len() > 4).map(|known| (strsim::osa_distance(name, known), known));
    distances.min().filter(|&(distance, _)| distance <= 2).map(|(_, known)| known)
}

fn expand(
    name: &str,
    entry: &DeValue<'_>,
    value: Option<&str>,
    rest: &mut impl Iterator<Item = OsString>,
) -> Result<Vec<OsString>, String> {
    let text = |key| entry.get(key).and_then(|item| item.get_ref().as_str());
    let value = match (entry.is_table(), value.or(text("default"))) {
        (false, None) => String::new(),
        (false, Some(_)) => return Err(format!("`--{name}` takes no value")),
        (true, Some("0")) => text("zero").unwrap_or("0").to_owned(),
        (true, Some(value)) => value.to_owned(),
        (true, None) => {
            let next =
                rest.next().and_then(|next| next.into_string().ok()).filter(|next| !next.starts_with('-'));
            next.ok_or_else(|| format!("`--{name}` needs a value"))?
        }
    };
    let flags = entry.get("means").map_or(entry, |means| means.get_ref()).as_array();
    let flags = flags.into_iter().flatten().filter_map(|flag| flag.get_ref().as_str());
    Ok(flags.map(|flag| flag.replace("VALUE", &value).into()).collect())
}
