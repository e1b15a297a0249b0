//! The size of a module.

use std::collections::BTreeMap;

use spvforge::ir::grammar::Op;
use spvforge::ir::{self, Module};

const HEADER_WORDS: usize = 5;

#[derive(Default)]
pub struct Counts {
    bytes: usize,
    by_opcode: BTreeMap<u16, usize>,
    vocabulary: ir::Vocabulary,
}

impl Counts {
    /// As it would be written now.
    pub fn of(module: &mut Module) -> Self {
        let words = ir::write(module).unwrap_or_default();
        let mut counts = Self {
            bytes: size_of_val(&words[..]),
            vocabulary: module.vocabulary().clone(),
            ..Self::default()
        };
        let mut offset = HEADER_WORDS;
        while let Some(&first) = words.get(offset) {
            *counts.by_opcode.entry(first as u16).or_default() += 1;
            offset += (first as usize >> 16).max(1);
        }
        counts
    }

    pub fn totals(&self) -> [(&'static str, usize); 4] {
        let count = |op: Op| self.by_opcode.get(&op.0).copied().unwrap_or(0);
        [
            ("bytes", self.bytes),
            ("instructions", self.by_opcode.values().sum()),
            ("functions", count(Op::Function)),
            ("blocks", count(Op::Label)),
        ]
    }

    pub fn opcodes(&self) -> impl Iterator<Item = (String, usize)> {
        self.by_opcode.iter().map(|(&op, &count)| (self.vocabulary.name_of(Op(op)), count))
    }
}
