//! Text as people save it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// Why bytes are not text, when [`decode`] names a line.
pub(crate) const NOT_TEXT: &str = "not UTF-8 text; save the file as UTF-8";

/// UTF-8, or whatever a byte-order mark says. An error is the first line, from 1, that is no such text.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, u32> {
    let (text, is_malformed) = decode_lossily(bytes)?;
    match text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
        Some(offset) => Err(line_at(&text, offset)),
        None => Ok(text),
    }
}

/// Like [`decode`], but only a NUL is an error. Other bad bytes become U+FFFD, and set the flag.
pub(crate) fn decode_lossily(bytes: &[u8]) -> Result<(Cow<'_, str>, bool), u32> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find('\0') {
        Some(offset) => Err(line_at(&text, offset)),
        // Otherwise the first comment of a file with old Mac line endings would swallow the rest.
        None if !text.contains('\n') => Ok((text.replace('\r', "\n").into(), is_malformed)),
        None => Ok((text, is_malformed)),
    }
}

fn line_at(text: &str, offset: usize) -> u32 {
    u32::try_from(text[..offset].matches('\n').count() + 1).unwrap_or(u32::MAX)
}

fn not_text(line: u32) -> io::Error {
    io::Error::other(format!("line {line} is {NOT_TEXT}"))
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// Reads a file of settings, of at most 1 MiB, the way that pipeline files are read.
pub fn read_settings_file(path: &Path) -> io::Result<String> {
    decode(&read_at_most(path, MAX_SETTINGS_BYTES)?).map(Cow::into_owned).map_err(not_text)
}

/// Reads a file of arguments, of at most `limit` bytes, with its lines ended by LF. Unless a byte-order mark
/// names an encoding, its other bytes stay as they are: neither a comment nor a file's name need be UTF-8.
pub fn read_arguments_file(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let bytes = read_at_most(path, limit)?;
    let (text, _) = decode_lossily(&bytes).map_err(not_text)?;
    let bytes = match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => text.as_bytes(),
        mark => &bytes[mark.map_or(0, |(_, length)| length)..],
    };
    let end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = bytes.split(|&byte| byte == end).map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    Ok(lines.collect::<Vec<_>>().join(&b'\n'))
}
