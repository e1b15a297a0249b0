//! Reading numeric literals, with messages that quote them.

use spvforge_grammar::{NumberError, NumberType};

use super::error::quoted;

fn parse(ty: NumberType, text: &str) -> Result<u64, String> {
    ty.parse(text).map_err(|error| match error {
        NumberError::Malformed => format!("expected {ty}, found {}", quoted(text)),
        NumberError::OutOfRange => format!("{} does not fit in {ty}", quoted(text)),
    })
}

pub(super) fn append(ty: NumberType, text: &str, words: &mut Vec<u32>) -> Result<(), String> {
    parse(ty, text).map(|bits| words.extend(ty.to_words(bits)))
}

pub(super) fn try_word(text: &str) -> Option<u32> {
    NumberType::U32.parse(text).ok().map(|bits| bits as u32)
}

pub(super) fn parse_word(text: &str) -> Result<u32, String> {
    parse(NumberType::U32, text).map(|bits| bits as u32)
}
