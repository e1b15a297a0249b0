//! Register pressure.

use spvforge_abi::BlockPressure;

use crate::{Block, Loop};

/// Upper bounds on the size of the live values, in 32-bit registers. Constants and variables take none.
///
/// A value counts from its definition to its last use in block order, and through every loop that uses it. So
/// the figures are exact in straight code, but one arm of a branch also counts what only a later arm needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegisterPressure {
    blocks: Vec<BlockPressure>,
    loops: Vec<u32>,
}

impl RegisterPressure {
    pub(crate) fn new(blocks: Vec<BlockPressure>, loops: Vec<u32>) -> Self {
        Self { blocks, loops }
    }

    /// Without the block's own phis.
    pub fn live_in(&self, block: Block) -> u32 {
        self.blocks[block.index()].live_in
    }

    /// With what the successors' phis take from the block.
    pub fn live_out(&self, block: Block) -> u32 {
        self.blocks[block.index()].live_out
    }

    /// The most that is live at any point of the block.
    pub fn peak(&self, block: Block) -> u32 {
        self.blocks[block.index()].peak
    }

    /// The most that is live at any point of the loop.
    pub fn peak_of(&self, of: Loop) -> u32 {
        self.loops[of.index()]
    }

    /// The most that is live at any point of the function.
    pub fn overall_peak(&self) -> u32 {
        self.blocks.iter().map(|block| block.peak).max().unwrap_or(0)
    }
}
