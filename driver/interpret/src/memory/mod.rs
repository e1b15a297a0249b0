//! Memory, addressed by the byte and kept in words, with the bits that are undefined.

mod races;

use rustc_hash::FxHashMap;
use spvforge_ir::grammar::Op;

use crate::cell::{CONSTANT, Cell, Origin, Scalar};
use crate::fault::{Site, Stop};
use crate::inputs::Inputs;
use races::Uses;
pub use races::{Accessor, Found, Races};

/// Of the invocations' own variables, and of the memory that they share.
const MOST_WORDS: [usize; 2] = [1 << 24, 1 << 21];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    pub bits: u32,
    pub undefined: u32,
    /// The greatest of the floats in it.
    pub slack: f32,
    pub origin: Origin,
}

impl Word {
    pub const UNDEFINED: Self = Self { bits: 0, undefined: u32::MAX, slack: 0.0, origin: CONSTANT };
    pub const ZERO: Self = Self::new(0, CONSTANT);

    pub const fn new(bits: u32, origin: Origin) -> Self {
        Self { bits, undefined: 0, slack: 0.0, origin }
    }

    /// With the bits of `mask` from `new`.
    #[inline]
    fn merged(self, new: Self, mask: u32) -> Self {
        if mask == u32::MAX {
            return new;
        }
        Self {
            bits: self.bits & !mask | new.bits & mask,
            undefined: self.undefined & !mask | new.undefined & mask,
            slack: self.slack.max(new.slack),
            origin: if new.origin == CONSTANT { CONSTANT } else { self.origin.max(new.origin) },
        }
    }

    /// With those bytes undefined that have a bit in `bytes`.
    fn without(self, bytes: u8) -> Self {
        let mask = u32::from_le_bytes(std::array::from_fn(|byte| 0_u8.wrapping_sub(bytes >> byte & 1)));
        Self { bits: self.bits & !mask, undefined: self.undefined | mask, ..self }
    }
}

/// A bit for each byte that has one set.
fn bytes_of(mask: u32) -> u8 {
    mask.to_le_bytes().iter().rev().fold(0, |bytes, &byte| bytes << 1 | u8::from(byte != 0))
}

/// The last write to a word.
#[derive(Clone, Copy)]
pub struct Write {
    pub site: Site,
    pub scalar: Scalar,
    /// The bits that any write has reached.
    pub reached: u32,
    /// The atomic instruction, if it was one.
    pub atomic: Option<Op>,
}

#[derive(Clone, Copy)]
pub struct SharedWord {
    pub word: Word,
    pub write: Option<Write>,
    uses: Uses,
}

impl SharedWord {
    fn new(word: Word) -> Self {
        Self { word, write: None, uses: Uses::default() }
    }

    /// For what is written before any invocation starts.
    pub fn forget_uses(&mut self) {
        *self = Self::new(self.word);
    }
}

#[derive(Clone, Copy)]
pub enum Home {
    /// The index of the object's first word among those of one invocation.
    Own(usize),
    /// The same among the shared words.
    Shared(usize),
    Host,
}

/// Where an access begins, inside an object.
#[derive(Clone, Copy)]
pub struct Place {
    pub home: Home,
    /// The same for all pointers to it.
    pub address: u64,
    pub offset: u64,
    /// Of the object.
    pub align: u64,
    pub is_writable: bool,
    pub is_volatile: bool,
}

/// Who makes an access.
#[derive(Clone, Copy)]
pub struct By {
    pub site: Site,
    pub atomic: Option<Op>,
    /// The bits of the scalar that it depends on or may change.
    pub touched: u64,
}

impl From<Site> for By {
    fn from(site: Site) -> Self {
        Self { site, atomic: None, touched: u64::MAX }
    }
}

pub struct Memory {
    pub own: Vec<Word>,
    pub shared: Vec<SharedWord>,
    /// The places in `shared` of the host's words, by their addresses.
    pub of_host: FxHashMap<u64, u32>,
    pub races: Races,
}

impl Memory {
    pub fn new(races: Races) -> Self {
        Self { own: Vec::new(), shared: Vec::new(), of_host: FxHashMap::default(), races }
    }

    /// The index of the first of so many new words.
    pub fn allocate(&mut self, words: u64, is_shared: bool, word: Word) -> Result<usize, Stop> {
        let start = if is_shared { self.shared.len() } else { self.own.len() };
        let end = usize::try_from(words).ok().and_then(|words| words.checked_add(start));
        let end = end.filter(|&end| end <= MOST_WORDS[usize::from(is_shared)]).ok_or(Stop::Memory)?;
        if is_shared {
            self.shared.resize(end, SharedWord::new(word))
        } else {
            self.own.resize(end, word)
        }
        Ok(start)
    }

    pub fn is_full(&self) -> bool {
        self.shared.len() > MOST_WORDS[1]
    }

    /// The index and the address of the word around a byte that is no invocation's own.
    fn find(&mut self, inputs: &mut Inputs<'_>, place: Place, at: u64, scalar: Scalar) -> (usize, u64) {
        let address = (place.address + at) & !3;
        if let Home::Shared(first) = place.home {
            return (first + ((place.offset + at) / 4) as usize, address);
        }
        let index = *self.of_host.entry(address).or_insert_with(|| {
            self.shared.push(SharedWord::new(inputs.word(address, scalar)));
            self.shared.len() as u32 - 1
        });
        (index as usize, address)
    }

    pub fn last_write(
        &mut self,
        inputs: &mut Inputs<'_>,
        place: Place,
        at: u64,
        scalar: Scalar,
    ) -> Option<Write> {
        if matches!(place.home, Home::Own(_)) {
            return None;
        }
        let (index, _) = self.find(inputs, place, at, scalar);
        self.shared[index].write
    }

    /// The word around a byte, of which the bits of `mask` are wanted.
    #[inline]
    pub fn read_word(
        &mut self,
        inputs: &mut Inputs<'_>,
        place: Place,
        at: u64,
        scalar: Scalar,
        mask: u32,
        by: By,
    ) -> Word {
        if let Home::Own(first) = place.home {
            return self.own[first + ((place.offset + at) / 4) as usize];
        }
        let (index, address) = self.find(inputs, place, at, scalar);
        let SharedWord { word, uses, .. } = &mut self.shared[index];
        if !(place.is_writable && self.races.are_possible()) {
            return *word;
        }
        word.without(self.races.read(uses, address, bytes_of(mask), by.accessor()))
    }

    #[inline]
    pub fn write_word(
        &mut self,
        inputs: &mut Inputs<'_>,
        place: Place,
        at: u64,
        scalar: Scalar,
        (new, mask): (Word, u32),
        by: By,
    ) {
        if let Home::Own(first) = place.home {
            let word = &mut self.own[first + ((place.offset + at) / 4) as usize];
            *word = word.merged(new, mask);
            return;
        }
        let (index, address) = self.find(inputs, place, at, scalar);
        let SharedWord { word, write, uses } = &mut self.shared[index];
        let old = std::mem::replace(word, word.merged(new, mask));
        if self.races.are_possible() {
            // Two undefined values need not be equal.
            let arbitrary = if by.atomic.is_none() { new.undefined & mask } else { 0 };
            let changed = bytes_of(old.bits ^ word.bits | old.undefined ^ word.undefined | arbitrary);
            *word = word.without(self.races.write(uses, address, bytes_of(mask), changed, by.accessor()));
        }
        let reached = mask | write.map_or(0, |write| write.reached);
        *write = Some(Write { site: by.site, scalar, reached, atomic: by.atomic });
    }

    /// The index of the word, if the scalar is just one of an invocation's own, as most are.
    #[inline(always)]
    fn own_word(place: Place, at: u64, scalar: Scalar) -> Option<usize> {
        let Home::Own(first) = place.home else { return None };
        let offset = place.offset + at;
        (scalar.width == 32 && offset.is_multiple_of(4)).then_some(first + (offset / 4) as usize)
    }

    /// The scalar that begins `at` bytes after the place.
    #[inline(always)]
    pub fn read(&mut self, inputs: &mut Inputs<'_>, place: Place, at: u64, scalar: Scalar, by: By) -> Cell {
        match Self::own_word(place, at, scalar).map(|index| self.own[index]) {
            Some(Word { bits, undefined, slack: 0.0, origin }) => {
                Cell { undefined: undefined.into(), ..Cell::new(bits.into(), origin) }
            }
            _ => self.read_parts(inputs, place, at, scalar, by),
        }
    }

    #[inline(always)]
    pub fn write(
        &mut self,
        inputs: &mut Inputs<'_>,
        place: Place,
        at: u64,
        scalar: Scalar,
        cell: Cell,
        by: By,
    ) {
        let Cell { bits, undefined, slack, origin } = cell;
        match Self::own_word(place, at, scalar) {
            Some(index) => {
                self.own[index] = Word { bits: bits as u32, undefined: undefined as u32, slack, origin }
            }
            None => self.write_parts(inputs, place, at, scalar, cell, by),
        }
    }

    fn read_parts(&mut self, inputs: &mut Inputs<'_>, place: Place, at: u64, scalar: Scalar, by: By) -> Cell {
        let (mut cell, mut has_constant) = (Cell::default(), false);
        for part in parts(place.offset + at, scalar) {
            let word = self.read_word(inputs, place, at + part.byte, scalar, part.in_word(by.touched), by);
            cell.bits |= part.in_scalar(word.bits);
            cell.undefined |= part.in_scalar(word.undefined);
            (cell.slack, cell.origin) = (cell.slack.max(word.slack), cell.origin.max(word.origin));
            has_constant |= word.origin == CONSTANT;
        }
        if cell.slack > 0.0 && scalar.format().is_none() {
            return Cell::UNDEFINED;
        }
        let origin = if has_constant { CONSTANT } else { cell.origin };
        Cell { bits: cell.bits & scalar.mask(), undefined: cell.undefined & scalar.mask(), origin, ..cell }
    }

    fn write_parts(
        &mut self,
        inputs: &mut Inputs<'_>,
        place: Place,
        at: u64,
        scalar: Scalar,
        cell: Cell,
        by: By,
    ) {
        for part in parts(place.offset + at, scalar) {
            let (bits, undefined) = (part.in_word(cell.bits), part.in_word(cell.undefined));
            let word = Word { bits, undefined, slack: cell.slack, origin: cell.origin };
            self.write_word(inputs, place, at + part.byte, scalar, (word, part.in_word(by.touched)), by);
        }
    }
}

impl By {
    fn accessor(self) -> Accessor {
        Accessor { lane: self.site.lane, is_atomic: self.atomic.is_some() }
    }
}

/// The bytes of a scalar that lie in one word.
#[derive(Clone, Copy)]
struct Part {
    /// The first, counted in the scalar.
    byte: u64,
    /// Where it lies in the word, in bits.
    shift: u32,
    mask: u32,
}

impl Part {
    #[inline]
    fn in_word(self, bits: u64) -> u32 {
        ((bits >> (8 * self.byte)) as u32) << self.shift & self.mask
    }

    #[inline]
    fn in_scalar(self, bits: u32) -> u64 {
        u64::from((bits & self.mask) >> self.shift) << (8 * self.byte)
    }
}

#[inline]
fn parts(offset: u64, scalar: Scalar) -> impl Iterator<Item = Part> {
    let (bytes, mut byte) = (scalar.bytes(), 0);
    std::iter::from_fn(move || {
        let start = (offset + byte) % 4;
        let count = Some((4 - start).min(bytes - byte)).filter(|&count| count > 0)?;
        let (shift, first) = (8 * start as u32, byte);
        byte += count;
        Some(Part { byte: first, shift, mask: u32::MAX >> (32 - 8 * count) << shift })
    })
}
