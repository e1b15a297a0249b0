//! Natural loops, found from the inside out. A finished loop is then crossed in one step.

use spvforge_abi::{Dominance, LoopNode, NO_BLOCK, NO_LOOP};
use spvforge_grammar::Op;

use super::{Cfg, dominates};
use crate::Module;

/// See [`spvforge_abi::LoopsView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loops {
    pub loops: Vec<LoopNode>,
    pub innermost: Vec<u32>,
    pub members: Vec<u32>,
}

impl Loops {
    #[inline]
    pub fn contains(&self, number: u32, block: u32) -> bool {
        (number..self.loops[number as usize].end).contains(&self.innermost[block as usize])
    }

    /// Those of nested loops too.
    pub fn blocks(&self, number: u32) -> &[u32] {
        let node = &self.loops[number as usize];
        &self.members[node.first_member as usize..node.end_member as usize]
    }

    pub(super) fn build(module: &Module, cfg: &Cfg, tree: &[Dominance]) -> Self {
        let is_header =
            |&block: &u32| cfg.predecessors(block).iter().any(|&from| dominates(tree, block, from));
        let headers: Vec<u32> = (0..cfg.blocks.len() as u32).filter(is_header).collect();
        let mut loops = Self { innermost: vec![NO_LOOP; cfg.blocks.len()], ..Self::default() };
        if !headers.is_empty() {
            loops.number(&headers, &enclosing_headers(cfg, tree, &headers));
            loops.find_preheaders(module, cfg);
        }
        loops
    }

    fn number(&mut self, headers: &[u32], enclosing: &[u32]) {
        let mut is_header = vec![false; enclosing.len()];
        headers.iter().for_each(|&header| is_header[header as usize] = true);
        // Each header's blocks as a linked list in block order. The last list holds those in no loop.
        let (mut first, mut next) = (vec![NO_BLOCK; enclosing.len() + 1], vec![NO_BLOCK; enclosing.len()]);
        for (block, &header) in enclosing.iter().enumerate().rev() {
            next[block] = std::mem::replace(&mut first[(header as usize).min(enclosing.len())], block as u32);
        }
        let inside = |list: usize| {
            let some = |block: u32| (block != NO_BLOCK).then_some(block);
            let next = &next;
            std::iter::successors(some(first[list]), move |&block| some(next[block as usize]))
        };
        let nested = |list: usize| inside(list).filter(|&block| is_header[block as usize]);

        let mut pending: Vec<(u32, u32)> = nested(enclosing.len()).map(|header| (header, NO_LOOP)).collect();
        pending.reverse();
        while let Some((header, parent)) = pending.pop() {
            let (number, first_member) = (self.loops.len() as u32, self.members.len() as u32);
            let own = inside(header as usize).filter(|&block| !is_header[block as usize]);
            for block in std::iter::once(header).chain(own) {
                self.innermost[block as usize] = number;
                self.members.push(block);
            }
            self.loops.push(LoopNode {
                header,
                parent,
                depth: self.loops.get(parent as usize).map_or(1, |parent| parent.depth + 1),
                end: number + 1,
                first_member,
                end_member: self.members.len() as u32,
                has_preheader: false,
            });
            let before = pending.len();
            pending.extend(nested(header as usize).map(|header| (header, number)));
            pending[before..].reverse();
        }
        for number in (0..self.loops.len()).rev() {
            let LoopNode { parent, end, end_member, .. } = self.loops[number];
            if let Some(parent) = self.loops.get_mut(parent as usize) {
                (parent.end, parent.end_member) = (parent.end.max(end), parent.end_member.max(end_member));
            }
        }
    }

    fn find_preheaders(&mut self, module: &Module, cfg: &Cfg) {
        for number in 0..self.loops.len() {
            let mut outside = (cfg.predecessors(self.loops[number].header).iter())
                .filter(|&&from| cfg.blocks[from as usize].reachable && !self.contains(number as u32, from));
            self.loops[number].has_preheader = match (outside.next(), outside.next()) {
                (Some(&only), None) => {
                    module.op(module.last_child(cfg.blocks[only as usize].label)) == Op::Branch
                }
                _ => false,
            };
        }
    }
}

/// For each block, the header of the innermost loop around it that it does not head itself.
fn enclosing_headers(cfg: &Cfg, tree: &[Dominance], headers: &[u32]) -> Vec<u32> {
    let mut inner_first = headers.to_vec();
    inner_first.sort_unstable_by_key(|&header| std::cmp::Reverse(tree[header as usize].first));
    let mut enclosing = vec![NO_BLOCK; cfg.blocks.len()];
    // A union-find forest, whose roots are the outermost headers so far.
    let mut outer: Vec<u32> = (0..cfg.blocks.len() as u32).collect();
    let mut pending = Vec::new();
    for header in inner_first {
        pending.extend(cfg.predecessors(header).iter().filter(|&&from| dominates(tree, header, from)));
        while let Some(mut block) = pending.pop() {
            while outer[block as usize] != block {
                outer[block as usize] = outer[outer[block as usize] as usize];
                block = outer[block as usize];
            }
            if block != header {
                (outer[block as usize], enclosing[block as usize]) = (header, header);
                pending.extend(
                    cfg.predecessors(block).iter().filter(|&&from| cfg.blocks[from as usize].reachable),
                );
            }
        }
    }
    enclosing
}
