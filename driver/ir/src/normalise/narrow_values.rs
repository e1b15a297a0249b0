//! A shader that may store 8- or 16-bit values but not compute with them may not name or describe one either.

use rustc_hash::FxHashSet;
use spvforge_abi::{Id, section};
use spvforge_grammar::{Capability, Op, Operands};

use crate::module::{Edit, Module};

const SCALARS: [(Op, u32, Capability); 3] = [
    (Op::TypeInt, 8, Capability::Int8),
    (Op::TypeInt, 16, Capability::Int16),
    (Op::TypeFloat, 16, Capability::Float16),
];

impl Module {
    pub(super) fn forget_narrow_values(&mut self) -> Edit<()> {
        if !self.has_capability(Capability::Shader) {
            return Ok(());
        }
        let lacking: Vec<_> = SCALARS.into_iter().filter(|row| !self.has_capability(row.2)).collect();
        let mut narrow = FxHashSet::default();
        for ty in self.children(section::GLOBALS) {
            let is_narrow = match self.op(ty) {
                Op::TypeVector => narrow.contains(&self.inst(ty).component_type()),
                Op::TypeMatrix => narrow.contains(&self.inst(ty).column_type()),
                op => lacking.iter().any(|row| row.0 == op && self.inst(ty).width() == row.1),
            };
            narrow.extend(is_narrow.then_some(ty));
        }
        if narrow.is_empty() {
            return Ok(());
        }
        let values: Vec<Id> = self.editable_code().filter(|&id| narrow.contains(&self.ty(id))).collect();
        for value in values {
            let mut mentions: Vec<Id> = self.uses(value, true).map(|found| found.user).collect();
            mentions.extend(self.notes_newest_first(value).filter(|&note| self.op(note) == Op::Name));
            for mention in mentions {
                if self.is_live(mention) {
                    self.remove(mention)?;
                }
            }
        }
        Ok(())
    }
}
