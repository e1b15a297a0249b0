//! Replaces `@FILE` and spirv-opt's `-Oconfig=FILE` by the arguments in the file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::read_arguments_file;
use clap_lex::OsStrExt;

const CONFIG_FLAG: &str = "-Oconfig=";
/// How many files one command may read, which also ends a cycle.
const MAX_FILES: usize = 64;
/// Of each file, and of all together: enough to name a million modules.
const MAX_BYTES: u64 = 128 << 20;

/// Returns the arguments, and the files that were read.
pub fn expand(arguments: impl Iterator<Item = OsString>) -> Result<(Vec<OsString>, Vec<PathBuf>), String> {
    let mut pending: Vec<OsString> = arguments.collect();
    pending.reverse();
    let (mut expanded, mut files, mut bytes_read) = (Vec::from_iter(pending.pop()), Vec::new(), 0);
    while let Some(argument) = pending.pop() {
        // What follows `-o` is a name, whatever it begins with.
        let is_output = expanded.last().is_some_and(|flag| flag == "-o");
        let (path, split): (_, fn(&[u8]) -> _) =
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
        let text = read_arguments_file(path, MAX_BYTES).map_err(|error| unusable(error.to_string()))?;
        bytes_read += text.len() as u64;
        if bytes_read > MAX_BYTES {
            return Err(unusable(format!("the limit for all such files is {} MiB", MAX_BYTES >> 20)));
        }
        for word in split(&text).map_err(unusable)?.into_iter().rev() {
            pending.push(as_argument(word).map_err(unusable)?);
        }
        files.push(path.to_owned());
    }
    Ok((expanded, files))
}

/// As a POSIX shell splits them, which is how CMake and Ninja quote them.
fn response_words(text: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let doubled =
        cfg!(windows).then(|| text.split(|&byte| byte == b'\\').collect::<Vec<_>>().join(&b"\\\\"[..]));
    let words = shlex::bytes::split(doubled.as_deref().unwrap_or(text));
    words.ok_or_else(|| "a quote is not closed, or it ends in a backslash".to_owned())
}

fn config_words(text: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let mut flags = Vec::new();
    for (number, line) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        let words = line_words(line).ok_or_else(|| format!("a quote on line {number} is not closed"))?;
        if words.iter().any(|word| word.starts_with(CONFIG_FLAG.as_bytes())) {
            return Err(format!("line {number} names another such file, and they do not nest"));
        }
        flags.extend(words);
    }
    Ok(flags)
}

/// Double quotes keep blanks in a word, and a word that starts with `#` starts a comment.
fn line_words(line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut is_quoted = false;
    let pieces = line.split(|&byte| {
        is_quoted ^= byte == b'"';
        byte.is_ascii_whitespace() && !is_quoted
    });
    let unquoted = |piece: &[u8]| {
        let word: Vec<u8> = piece.iter().copied().filter(|&byte| byte != b'"').collect();
        (piece.len() - word.len()).is_multiple_of(2).then_some(word)
    };
    pieces
        .filter(|piece| !piece.is_empty())
        .take_while(|piece| !piece.starts_with(b"#"))
        .map(unquoted)
        .collect()
}

#[cfg(unix)]
fn as_argument(word: Vec<u8>) -> Result<OsString, String> {
    Ok(std::os::unix::ffi::OsStringExt::from_vec(word))
}

#[cfg(not(unix))]
fn as_argument(word: Vec<u8>) -> Result<OsString, String> {
    String::from_utf8(word).map(OsString::from).map_err(|_| "an argument is not UTF-8".to_owned())
}
