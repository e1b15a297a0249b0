//! Which values equal each other, and which are the same in all invocations.

use spvforge_abi::{Id, IdPair};

use crate::Block;

/// Pure instructions, loads of read-only memory and the phis of one block share a number if their opcodes,
/// types, literals, decorations and operands' numbers agree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueNumbers(Vec<IdPair>);

impl ValueNumbers {
    pub(crate) fn new(equals: Vec<IdPair>) -> Self {
        Self(equals)
    }

    /// Two values with one number are equal wherever both are available. The number is the first of them in
    /// block order, which need not dominate the others.
    #[inline]
    pub fn number(&self, value: Id) -> Id {
        self.0.binary_search_by_key(&value, |pair| pair.from).map_or(value, |at| self.0[at].to)
    }
}

/// What is surely the same in all invocations of a work-group, or of a draw in a stage that has none,
/// provided that they all enter the function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniformity {
    values: Vec<Id>,
    blocks: Vec<bool>,
}

impl Uniformity {
    pub(crate) fn new(values: Vec<Id>, blocks: Vec<bool>) -> Self {
        Self { values, blocks }
    }

    /// False also for a value that the function neither defines nor uses.
    #[inline]
    pub fn is_uniform(&self, value: Id) -> bool {
        self.values.binary_search(&value).is_ok()
    }

    /// Whether all invocations that have not ended execute the block equally often. A device need only bring
    /// them together again at merge blocks.
    #[inline]
    pub fn is_uniform_block(&self, block: Block) -> bool {
        self.blocks[block.index()]
    }
}
