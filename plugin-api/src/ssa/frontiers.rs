//! Dominance frontiers: where the paths from a set of blocks meet others.

use crate::prelude::*;

/// The dominance frontier of each block of a function.
pub struct Frontiers {
    /// Linked lists: each block's first entry, and each entry's block and successor.
    first: BlockMap<u32>,
    entries: Vec<(Block, u32)>,
    /// The query that last found or queued each block.
    found_in: BlockMap<u32>,
    query: u32,
    pending: Vec<Block>,
    fuel: usize,
}

const END: u32 = u32::MAX;
/// Frontiers grow with the square of how deep loops nest, and each variable may have a long one.
const FUEL_FOR_EACH_BLOCK: usize = 128;
const SPARE_FUEL: usize = 1 << 12;

impl Frontiers {
    /// Keeps all searches together in proportion to the blocks and the `writes` that they start from.
    pub fn usual_fuel(cfg: &Cfg, writes: usize) -> usize {
        SPARE_FUEL + FUEL_FOR_EACH_BLOCK * (cfg.len() + writes)
    }

    /// `None` if they have more entries than there is `fuel`, which the searches then spend too.
    pub fn new(cfg: &Cfg, tree: &Dominators, fuel: usize) -> Option<Self> {
        let (mut first, mut entries) = (cfg.map(END), Vec::<(Block, u32)>::with_capacity(cfg.len()));
        for join in cfg.reachable().filter(|&block| cfg.predecessors(block).len() > 1) {
            for predecessor in cfg.predecessors(join).filter(|&block| cfg.is_reachable(block)) {
                let mut runner = Some(predecessor);
                while let Some(block) = runner.filter(|&block| Some(block) != tree.immediate(join)) {
                    if entries.get(first[block] as usize).is_some_and(|&(last, _)| last == join) {
                        break;
                    }
                    entries.push((join, first[block]));
                    first[block] = entries.len() as u32 - 1;
                    runner = tree.immediate(block);
                }
            }
            (entries.len() < fuel).then_some(())?;
        }
        Some(Self { first, entries, found_in: cfg.map(0), query: 0, pending: Vec::new(), fuel })
    }

    /// Offers `visit` each block of the iterated frontier of `blocks` once. The search goes on from a block
    /// only if `visit` returns true. `None` if the fuel ran out first.
    pub fn iterate(
        &mut self,
        blocks: impl IntoIterator<Item = Block>,
        mut visit: impl FnMut(Block) -> bool,
    ) -> Option<()> {
        self.query += 1;
        self.pending.clear();
        self.pending.extend(blocks);
        while let Some(block) = self.pending.pop() {
            let mut entry = self.first[block];
            while let Some(&(join, next)) = self.entries.get(entry as usize) {
                if std::mem::replace(&mut self.found_in[join], self.query) != self.query && visit(join) {
                    self.pending.push(join);
                }
                (entry, self.fuel) = (next, self.fuel.checked_sub(1)?);
            }
        }
        Some(())
    }
}

/// Values that hold in a block and in all that it dominates, for a walk in dominator pre-order.
pub struct Scoped<T> {
    values: Vec<T>,
    undo: Vec<(usize, T)>,
    /// The blocks that dominate the current one, with the length of `undo` as each was entered.
    path: Vec<(Block, usize)>,
}

impl<T: Copy> Scoped<T> {
    /// The values, by key, before any block is entered.
    pub fn new(values: Vec<T>) -> Self {
        Self { values, undo: Vec::with_capacity(32), path: Vec::with_capacity(32) }
    }

    /// Forgets what was set in blocks that do not dominate this one.
    pub fn enter(&mut self, block: Block, tree: &Dominators) {
        while let Some(&(_, length)) = self.path.last().filter(|&&(above, _)| !tree.dominates(above, block)) {
            self.undo.drain(length..).rev().for_each(|(key, value)| self.values[key] = value);
            self.path.pop();
        }
        self.path.push((block, self.undo.len()));
    }

    /// The value that holds in the current block.
    #[inline]
    pub fn get(&self, key: usize) -> T {
        self.values[key]
    }

    /// It holds from here on, in all that the current block dominates.
    #[inline]
    pub fn set(&mut self, key: usize, value: T) {
        self.undo.push((key, std::mem::replace(&mut self.values[key], value)));
    }
}
