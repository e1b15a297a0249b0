//! Quoted strings.
//!
//! A backslash makes the next character stand for itself. A CR directly before an LF belongs to the
//! file's line ending and is dropped, so a string's own CR LF is written as CR, backslash, LF.

use spvforge_grammar::{decode_string, encode_string};

use super::error::quoted;

/// The contents of a string token.
pub(super) fn unquote(token: &str) -> Result<String, String> {
    let Some(body) = token.strip_prefix('"') else {
        return Err(format!("expected a quoted string, found {}", quoted(token)));
    };
    let body = body.replace("\r\n", "\n");
    let mut contents = String::with_capacity(body.len());
    let mut characters = body.chars();
    let mut closed = false;
    while let Some(character) = characters.next() {
        match character {
            '"' if characters.as_str().is_empty() && !closed => {
                if contents.contains('\0') {
                    return Err("a string cannot hold a NUL character".into());
                }
                return Ok(contents);
            }
            // As in spirv-as, quotes that pair up inside one token stand for themselves.
            '"' => {
                closed = !closed;
                contents.push('"');
            }
            '\\' => contents.extend(characters.next()),
            _ => contents.push(character),
        }
    }
    Err(if closed { "expected a space after the string" } else { "the string is never closed" }.into())
}

pub(super) fn write_quoted(contents: &str, out: &mut String) {
    out.push('"');
    for character in contents.chars() {
        if matches!(character, '"' | '\\') || character == '\n' && out.ends_with('\r') {
            out.push('\\');
        }
        out.push(character);
    }
    out.push('"');
}

/// The string that starts `words` and its length in words, if quoting it would lose nothing.
pub(super) fn decode_exactly(words: &[u32]) -> Option<(String, usize)> {
    let (bytes, count) = decode_string(words)?;
    let contents = String::from_utf8(bytes).ok()?;
    (encode_string(&contents) == words[..count]).then_some((contents, count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_is_dropped_before_any_character() {
        assert_eq!(unquote(r#""a\n\"\\""#).unwrap(), r#"an"\"#);
    }

    #[test]
    fn contents_survive_quoting_and_a_change_of_line_endings() {
        for contents in ["", "a\r\nb", "a\nb", "\r", "\r\r\n\n", "\\\r\n", "\\\n", "\" OpNop ;", "é\\"] {
            let mut token = String::new();
            write_quoted(contents, &mut token);
            assert_eq!(unquote(&token).unwrap(), contents);
            assert_eq!(unquote(&token.replace('\n', "\r\n")).unwrap(), contents);
        }
    }

    #[test]
    fn padding_and_bad_utf8_are_not_quotable() {
        assert_eq!(decode_exactly(&[0x61, 7]), Some(("a".into(), 1)));
        assert_eq!(decode_exactly(&[0x6200_0061]), None);
        assert_eq!(decode_exactly(&[0xff]), None);
        assert_eq!(decode_exactly(&[0x6161_6161]), None);
    }
}
