//! The options that passes declare, and their values.

use std::collections::BTreeMap;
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
    /// An array of booleans, of integers or of numbers.
    List(Vec<Value>),
    /// A table of one of those, or of strings.
    Table(BTreeMap<String, Value>),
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
            Self::List(_) => "a list",
            Self::Table(_) => "a table",
        }
    }

    /// Of a list or a table, as a plugin takes them.
    pub(crate) fn items(&self) -> Vec<String> {
        let bare = |value: &Self| match value {
            Self::Text(text) => text.clone(),
            other => other.to_string(),
        };
        match self {
            Self::TextList(items) => items.clone(),
            Self::List(items) => items.iter().map(bare).collect(),
            Self::Table(items) => items.iter().flat_map(|(key, value)| [key.clone(), bare(value)]).collect(),
            _ => Vec::new(),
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
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Table(a), Self::Table(b)) => a == b,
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
            Self::List(_) => write!(f, "[{}]", self.items().join(", ")),
            Self::Table(items) => {
                let pairs = items
                    .iter()
                    .map(|(key, value)| format!(" {} = {value}", toml_writer::ToTomlKey::to_toml_key(key)));
                write!(f, "{{{} }}", Vec::from_iter(pairs).join(","))
            }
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
    /// For a [`Value::List`] or a [`Value::Table`]: a value of the type of its items.
    pub item: Option<Value>,
    /// What an integer may be.
    pub range: RangeInclusive<i64>,
    /// Unless empty, all that a string, an item of a list of strings or a key of a table may be.
    pub choices: Vec<String>,
}

impl OptionSpec {
    /// For messages about a key that stands for the option.
    pub(crate) fn renamed(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    /// What each item of a list or a table must meet.
    pub(crate) fn for_items(&self) -> Self {
        let (default, name) =
            (self.item.clone().unwrap_or(Value::Text(String::new())), format!("{}[…]", self.name));
        Self { name, default, item: None, choices: Vec::new(), ..self.clone() }
    }

    /// A list of these items, or a table of these keys and values in turn.
    pub(crate) fn collect(&self, texts: &[impl AsRef<str>]) -> Result<Value, String> {
        let item = self.for_items();
        if matches!(self.default, Value::List(_)) {
            return texts
                .iter()
                .map(|text| item.parse(text.as_ref()))
                .collect::<Result<_, _>>()
                .map(Value::List);
        }
        let mut table = BTreeMap::new();
        for [key, value] in texts.as_chunks().0 {
            if table.insert(key.as_ref().to_owned(), item.parse(value.as_ref())?).is_some() {
                return Err(format!("option `{}` has the key `{}` twice", self.name, key.as_ref()));
            }
        }
        Ok(Value::Table(table))
    }

    /// Such as "an integer" or "a table of numbers".
    pub fn kind(&self) -> String {
        let items = self.item.as_ref().and_then(|item| item.kind().split_once(' '));
        items
            .map_or(self.default.kind().to_owned(), |(_, noun)| format!("{} of {noun}s", self.default.kind()))
    }

    /// Checks the range and the choices of a value of the right type.
    pub(crate) fn check(&self, value: &Value) -> Result<(), String> {
        match value {
            Value::Integer(number) if !self.range.contains(number) => Err(self.out_of_range(number)),
            Value::Text(text) => self.check_choice(text),
            Value::TextList(items) => items.iter().try_for_each(|item| self.check_choice(item)),
            Value::Table(items) => items.keys().try_for_each(|key| self.check_choice(key)),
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
        format!("option `{}` must be {}, not {found}", self.name, self.kind())
    }

    /// Reads a value as the command line spells it: without quotes, a list with commas, and a table as `key:value,key:value`.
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
            Value::List(_) => Some(self.collect(&Vec::from_iter(text.split_terminator(',')))?),
            Value::Table(_) => {
                let pairs: Option<Vec<[&str; 2]>> =
                    text.split_terminator(',').map(|pair| pair.split_once(':').map(Into::into)).collect();
                pairs.map(|pairs| self.collect(pairs.as_flattened())).transpose()?
            }
        };
        let value = value.ok_or_else(|| self.wrong_type(format_args!("`{text}`")))?;
        self.check(&value).map(|()| value)
    }
}
