//! Why a pass fails.

use std::fmt;

use crate::Id;

/// What a pass returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Ends the run of one module. Any standard error converts to it with `?`.
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) instruction: Id,
    pub(crate) message: String,
}

impl Error {
    /// A failure that no one instruction is to blame for.
    pub fn new(message: impl Into<String>) -> Self {
        Self::at(Id::NONE, message)
    }

    /// The user also gets the instruction, its function and its source line.
    pub fn at(instruction: Id, message: impl Into<String>) -> Self {
        Self { instruction, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}
