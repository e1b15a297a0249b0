//! The options that passes declare, and their values.

use std::fmt;
use std::ops::RangeInclusive;

use toml_writer::TomlWrite;

use crate::suggest;

/// An option's value. It displays as TOML.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any number.
    Float(f64),
    /// A string.
    Text(String),
    /// An array of strings.
    TextList(Vec<String>),
}

impl Value {
    /// Such as "an integer".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Bool(_) => "a boolean",
            Self::Integer(_) => "an integer",
            Self::Float(_) => "a number",
            Self::Text(_) => "a string",
            Self::TextList(_) => "a list of strings",
        }
    }
}

/// Floats compare by their bits: a pass can tell 0.0 from -0.0.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::TextList(a), Self::TextList(b)) => a == b,
            _ => false,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => f.value(value),
            Self::Integer(value) => f.value(value),
            Self::Float(value) => f.value(value),
            Self::Text(value) => f.value(value),
            Self::TextList(value) => f.value(value),
        }
    }
}

/// An option, as its pass declares it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OptionSpec {
    /// As pipelines spell it.
    pub name: String,
    /// What it is for.
    pub help: String,
    /// Also gives the option's type.
    pub default: Value,
    /// What an integer may be.
    pub range: RangeInclusive<i64>,
    /// Unless empty, all that a string or an item of a list may be.
    pub choices: Vec<String>,
}

impl OptionSpec {
    /// For messages about a key that stands for the option.
    pub(crate) fn renamed(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    /// Checks the range and the choices of a value of the right type.
    pub(crate) fn check(&self, value: &Value) -> Result<(), String> {
        match value {
            Value::Integer(number) if !self.range.contains(number) => Err(self.out_of_range(number)),
            Value::Text(text) => self.check_choice(text),
            Value::TextList(items) => items.iter().try_for_each(|item| self.check_choice(item)),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_choice(&self, text: &str) -> Result<(), String> {
        if self.choices.is_empty() || self.choices.iter().any(|choice| choice == text) {
            return Ok(());
        }
        let hint = suggest::hint(text, self.choices.iter().map(String::as_str));
        Err(format!("option `{}` cannot be `{text}`; {hint}", self.name))
    }

    pub(crate) fn out_of_range(&self, number: impl fmt::Display) -> String {
        let (name, least, greatest) = (&self.name, self.range.start(), self.range.end());
        format!("option `{name}` must be from {least} to {greatest}, not {number}")
    }

    pub(crate) fn wrong_type(&self, found: impl fmt::Display) -> String {
        format!("option `{}` must be {}, not {found}", self.name, self.default.kind())
    }

    /// Reads a value as the command line spells it: without quotes, and a list with commas.
    pub(crate) fn parse(&self, text: &str) -> Result<Value, String> {
        let value = match self.default {
            Value::Bool(_) => text.parse().ok().map(Value::Bool),
            Value::Integer(_) => match text.parse::<i128>() {
                Ok(wide) => Some(Value::Integer(wide.try_into().map_err(|_| self.out_of_range(wide))?)),
                Err(_) => None,
            },
            Value::Float(_) => text.parse().ok().map(Value::Float),
            Value::Text(_) => Some(Value::Text(text.to_owned())),
            Value::TextList(_) => Some(Value::TextList(text.split_terminator(',').map(Into::into).collect())),
        };
        let value = value.ok_or_else(|| self.wrong_type(format_args!("`{text}`")))?;
        self.check(&value).map(|()| value)
    }
}
