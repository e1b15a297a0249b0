//! Proves that a run never ends, by meeting a state that it was in before.

use super::Machine;
use crate::cell::Cell;
use crate::fault::{Lane, Stop};
use crate::memory::Word;

/// All that decides how a run goes on, at the start of a block.
pub struct State {
    block: u32,
    lanes: Vec<Lane>,
    callers: Vec<usize>,
    values_traced: usize,
    cells: Vec<Cell>,
    own: Vec<Word>,
    shared: Vec<Word>,
}

impl Machine<'_, '_> {
    /// The first call notes the state, and the later ones look for it.
    #[cold]
    pub(super) fn check_progress(&mut self, block: u32, lanes: &[Lane]) -> Result<(), Stop> {
        // On a device, an invocation that waits here may go on and release the others.
        if self.frames.iter().any(|frame| frame.holds_others()) {
            return Ok(());
        }
        let callers = self.frames.iter().map(|frame| frame.resumes_at);
        let shared = self.memory.shared.iter().map(|shared| shared.word);
        let Some(old) = &self.earlier else {
            self.earlier = Some(State {
                block,
                lanes: lanes.into(),
                callers: callers.collect(),
                values_traced: self.values_traced,
                cells: self.cells.clone(),
                own: self.memory.own.clone(),
                shared: shared.collect(),
            });
            return Ok(());
        };
        if (old.block, old.values_traced) != (block, self.values_traced) || old.lanes != lanes {
            return Ok(());
        }
        let words = old.cells.len() + old.own.len() + old.shared.len();
        let repeats = callers.eq(old.callers.iter().copied())
            && old.cells == *self.cells
            && old.own == self.memory.own
            && shared.eq(old.shared.iter().copied());
        if repeats { Err(Stop::Undefined("never ends")) } else { self.charge(words as u64 / 16) }
    }
}
