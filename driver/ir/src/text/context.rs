//! What earlier instructions decide about the spelling of later ones.

use rustc_hash::FxHashMap;
use spvforge_grammar::{ExtSet, NumberType, Op, decode_text};

/// The assembler and the disassembler feed this the same words, so they agree on every literal.
#[derive(Default)]
pub(super) struct Context {
    number_types: FxHashMap<u32, NumberType>,
    integer_values: FxHashMap<u32, NumberType>,
    sets: FxHashMap<u32, ExtSet>,
}

impl Context {
    /// `operands` is every word of the instruction but the first.
    pub fn learn(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::TypeInt | Op::TypeFloat, &[id, ref literals @ ..]) => {
                self.number_types.extend(NumberType::declared(op, literals).map(|ty| (id, ty)));
            }
            (Op::ExtInstImport, &[id, ref name @ ..]) => {
                self.sets.extend(decode_text(name).map(|name| (id, ExtSet::from_import_name(&name))));
            }
            (_, &[type_id, id, ..]) if op.has_type() => {
                if let Some(&integer @ NumberType::Integer { .. }) = self.number_types.get(&type_id) {
                    self.integer_values.insert(id, integer);
                }
            }
            _ => {}
        }
    }

    /// The type of an instruction's context-dependent numbers, which its first operand decides.
    pub fn number_type(&self, op: Op, operands: &[u32]) -> Option<NumberType> {
        let known = if op == Op::Switch { &self.integer_values } else { &self.number_types };
        known.get(operands.first()?).copied()
    }

    /// `None` if `id` is not the result of an earlier `OpExtInstImport`.
    pub fn set(&self, id: u32) -> Option<ExtSet> {
        self.sets.get(&id).copied()
    }
}
