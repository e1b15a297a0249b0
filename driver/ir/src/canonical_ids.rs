//! Ids that follow from contents, so that similar modules have long stretches of equal bytes.
//!
//! A global's id comes from a hash of all that it is. Code is cut into short runs at points that its contents
//! choose, and each run is numbered upward from a hash of the run. So an edit renumbers only the run it is in.

use spvforge_abi::{Id, section};

use crate::Module;

/// How many ids globals and code are spread over, unless the module needs more. Together they fit 16 bits.
const GLOBAL_SPACE: u64 = 1 << 13;
const CODE_SPACE: u64 = 1 << 15;
/// Keeps the bound under 0x3FFFFF, which is all that a driver must accept.
const MAX_SPACE: u64 = 1 << 20;
/// The mean length of a run in a long block.
const RUN_LENGTH: u64 = 16;

/// Fills in `ids` by handle, and returns one that is above them all.
pub(crate) fn assign(module: &Module, ids: &mut [u32]) -> u32 {
    let mut hashes = vec![0; module.id_bound() as usize];
    let mut globals = Runs::default();
    for section in [section::IMPORTS, section::SOURCES, section::GLOBALS, section::TRAILER] {
        for id in module.children(section) {
            hashes[id.index()] = hash_contents(module, id, &hashes);
            globals.add(module, id, hashes[id.index()]);
            globals.close();
        }
    }
    let mut code = Runs::default();
    for function in module.children(section::FUNCTIONS) {
        // A sum, because the order of the blocks means nothing.
        let mut whole = hash_contents(module, function, &hashes);
        for child in module.children(function) {
            // Of the last eight instructions, so that repetitive code is cut at varied points too.
            let mut recent = 0u64;
            for id in [child].into_iter().chain(module.children(child)) {
                let hash = hash_contents(module, id, &hashes);
                whole = whole.wrapping_add(hash);
                code.add(module, id, hash);
                recent = recent << 8 ^ hash;
                if mix(0, recent).is_multiple_of(RUN_LENGTH) {
                    code.close();
                }
            }
            code.close();
        }
        globals.add(module, function, whole);
        globals.close();
    }
    let first_for_code = globals.place(1, GLOBAL_SPACE, ids);
    code.place(first_for_code, CODE_SPACE, ids)
}

/// The same on every platform and in every release, which no hasher of a library promises.
fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash ^ value).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ product >> 32
}

/// Names do not count. An operand without a hash, such as a local one, counts by its opcode alone.
fn hash_contents(module: &Module, id: Id, hashes: &[u64]) -> u64 {
    let bare = |id: Id| {
        let inst = module.inst(id);
        let operands = inst
            .args
            .iter()
            .chain([&inst.ty])
            .map(|&used| hashes[used.index()] ^ u64::from(module.op(used).0));
        operands.chain(inst.literals.iter().map(|&word| word.into())).fold(mix(0, inst.op.0.into()), mix)
    };
    let decorations = module.notes_newest_first(id).filter(|&note| !module.op(note).is_name());
    decorations.map(bare).fold(bare(id), u64::wrapping_add)
}

#[derive(Default)]
struct Runs {
    members: Vec<Id>,
    /// Each with its hash.
    closed: Vec<(u64, std::ops::Range<usize>)>,
    open_hash: u64,
}

impl Runs {
    fn add(&mut self, module: &Module, id: Id, hash: u64) {
        self.open_hash = mix(self.open_hash, hash);
        if module.has_result(id) {
            self.members.push(id);
        }
    }

    fn close(&mut self) {
        let range = self.closed.last().map_or(0, |(_, last)| last.end)..self.members.len();
        let hash = std::mem::take(&mut self.open_hash);
        if !range.is_empty() {
            self.closed.push((hash, range));
        }
    }

    /// A run whose place is taken goes right behind what took it. Returns the end of the space.
    fn place(mut self, first: u32, least_space: u64, ids: &mut [u32]) -> u32 {
        let space = (self.members.len() as u64 * 4).next_power_of_two().clamp(least_space, MAX_SPACE);
        self.closed.sort_by_key(|&(hash, _)| (hash % space, hash));
        let mut next = first;
        for (hash, range) in self.closed {
            next = next.max(first + (hash % space) as u32);
            for id in &self.members[range] {
                ids[id.index()] = next;
                next += 1;
            }
        }
        // The slack takes what spills over, so that it seldom moves the next space.
        next.max(first + (space + space / 8) as u32)
    }
}
