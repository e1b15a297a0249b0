//! Keeping passes out of some functions for a while.

use spvforge_abi::{Id, flag};

use super::Module;

impl Module {
    /// Marks the function [`flag::FROZEN`] until [`thaw`](Self::thaw).
    pub fn freeze(&mut self, function: Id) {
        if !self.has(function, flag::FROZEN) {
            self.node_mut(function).flags |= flag::FROZEN as u16;
            self.set_aside.push(function);
            self.clock += 1;
        }
    }

    /// Undoes each [`freeze`](Self::freeze). The functions count as edited, since a pass has passed them over.
    pub fn thaw(&mut self) {
        for function in std::mem::take(&mut self.set_aside) {
            self.node_mut(function).flags &= !(flag::FROZEN as u16);
            self.edited_contents(function);
        }
    }
}
