//! Text as people save it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAX_BYTES: u64 = 1 << 20;

/// Why bytes are not text, when [`decode`] names a line.
pub(crate) const NOT_TEXT: &str = "not UTF-8 text; save the file as UTF-8";

/// UTF-8, or whatever a byte-order mark says. An error is the first line, from 1, that is no such text.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, u32> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(if is_malformed { char::REPLACEMENT_CHARACTER } else { '\0' }) {
        Some(offset) => Err(u32::try_from(text[..offset].matches('\n').count() + 1).unwrap_or(u32::MAX)),
        // Otherwise the first comment of a file with old Mac line endings would swallow the rest.
        None if !text.contains('\n') => Ok(text.replace('\r', "\n").into()),
        None => Ok(text),
    }
}

/// Reads a file of settings, of at most 1 MiB, the way that pipeline files are read.
pub fn read_settings_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other("it is larger than the limit of 1 MiB"));
    }
    decode(&bytes).map(Cow::into_owned).map_err(|line| io::Error::other(format!("line {line} is {NOT_TEXT}")))
}
