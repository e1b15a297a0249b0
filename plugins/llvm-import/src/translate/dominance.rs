//! Which of LLVM's blocks dominate which.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::llvm::Block;

/// Each block's place in a walk of the tree, up to that of the last block below it.
pub struct Dominance(FxHashMap<Block, Range<usize>>);

impl Dominance {
    /// `order` is a reverse postorder.
    pub fn of(order: &[Block]) -> Self {
        let parents = parents(order);
        let mut sizes = vec![1; order.len()];
        for place in (1..order.len()).rev() {
            sizes[parents[place]] += sizes[place];
        }
        let (mut starts, mut free) = (vec![0; order.len()], vec![1; order.len()]);
        for place in 1..order.len() {
            starts[place] = free[parents[place]];
            free[parents[place]] += sizes[place];
            free[place] = starts[place] + 1;
        }
        Self(
            order
                .iter()
                .zip(starts.into_iter().zip(sizes))
                .map(|(&block, (start, size))| (block, start..start + size))
                .collect(),
        )
    }

    pub fn holds(&self, above: Block, below: Block) -> bool {
        self.0[&above].contains(&self.0[&below].start)
    }
}

/// Each block's nearest dominator, by their places in the order.
fn parents(order: &[Block]) -> Vec<usize> {
    let places: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
    let (mut parents, mut has_changed) = (vec![usize::MAX; order.len()], true);
    while std::mem::take(&mut has_changed) {
        for (from, block) in order.iter().enumerate() {
            for to in block.successors().map(|successor| places[&successor]) {
                let (mut a, mut b) = (from, if parents[to] == usize::MAX { from } else { parents[to] });
                while a != b {
                    (a, b) = (parents[a.max(b)], a.min(b));
                }
                has_changed |= std::mem::replace(&mut parents[to], a) != a;
            }
        }
    }
    parents
}
