//! A function's blocks in order, with their edges.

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
        let layout: Vec<Id> = module.blocks(function).collect();
        layout.iter().for_each(|&block| module.node_mut(block).slot = UNSEEN);
        let mut order = match layout.first() {
            Some(&entry) => post_order(module, function, entry, is_structured, layout.len()),
            None => Vec::new(),
        };
        order.reverse();
        let ordered = order.len() as u32;
        order.extend(layout.iter().filter(|&&block| module.node(block).slot == UNSEEN));
        order.iter().zip(0..).for_each(|(&block, number)| module.node_mut(block).slot = number);

        let mut cfg = Self { ordered, is_structured, ..Self::default() };
        cfg.connect(module, function, &order);
        cfg.mark_reachable();
        cfg
    }

    fn connect(&mut self, module: &Module, function: Id, order: &[Id]) {
        let number =
            |block: Id| if is_block_of(module, block, function) { module.node(block).slot } else { NO_BLOCK };
        // For each block: the last block found to lead to it, and how many do.
        let mut incoming = vec![(NO_BLOCK, 0u32); order.len()];
        let mut pairs = Vec::with_capacity(order.len() * 2);
        self.blocks.reserve_exact(order.len());
        for (&label, from) in order.iter().zip(0..) {
            let before = pairs.len();
            for to in module.targets(module.last_child(label)).iter().map(|&target| number(target)) {
                if let Some((last, count)) = incoming.get_mut(to as usize).filter(|(last, _)| *last != from) {
                    (*last, *count) = (from, *count + 1);
                    pairs.push((from, to));
                }
            }
            let named = module.merge_inst(label).map_or(&[][..], |merge| module.args(merge));
            let named = |at: usize| named.get(at).map_or(NO_BLOCK, |&block| number(block));
            let outgoing = (pairs.len() - before) as u32;
            let (merge, continue_target) = (named(0), named(1));
            let reachable = false;
            self.blocks.push(CfgBlock {
                label,
                successors: 0,
                predecessors: outgoing,
                end: 0,
                merge,
                continue_target,
                reachable,
            });
        }

        let mut start = 0;
        for (block, (filled, count)) in self.blocks.iter_mut().zip(&mut incoming) {
            (block.successors, *filled) = (start, start);
            block.predecessors += start;
            block.end = block.predecessors;
            start = block.predecessors + *count;
        }
        self.edges = vec![0; start as usize];
        for (from, to) in pairs {
            let (filled, end) = (&mut incoming[from as usize].0, &mut self.blocks[to as usize].end);
            self.edges[*filled as usize] = to;
            self.edges[*end as usize] = from;
            *filled += 1;
            *end += 1;
        }
    }

    fn mark_reachable(&mut self) {
        let mut pending = if self.blocks.is_empty() { Vec::new() } else { vec![0] };
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut self.blocks[block as usize].reachable, true) {
                pending.extend_from_slice(self.successors(block));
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

#[inline]
fn is_block_of(module: &Module, block: Id, function: Id) -> bool {
    module.op(block) == Op::Label && module.parent(block) == function
}

/// Visits a header's merge block first and its continue target next, so that in reverse they follow the
/// construct; and a terminator's targets last to first, so that in reverse they keep their order.
fn post_order(module: &mut Module, function: Id, entry: Id, follows_merges: bool, count: usize) -> Vec<Id> {
    let (mut order, mut stack) = (Vec::with_capacity(count), Vec::with_capacity(2 * count));
    stack.push((entry, false));
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            order.push(block);
        } else if module.node(block).slot == UNSEEN {
            module.node_mut(block).slot = SEEN;
            stack.push((block, true));
            let named = module
                .merge_inst(block)
                .filter(|_| follows_merges)
                .map_or(&[][..], |merge| module.args(merge));
            let targets = module.targets(module.last_child(block));
            // A switch lists its default first, but people read it last.
            let (default, cases) = targets
                .split_at(usize::from(module.op(module.last_child(block)) == Op::Switch).min(targets.len()));
            let next = cases.iter().chain(default).chain(named.iter().rev());
            stack
                .extend(next.filter(|&&next| is_block_of(module, next, function)).map(|&next| (next, false)));
        }
    }
    order
}
