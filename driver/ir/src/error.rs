//! What is wrong with a module, and where.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The instruction's place in the input, in words. One that a pass made has none.
    pub word_offset: Option<usize>,
    pub message: String,
}

impl Error {
    pub(crate) fn at(word_offset: usize, message: impl Into<String>) -> Self {
        Self { word_offset: Some(word_offset), message: message.into() }
    }

    pub(crate) fn whole(message: impl Into<String>) -> Self {
        Self { word_offset: None, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.word_offset {
            Some(offset) => write!(f, "at byte {}: {}", offset * 4, self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
