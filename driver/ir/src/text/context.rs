//! What earlier instructions decide about the spelling of later ones.

use rustc_hash::FxHashMap;
use spvforge_grammar::{NumberType, Op, decode_text};

use crate::vocabulary::{Set, Vocabulary};

/// The assembler and the disassembler feed this the same words, so they agree on every literal.
#[derive(Default)]
pub(super) struct Context {
    pub vocabulary: Vocabulary,
    number_types: FxHashMap<u32, NumberType>,
    integer_values: FxHashMap<u32, NumberType>,
    sets: FxHashMap<u32, Set>,
}

impl Context {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        Self { vocabulary: vocabulary.clone(), ..Self::default() }
    }

    /// `operands` is every word of the instruction but the first.
    pub fn learn(&mut self, op: Op, operands: &[u32]) {
        match (op, operands) {
            (Op::TypeInt | Op::TypeFloat, &[id, ref literals @ ..]) => {
                self.number_types.extend(NumberType::declared(op, literals).map(|ty| (id, ty)));
            }
            (Op::ExtInstImport, &[id, ref name @ ..]) => {
                self.sets.extend(decode_text(name).map(|name| (id, self.vocabulary.set(&name))));
            }
            (_, &[type_id, id, ..]) if self.vocabulary.results_of(op).0 => {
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
    pub fn set(&self, id: u32) -> Option<Set> {
        self.sets.get(&id).copied()
    }
}
