//! Reads TOML values, with errors that point at them.

use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::draft::{Assignment, PassRef};
use super::source::Source;
use crate::{ConfigError, OptionSpec, Value, suggest};

pub(super) type Item<'a> = Spanned<DeValue<'a>>;

/// Such as "an array".
pub(super) fn kind_of(item: &Item<'_>) -> String {
    let kind = item.get_ref().type_str();
    format!("{} {kind}", if kind.starts_with(['a', 'i']) { "an" } else { "a" })
}

/// Wider than TOML's integers, so that a number which is too large can be called out of range.
fn wide_integer(item: &Item<'_>) -> Option<i128> {
    let integer = item.get_ref().as_integer()?;
    Some(i128::from_str_radix(integer.as_str(), integer.radix()).unwrap_or(i128::MAX))
}

impl Source {
    /// Parses the text, and checks its `version` before any other key, which a newer format may have added.
    pub fn document(&self, our_version: i64) -> Result<DeTable<'_>, ConfigError> {
        let document = DeTable::parse(&self.text).map_err(|error| {
            self.error(error.span().unwrap_or(0..0), format_args!("invalid TOML: {}", error.message()))
        })?;
        if let Some(item) = document.get_ref().get("version") {
            let (version, release) = (self.integer(item, "`version`")?, env!("CARGO_PKG_VERSION"));
            if version != i128::from(our_version) {
                let message = format!(
                    "this is format version {version}, and spvforge {release} reads only version {our_version}"
                );
                return Err(self.error(item.span(), message));
            }
        }
        Ok(document.into_inner())
    }

    /// A string that is read as the flag of the same name is.
    pub fn parsed<T: FromStr<Err = ConfigError>>(
        &self,
        item: &Item<'_>,
        what: &str,
    ) -> Result<T, ConfigError> {
        self.string(item, what)?.parse().map_err(|error| self.error(item.span(), error))
    }

    fn wrong_kind(&self, item: &Item<'_>, what: &str, expected: &str) -> ConfigError {
        self.error(item.span(), format!("{what} must be {expected}, not {}", kind_of(item)))
    }

    pub fn string<'t>(&self, item: &'t Item<'_>, what: &str) -> Result<&'t str, ConfigError> {
        item.get_ref().as_str().ok_or_else(|| self.wrong_kind(item, what, "a string"))
    }

    pub fn integer(&self, item: &Item<'_>, what: &str) -> Result<i128, ConfigError> {
        wide_integer(item).ok_or_else(|| self.wrong_kind(item, what, "an integer"))
    }

    pub fn array<'t, 'i>(&self, item: &'t Item<'i>, what: &str) -> Result<&'t [Item<'i>], ConfigError> {
        let array = item.get_ref().as_array().map(|array| &array[..]);
        array.ok_or_else(|| self.wrong_kind(item, what, "an array"))
    }

    pub fn table<'t, 'i>(&self, item: &'t Item<'i>, what: &str) -> Result<&'t DeTable<'i>, ConfigError> {
        item.get_ref().as_table().ok_or_else(|| self.wrong_kind(item, what, "a table"))
    }

    /// The values of the given keys. Any other key is an error.
    pub fn fields<'t, 'i, const N: usize>(
        &self,
        table: &'t DeTable<'i>,
        keys: [&str; N],
    ) -> Result<[Option<&'t Item<'i>>; N], ConfigError> {
        let mut fields = [None; N];
        for (key, item) in table {
            let name: &str = key.get_ref();
            let Some(index) = keys.iter().position(|&known| known == name) else {
                return Err(
                    self.error(key.span(), format!("unknown key `{name}`; {}", suggest::hint(name, keys)))
                );
            };
            fields[index] = Some(item);
        }
        Ok(fields)
    }

    /// A table of the pass's options.
    pub fn assignments(&self, pass: &PassRef, options: &Item<'_>) -> Result<Vec<Assignment>, ConfigError> {
        let mut assignments = Vec::new();
        for (key, item) in self.table(options, "a pass's options")? {
            let (option, spec) = pass.option(key.get_ref()).map_err(|cause| self.error(key.span(), cause))?;
            assignments.push(Assignment {
                option,
                value: self.option_value(spec, item)?,
                spot: self.at(item.span()),
            });
        }
        Ok(assignments)
    }

    pub fn option_value(&self, spec: &OptionSpec, item: &Item<'_>) -> Result<Value, ConfigError> {
        let at_item = |cause| self.error(item.span(), cause);
        let value = match (&spec.default, item.get_ref(), wide_integer(item)) {
            (Value::Bool(_), DeValue::Boolean(flag), _) => Value::Bool(*flag),
            (Value::Integer(_), _, Some(wide)) => Value::Integer(
                wide.try_into().map_err(|_| at_item(spec.out_of_range(&self.text[item.span()])))?,
            ),
            (Value::Float(_), _, Some(wide)) => Value::Float(wide as f64),
            (Value::Float(_), DeValue::Float(float), _) => spec.parse(float.as_str()).map_err(at_item)?,
            (Value::Text(_), DeValue::String(text), _) => Value::Text(text.to_string()),
            (Value::TextList(_), DeValue::Array(items), _) => {
                let text = |item: &Item<'_>| {
                    let text = match wide_integer(item) {
                        Some(integer) => integer.to_string(),
                        None => self.string(item, &format!("an item of option `{}`", spec.name))?.to_owned(),
                    };
                    spec.check_choice(&text).map_err(|cause| self.error(item.span(), cause))?;
                    Ok(text)
                };
                Value::TextList(items.iter().map(text).collect::<Result<_, _>>()?)
            }
            _ => return Err(at_item(spec.wrong_type(kind_of(item)))),
        };
        spec.check(&value).map_err(at_item)?;
        Ok(value)
    }
}
