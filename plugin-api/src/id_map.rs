//! Side tables indexed by handle.
//!
//! A table is as large as the module, but clearing costs only what was stored. So make one for the whole pass
//! and clear it between functions.

use crate::Id;

/// A table by handle that needs no hashing.
#[derive(Clone, Debug)]
pub struct IdMap<T> {
    /// By handle: one more than the place in `entries`, or 0.
    places: Vec<u32>,
    entries: Vec<(Id, T)>,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self { places: Vec::new(), entries: Vec::new() }
    }
}

impl<T> IdMap<T> {
    #[inline]
    fn place(&self, id: Id) -> Option<usize> {
        (*self.places.get(id.index())? as usize).checked_sub(1)
    }

    /// Whether it has a value for the handle.
    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.place(id).is_some()
    }

    /// The handle's value.
    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.place(id).map(|place| &self.entries[place].1)
    }

    /// The handle's value, to change.
    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.place(id).map(|place| &mut self.entries[place].1)
    }

    /// The handle's value, which is made if there is none.
    #[inline]
    pub fn get_or_insert_with(&mut self, id: Id, make: impl FnOnce() -> T) -> &mut T {
        let place = self.place(id).unwrap_or_else(|| self.push(id, make()));
        &mut self.entries[place].1
    }

    /// Returns the value that it replaces.
    #[inline]
    pub fn insert(&mut self, id: Id, value: T) -> Option<T> {
        match self.place(id) {
            Some(place) => Some(std::mem::replace(&mut self.entries[place].1, value)),
            None => {
                self.push(id, value);
                None
            }
        }
    }

    #[inline]
    fn push(&mut self, id: Id, value: T) -> usize {
        if id.index() >= self.places.len() {
            self.grow(id);
        }
        self.entries.push((id, value));
        self.places[id.index()] = self.entries.len() as u32;
        self.entries.len() - 1
    }

    #[cold]
    fn grow(&mut self, id: Id) {
        self.places.resize((id.index() + 1).next_multiple_of(256), 0);
        self.entries.reserve(32);
    }

    /// How many handles have a value.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether no handle has a value.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// In the order of first insertion.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id, &T)> {
        self.entries.iter().map(|(id, value)| (*id, value))
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.entries.drain(..).for_each(|(id, _)| self.places[id.index()] = 0);
    }
}

/// A set of handles, as bits.
#[derive(Clone, Debug, Default)]
pub struct IdSet {
    words: Vec<u64>,
    /// The words that may be non-zero.
    touched: Vec<u32>,
}

impl IdSet {
    /// Whether the handle is in it.
    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.words.get(id.index() / 64).is_some_and(|word| word >> (id.0 % 64) & 1 != 0)
    }

    /// Returns whether it was absent.
    #[inline(always)]
    pub fn insert(&mut self, id: Id) -> bool {
        if id.index() / 64 >= self.words.len() {
            self.grow(id);
        }
        let (word, bit) = (&mut self.words[id.index() / 64], 1 << (id.0 % 64));
        let before = std::mem::replace(word, *word | bit);
        if before == 0 {
            self.touched.push(id.0 / 64);
        }
        before & bit == 0
    }

    #[cold]
    fn grow(&mut self, id: Id) {
        self.words.resize((id.index() / 64 + 1).next_multiple_of(16), 0);
        self.touched.reserve(16);
    }

    /// Takes the handle out, if it is in.
    #[inline]
    pub fn remove(&mut self, id: Id) {
        if let Some(word) = self.words.get_mut(id.index() / 64) {
            *word &= !(1 << (id.0 % 64));
        }
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.touched.drain(..).for_each(|word| self.words[word as usize] = 0);
    }
}

impl Extend<Id> for IdSet {
    fn extend<I: IntoIterator<Item = Id>>(&mut self, ids: I) {
        ids.into_iter().for_each(|id| _ = self.insert(id));
    }
}
