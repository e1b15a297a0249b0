//! The parts of Khronos' grammar files that the tables need.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Grammar {
    pub major_version: Option<u32>,
    pub minor_version: Option<u32>,
    pub revision: Option<u32>,
    #[serde(default)]
    pub instruction_printing_class: Vec<Class>,
    pub instructions: Vec<Item>,
    #[serde(default)]
    pub operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
pub struct Class {
    pub tag: String,
}

#[derive(Deserialize)]
pub struct Kind {
    pub kind: String,
    pub category: String,
    #[serde(default)]
    pub enumerants: Vec<Item>,
}

/// An instruction or an enumerant: they differ only in what their fields are called.
#[derive(Deserialize)]
pub struct Item {
    #[serde(alias = "opname", alias = "enumerant")]
    pub name: String,
    #[serde(alias = "opcode")]
    pub value: Value,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default, alias = "parameters")]
    pub operands: Vec<Operand>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
    pub version: Option<String>,
    #[serde(rename = "lastVersion")]
    pub last_version: Option<String>,
    pub class: Option<String>,
}

#[derive(Deserialize)]
pub struct Operand {
    pub kind: String,
    pub name: Option<String>,
    pub quantifier: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Spelling")]
pub struct Value(pub u32);

#[derive(Deserialize)]
#[serde(untagged)]
enum Spelling {
    Number(u32),
    Text(String),
}

impl TryFrom<Spelling> for Value {
    type Error = std::num::ParseIntError;

    fn try_from(spelling: Spelling) -> Result<Self, Self::Error> {
        match spelling {
            Spelling::Number(number) => Ok(number),
            Spelling::Text(text) => match text.strip_prefix("0x") {
                Some(digits) => u32::from_str_radix(digits, 16),
                None => text.parse(),
            },
        }
        .map(Value)
    }
}

impl Item {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    /// The version as a header word, or 0 if only an extension provides the item.
    pub fn version_word(&self) -> Result<u32> {
        header_word(self.version.as_deref().unwrap_or("1.0"))
    }

    /// The last version that has the item, or 0 if none has dropped it.
    pub fn last_version_word(&self) -> Result<u32> {
        header_word(self.last_version.as_deref().unwrap_or("None"))
    }
}

fn header_word(version: &str) -> Result<u32> {
    if version == "None" {
        return Ok(0);
    }
    let (major, minor) = version.split_once('.').with_context(|| format!("bad version {version}"))?;
    Ok(major.parse::<u32>()? << 16 | minor.parse::<u32>()? << 8)
}

pub fn load(path: &Path) -> Result<Grammar> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_str(&text).with_context(|| format!("cannot parse {}", path.display()))
}
