//! Data races. What a race decides is undefined, so that no verdict rests on the order of the invocations.
//!
//! A race shows only at its second access. So a run that finds one is repeated, knowing of it from the start.

use rustc_hash::FxHashMap;

use crate::fault::Lane;

/// Who has used a byte since the last barrier.
#[derive(Clone, Copy, Default)]
struct User {
    lane: Lane,
    flags: u8,
    /// 0 if nobody has.
    time: u32,
}

const ATOMIC: u8 = 1;
const SEVERAL: u8 = 2;
const SEVERAL_SUBGROUPS: u8 = 4;
/// A write that left the byte as it was, which no read can tell.
const SILENT: u8 = 8;

#[derive(Clone, Copy, Default)]
pub struct Uses {
    writers: [User; 4],
    readers: [User; 4],
}

#[derive(Clone, Copy)]
pub struct Accessor {
    pub lane: Lane,
    pub is_atomic: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Race {
    /// The bytes that several invocations give different values.
    contested: u8,
    /// The bytes that one writes and another reads, and the writer of each.
    overheard: u8,
    writers: [Lane; 4],
}

/// By the word's address and the time of the barrier before.
pub type Found = FxHashMap<(u64, u32), Race>;

pub struct Races {
    pub found: Found,
    pub has_new: bool,
    subgroup_size: Lane,
    /// Whether even a silent write races with a read. Once it is lowered, it clears the byte for a moment.
    hears_all: bool,
    time: u32,
    /// Of the last barrier that all reached.
    epoch: u32,
    /// For each invocation, of its last barrier for the work-group and of its last of any kind.
    met: Vec<[u32; 2]>,
}

impl Races {
    pub fn new(found: Found, lanes: usize, subgroup_size: Lane, hears_all: bool) -> Self {
        Self { found, has_new: false, subgroup_size, hears_all, time: 1, epoch: 1, met: vec![[1; 2]; lanes] }
    }

    pub fn are_possible(&self) -> bool {
        self.met.len() > 1
    }

    pub fn barrier(&mut self, lanes: &[Lane], is_for_subgroup: bool) {
        let is_for_subgroup = is_for_subgroup && self.met.len() > self.subgroup_size.into();
        self.time += 1;
        lanes
            .iter()
            .for_each(|&lane| self.met[usize::from(lane)][usize::from(is_for_subgroup)..].fill(self.time));
        if !is_for_subgroup {
            self.epoch = self.time;
        }
    }

    /// Whether nothing orders the earlier use before those of `lane`.
    fn is_rival(&self, earlier: User, lane: Lane) -> bool {
        if earlier.time == 0 || earlier.lane == lane && earlier.flags & SEVERAL == 0 {
            return false;
        }
        let is_near = earlier.flags & SEVERAL_SUBGROUPS == 0
            && earlier.lane / self.subgroup_size == lane / self.subgroup_size;
        let met = |lane: Lane| self.met[usize::from(lane)][usize::from(is_near)];
        earlier.time >= met(earlier.lane).min(met(lane))
    }

    fn conflicts(&self, earlier: User, by: Accessor) -> bool {
        !(by.is_atomic && earlier.flags & ATOMIC != 0) && self.is_rival(earlier, by.lane)
    }

    fn joined(&self, earlier: User, by: Accessor, is_silent: bool) -> User {
        let mut flags = u8::from(by.is_atomic) * ATOMIC + u8::from(is_silent) * SILENT;
        if self.is_rival(earlier, by.lane) {
            let is_far = earlier.lane / self.subgroup_size != by.lane / self.subgroup_size;
            flags = flags & (earlier.flags | SILENT)
                | SEVERAL
                | earlier.flags & SEVERAL_SUBGROUPS
                | (u8::from(is_far) * SEVERAL_SUBGROUPS);
        } else if earlier.time == self.time && earlier.flags & SILENT == 0 {
            flags &= !SILENT;
        }
        User { lane: by.lane, flags, time: self.time }
    }

    fn report(&mut self, address: u64, byte: usize, writer: Lane, is_contested: bool) {
        let race = self.found.entry((address, self.epoch)).or_default();
        let before = *race;
        if is_contested || race.overheard >> byte & 1 != 0 && race.writers[byte] != writer {
            race.contested |= 1 << byte;
        } else {
            (race.overheard, race.writers[byte]) = (race.overheard | 1 << byte, writer);
        }
        self.has_new |= *race != before;
    }

    fn known(&self, address: u64) -> Option<&Race> {
        if self.found.is_empty() { None } else { self.found.get(&(address, self.epoch)) }
    }

    /// `bytes` has a bit for each byte of the word. Returns those whose value a race decides.
    pub fn read(&mut self, uses: &mut Uses, address: u64, bytes: u8, by: Accessor) -> u8 {
        for byte in (0..4).filter(|byte| bytes >> byte & 1 != 0) {
            let writer = uses.writers[byte];
            if (writer.flags & SILENT == 0 || self.hears_all) && self.conflicts(writer, by) {
                self.report(address, byte, writer.lane, false);
            }
            uses.readers[byte] = self.joined(uses.readers[byte], by, false);
        }
        self.known(address).map_or(0, |race| {
            let own =
                (0..4).filter(|&byte| race.writers[byte] == by.lane).fold(0, |own, byte| own | 1 << byte);
            race.contested | race.overheard & !own
        })
    }

    /// The same for a write, which gives the bytes of `changed` other values.
    pub fn write(&mut self, uses: &mut Uses, address: u64, bytes: u8, changed: u8, by: Accessor) -> u8 {
        for byte in (0..4).filter(|byte| bytes >> byte & 1 != 0) {
            let is_silent = changed >> byte & 1 == 0;
            if !is_silent && self.conflicts(uses.writers[byte], by) {
                self.report(address, byte, by.lane, true);
            } else if (!is_silent || self.hears_all) && self.conflicts(uses.readers[byte], by) {
                self.report(address, byte, by.lane, false);
            }
            uses.writers[byte] = self.joined(uses.writers[byte], by, is_silent);
        }
        self.known(address).map_or(0, |race| race.contested)
    }
}
