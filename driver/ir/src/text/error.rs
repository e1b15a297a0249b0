//! Errors, and the wording that they share.

use std::fmt;

/// Why a text could not be assembled. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl TextError {
    pub(super) fn at(text: &str, offset: usize, message: String) -> Self {
        let before = &text[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let ordinal = |count: usize| u32::try_from(count + 1).unwrap_or(u32::MAX);
        Self {
            line: ordinal(before.matches('\n').count()),
            column: ordinal(before[line_start..].chars().count()),
            message,
        }
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for TextError {}

/// Why words could not be split into a header and instructions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DisassembleError {
    /// In words, from the start of the header.
    pub offset: usize,
    pub message: String,
}

impl fmt::Display for DisassembleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "word {}: {}", self.offset, self.message)
    }
}

impl std::error::Error for DisassembleError {}

/// Longer than any name in the grammar.
const LONGEST_SHOWN: usize = 80;

/// A piece of the input, made short and harmless enough for a terminal.
pub(super) fn quoted(text: &str) -> String {
    let mut shown = String::from("`");
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == LONGEST_SHOWN => return shown + "...`",
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown + "`"
}

/// Says that `name` is no known `what`, and which of the candidates it may be a misspelling of.
pub(super) fn unknown_name<S: AsRef<str>>(
    what: &str,
    name: &str,
    candidates: impl Iterator<Item = S>,
) -> String {
    let message = format!("unknown {what} {}", quoted(name));
    if name.len() > LONGEST_SHOWN {
        return message;
    }
    let lowercase = name.to_lowercase();
    let nearest = candidates
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.as_ref().to_lowercase()), candidate))
        .min_by_key(|(distance, _)| *distance);
    match nearest {
        Some((distance, candidate)) if distance <= name.len() / 2 => {
            format!("{message}; did you mean `{}`?", candidate.as_ref())
        }
        _ => message,
    }
}
