//! Rules in the part of Make's syntax that Ninja and CMake read too.

use std::collections::HashSet;
use std::path::Path;

/// `output: prerequisites`, each named once.
pub fn rule<'a>(output: &Path, prerequisites: impl Iterator<Item = &'a Path>) -> Result<Vec<u8>, String> {
    let mut rule = escaped(output)?;
    rule.push(b':');
    // A file that is optimised in place would depend on itself.
    let mut seen = HashSet::from([output]);
    for path in prerequisites.filter(|path| seen.insert(path)) {
        rule.extend(b" \\\n  ");
        rule.extend(escaped(path)?);
    }
    rule.push(b'\n');
    Ok(rule)
}

fn escaped(path: &Path) -> Result<Vec<u8>, String> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.iter().any(u8::is_ascii_control) || bytes.ends_with(b"\\") {
        return Err(format!("a depfile has no way to spell the name {path:?}"));
    }
    let mut text = Vec::new();
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            // Backslashes stand for themselves, except before a space.
            b' ' => {
                text.extend(bytes[..index].iter().rev().take_while(|&&earlier| earlier == b'\\').chain(b"\\"))
            }
            b':' if cfg!(windows) && index == 1 => {}
            b'#' | b':' => text.push(b'\\'),
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}
