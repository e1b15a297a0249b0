//! Post-dominators: the dominators of the reversed graph, rooted in a virtual exit.

use spvforge_abi::{Dominance, NO_BLOCK};

use super::Cfg;
use super::dominators::{self, Graph};

/// See [`spvforge_abi::PostDominatorsView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PostDominators {
    pub tree: Vec<Dominance>,
}

impl PostDominators {
    pub(super) fn build(cfg: &Cfg) -> Self {
        let mut tree = dominators::build(&Reversed::new(cfg));
        tree.remove(0);
        for node in tree.iter_mut().filter(|node| node.immediate != NO_BLOCK) {
            node.immediate = node.immediate.checked_sub(1).unwrap_or(NO_BLOCK);
        }
        Self { tree }
    }
}

/// Node 0 is the virtual exit, and node `n + 1` is block `n`.
struct Reversed {
    /// Where each node's successors start in `edges`, then its predecessors; and the end.
    starts: Vec<u32>,
    edges: Vec<u32>,
}

impl Reversed {
    fn new(cfg: &Cfg) -> Self {
        let is_exit = find_exits(cfg);
        let blocks = 0..cfg.blocks.len() as u32;
        let mut edges: Vec<u32> =
            blocks.clone().filter(|&block| is_exit[block as usize]).map(|block| block + 1).collect();
        let mut starts = vec![0, edges.len() as u32, edges.len() as u32];
        for block in blocks {
            let reachable =
                cfg.predecessors(block).iter().filter(|&&from| cfg.blocks[from as usize].reachable);
            edges.extend(reachable.map(|from| from + 1));
            starts.push(edges.len() as u32);
            edges.extend(
                cfg.successors(block).iter().map(|to| to + 1).chain(is_exit[block as usize].then_some(0)),
            );
            starts.push(edges.len() as u32);
        }
        Self { starts, edges }
    }

    fn list(&self, at: usize) -> &[u32] {
        &self.edges[self.starts[at] as usize..self.starts[at + 1] as usize]
    }
}

impl Graph for Reversed {
    fn node_count(&self) -> usize {
        self.starts.len() / 2
    }

    fn successors(&self, node: u32) -> &[u32] {
        self.list(node as usize * 2)
    }

    fn predecessors(&self, node: u32) -> &[u32] {
        self.list(node as usize * 2 + 1)
    }
}

fn find_exits(cfg: &Cfg) -> Vec<bool> {
    let reachable = (0..cfg.blocks.len() as u32).filter(|&block| cfg.blocks[block as usize].reachable);
    let real_exits = reachable.clone().filter(|&block| cfg.successors(block).is_empty());
    let (mut is_exit, mut leads_out) = (vec![false; cfg.blocks.len()], vec![false; cfg.blocks.len()]);
    let mut pending = Vec::new();
    for candidate in real_exits.chain(reachable.rev()) {
        is_exit[candidate as usize] |= !leads_out[candidate as usize];
        pending.push(candidate);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut leads_out[block as usize], true) {
                pending.extend_from_slice(cfg.predecessors(block));
            }
        }
    }
    is_exit
}
