//! Tells LLVM's files from others, and undoes what editors do to its text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// Plain bitcode, and bitcode in its wrapper.
const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];
const FIRST_WORDS: [&str; 6] = ["source_filename", "target", "define", "declare", "attributes", "module"];

fn is_bitcode(bytes: &[u8]) -> bool {
    BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic))
}

/// Judges by the first line that is no comment, so that a faulty file still gets LLVM's message.
pub fn is_llvm(bytes: &[u8]) -> bool {
    if is_bitcode(bytes) {
        return true;
    }
    let text = cleaned(bytes);
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let mut lines = lines.filter(|line| !line.is_empty());
    let Some(line) = lines.find(|line| !line.starts_with(b";") || line.starts_with(b"; ModuleID")) else {
        return false;
    };
    let line = String::from_utf8_lossy(line);
    match line.as_bytes() {
        [b';' | b'@' | b'$', ..] => true,
        // SPIR-V assembly may begin with `%name = Op…`, or with a raw word such as `!17`.
        [b'%', ..] => line.rsplit_once('=').is_some_and(|(_, rest)| rest.trim_start().starts_with("type")),
        [b'!', ..] => line.contains('='),
        _ => line.split([' ', '\t', '=']).next().is_some_and(|word| FIRST_WORDS.contains(&word)),
    }
}

/// Text becomes UTF-8 with no byte-order mark and no carriage return before a line feed.
pub fn cleaned(bytes: &[u8]) -> Cow<'_, [u8]> {
    let text: Cow<'_, [u8]> = match Encoding::for_bom(bytes) {
        _ if is_bitcode(bytes) => return bytes.into(),
        Some((encoding, _)) if encoding != UTF_8 => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        // A string of LLVM's may hold any bytes.
        mark => bytes[mark.map_or(0, |(_, length)| length)..].into(),
    };
    if !text.contains(&b'\r') {
        return text;
    }
    let lines = text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    lines.collect::<Vec<_>>().join(&b'\n').into()
}
