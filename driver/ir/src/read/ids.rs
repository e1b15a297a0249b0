//! From the file's ids to handles.

use rustc_hash::FxHashMap;
use spvforge_abi::Id;

/// A table for ids up to a multiple of the file's size, so that a huge bound allocates nothing huge.
pub(super) struct IdMap {
    dense: Vec<u32>,
    sparse: FxHashMap<u32, Id>,
}

impl IdMap {
    pub fn new(bound: u32, word_count: usize) -> Self {
        Self { dense: vec![0; (bound as usize).min(word_count * 4)], sparse: FxHashMap::default() }
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<Id> {
        match self.dense.get(id as usize) {
            Some(&handle) => Id(handle).some(),
            None => self.sparse.get(&id).copied(),
        }
    }

    #[inline]
    pub fn set(&mut self, id: u32, handle: Id) {
        match self.dense.get_mut(id as usize) {
            Some(slot) => *slot = handle.0,
            None => _ = self.sparse.insert(id, handle),
        }
    }
}
