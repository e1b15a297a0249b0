//! Pointers to, and the contents of, the aligned cells that an access touches.

use std::ops::Range;

use spvforge_plugin_api::prelude::*;

use super::place::{Home, InBlock, Memory, Shape, address_at};
use super::{Access, Accesses, SLOT_BYTES};
use crate::family::NarrowStore;
use crate::support::code::Code;

/// Names a cell within a block of code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub base: u32,
    /// Of the aligned run of `granule` bytes that is known to lie in the cell.
    pub offset: i64,
    granule: u32,
    size: u32,
}

/// Which word of a cell.
#[derive(Clone, Copy)]
pub enum Lane {
    Known(u32),
    Computed(Id),
}

impl Access<'_, '_> {
    pub(super) fn key(&self, position: i64, size: u32) -> Key {
        let (spot, granule) = (self.place.spot, size.min(self.multiple));
        let start = position - i64::from(self.phase(position, granule).unwrap_or(0));
        Key { base: spot.base, offset: spot.offset.wrapping_add(start), granule, size }
    }

    pub(super) fn is_physical(&self) -> bool {
        matches!(self.place.home, Home::Address { .. })
    }

    /// The memory operands for a cell of this size.
    pub(super) fn operands_for(&self, size: u32) -> MemoryOperands {
        self.operands.aligned(self.is_physical().then_some(size))
    }

    /// Whether only whole slots can be read. Atomics cannot share one with a plain load.
    pub(super) fn reads_slots(&self) -> bool {
        let memory = &self.place.memory;
        self.is_physical() && memory.space.unit == SLOT_BYTES && memory.narrow_store != NarrowStore::Atomic
    }

    /// The size of the widest aligned cell that has this position and lies inside `run`; at least a word.
    pub(super) fn widest_cell(&self, position: i64, run: &Range<i64>) -> u32 {
        let fits = |&size: &u32| {
            let start = self.phase(position, size).map(|phase| position - i64::from(phase));
            let is_inside =
                start.is_some_and(|start| run.start <= start && start + i64::from(size) <= run.end);
            self.is_physical() && size <= self.place.memory.space.max_access && is_inside
        };
        [SLOT_BYTES, 8].into_iter().find(fits).unwrap_or(4)
    }
}

impl<'a> Accesses<'a> {
    /// A word that ends in the same four bits as the address of the position.
    pub(super) fn low_bits(&self, code: &mut Code<'_>, access: &Access<'_, 'a>, position: i64) -> Id {
        match &access.place.home {
            Home::Block(block) => byte_offset(code, block, position),
            &Home::Address { start, offset } => {
                let address =
                    address_at(code, start, offset.wrapping_add(position), self.types.pointer_bytes);
                let low = code.lane(address, 0);
                code.as_word(low, false)
            }
        }
    }

    /// The first bit of the position within its word.
    pub(super) fn shift(&self, code: &mut Code<'_>, access: &Access<'_, 'a>, position: i64) -> Id {
        let address = self.low_bits(code, access, position);
        let bits = code.shl(address, 3);
        code.and(bits, 24)
    }

    pub(super) fn lane(
        &self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        position: i64,
        size: u32,
    ) -> Lane {
        match access.phase(position, size) {
            Some(phase) => Lane::Known(phase / 4),
            None if size == 4 => Lane::Known(0),
            None => {
                let address = self.low_bits(code, access, position);
                Lane::Computed(code.field(address, 2, 2))
            }
        }
    }

    /// To the aligned cell of `size` bytes that has the position. Only a word, unless the memory is physical.
    pub(super) fn cell_pointer(
        &mut self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        position: i64,
        size: u32,
    ) -> Id {
        let key = access.key(position, size);
        if let Some(&pointer) = self.pointers.get(&key) {
            return pointer;
        }
        let cell = code.unsigned_type(size.min(4) * 8, size.div_ceil(4));
        let ty = code.pointer_type(access.place.memory.class, cell);
        let pointer = match &access.place.home {
            Home::Block(block) => self.word_in_block(code, access, block, position, ty),
            &Home::Address { start, offset } => {
                let phase = access.phase(position, size);
                let offset = offset.wrapping_add(position - i64::from(phase.unwrap_or(0)));
                let wrapper = self.wrapper(code, &access.place.memory, cell);
                let cast =
                    wrapper.map_or(ty, |wrapper| code.pointer_type(access.place.memory.class, wrapper));
                let pointer = if phase.is_some() && offset == 0 && code.type_of(start).op == Op::TypePointer {
                    code.bitcast(cast, start)
                } else {
                    let address = address_at(code, start, offset, self.types.pointer_bytes);
                    let address = if phase.is_some() { address } else { align_down(code, address, size) };
                    code.pointer_at(cast, address)
                };
                match wrapper {
                    Some(_) => {
                        let member = code.uint(0);
                        code.emit(Op::AccessChain, ty, &[pointer, member], &[])
                    }
                    None => pointer,
                }
            }
        };
        self.pointers.insert(key, pointer);
        pointer
    }

    /// Behind a buffer address, only a member can be `Coherent` or `Volatile`.
    fn wrapper(&mut self, module: &mut Module, memory: &Memory<'_>, cell: Id) -> Option<Id> {
        (memory.class == StorageClass::PhysicalStorageBuffer && !memory.demands.is_empty()).then(|| {
            *self.wrappers.entry((cell, memory.demands)).or_insert_with(|| {
                module.add_block_type(
                    Decoration::Block,
                    &[(cell, 0)],
                    &Vec::from_iter(memory.demands.decorations()),
                )
            })
        })
    }

    fn word_in_block(
        &self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        block: &InBlock,
        position: i64,
        ty: Id,
    ) -> Id {
        let mut args: Args = [block.variable].iter().chain(&block.outer).copied().collect();
        if !matches!(block.shape, Shape::Bare) {
            args.push(code.uint(0));
        }
        args.push(cell_index(code, block, position));
        if matches!(block.shape, Shape::Slots) {
            args.push(match self.lane(code, access, position, SLOT_BYTES) {
                Lane::Known(lane) => code.uint(lane),
                Lane::Computed(lane) => lane,
            });
        }
        let pointer = code.emit(Op::AccessChain, ty, &args, &[]);
        if block.is_non_uniform {
            code.inherit_decorations(pointer, flag::NON_UNIFORM);
        }
        pointer
    }

    /// The word that has the position. `run` is the bytes that the access owns around it.
    pub(super) fn fetch(
        &mut self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        position: i64,
        run: &Range<i64>,
    ) -> Id {
        if let Home::Block(block @ InBlock { shape: Shape::Members(words), .. }) = &access.place.home {
            return fetch_member(code, block, words, position);
        }
        let size = if access.reads_slots() { SLOT_BYTES } else { access.widest_cell(position, run) };
        let cell = self.fetch_cell(code, access, position, size);
        let start = access.phase(position, 4).map(|phase| position - i64::from(phase));
        if access.place.memory.narrow_store == NarrowStore::Atomic
            && start.is_none_or(|start| start < run.start || start + 4 > run.end)
        {
            self.shared_loads.push((cell, access.place.memory));
        }
        match self.lane(code, access, position, size) {
            Lane::Known(lane) => code.lane(cell, lane),
            Lane::Computed(lane) => {
                let word = code.word_type(1);
                code.emit(Op::VectorExtractDynamic, word, &[cell, lane], &[])
            }
        }
    }

    pub(super) fn fetch_cell(
        &mut self,
        code: &mut Code<'_>,
        access: &Access<'_, 'a>,
        position: i64,
        size: u32,
    ) -> Id {
        let (key, operands) = (access.key(position, size), access.operands_for(size));
        // A load with other operands may have to see more than the earlier one did.
        let is_like = |&cell: &Id| MemoryOperands::of(&code.inst(cell)) == operands;
        if let Some(cell) = self.fetched.get(&key).copied().filter(is_like) {
            return cell;
        }
        let pointer = self.cell_pointer(code, access, position, size);
        let cell = operands.load(code, pointer);
        self.fetched.insert(key, cell);
        cell
    }
}

fn align_down(code: &mut Code<'_>, address: Id, size: u32) -> Id {
    let (ty, lanes) = (code.ty(address), code.shape(address).lanes as usize);
    let mask = code.constant(ty, &[!u64::from(size - 1), u64::MAX][..lanes]);
    code.binary(Op::BitwiseAnd, address, mask)
}

/// All of the position but its whole cells.
fn byte_offset(code: &mut Code<'_>, block: &InBlock, position: i64) -> Id {
    let offset = block.offset.wrapping_add(position as u32);
    match block.bytes {
        Some(bytes) => code.with(Op::IAdd, bytes, offset),
        None => code.uint(offset),
    }
}

fn cell_index(code: &mut Code<'_>, block: &InBlock, position: i64) -> Id {
    let bytes = byte_offset(code, block, position);
    let further = code.shr(bytes, block.shape.cell_bytes().ilog2());
    match block.cells {
        Some(cells) if code.index(further) == Some(0) => cells,
        cells => code.join(Op::IAdd, cells, further),
    }
}

/// Arrays in push constants take only uniform indices, so a run-time one selects among the words.
fn fetch_member(code: &mut Code<'_>, block: &InBlock, words: &[u32], position: i64) -> Id {
    let start = u64::from(block.offset.wrapping_add(position as u32));
    let reach = block.reach.clone().unwrap_or(start..start + 1);
    let first = words.partition_point(|&word| u64::from(word) < reach.start / 4);
    let candidates =
        words.iter().zip(0..).skip(first).take_while(|&(&word, _)| u64::from(word) * 4 < reach.end);
    let (index, word_type) = (cell_index(code, block, position), code.word_type(1));
    let pointer_type = code.pointer_type(StorageClass::PushConstant, word_type);
    let mut chosen = None;
    for (&word, member) in candidates {
        let member = code.uint(member);
        let pointer = code.emit(Op::AccessChain, pointer_type, &[block.variable, member], &[]);
        let value = code.load(pointer);
        chosen = Some(chosen.map_or(value, |other| {
            let is_it = code.test(Op::IEqual, index, word);
            code.select(is_it, value, other)
        }));
    }
    // Only a constant index that is out of range finds none.
    chosen.unwrap_or_else(|| code.uint(0))
}
