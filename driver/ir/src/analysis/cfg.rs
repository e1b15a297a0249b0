//! A function's blocks in order, with their edges.

use std::ops::Range;

use spvforge_abi::{CfgBlock, Id, NO_BLOCK, flag};
use spvforge_grammar::{Capability, Op};

use crate::Module;

/// See [`spvforge_abi::CfgView`] for the order of the blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cfg {
    pub blocks: Vec<CfgBlock>,
    pub edges: Vec<u32>,
    /// How many blocks a branch or a merge instruction leads to from the entry. They come first.
    pub ordered: u32,
    /// Whether merge instructions bind, as in a shader; in a kernel they are hints.
    pub is_structured: bool,
}

const UNSEEN: u32 = u32::MAX;
const SEEN: u32 = u32::MAX - 1;

impl Cfg {
    #[inline]
    pub fn successors(&self, block: u32) -> &[u32] {
        let block = &self.blocks[block as usize];
        &self.edges[block.successors as usize..block.predecessors as usize]
    }

    #[inline]
    pub fn predecessors(&self, block: u32) -> &[u32] {
        let block = &self.blocks[block as usize];
        &self.edges[block.predecessors as usize..block.end as usize]
    }

    /// Leaves each block's number in its `slot`. A target that is no block of the function gets no edge,
    /// and is the verifier's to report.
    pub(super) fn build(module: &mut Module, function: Id) -> Self {
        let is_structured = module.has_capability(Capability::Shader);
        let mut scratch = std::mem::take(&mut module.cfg_scratch);
        scratch.list_blocks(module, function);
        scratch.list_targets(module, function);
        let mut cfg = Self { ordered: scratch.sort(is_structured), is_structured, ..Self::default() };
        scratch.blocks.iter().for_each(|block| module.node_mut(block.label).slot = block.number);
        cfg.connect(&scratch);
        cfg.mark_reachable(&mut scratch.order);
        module.cfg_scratch = scratch;
        cfg
    }

    fn connect(&mut self, CfgScratch { blocks, targets, order, .. }: &CfgScratch) {
        let number = |place: u32| blocks.get(place as usize).map_or(NO_BLOCK, |block| block.number);
        let mut start = 0;
        self.blocks.extend(order.iter().map(|&place| {
            let Listed { label, named, outgoing, incoming, .. } = blocks[place as usize];
            let (successors, predecessors) = (start, start + outgoing);
            start = predecessors + incoming;
            let (merge, continue_target) = (number(named[0]), number(named[1]));
            CfgBlock {
                label,
                successors,
                predecessors,
                end: predecessors,
                merge,
                continue_target,
                reachable: false,
            }
        }));
        self.edges.resize(start as usize, 0);
        for (&place, from) in order.iter().zip(0..) {
            let mut at = self.blocks[from as usize].successors as usize;
            for to in targets[blocks[place as usize].targets.clone()].iter().map(|&target| number(target)) {
                let CfgBlock { predecessors, end, .. } = &mut self.blocks[to as usize];
                let is_repeat = end > predecessors && self.edges[*end as usize - 1] == from;
                if !is_repeat {
                    (self.edges[at], self.edges[*end as usize]) = (to, from);
                    (at, *end) = (at + 1, *end + 1);
                }
            }
        }
    }

    fn mark_reachable(&mut self, pending: &mut Vec<u32>) {
        pending.clear();
        pending.extend(self.blocks.first().map(|_| 0));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut self.blocks[block as usize].reachable, true) {
                self.successors(block).iter().for_each(|&successor| pending.push(successor));
            }
        }
    }

    /// The order to write the blocks in. An unreachable block may use values that do not dominate it, so
    /// if one holds any code, all such blocks come last, in the order that they were given.
    pub(crate) fn written_order(&self, module: &Module, function: Id) -> Vec<Id> {
        if module.has(function, flag::FROZEN) {
            return module.blocks(function).collect();
        }
        let is_bare =
            |label: Id| matches!(module.op(module.first_child(label)), Op::Unreachable | Op::Branch);
        if self.blocks.iter().all(|block| block.reachable || is_bare(block.label)) {
            return self.blocks.iter().map(|block| block.label).collect();
        }
        let reachable = self.blocks.iter().filter(|block| block.reachable).map(|block| block.label);
        let is_unreachable = |&label: &Id| !self.blocks[module.node(label).slot as usize].reachable;
        reachable.chain(module.blocks(function).filter(is_unreachable)).collect()
    }
}

/// The blocks as they lie in the function, naming each other by their places there. Passes ask for a CFG
/// thousands of times, so the module keeps the room.
#[derive(Clone, Default)]
pub(crate) struct CfgScratch {
    blocks: Vec<Listed>,
    targets: Vec<u32>,
    /// Places, in the CFG's order.
    order: Vec<u32>,
    stack: Vec<(u32, bool)>,
}

#[derive(Clone)]
struct Listed {
    label: Id,
    number: u32,
    /// In [`CfgScratch::targets`], repeats included.
    targets: Range<usize>,
    has_default: bool,
    /// The merge block and continue target.
    named: [u32; 2],
    outgoing: u32,
    incoming: u32,
    /// The last block found to lead here.
    last_source: u32,
}

impl CfgScratch {
    fn list_blocks(&mut self, module: &mut Module, function: Id) {
        self.blocks.clear();
        let mut label = module.first_child(function);
        while !label.is_none() {
            let node = module.node_mut(label);
            if node.op == Op::Label {
                node.slot = self.blocks.len() as u32;
                self.blocks.push(Listed {
                    label,
                    number: UNSEEN,
                    targets: 0..0,
                    has_default: false,
                    named: [NO_BLOCK; 2],
                    outgoing: 0,
                    incoming: 0,
                    last_source: NO_BLOCK,
                });
            }
            label = node.next;
        }
    }

    fn list_targets(&mut self, module: &Module, function: Id) {
        self.targets.clear();
        let place = |&block: &Id| {
            let node = module.node(block);
            if node.op == Op::Label && node.parent == function { node.slot } else { NO_BLOCK }
        };
        for from in 0..self.blocks.len() {
            let (label, start, mut outgoing) = (self.blocks[from].label, self.targets.len(), 0);
            let terminator = module.last_child(label);
            for to in module.targets(terminator).iter().map(place) {
                let Some(target) = self.blocks.get_mut(to as usize) else { continue };
                if std::mem::replace(&mut target.last_source, from as u32) != from as u32 {
                    (target.incoming, outgoing) = (target.incoming + 1, outgoing + 1);
                }
                self.targets.push(to);
            }
            let block = &mut self.blocks[from];
            (block.targets, block.outgoing) = (start..self.targets.len(), outgoing);
            block.has_default = module.op(terminator) == Op::Switch && outgoing > 0;
            if let Some(merge) = module.merge_inst(label) {
                block.named.iter_mut().zip(module.args(merge)).for_each(|(named, arg)| *named = place(arg));
            }
        }
    }

    /// Numbers the blocks in reverse post-order, then the rest. Returns how many were reached.
    ///
    /// It visits a header's merge block first and its continue target next, so that in reverse they follow the
    /// construct; and a terminator's targets last to first, so that in reverse they keep their order.
    fn sort(&mut self, follows_merges: bool) -> u32 {
        let Self { blocks, targets, order, stack } = self;
        order.clear();
        stack.push((0, false));
        while let Some((place, is_done)) = stack.pop() {
            if is_done {
                order.push(place);
            } else if let Some(block) = blocks.get_mut(place as usize).filter(|block| block.number == UNSEEN)
            {
                block.number = SEEN;
                stack.push((place, true));
                // A switch lists its default first, but people read it last.
                let (default, cases) = targets[block.targets.clone()].split_at(block.has_default.into());
                cases.iter().chain(default).for_each(|&next| stack.push((next, false)));
                if follows_merges && block.named != [NO_BLOCK; 2] {
                    stack.extend([(block.named[1], false), (block.named[0], false)]);
                }
            }
        }
        order.reverse();
        let ordered = order.len();
        if ordered < blocks.len() {
            order.extend(
                (0..).zip(&*blocks).filter(|(_, block)| block.number == UNSEEN).map(|(place, _)| place),
            );
        }
        order.iter().zip(0..).for_each(|(&place, number)| blocks[place as usize].number = number);
        ordered as u32
    }
}
