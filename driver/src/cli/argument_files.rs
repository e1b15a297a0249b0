//! Replaces `@FILE` and spirv-opt's `-Oconfig=FILE` by the arguments in the file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap_lex::OsStrExt;
use spvforge::read_settings_file;

const CONFIG_FLAG: &str = "-Oconfig=";
/// How many files one command may read, which also ends a cycle.
const MAX_FILES: usize = 64;

/// Returns the arguments, and the files that were read.
pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<(Vec<OsString>, Vec<PathBuf>), String> {
    let mut pending: Vec<OsString> = arguments.collect();
    pending.reverse();
    let (mut expanded, mut files) = (Vec::from_iter(pending.pop()), Vec::new());
    while let Some(argument) = pending.pop() {
        // What follows `-o` is a name, whatever it begins with.
        let is_output = expanded.last().is_some_and(|flag| flag == "-o");
        let (path, split): (_, fn(&str) -> _) =
            match (argument.strip_prefix("@"), argument.strip_prefix(CONFIG_FLAG)) {
                (Some(path), _) if !is_output => (Path::new(path), response_words),
                (_, Some(path)) => (Path::new(path), config_words),
                _ => {
                    let is_last_flag = argument == "--";
                    expanded.push(argument);
                    if is_last_flag {
                        expanded.extend(pending.drain(..).rev());
                    }
                    continue;
                }
            };
        let unusable = |cause: String| format!("cannot use {}: {cause}", argument.display());
        if files.len() == MAX_FILES {
            return Err(unusable(format!("the limit is {MAX_FILES} such files; do they name each other?")));
        }
        let words = read_settings_file(path).map_err(|error| error.to_string()).and_then(|text| split(&text));
        pending.extend(words.map_err(unusable)?.into_iter().rev().map(OsString::from));
        files.push(path.to_owned());
    }
    Ok((expanded, files))
}

/// As a POSIX shell splits them, which is how CMake and Ninja quote them.
fn response_words(text: &str) -> Result<Vec<String>, String> {
    let text = text.replace("\r\n", "\n");
    let text = if cfg!(windows) { text.replace('\\', "\\\\") } else { text };
    shlex::split(&text).ok_or_else(|| "a quote is not closed, or it ends in a backslash".to_owned())
}

fn config_words(text: &str) -> Result<Vec<String>, String> {
    let mut flags = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let words = line_words(line).ok_or_else(|| format!("a quote on line {number} is not closed"))?;
        if words.iter().any(|word| word.starts_with(CONFIG_FLAG)) {
            return Err(format!("line {number} names another such file, and they do not nest"));
        }
        flags.extend(words);
    }
    Ok(flags)
}

/// Double quotes keep blanks in a word, and a word that starts with `#` starts a comment.
fn line_words(line: &str) -> Option<Vec<String>> {
    let mut is_quoted = false;
    let pieces = line.split(|character: char| {
        is_quoted ^= character == '"';
        character.is_whitespace() && !is_quoted
    });
    let pieces = pieces.filter(|piece| !piece.is_empty()).take_while(|piece| !piece.starts_with('#'));
    pieces.map(|piece| (piece.matches('"').count() % 2 == 0).then(|| piece.replace('"', ""))).collect()
}
