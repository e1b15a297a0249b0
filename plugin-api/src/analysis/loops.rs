//! Natural loops.

use spvforge_abi::{LoopNode, NO_LOOP};

use crate::{Block, Cfg};

/// A loop's place in [`Loops::iter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop(pub u32);

impl Loop {
    /// Its place among the function's loops, for tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    fn from_raw(number: u32) -> Option<Self> {
        (number != NO_LOOP).then_some(Self(number))
    }
}

/// The loops of the reachable blocks. A loop is a header with the blocks that it dominates and that lead back
/// to it, so a cycle with two entries is none, and a block that only breaks out lies outside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loops {
    loops: Vec<LoopNode>,
    innermost: Vec<u32>,
    members: Vec<u32>,
}

impl Loops {
    pub(crate) fn new(loops: Vec<LoopNode>, innermost: Vec<u32>, members: Vec<u32>) -> Self {
        Self { loops, innermost, members }
    }

    /// How many loops the function has.
    pub fn len(&self) -> usize {
        self.loops.len()
    }

    /// Whether the function has no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Each loop is followed by those nested in it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + Clone + use<> {
        (0..self.len() as u32).map(Loop)
    }

    /// The smallest loop that holds the block.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        Loop::from_raw(self.innermost[block.index()])
    }

    /// The loop that the block heads.
    #[inline]
    pub fn of_header(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&found| self.header(found) == block)
    }

    /// The smallest loop around this one.
    #[inline]
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        Loop::from_raw(self.loops[of.index()].parent)
    }

    /// The block that the back edges lead to.
    #[inline]
    pub fn header(&self, of: Loop) -> Block {
        Block(self.loops[of.index()].header)
    }

    /// 1 for an outermost loop.
    #[inline]
    pub fn depth(&self, of: Loop) -> u32 {
        self.loops[of.index()].depth
    }

    /// Whether the block is in the loop, or in one inside it.
    #[inline]
    pub fn contains(&self, of: Loop, block: Block) -> bool {
        (of.0..self.loops[of.index()].end).contains(&self.innermost[block.index()])
    }

    /// Whether it holds no other loop.
    #[inline]
    pub fn is_innermost(&self, of: Loop) -> bool {
        self.loops[of.index()].end == of.0 + 1
    }

    /// In block order, those of nested loops too.
    pub fn blocks(&self, of: Loop) -> Vec<Block> {
        let LoopNode { first_member, end_member, .. } = self.loops[of.index()];
        let members = &self.members[first_member as usize..end_member as usize];
        let mut blocks: Vec<Block> = members.iter().copied().map(Block).collect();
        blocks.sort_unstable();
        blocks
    }

    /// The blocks that branch back to the header.
    pub fn latches(&self, of: Loop, cfg: &Cfg) -> Vec<Block> {
        cfg.predecessors(self.header(of)).filter(|&from| self.contains(of, from)).collect()
    }

    /// The edges that leave the loop, as (inside, outside).
    pub fn exits(&self, of: Loop, cfg: &Cfg) -> Vec<(Block, Block)> {
        let edges =
            self.blocks(of).into_iter().flat_map(|from| cfg.successors(from).map(move |to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(of, to)).collect()
    }

    /// The header's only reachable predecessor outside the loop, if that ends in `OpBranch`. It may head an
    /// outer loop, and then has an `OpLoopMerge` before the branch.
    pub fn preheader(&self, of: Loop, cfg: &Cfg) -> Option<Block> {
        let mut predecessors = cfg.predecessors(self.header(of));
        let outside = predecessors.find(|&from| cfg.is_reachable(from) && !self.contains(of, from));
        outside.filter(|_| self.loops[of.index()].has_preheader)
    }
}
