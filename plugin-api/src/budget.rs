//! Limits on a pass's work, which never stop it in silence.

use crate::{Id, Module, Remark};

/// An amount of work that a pass may do. When it does not cover something, the user can learn so from a remark.
#[derive(Clone, Debug)]
pub struct Budget {
    name: &'static str,
    consequence: &'static str,
    limit: u64,
    spent: u64,
}

impl Budget {
    /// Scripts match on `name`. `consequence` says what becomes of work past the limit, as in "the call stays".
    pub const fn new(name: &'static str, limit: u64, consequence: &'static str) -> Self {
        Self { name, consequence, limit, spent: 0 }
    }

    /// How much may still be spent.
    pub fn left(&self) -> u64 {
        self.limit - self.spent
    }

    /// Spends the amount, if that much is left.
    pub fn spend(&mut self, amount: u64) -> bool {
        let is_covered = amount <= self.left();
        self.spent += if is_covered { amount } else { 0 };
        is_covered
    }

    /// Tells whoever asked for remarks that the budget leaves the instruction as it is.
    pub fn remark(&self, module: &Module, instruction: Id) {
        if module.wants_remarks() {
            module.remark(Remark::new(self.name, self.message()).at(instruction));
        }
    }

    /// The same, unasked: for work that the user or the module has requested.
    pub fn warn(&self, module: &Module, instruction: Id) {
        module.remark(Remark::warning(self.name, self.message()).at(instruction));
    }

    fn message(&self) -> String {
        format!("past the budget of {}, {}", self.limit, self.consequence)
    }
}
