//! A module's instructions that the built-in grammar lacks.

use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{Op, OperandCursor, Operands};

use super::{Inst, Module};
use crate::{Declared, Vocabulary};

impl Inst<'_> {
    /// As its opcode says. A declared one has a type and a result, or neither.
    #[inline]
    pub fn has_type(&self) -> bool {
        self.op.has_type() || !self.ty.is_none() && !self.op.is_known()
    }

    #[inline]
    pub fn has_result(&self) -> bool {
        self.op.has_result() || self.has_type()
    }
}

impl Module {
    /// Like [`new`](Self::new), for a module that may get what the vocabulary declares.
    pub fn with_vocabulary(version: u32, vocabulary: &Vocabulary) -> Self {
        Self { vocabulary: vocabulary.clone(), ..Self::new(version) }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Whether others may name the instruction.
    #[inline]
    pub fn has_result(&self, id: Id) -> bool {
        let node = self.node(id);
        node.op.has_result() || !node.ty.is_none()
    }

    /// What a vendor's grammar says of the instruction.
    pub fn declared(&self, id: Id) -> Option<&Declared> {
        match self.inst(id) {
            inst if inst.op == Op::ExtInst => {
                self.vocabulary.extended(self.set_of(inst.set()), inst.instruction())
            }
            inst => self.vocabulary.opcode(inst.op),
        }
    }

    /// As [`OperandCursor::ext_inst`], for the set that `import` names.
    pub fn follow_extended(&self, cursor: &mut OperandCursor, import: Id, number: u32) -> bool {
        self.vocabulary.follow_extended(cursor, self.set_of(import), number)
    }

    /// If passes are kept out of a function by what the input holds: the first instruction that does it.
    pub fn cause_of_freezing(&self) -> Option<Id> {
        let frozen = self.children(section::FUNCTIONS).find(|&function| self.has(function, flag::FROZEN))?;
        let is_cause = |&id: &Id| match self.has(id, flag::OPAQUE) {
            true => !self.literals(id).is_empty(),
            false => self.op(id).name().is_some_and(|name| name.ends_with("ContinuedINTEL")),
        };
        Some(self.body(frozen).chain((0..self.id_bound()).map(Id)).find(is_cause).unwrap_or(frozen))
    }
}
