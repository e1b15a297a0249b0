//! The two ways to fail: in setting up, and on one module.

use std::fmt;

/// A fault in a pipeline, a plugin or a setting. It shows before any module is read.
///
/// Its text may have several lines: the cause, then the line at fault with a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError(String);

impl ConfigError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ConfigError {}

/// Where in the input a fault lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// An offset into a binary.
    Byte(usize),
    /// A line of text, from 1.
    Line(u32),
    /// A line of text and a character in it, both from 1.
    LineAndColumn(u32, u32),
}

/// Why one module could not be processed: it is bad, or a pass failed on it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleError {
    /// None for the module as a whole, and for an instruction that a pass made.
    pub place: Option<Place>,
    /// The `plugin/pass` at fault, which `message` names too.
    pub pass: Option<String>,
    /// Which run of a pass that was, as [`PassRun::step`](crate::PassRun::step) counts them.
    pub step: Option<u64>,
    /// The cause.
    pub message: String,
    /// Vulkan's name for the rule that is broken, which `message` gives too.
    pub vuid: Option<String>,
    /// With [`Settings::keep_broken`](crate::Settings::keep_broken): the module that a pass broke, as text.
    pub broken: Option<String>,
}

impl ModuleError {
    pub(crate) fn new(place: Option<Place>, message: impl Into<String>) -> Self {
        Self { place, pass: None, step: None, message: message.into(), vuid: None, broken: None }
    }

    /// The error with the input's name in front, in the form that editors jump to.
    pub fn in_file(&self, name: impl fmt::Display) -> String {
        match self.place {
            Some(Place::Line(line)) => format!("{name}:{line}: {}", self.message),
            Some(Place::LineAndColumn(line, column)) => format!("{name}:{line}:{column}: {}", self.message),
            Some(Place::Byte(_)) | None => format!("{name}: {self}"),
        }
    }
}

impl From<spvforge_ir::Error> for ModuleError {
    fn from(error: spvforge_ir::Error) -> Self {
        Self::new(error.word_offset.map(|words| Place::Byte(words * 4)), error.message)
    }
}

impl fmt::Display for ModuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some(Place::Byte(offset)) => write!(f, "at byte {offset}: ")?,
            Some(Place::Line(line)) => write!(f, "line {line}: ")?,
            Some(Place::LineAndColumn(line, column)) => write!(f, "line {line}, column {column}: ")?,
            None => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ModuleError {}

/// Why stages could not be linked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkError {
    /// The number of the input at fault, from 0.
    pub input: usize,
    /// What is wrong with it.
    pub error: ModuleError,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "input {}: {}", self.input, self.error)
    }
}

impl std::error::Error for LinkError {}
