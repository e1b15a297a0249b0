//! Reads TOML into structs, with errors that point at the fault.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;
use toml::de::DeTable;

use super::source::Source;
use crate::{ConfigError, suggest};

pub(super) type Text = Spanned<String>;
pub(super) type Item = Spanned<Any>;
pub(super) type Table = BTreeMap<Text, Item>;

impl Source {
    /// Checks `version` before any other key, which a newer format may have added.
    pub fn parse<T: DeserializeOwned>(&self, our_version: i64) -> Result<T, ConfigError> {
        let at = |error: &toml::de::Error, message: String| self.error(error.span().unwrap_or(0..0), message);
        let document = DeTable::parse(&self.text)
            .map_err(|error| at(&error, format!("invalid TOML: {}", error.message())))?;
        if let Some(item) = document.get_ref().get("version") {
            let version = i64::deserialize(toml::de::ValueDeserializer::from(item.clone()))
                .map_err(|error| at(&error, reworded(error.message())))?;
            if version != our_version {
                let release = env!("CARGO_PKG_VERSION");
                let message = format!(
                    "this is format version {version}, and spvforge {release} reads only version {our_version}"
                );
                return Err(self.error(item.span(), message));
            }
        }
        T::deserialize(toml::de::Deserializer::from(document))
            .map_err(|error| at(&error, reworded(error.message())))
    }
}

/// serde's message in TOML's terms, and with the nearest name for an unknown key.
fn reworded(message: &str) -> String {
    if message.contains("toml_private_datetime") {
        return "no key takes a date or a time".to_owned();
    }
    let unknown = message.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected "));
    if let Some((key, known)) = unknown {
        return format!("unknown key `{key}`; {}", suggest::hint(key, known.split('`').skip(1).step_by(2)));
    }
    let term = |term| match term {
        "sequence" | "a sequence" => "an array",
        "map" | "a map" => "a table",
        "i64" => "an integer",
        other => other,
    };
    match message.strip_prefix("invalid type: ").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((found, expected)) => format!("expected {}, not {}", term(expected), term(found)),
        None => message.replace("missing field", "missing key"),
    }
}

/// A value whose kind is for a plugin to say, or for a key that takes several kinds.
#[derive(Clone)]
pub(super) enum Any {
    Bool(bool),
    /// Wider than TOML's, so that a number which is too large can be called out of range.
    Integer(i128),
    Float(f64),
    Text(String),
    Array(Vec<Item>),
    Table(Table),
}

impl Any {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Bool(_) => "a boolean",
            Self::Integer(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Text(_) => "a string",
            Self::Array(_) => "an array",
            Self::Table(_) => "a table",
        }
    }
}

impl<'de> Deserialize<'de> for Any {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyVisitor)
    }
}

struct AnyVisitor;

macro_rules! scalars {
    ($($method:ident($kind:ty) => $variant:ident,)*) => {
        $(fn $method<E>(self, value: $kind) -> Result<Any, E> {
            Ok(Any::$variant(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for AnyVisitor {
    type Value = Any;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a smaller number")
    }

    scalars! {
        visit_bool(bool) => Bool,
        visit_i64(i64) => Integer,
        visit_u64(u64) => Integer,
        visit_i128(i128) => Integer,
        visit_f64(f64) => Float,
        visit_str(&str) => Text,
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Any, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(items)).map(Any::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Any, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(table)).map(Any::Table)
    }
}

/// A pass's label, or a table. `untagged` would lose the spans inside that.
#[derive(Clone)]
pub(super) enum TextOr<T> {
    Text(String),
    Table(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TextOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrVisitor("\"plugin/pass\" or a table", PhantomData))
    }
}

/// A bare struct would also be read from an array of its fields.
pub(super) struct TableOf<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for TableOf<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_any(TextOrVisitor("a table", PhantomData))? {
            TextOr::Table(table) => Ok(Self(table)),
            TextOr::Text(_) => Err(serde::de::Error::custom("expected a table, not a string")),
        }
    }
}

/// Holds what an error says was expected.
struct TextOrVisitor<T>(&'static str, PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TextOrVisitor<T> {
    type Value = TextOr<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOr::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(TextOr::Table)
    }
}
