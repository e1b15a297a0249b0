//! Gives written values their meaning, with errors that point at them.

use std::str::FromStr;

use super::document::{Any, Item, Table, Text};
use super::draft::{Assignment, PassRef};
use super::source::Source;
use crate::{ConfigError, OptionSpec, Value};

impl Source {
    /// A string that is read as the flag of the same name is.
    pub fn parsed<T: FromStr<Err = ConfigError>>(&self, text: &Text) -> Result<T, ConfigError> {
        text.get_ref().parse().map_err(|error| self.error(text.span(), error))
    }

    pub fn string<'t>(&self, item: &'t Item, what: &str) -> Result<&'t str, ConfigError> {
        match item.get_ref() {
            Any::Text(text) => Ok(text),
            other => Err(self.error(item.span(), format!("{what} must be a string, not {}", other.kind()))),
        }
    }

    /// A table of the pass's options.
    pub fn assignments(&self, pass: &PassRef, options: &Table) -> Result<Vec<Assignment>, ConfigError> {
        let assignment = |(key, item): (&Text, &Item)| {
            let (option, spec) = pass.option(key.get_ref()).map_err(|cause| self.error(key.span(), cause))?;
            Ok(Assignment { option, value: self.option_value(spec, item)?, spot: self.at(item.span()) })
        };
        options.iter().map(assignment).collect()
    }

    pub fn option_value(&self, spec: &OptionSpec, item: &Item) -> Result<Value, ConfigError> {
        let at_item = |cause| self.error(item.span(), cause);
        let value = match (&spec.default, item.get_ref()) {
            (Value::Bool(_), &Any::Bool(flag)) => Value::Bool(flag),
            (Value::Integer(_), &Any::Integer(wide)) => Value::Integer(
                wide.try_into().map_err(|_| at_item(spec.out_of_range(&self.text[item.span()])))?,
            ),
            (Value::Float(_), &Any::Integer(wide)) => Value::Float(wide as f64),
            (Value::Float(_), Any::Float(float)) => spec.parse(&float.to_string()).map_err(at_item)?,
            (Value::Text(_), Any::Text(text)) => Value::Text(text.clone()),
            (Value::TextList(_), Any::Array(items)) => {
                let text = |item: &Item| {
                    let text = match item.get_ref() {
                        Any::Integer(integer) => integer.to_string(),
                        _ => self.string(item, &format!("an item of option `{}`", spec.name))?.to_owned(),
                    };
                    spec.check_choice(&text).map_err(|cause| self.error(item.span(), cause))?;
                    Ok(text)
                };
                Value::TextList(items.iter().map(text).collect::<Result<_, _>>()?)
            }
            (Value::List(_), Any::Array(items)) => {
                let spec = spec.for_items();
                Value::List(
                    items.iter().map(|item| self.option_value(&spec, item)).collect::<Result<_, _>>()?,
                )
            }
            (Value::Table(_), Any::Table(table)) => {
                let of_items = spec.for_items();
                let pair = |(key, item): (&Text, &Item)| {
                    spec.check_choice(key.get_ref()).map_err(|cause| self.error(key.span(), cause))?;
                    Ok((key.get_ref().clone(), self.option_value(&of_items, item)?))
                };
                Value::Table(table.iter().map(pair).collect::<Result<_, ConfigError>>()?)
            }
            (_, other) => return Err(at_item(spec.wrong_type(other.kind()))),
        };
        spec.check(&value).map_err(at_item)?;
        Ok(value)
    }
}
