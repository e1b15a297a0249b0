//! Tells from its content what an input is, and words errors in the input's own terms.

mod hex;
mod version;

use std::borrow::Cow;
use std::cell::Cell;

use spvforge_ir::grammar::MAGIC;
use spvforge_ir::text::{Assembled, assemble_with, line_outside_comments};
use spvforge_ir::{Module, Vocabulary};

use crate::{ModuleError, Place, text_file};

const VERSION_WORD: usize = 1;

pub(crate) enum Input<'a> {
    Binary(Cow<'a, [u32]>),
    /// With its module, if that had to be read to find its version.
    Text(Assembled, Cell<Option<Box<Module>>>),
}

impl<'a> Input<'a> {
    /// `newest` bounds the version of text that states none.
    pub fn decode(
        bytes: &'a [u8],
        newest: Option<u32>,
        vocabulary: &Vocabulary,
    ) -> Result<Self, ModuleError> {
        let binary = |bytes: &[u8]| Ok(Self::Binary(spvforge_ir::words_from_bytes(bytes)?.into()));
        if let Ok(words @ [MAGIC, ..]) = bytemuck::try_cast_slice(bytes) {
            return Ok(Self::Binary(words.into()));
        }
        if spvforge_ir::is_binary(bytes) {
            return binary(bytes);
        }
        let (text, is_malformed) = as_text(bytes)?;
        if let Err(error) = check_is_assembly(&text) {
            return binary(&hex::decode(&text).ok_or(error)??);
        }
        if is_malformed && let Some(line) = line_outside_comments(&text, char::REPLACEMENT_CHARACTER) {
            return Err(ModuleError::new(Some(Place::Line(line)), text_file::NOT_TEXT));
        }
        let mut assembled = assemble_with(&text, newest, vocabulary).map_err(|error| {
            ModuleError::new(Some(Place::LineAndColumn(error.line, error.column)), error.message)
        })?;
        match (!assembled.states_version)
            .then(|| settle_version(&mut assembled.words, vocabulary))
            .transpose()
        {
            Ok(module) => Ok(Self::Text(assembled, module.map(Box::new).into())),
            Err(error) => Err(Self::Text(assembled, None.into()).localise(error)),
        }
    }

    pub fn read(&self, vocabulary: &Vocabulary) -> Result<Module, ModuleError> {
        let known = if let Self::Text(_, known) = self { known.take() } else { None };
        Ok(known.map_or_else(|| spvforge_ir::read_with(self.words(), vocabulary), |module| Ok(*module))?)
    }

    pub fn words(&self) -> &[u32] {
        match self {
            Self::Binary(words) => words,
            Self::Text(text, _) => &text.words,
        }
    }

    /// For text, turns an error's offset into a line and its ids into the text's names.
    pub fn localise(&self, mut error: ModuleError) -> ModuleError {
        let Self::Text(text, _) = self else { return error };
        if let Some(Place::Byte(offset)) = error.place {
            // What is missing at the end is reported at the last instruction.
            error.place = text.line_of((offset / 4).min(text.words.len() - 1)).map(Place::Line);
        }
        error.message = with_names(&error.message, text);
        error
    }
}

fn settle_version(words: &mut [u32], vocabulary: &Vocabulary) -> Result<Module, ModuleError> {
    let mut module = spvforge_ir::read_with(words, vocabulary)?;
    let version = version::newest_valid(&module)?;
    if version != module.version() {
        words[VERSION_WORD] = version;
        module.set_version(version).map_err(|error| ModuleError::new(None, error.to_string()))?;
    }
    Ok(module)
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

/// With whether some bytes are not UTF-8, as those of a comment need not be.
fn as_text(bytes: &[u8]) -> Result<(Cow<'_, str>, bool), ModuleError> {
    let at_start = |cause: &str| Err(ModuleError::new(Some(Place::Byte(0)), cause));
    if bytes.is_empty() {
        return at_start("the input is empty");
    }
    if MAGIC.to_le_bytes().starts_with(bytes) || MAGIC.to_be_bytes().starts_with(bytes) {
        return at_start("the module is cut short: it ends inside the magic number");
    }
    text_file::decode_lossily(bytes).map_err(|line| match line {
        1 => ModuleError::new(
            Some(Place::Byte(0)),
            "not SPIR-V: it neither starts with the magic number 0x07230203 nor is UTF-8 text",
        ),
        _ => ModuleError::new(Some(Place::Line(line)), text_file::NOT_TEXT),
    })
}

fn check_is_assembly(text: &str) -> Result<(), ModuleError> {
    let lines = || text.lines().map(str::trim);
    let Some((line, first)) = (1..).zip(lines()).find(|(_, line)| !line.is_empty() && !line.starts_with(';'))
    else {
        return Err(ModuleError::new(None, "the input is empty: it has only comments and blank lines"));
    };
    if first.starts_with(['!', '%']) && !first.contains("= type") || first.starts_with("Op") {
        return Ok(());
    }
    let cause = if lines().any(|line| line.starts_with("#version")) {
        "not SPIR-V: this is GLSL source, which has to be compiled first"
    } else {
        "not SPIR-V: this text does not begin with an instruction such as `OpCapability`"
    };
    Err(ModuleError::new(Some(Place::Line(line)), cause))
}
