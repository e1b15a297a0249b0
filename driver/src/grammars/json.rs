//! A vendor's grammar as it is written: Khronos' format, with a few keys of our own. Other keys are passed over.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Grammar {
    /// Ours. It makes the instructions those of the extended set with this name.
    pub import: Option<String>,
    #[serde(default)]
    pub instructions: Vec<Instruction>,
    #[serde(default)]
    pub operand_kinds: Vec<Kind>,
}

#[derive(Deserialize)]
pub struct Instruction {
    pub opname: String,
    pub opcode: u32,
    #[serde(default)]
    pub operands: Vec<Operand>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
    pub class: Option<String>,
    /// Ours, as is the next.
    pub effects: Option<Vec<Effect>>,
    pub meaning: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Pure,
    Guarded,
    Reads,
    Writes,
    Convergent,
    Commutative,
}

#[derive(Deserialize)]
pub struct Operand {
    pub kind: String,
    pub name: Option<String>,
    pub quantifier: Option<Quantifier>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum Quantifier {
    #[serde(rename = "?")]
    Optional,
    #[serde(rename = "*")]
    Many,
}

#[derive(Deserialize)]
pub struct Kind {
    pub kind: String,
    #[serde(default)]
    pub enumerants: Vec<Enumerant>,
}

#[derive(Deserialize)]
pub struct Enumerant {
    pub enumerant: String,
    /// A number, or a string with one.
    pub value: serde_json::Value,
    #[serde(default)]
    pub parameters: Vec<Operand>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    #[serde(default)]
    pub extensions: Vec<String>,
}

impl Enumerant {
    pub fn number(&self) -> Option<u32> {
        match self.value.as_str() {
            Some(text) => {
                text.strip_prefix("0x").map_or(text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
            }
            None => self.value.as_u64()?.try_into().ok(),
        }
    }
}
