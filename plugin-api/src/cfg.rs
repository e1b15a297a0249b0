//! Snapshots of a function's control flow. A pass may keep them while it edits, and must then mind itself
//! what is out of date.

use std::cell::OnceCell;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use spvforge_abi::{CfgBlock, Dominance, Id, NO_BLOCK, Nesting};

/// A block's place in a [`Cfg`]'s order, which is a reverse post-order. In a shader each construct is
/// contiguous and is followed by its merge block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(pub u32);

impl Block {
    /// Where the function starts.
    pub const ENTRY: Self = Self(0);

    /// Its number, for tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn from_raw(number: u32) -> Option<Self> {
        (number != NO_BLOCK).then_some(Self(number))
    }
}

/// A value for each block of a [`Cfg`].
#[derive(Clone, Debug, Default)]
pub struct BlockMap<T>(Vec<T>);

impl<T> Index<Block> for BlockMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, block: Block) -> &T {
        &self.0[block.index()]
    }
}

impl<T> IndexMut<Block> for BlockMap<T> {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut T {
        &mut self.0[block.index()]
    }
}

/// A snapshot of a function's blocks and edges.
pub struct Cfg {
    blocks: Vec<CfgBlock>,
    edges: Vec<u32>,
    by_label: OnceCell<FxHashMap<Id, Block>>,
}

impl Cfg {
    pub(crate) fn new(blocks: Vec<CfgBlock>, edges: Vec<u32>) -> Self {
        Self { blocks, edges, by_label: OnceCell::new() }
    }

    /// How many blocks there are, the unreachable too.
    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// True for a function that is only declared.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// A table with this value for each block.
    pub fn map<T: Clone>(&self, initial: T) -> BlockMap<T> {
        BlockMap(vec![initial; self.len()])
    }

    /// All of them, the unreachable too.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone + use<> {
        (0..self.len() as u32).map(Block)
    }

    /// The blocks that some path from the entry reaches, in order.
    pub fn reachable(&self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.blocks().filter(|&block| self.is_reachable(block))
    }

    /// Whether some path from the entry reaches it.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.blocks[block.index()].reachable
    }

    /// The block's `OpLabel`.
    #[inline]
    pub fn label(&self, block: Block) -> Id {
        self.blocks[block.index()].label
    }

    /// `None` for anything but a label that the function had then.
    #[inline]
    pub fn find(&self, label: Id) -> Option<Block> {
        if self.len() <= 16 {
            return self.blocks.iter().position(|block| block.label == label).map(|at| Block(at as u32));
        }
        self.by_label.get_or_init(|| self.index_labels()).get(&label).copied()
    }

    #[inline(never)]
    fn index_labels(&self) -> FxHashMap<Id, Block> {
        self.blocks.iter().zip(0..).map(|(block, number)| (block.label, Block(number))).collect()
    }

    /// # Panics
    /// If [`find`](Self::find) finds nothing.
    #[inline]
    pub fn block(&self, label: Id) -> Block {
        self.find(label).expect("the label is not of this function, or is newer than its CFG")
    }

    /// Each once, in the terminator's order.
    #[inline]
    pub fn successors(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        let block = &self.blocks[block.index()];
        self.edges[block.successors as usize..block.predecessors as usize].iter().copied().map(Block)
    }

    /// Each once, the unreachable too, in rising order.
    #[inline]
    pub fn predecessors(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        let block = &self.blocks[block.index()];
        self.edges[block.predecessors as usize..block.end as usize].iter().copied().map(Block)
    }

    /// Where `predecessor` is among [`predecessors`](Self::predecessors), in logarithmic time.
    pub fn predecessor_position(&self, block: Block, predecessor: Block) -> Option<usize> {
        let block = &self.blocks[block.index()];
        self.edges[block.predecessors as usize..block.end as usize].binary_search(&predecessor.0).ok()
    }

    /// The block's predecessor, if it has exactly one.
    #[inline]
    pub fn only_predecessor(&self, block: Block) -> Option<Block> {
        let mut predecessors = self.predecessors(block);
        if predecessors.len() == 1 { predecessors.next() } else { None }
    }

    /// The merge block that a header names.
    #[inline]
    pub fn merge(&self, header: Block) -> Option<Block> {
        Block::from_raw(self.blocks[header.index()].merge)
    }

    /// The continue target that a loop header names.
    #[inline]
    pub fn continue_target(&self, header: Block) -> Option<Block> {
        Block::from_raw(self.blocks[header.index()].continue_target)
    }
}

/// A query takes constant time unless it says otherwise.
pub struct Dominators(Vec<Dominance>);

impl Dominators {
    pub(crate) fn new(tree: Vec<Dominance>) -> Self {
        Self(tree)
    }

    /// A reachable block dominates itself; an unreachable one is in no such relation.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        (self.0[a.index()].first..self.0[a.index()].end).contains(&self.0[b.index()].first)
    }

    /// The nearest block that dominates it. `None` for the entry.
    #[inline]
    pub fn immediate(&self, block: Block) -> Option<Block> {
        Block::from_raw(self.0[block.index()].immediate)
    }

    /// The nearest block that dominates both, if both are reachable. Walks up from `a`.
    pub fn common(&self, a: Block, b: Block) -> Option<Block> {
        std::iter::successors(Some(a), |&block| self.immediate(block)).find(|&block| self.dominates(block, b))
    }

    /// The reachable blocks, each followed by all that it dominates.
    pub fn preorder(&self) -> Vec<Block> {
        let mut order = vec![Block::ENTRY; self.0.first().map_or(0, |root| root.end as usize)];
        for (node, number) in self.0.iter().zip(0..).filter(|(node, _)| node.first != NO_BLOCK) {
            order[node.first as usize] = Block(number);
        }
        order
    }
}

/// Post-dominators, towards a virtual exit that follows each return, kill and `OpUnreachable`. Of blocks that
/// lead to none of those, as in an endless loop, the last counts as leading there too.
pub struct PostDominators(Dominators);

impl PostDominators {
    pub(crate) fn new(tree: Vec<Dominance>) -> Self {
        Self(Dominators(tree))
    }

    /// Whether every path from `b` to the exit meets `a`. An unreachable block is in no such relation.
    #[inline]
    pub fn post_dominates(&self, a: Block, b: Block) -> bool {
        self.0.dominates(a, b)
    }

    /// `None` if that is the virtual exit.
    #[inline]
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.0.immediate(block)
    }

    /// The nearest block that post-dominates both. Walks up from `a`.
    pub fn common(&self, a: Block, b: Block) -> Option<Block> {
        self.0.common(a, b)
    }
}

/// The structured constructs around each block. A header counts as outside the construct that it opens, and
/// a kernel has no constructs.
pub struct Structure(Vec<Nesting>);

impl Structure {
    pub(crate) fn new(nesting: Vec<Nesting>) -> Self {
        Self(nesting)
    }

    /// The header of the innermost selection, switch or loop.
    #[inline]
    pub fn construct(&self, block: Block) -> Option<Block> {
        Block::from_raw(self.0[block.index()].construct)
    }

    /// The header of the smallest loop construct around the block.
    #[inline]
    pub fn innermost_loop(&self, block: Block) -> Option<Block> {
        Block::from_raw(self.0[block.index()].loop_header)
    }

    /// The innermost switch, unless a loop lies in between.
    #[inline]
    pub fn innermost_switch(&self, block: Block) -> Option<Block> {
        Block::from_raw(self.0[block.index()].switch_header)
    }

    /// The header whose merge block this is.
    #[inline]
    pub fn merge_of(&self, block: Block) -> Option<Block> {
        Block::from_raw(self.0[block.index()].merge_of)
    }

    /// The header whose continue target this is.
    #[inline]
    pub fn continue_of(&self, block: Block) -> Option<Block> {
        Block::from_raw(self.0[block.index()].continue_of)
    }

    /// Whether the block is in the continue construct of any loop around it.
    #[inline]
    pub fn in_continue(&self, block: Block) -> bool {
        self.0[block.index()].in_continue
    }
}
