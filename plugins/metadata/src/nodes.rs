//! Reads nodes of an expected shape.

use spvforge_plugin_api::metadata::{Metadata, Owner};
use spvforge_plugin_api::prelude::*;

pub struct Node {
    name: &'static str,
    value: Metadata,
}

impl Node {
    pub fn all(module: &Module, owner: impl Into<Owner>, name: &'static str) -> Result<Vec<Node>> {
        Ok(module.metadata(owner, name)?.into_iter().map(|value| Node { name, value }).collect())
    }

    /// Linking repeats nodes, and the repeats must agree.
    pub fn one(module: &Module, owner: impl Into<Owner>, name: &'static str) -> Result<Option<Node>> {
        let mut nodes = Self::all(module, owner, name)?;
        match nodes.windows(2).find(|pair| pair[0].value != pair[1].value) {
            Some([a, b]) => Err(Error::new(format!("`!{name}` is both `{}` and `{}`", a.value, b.value))),
            _ => Ok(nodes.pop()),
        }
    }

    pub fn refuse(&self, wanted: &str) -> Error {
        Error::new(format!("`!{}` must hold {wanted}, and is `{}`", self.name, self.value))
    }

    pub fn operands(&self) -> Option<&[Metadata]> {
        if let Metadata::Node(operands) = &self.value { Some(operands) } else { None }
    }

    pub fn words(&self) -> Option<Vec<u32>> {
        self.operands()?.iter().map(word).collect()
    }

    pub fn numbers<const N: usize>(&self) -> Result<[u32; N]> {
        let wanted = if N == 1 { "one 32-bit number".into() } else { format!("{N} 32-bit numbers") };
        self.words().and_then(|words| words.try_into().ok()).ok_or_else(|| self.refuse(&wanted))
    }

    pub fn texts(&self) -> Result<Vec<&str>> {
        let texts = self.operands().and_then(|operands| operands.iter().map(text).collect());
        texts.ok_or_else(|| self.refuse("only strings"))
    }
}

/// LLVM's integers have no sign, so `i32 -1` is the greatest word.
pub fn word(operand: &Metadata) -> Option<u32> {
    match *operand {
        Metadata::Integer { width: width @ 1..=64, value } => {
            (value as u64 & u64::MAX >> (64 - width)).try_into().ok()
        }
        _ => None,
    }
}

fn text(operand: &Metadata) -> Option<&str> {
    if let Metadata::Text(text) = operand { Some(text) } else { None }
}
