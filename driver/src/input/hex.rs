//! A module's words or bytes in hexadecimal, bare or as a C array: what `glslang -x`, `glslc -mfmt` and `xxd` write.

use crate::{ModuleError, Place};

/// `None` unless the numbers begin with the magic number.
pub(super) fn decode(text: &str) -> Option<Result<Vec<u8>, ModuleError>> {
    let code = without_comments(text);
    // A `;` before the brace is a comment of some assembly language.
    let (before, numbers) = match code.split_once('{').filter(|(before, _)| !before.contains(';')) {
        Some((before, rest)) => (before, rest),
        None => ("", &code[..]),
    };
    let (numbers, after) =
        numbers.split_once('}').map_or((numbers, None), |(inside, after)| (inside, Some(after)));
    let first_line = before.matches('\n').count() + 1;
    let mut tokens = numbers.lines().zip(first_line..).flat_map(|(line, number)| {
        let tokens = line.split(|character: char| character == ',' || character.is_whitespace());
        tokens.filter(|token| !token.is_empty()).map(move |token| (token, number))
    });
    let unit = match digits(tokens.clone().next()?.0) {
        (digits, true) if digits.len() > 2 => 4,
        (digits, false) if digits.len() == 8 => 4,
        _ => 1,
    };
    let mut bytes = Vec::new();
    let bad = tokens.find(|(token, _)| append(token, unit, &mut bytes).is_none());
    if !spvforge_ir::is_binary(&bytes) {
        return None;
    }
    let fail =
        |line: usize, cause: String| Err(ModuleError::new(u32::try_from(line).ok().map(Place::Line), cause));
    let last_line = first_line + numbers.matches('\n').count();
    Some(match (bad, after) {
        (Some((token, line)), _) => {
            let (shown, what) =
                (String::from_iter(token.chars().take(40)), if unit == 4 { "word" } else { "byte" });
            fail(line, format!("`{}` is no hexadecimal {what}", shown.escape_debug()))
        }
        (None, Some(after)) if after.contains('{') => {
            fail(last_line, "a second array follows this one".into())
        }
        (None, None) if code.contains('{') => fail(last_line, "the array is cut short: it has no `}`".into()),
        _ => Ok(bytes),
    })
}

/// With whether they had a prefix.
fn digits(token: &str) -> (&str, bool) {
    let bare = ["0x", "0X", "x", "X"].iter().find_map(|prefix| token.strip_prefix(prefix));
    bare.map_or((token, false), |digits| (digits.trim_end_matches(['u', 'U']), true))
}

/// In the order of writing, so words come out big-endian. Bare digits may run on for several units.
fn append(token: &str, unit: usize, bytes: &mut Vec<u8>) -> Option<()> {
    let ((digits, has_prefix), full) = (digits(token), 2 * unit);
    let fits =
        if has_prefix { (1..=full).contains(&digits.len()) } else { digits.len().is_multiple_of(full) };
    if !fits || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    for start in (0..digits.len()).step_by(full) {
        let value = u32::from_str_radix(&digits[start..digits.len().min(start + full)], 16).ok()?;
        bytes.extend(&value.to_be_bytes()[4 - unit..]);
    }
    Some(())
}

/// C's comments become blanks, and their line ends stay.
fn without_comments(mut text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('/') {
        code += before;
        let length = match after.as_bytes().first() {
            Some(b'/') => after.find('\n').unwrap_or(after.len()),
            Some(b'*') => after[1..].find("*/").map_or(after.len(), |end| end + 3),
            _ => 0,
        };
        code.push(if length == 0 { '/' } else { ' ' });
        code.extend(after[..length].matches('\n'));
        text = &after[length..];
    }
    code + text
}
