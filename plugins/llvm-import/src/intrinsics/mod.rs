//! LLVM's intrinsics. Its verifier has checked the signatures of those that it knows.

mod constrained;
mod floats;
mod integers;
mod lanes;
mod machine;
mod memory;

use anyhow::{Context, Result};

pub use self::integers::reversed;
use crate::spirv::{Ty, Val, Writer};
use crate::translate::Integer;

#[derive(Clone)]
pub struct Call<'a> {
    pub w: &'a Writer,
    /// Without `llvm.`, and with the types that follow.
    pub name: &'a str,
    pub arguments: Vec<Val>,
    /// The strings that follow them as metadata.
    pub modes: Vec<String>,
    /// The lanes of the vector of pointers that is this argument.
    pub pointers: &'a dyn Fn(usize) -> Result<Vec<Val>>,
    /// In LLVM, of each argument that is an integer.
    pub widths: Vec<u32>,
    pub result: Ty,
    pub result_width: u32,
    /// Of the pointer that is this argument.
    pub alignment: &'a dyn Fn(usize) -> u32,
    /// Whether the result must be definite even where LLVM's is poison.
    pub is_frozen: bool,
}

impl<'a> Call<'a> {
    fn argument(&self, index: usize) -> Result<Val> {
        self.arguments.get(index).copied().context("it has too few arguments")
    }

    fn integer(&self, index: usize) -> Result<Integer<'a>> {
        let value = self.argument(index)?;
        anyhow::ensure!(self.widths[index] != 0, "{} is used as an integer", value.ty);
        Ok(Integer::new(self.w, value, self.widths[index]))
    }
}

/// The name without the types that end it, such as `.v4f32` or `.p1.i64`.
fn stem(mut name: &str) -> &str {
    let is_type = |word: &str| {
        word == "bf16" || word.starts_with(['i', 'f', 'v', 'p']) && word[1..].starts_with(char::is_numeric)
    };
    while let Some((start, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = start;
    }
    name
}

fn is_among(name: &str, families: &[&str]) -> bool {
    families
        .iter()
        .any(|family| name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

/// Whether it does nothing, and any result may be zero.
pub fn is_hint(name: &str) -> bool {
    const HINTS: [&str; 16] = [
        "debugtrap",
        "pseudoprobe",
        "stackrestore",
        "stacksave",
        "codeview.annotation",
        "assume",
        "dbg",
        "donothing",
        "experimental.noalias.scope.decl",
        "fake.use",
        "invariant",
        "is.constant",
        "lifetime",
        "prefetch",
        "sideeffect",
        "var.annotation",
    ];
    is_among(name, &HINTS)
}

/// Whether it is its first operand.
pub fn is_identity(name: &str) -> bool {
    is_among(
        name,
        &[
            "annotation",
            "expect",
            "launder.invariant.group",
            "ptr.annotation",
            "ssa.copy",
            "strip.invariant.group",
        ],
    )
}

pub fn translate(call: &Call<'_>) -> Result<Val> {
    let name = stem(call.name);
    for family in [
        constrained::translate,
        machine::translate,
        lanes::translate,
        floats::translate,
        integers::translate,
        memory::translate,
    ] {
        if let Some(value) = family(call, name)? {
            return Ok(value);
        }
    }
    anyhow::bail!("the intrinsic `llvm.{name}` is not translated")
}
