//! A pass's typed options. The host checks them before it reads any module.

use std::collections::BTreeMap;
use std::str::FromStr;

use spvforge_abi::option_kind;

/// The value of an option.
#[derive(Clone, Debug, PartialEq)]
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
    /// A list of strings.
    List(Vec<String>),
    /// Any other list, or a table, as it crosses the boundary: its `abi::option_kind`, and its items.
    Collection(u32, Vec<String>),
}

/// A type that an option can have: a bool, an integer, an `f64` or a `String`, or a `Vec` or a `BTreeMap<String, _>` of one.
pub trait OptionType: Sized {
    /// The least and greatest value, for an integer.
    const RANGE: (i64, i64) = (i64::MIN, i64::MAX);

    /// As `--list-passes` shows a default.
    fn into_value(self) -> Value;

    /// # Panics
    /// If the value is not of the kind and in the range that this type declares.
    fn from_value(value: &Value) -> Self;
}

macro_rules! option_types {
    ($($ty:ty: $variant:ident $(in $range:expr)?;)*) => {$(
        impl OptionType for $ty {
            $(const RANGE: (i64, i64) = $range;)?

            fn into_value(self) -> Value {
                Value::$variant(self.into())
            }

            fn from_value(value: &Value) -> Self {
                let Value::$variant(value) = value.clone() else { panic!("{value:?} is the wrong kind of option") };
                value.try_into().expect("the host checks an option's range")
            }
        }
    )*};
}

option_types! {
    bool: Bool;
    u32: Integer in (0, u32::MAX as i64);
    i32: Integer in (i32::MIN as i64, i32::MAX as i64);
    i64: Integer;
    f64: Float;
    String: Text;
    Vec<String>: List;
}

fn items_of(value: &Value) -> &[String] {
    let Value::Collection(_, items) = value else { panic!("{value:?} is the wrong kind of option") };
    items
}

fn parsed<T: FromStr>(item: &str) -> T {
    item.parse().ok().expect("the host checks an option's items")
}

macro_rules! collection_types {
    (lists { $($item:ty: $kind:ident),* } tables { $($value:ty: $value_kind:ident),* }) => {
        $(impl OptionType for Vec<$item> {
            const RANGE: (i64, i64) = <$item>::RANGE;

            fn into_value(self) -> Value {
                let items = self.iter().map(ToString::to_string).collect();
                Value::Collection(option_kind::LIST_OF + option_kind::$kind, items)
            }

            fn from_value(value: &Value) -> Self {
                items_of(value).iter().map(|item| parsed(item)).collect()
            }
        })*
        $(impl OptionType for BTreeMap<String, $value> {
            const RANGE: (i64, i64) = <$value>::RANGE;

            fn into_value(self) -> Value {
                let items = self.into_iter().flat_map(|(key, value)| [key, value.to_string()]).collect();
                Value::Collection(option_kind::TABLE_OF + option_kind::$value_kind, items)
            }

            fn from_value(value: &Value) -> Self {
                items_of(value).as_chunks().0.iter().map(|[key, value]| (key.clone(), parsed(value))).collect()
            }
        })*
    };
}

collection_types! {
    lists { bool: BOOL, u32: INTEGER, i32: INTEGER, i64: INTEGER, f64: FLOAT }
    tables { bool: BOOL, u32: INTEGER, i32: INTEGER, i64: INTEGER, f64: FLOAT, String: TEXT }
}

/// Describes an option. [`#[pass]`](crate::pass) makes these from a function's parameters.
#[derive(Clone, Debug)]
pub struct OptionSpec {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) default: Value,
    pub(crate) range: (i64, i64),
    pub(crate) choices: Vec<&'static str>,
}

impl OptionSpec {
    /// An option that takes any value of its type.
    pub fn new<T: OptionType>(name: &'static str, help: &'static str, default: T) -> Self {
        Self { name, help, default: default.into_value(), range: T::RANGE, choices: Vec::new() }
    }

    /// Refuses smaller integers.
    pub fn min(self, least: i64) -> Self {
        Self { range: (self.range.0.max(least), self.range.1), ..self }
    }

    /// Refuses larger integers.
    pub fn max(self, greatest: i64) -> Self {
        Self { range: (self.range.0, self.range.1.min(greatest)), ..self }
    }

    /// All that a text, an item of a list of them, or a key of a table may be.
    pub fn choices(self, choices: impl IntoIterator<Item = &'static str>) -> Self {
        Self { choices: choices.into_iter().collect(), ..self }
    }
}

/// Why the options' values do not go together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OptionError {
    pub(crate) option: String,
    pub(crate) message: String,
}

impl OptionError {
    /// The user is shown the line that sets `option`.
    pub fn new(option: impl Into<String>, message: impl Into<String>) -> Self {
        Self { option: option.into(), message: message.into() }
    }
}
