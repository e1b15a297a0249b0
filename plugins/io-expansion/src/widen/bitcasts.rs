//! Bitcasts go through the words that hold the value.

use spvforge_plugin_api::prelude::*;

use super::Widener;
use super::values::confine;
use crate::support::code::Code;
use crate::support::packing;

impl Widener<'_> {
    pub(super) fn bitcast(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Id {
        let (from, to) = (self.narrow_shape(code, inst.operand()), self.narrow_shape(code, inst.id));
        let source = self.bits_of(code, inst.operand());
        let words = match (from, to) {
            (Some(from), Some(to)) if from.width == to.width => return source,
            (Some(from), _) => self.words_of(code, source, from.width),
            (None, _) => packing::pack(code, source, self.types.pointer_bytes),
        };
        match to {
            Some(to) => self.lanes_from_words(code, &words, &to),
            None => packing::unpack(code, inst.ty, &words, 0, self.types.pointer_bytes),
        }
    }

    /// The lanes of a wide value, packed.
    pub(super) fn words_of(&self, code: &mut Code<'_>, bits: Id, width: u32) -> Args {
        match self.notes.words.get(bits) {
            Some((noted, words)) if *noted == width => words.clone(),
            _ => {
                let lanes: Args = if code.op(bits) == Op::CompositeConstruct {
                    let lanes = code.scatter(bits);
                    lanes.into_iter().map(|lane| confine(code, lane, width)).collect()
                } else {
                    let bits = confine(code, bits, width);
                    code.scatter(bits)
                };
                packing::join_fields(code, &lanes, width)
            }
        }
    }

    /// The reverse of [`words_of`](Self::words_of).
    pub(super) fn lanes_from_words(&mut self, code: &mut Code<'_>, words: &[Id], shape: &Numeric) -> Id {
        if shape.lanes == 1 {
            return code.mask(words[0], shape.width);
        }
        let starts = (0..shape.lanes).map(|lane| lane * shape.width);
        let holders: Args = starts.clone().map(|start| words[start as usize / 32]).collect();
        let holders = code.gather(&holders);
        let ty = code.ty(holders);
        let shifts = code.constant(ty, &starts.map(|start| u64::from(start % 32)).collect::<Vec<_>>());
        let shifted = code.binary(Op::ShiftRightLogical, holders, shifts);
        let bits = code.mask(shifted, shape.width);
        if !code.is_global(bits) {
            self.notes.words.insert(bits, (shape.width, words.into()));
        }
        bits
    }

    pub(super) fn has_words(&self, module: &Module, vector: Id) -> bool {
        let noted = self.wide.get(vector).and_then(|&bits| self.notes.words.get(bits));
        noted.zip(self.narrow_shape(module, vector)).is_some_and(|(noted, shape)| noted.0 == shape.width)
    }

    /// An `OpCompositeExtract` from a vector that [`has_words`](Self::has_words).
    pub(super) fn lane_of_words(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Id {
        let width = self.narrow_shape(code, inst.id).map_or(32, |shape| shape.width);
        let bits = self.bits_of(code, inst.composite());
        let words = self.words_of(code, bits, width);
        packing::field(code, &words, inst.literal_indexes()[0] * width, width)
    }
}
