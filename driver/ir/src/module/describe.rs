//! Instructions as error messages show them.

use std::fmt::Write;

use spvforge_abi::{Id, flag};
use spvforge_grammar::Op;

use super::{Module, literal_text};
use crate::Error;

impl Module {
    /// The id that the input gave the instruction, as `%12`; one that a pass made has only its handle.
    pub fn spell(&self, id: Id) -> String {
        match self.origins.get(id.index()) {
            Some(origin) if origin.id != 0 => format!("%{}", origin.id),
            _ => format!("{id:?}"),
        }
    }

    /// The instruction's place in the input, in words.
    pub fn word_offset(&self, id: Id) -> Option<usize> {
        self.origins.get(id.index()).map(|origin| origin.word_offset as usize).filter(|&offset| offset != 0)
    }

    /// The file and line that the instruction was compiled from.
    pub fn source_line(&self, id: Id) -> Option<(String, u32)> {
        let location = self.location(id);
        let (file, line) = if self.is_live(location.line) {
            (*self.args(location.line).first()?, *self.literals(location.line).first()?)
        } else {
            let [_, source, line, ..] = *self.args(location.debug_line.some()?) else { return None };
            (*self.args(source).get(1)?, *self.literals(line).first()?)
        };
        Some((literal_text(self.literals(file)), line))
    }

    /// Such as `%12 = OpFDiv in function "shade" ("sky.frag" line 40)`. Names are quoted and escaped.
    pub fn describe(&self, id: Id) -> String {
        let op = self.op(id);
        let mut text = match op {
            _ if self.has(id, flag::OPAQUE) => match self.literals(id).first().map(|&first| Op(first as u16))
            {
                Some(op) => format!("an unknown instruction ({op})"),
                None => "an unknown instruction".to_owned(),
            },
            _ if self.has_result(id) => format!("{} = {}", self.spell(id), self.vocabulary.name_of(op)),
            _ => self.vocabulary.name_of(op),
        };
        if let Some(function) = self.function_of(id) {
            let name = self.name(function).map_or_else(|| self.spell(function), |name| format!("{name:?}"));
            let _ = if op == Op::Function {
                write!(text, " ({name})")
            } else {
                write!(text, " in function {name}")
            };
        }
        if let Some((file, line)) = self.source_line(id) {
            let _ = write!(text, " ({file:?} line {line})");
        }
        text
    }

    /// An error about one instruction.
    pub fn error_at(&self, id: Id, cause: impl std::fmt::Display) -> Error {
        Error { word_offset: self.word_offset(id), message: format!("{}: {cause}", self.describe(id)) }
    }
}
