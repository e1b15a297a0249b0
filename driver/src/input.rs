//! Tells from its content what an input is, and words errors in the input's own terms.

use std::borrow::Cow;

use spvforge_ir::grammar::MAGIC;
use spvforge_ir::text::{Assembled, assemble};

use crate::{ModuleError, Place, text_file};

pub(crate) enum Input {
    Binary(Vec<u32>),
    Text(Assembled),
}

impl Input {
    /// `version` is for text that states none.
    pub fn decode(bytes: &[u8], version: Option<u32>) -> Result<Self, ModuleError> {
        if spvforge_ir::is_binary(bytes) {
            return Ok(Self::Binary(spvforge_ir::words_from_bytes(bytes)?));
        }
        assemble(&assembly_text(bytes)?, version).map(Self::Text).map_err(|error| {
            ModuleError::new(Some(Place::LineAndColumn(error.line, error.column)), error.message)
        })
    }

    pub fn words(&self) -> &[u32] {
        match self {
            Self::Binary(words) => words,
            Self::Text(text) => &text.words,
        }
    }

    /// For text, turns an error's offset into a line and its ids into the text's names.
    pub fn localise(&self, mut error: ModuleError) -> ModuleError {
        let Self::Text(text) = self else { return error };
        if let Some(Place::Byte(offset)) = error.place {
            // What is missing at the end is reported at the last instruction.
            error.place = text.line_of((offset / 4).min(text.words.len() - 1)).map(Place::Line);
        }
        error.message = with_names(&error.message, text);
        error
    }
}

fn with_names(message: &str, text: &Assembled) -> String {
    let mut pieces = message.split('%');
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let id = &piece[..piece.len() - rest.len()];
        named.extend(["%", id.parse().ok().and_then(|id| text.name_of(id)).unwrap_or(id), rest]);
    }
    named
}

/// The bytes as text, unless they are plainly something other than SPIR-V assembly.
fn assembly_text(bytes: &[u8]) -> Result<Cow<'_, str>, ModuleError> {
    let refuse = |cause: &str| Err(ModuleError::new(None, cause));
    let at_start = |cause: &str| Err(ModuleError::new(Some(Place::Byte(0)), cause));
    if bytes.is_empty() {
        return at_start("the input is empty");
    }
    if MAGIC.to_le_bytes().starts_with(bytes) || MAGIC.to_be_bytes().starts_with(bytes) {
        return at_start("the module is cut short: it ends inside the magic number");
    }
    let text = text_file::decode(bytes).map_err(|line| match line {
        1 => ModuleError::new(
            Some(Place::Byte(0)),
            "not SPIR-V: it neither starts with the magic number 0x07230203 nor is UTF-8 text",
        ),
        _ => ModuleError::new(Some(Place::Line(line)), text_file::NOT_TEXT),
    })?;

    let lines = || text.lines().map(str::trim);
    let Some((line, first)) = (1..).zip(lines()).find(|(_, line)| !line.is_empty() && !line.starts_with(';'))
    else {
        return refuse("the input is empty: it has only comments and blank lines");
    };
    if first.starts_with(['!', '%']) && !first.contains("= type") || first.starts_with("Op") {
        return Ok(text);
    }
    let cause = if lines().any(|line| line.starts_with("#version")) {
        "not SPIR-V: this is GLSL source, which has to be compiled first"
    } else {
        "not SPIR-V: this text does not begin with an instruction such as `OpCapability`"
    };
    Err(ModuleError::new(Some(Place::Line(line)), cause))
}
