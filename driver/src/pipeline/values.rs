//! Reads TOML values, with errors that point at them.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::draft::{Assignments, PassRef};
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

impl Source<'_> {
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
    pub fn assignments(&self, pass: &PassRef, options: &Item<'_>) -> Result<Assignments, ConfigError> {
        let mut assignments = Vec::new();
        for (key, item) in self.table(options, "a pass's options")? {
            let (index, spec) = pass.option(key.get_ref()).map_err(|cause| self.error(key.span(), cause))?;
            assignments.push((index, self.option_value(spec, item)?));
        }
        Ok(assignments)
    }

    fn option_value(&self, spec: &OptionSpec, item: &Item<'_>) -> Result<Value, ConfigError> {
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
                    let text = self.string(item, &format!("an item of option `{}`", spec.name))?;
                    spec.check_choice(text).map_err(|cause| self.error(item.span(), cause))?;
                    Ok(text.to_owned())
                };
                Value::TextList(items.iter().map(text).collect::<Result<_, _>>()?)
            }
            _ => return Err(at_item(spec.wrong_type(kind_of(item)))),
        };
        spec.check(&value).map_err(at_item)?;
        Ok(value)
    }
}
