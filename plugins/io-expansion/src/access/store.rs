//! A store is: pack, bring the bytes to their place in each word, write under a mask.

use std::ops::Range;

use spvforge_plugin_api::prelude::*;

use super::cells::Lane;
use super::load::is_scattered;
use super::merging::{Footprint, Write};
use super::place::Memory;
use super::{Access, Accesses, SLOT_BYTES, atomic_operands};
use crate::family::NarrowStore;
use crate::support::code::{Code, low_mask};
use crate::support::packing;
use crate::support::types::Laid;

/// A word to write to.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pointer: Id,
    /// Present if the pointer is to the slot around the word.
    lane: Option<Lane>,
    pub operands: MemoryOperands,
    memory: Memory<'a>,
}

impl<'a> Accesses<'a> {
    pub(super) fn store(
        &mut self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        laid: Laid,
        position: i64,
        value: Id,
    ) -> Result<()> {
        if is_scattered(code, laid) {
            for (part, index) in self.types.parts(code, laid).iter().zip(0..) {
                let value = code.extract(value, &[index]);
                self.store(code, access, part.laid, position + part.offset as u32 as i64, value)?;
            }
            return Ok(());
        }
        let run = self.run_of(code, laid.ty, position);
        let words = packing::pack(code, value, self.types.pointer_bytes);
        match (access.narrow_piece(&run), access.phase(position, 4)) {
            (Some(size), _) if access.place.memory.narrow_store == NarrowStore::Native => {
                self.writes.keep_order_with(|| Footprint::of_run(code, self.types, access.place, &run));
                let ty = code.unsigned_type(size * 8, 1);
                for position in run.clone().step_by(size as usize) {
                    let byte = (position - run.start) as u32;
                    let piece = code.shr(words[byte as usize / 4], byte % 4 * 8);
                    let piece = code.resize(piece, ty, false);
                    let pointer = self.cell_pointer(code, access, position, size);
                    access.operands_for(size).store(code, pointer, piece);
                }
            }
            (_, Some(phase)) => self.store_at_known_phase(code, access, &run, &words, phase),
            _ => self.store_at_unknown_phase(code, access, &run, &words)?,
        }
        Ok(())
    }

    fn store_at_known_phase(
        &mut self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        run: &Range<i64>,
        words: &[Id],
        phase: u32,
    ) {
        let mut start = run.start - i64::from(phase);
        while start < run.end {
            let size = access.widest_cell(start.max(run.start), run);
            let is_whole_cell = size == SLOT_BYTES || size > 4 && !rewrites_slots(access);
            // The bytes of the value that belong in the word at `start`, moved down to bit 0.
            let bytes_at = |code: &mut Code<'_>, start: i64| {
                let (first, end) = (start.max(run.start), (start + 4).min(run.end));
                let (offset, count) = ((first - run.start) as u32 * 8, (end - first) as u32 * 8);
                let is_last = end == run.end && offset % 32 == 0;
                (
                    if is_last {
                        words[offset as usize / 32]
                    } else {
                        packing::field(code, words, offset, count)
                    },
                    count,
                )
            };
            if is_whole_cell {
                self.writes.keep_order_with(|| Footprint::of_run(code, self.types, access.place, run));
                let cell = start..start + i64::from(size);
                let lanes: Args = cell.step_by(4).map(|start| bytes_at(code, start).0).collect();
                let (cell, pointer) = (code.gather(&lanes), self.cell_pointer(code, access, start, size));
                access.operands_for(size).store(code, pointer, cell);
                start += i64::from(size);
                continue;
            }
            let (position, (bits, count)) = (start.max(run.start), bytes_at(code, start));
            let shift = (position - start) as u32 * 8;
            let write = Write {
                key: access.key(position, 4),
                footprint: Footprint::of_run(
                    code,
                    self.types,
                    access.place,
                    &(position..position + i64::from(count / 8)),
                ),
                target: self.target(code, access, position),
                mask: low_mask(count) << shift,
                bits: code.shl(bits, shift),
                store: access.origin,
            };
            self.writes.add(code, write);
            start += 4;
        }
    }

    fn store_at_unknown_phase(
        &mut self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        run: &Range<i64>,
        words: &[Id],
    ) -> Result<()> {
        self.writes.keep_order_with(|| Footprint::of_run(code, self.types, access.place, run));
        let shift = self.shift(code, access, run.start);
        for (position, &word) in run.clone().step_by(4).zip(words) {
            let length = (run.end - position).min(4);
            let mask = code.uint(low_mask(length as u32 * 8));
            let low = [mask, word].map(|bits| code.binary(Op::ShiftLeftLogical, bits, shift));
            let target = self.target(code, access, position);
            self.write_masked(code, target, low, false, access.origin)?;
            if length > access.alignment(position).into() {
                // If nothing spills into the next word, this is the same word and an empty mask.
                let rest = code.with(Op::BitwiseXor, shift, 31_u32);
                let high = [mask, word].map(|bits| {
                    let almost = code.binary(Op::ShiftRightLogical, bits, rest);
                    code.shr(almost, 1)
                });
                let target = self.target(code, access, position + length - 1);
                self.write_masked(code, target, high, false, access.origin)?;
            }
        }
        Ok(())
    }

    fn target(&mut self, code: &mut Code<'_>, access: &Access<'_, 'a>, position: i64) -> Target<'a> {
        let size = if rewrites_slots(access) { SLOT_BYTES } else { 4 };
        Target {
            pointer: self.cell_pointer(code, access, position, size),
            lane: (size > 4).then(|| self.lane(code, access, position, size)),
            operands: access.operands_for(size),
            memory: access.place.memory,
        }
    }

    /// Replaces the bits of `mask`. A word `is_owned` if no other invocation may touch any of it.
    pub(super) fn write_masked(
        &mut self,
        code: &mut Code<'_>,
        target: Target<'a>,
        [mask, bits]: [Id; 2],
        is_owned: bool,
        origin: Id,
    ) -> Result<()> {
        let Target { pointer, lane, operands, memory } = target;
        let is_full = code.scalar(mask).is_some_and(|mask| mask.bits == mask.all_ones());
        if is_full && lane.is_none() {
            operands.store(code, pointer, bits);
        } else if is_owned || lane.is_some() || memory.narrow_store == NarrowStore::ReadModifyWrite {
            rewrite(code, target, (!is_full).then_some(mask), bits);
        } else if memory.narrow_store == NarrowStore::Atomic {
            // Not a compare-exchange loop, which might never end in a helper invocation.
            let (others, [scope, semantics]) =
                (code.unary(Op::Not, mask), atomic_operands(code, &memory, operands));
            let word = code.ty(bits);
            code.emit(Op::AtomicAnd, word, &[pointer, scope, semantics, others], &[]);
            code.emit(Op::AtomicOr, word, &[pointer, scope, semantics, bits], &[]);
            self.has_atomic_stores.insert(memory.sharing);
        } else {
            let table = memory.space.table;
            let cause = format!("the device cannot store part of a word to {table} memory");
            return Err(self.family.refusal(origin, format!("{table}.narrow_store"), cause));
        }
        Ok(())
    }
}

/// Only memory that no other invocation sees may have a whole slot written back.
fn rewrites_slots(access: &Access<'_, '_>) -> bool {
    access.reads_slots() && access.place.memory.narrow_store == NarrowStore::ReadModifyWrite
}

fn rewrite(code: &mut Code<'_>, target: Target<'_>, mask: Option<Id>, bits: Id) {
    let cell = target.operands.for_reading().load(code, target.pointer);
    let (cell_type, word_type) = (code.ty(cell), code.ty(bits));
    let word = mask.map_or(bits, |mask| {
        let old = match target.lane {
            None => cell,
            Some(Lane::Known(lane)) => code.extract(cell, &[lane]),
            Some(Lane::Computed(lane)) => code.emit(Op::VectorExtractDynamic, word_type, &[cell, lane], &[]),
        };
        let others = code.unary(Op::Not, mask);
        let kept = code.binary(Op::BitwiseAnd, old, others);
        code.or(kept, bits)
    });
    let cell = match target.lane {
        None => word,
        Some(Lane::Known(lane)) => code.insert_part(cell, &[lane], word),
        Some(Lane::Computed(lane)) => code.emit(Op::VectorInsertDynamic, cell_type, &[cell, word, lane], &[]),
    };
    target.operands.store(code, target.pointer, cell);
}
