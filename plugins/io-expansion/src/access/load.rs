//! A load is: fetch the words, bring the value's first byte to a known bit, unpack.

use std::ops::Range;

use spvforge_plugin_api::prelude::*;

use super::merging::Footprint;
use super::{Access, Accesses};
use crate::support::code::Code;
use crate::support::packing;
use crate::support::types::{Laid, is_aggregate};

/// Whether its bytes are not one run, so that it is accessed part by part.
pub(super) fn is_scattered(module: &Module, laid: Laid) -> bool {
    is_aggregate(module, laid.ty) || laid.matrix.is_row_major && module.op(laid.ty) == Op::TypeVector
}

impl Access<'_, '_> {
    /// The size of the narrow pieces that the run must be accessed in, if whole words do not serve.
    pub(super) fn narrow_piece(&self, run: &Range<i64>) -> Option<u32> {
        Some(self.alignment(run.start).min(self.alignment(run.end))).filter(|&size| size < 4)
    }
}

impl<'a> Accesses<'a> {
    pub(super) fn run_of(&self, module: &Module, ty: Id, position: i64) -> Range<i64> {
        position..position + i64::from(packing::bytes_of(module, ty, self.types.pointer_bytes))
    }

    pub(super) fn load(
        &mut self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        laid: Laid,
        position: i64,
    ) -> Id {
        if is_scattered(code, laid) {
            let parts = self.types.parts(code, laid);
            let parts: Args = parts
                .iter()
                .map(|part| self.load(code, access, part.laid, position + part.offset as u32 as i64))
                .collect();
            return code.construct(laid.ty, &parts);
        }
        let run = self.run_of(code, laid.ty, position);
        self.writes.keep_order_with(|| Footprint::of_run(code, self.types, access.place, &run));
        let length = (run.end - run.start) as u32;
        let (words, start) = match (access.narrow_piece(&run), access.phase(position, 4)) {
            (Some(size), _) if access.place.memory.has_narrow_loads => {
                let piece = |position| {
                    let piece = self.fetch_cell(code, access, position, size);
                    code.as_word(piece, false)
                };
                let pieces: Args = run.step_by(size as usize).map(piece).collect();
                (packing::join_fields(code, &pieces, size * 8), 0)
            }
            (_, Some(phase)) => {
                let starts = (position - i64::from(phase)..run.end).step_by(4);
                (starts.map(|start| self.fetch(code, access, start.max(position), &run)).collect(), phase * 8)
            }
            _ if length <= access.alignment(position) => {
                let word = self.fetch(code, access, position, &run);
                let shift = self.shift(code, access, position);
                (Args::from_elem(code.field_at(word, shift, length * 8), 1), 0)
            }
            _ => (self.fetch_unaligned(code, access, &run), 0),
        };
        packing::unpack(code, laid.ty, &words, start, self.types.pointer_bytes)
    }

    /// The run's words, each joined from two in memory. No word is read that holds none of its bytes.
    fn fetch_unaligned(&mut self, code: &mut Code<'_>, access: &Access<'_, 'a>, run: &Range<i64>) -> Args {
        let shift = self.shift(code, access, run.start);
        let rest = code.with(Op::BitwiseXor, shift, 31_u32);
        let join = |position: i64| {
            let low = self.fetch(code, access, position, run);
            let high = self.fetch(code, access, (position + 4).min(run.end - 1), run);
            let low = code.binary(Op::ShiftRightLogical, low, shift);
            // In two steps, since a shift by 32 is undefined.
            let high = code.binary(Op::ShiftLeftLogical, high, rest);
            let high = code.shl(high, 1);
            code.or(low, high)
        };
        run.clone().step_by(4).map(join).collect()
    }
}
