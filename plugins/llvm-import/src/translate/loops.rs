//! `#pragma unroll` and its kin, as loop controls.

use std::ops::Deref;

use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::{LoopControl, Op};

use super::Translator;
use super::dominance::Dominance;
use crate::llvm::{Block, Value};
use crate::spirv::{VERSION_1_4, Writer};

/// The loops that have a hint. No two may share a merge block, so each gets its own, on an edge that leaves it.
#[derive(Default)]
pub struct Loops {
    /// The operands of the `OpLoopMerge`, and the block that takes all of the header but its phis.
    headers: FxHashMap<Block, (Vec<u32>, u32)>,
    merges: FxHashMap<(Block, Block), u32>,
    /// Those of loops that neither their header nor their latch leaves.
    unreached_merges: Vec<u32>,
}

impl Loops {
    /// After a block's phis.
    pub fn begin(&self, w: &Writer, block: Block) {
        if let Some((operands, rest)) = self.headers.get(&block) {
            w.effect(Op::LoopMerge, operands);
            w.effect(Op::Branch, &[*rest]);
            w.begin_block(*rest);
        }
    }

    pub fn merge_on(&self, from: Block, to: Block) -> Option<u32> {
        self.merges.get(&(from, to)).copied()
    }

    /// After a function's last block.
    pub fn end(&self, w: &Writer) {
        for &merge in &self.unreached_merges {
            w.begin_block(merge);
            w.effect(Op::Unreachable, &[]);
        }
    }
}

impl Translator<'_> {
    pub(super) fn hinted_loops(
        &self,
        order: &[Block],
        labels: &FxHashMap<Block, u32>,
        dominance: &impl Deref<Target = Dominance>,
    ) -> Loops {
        let mut loops = Loops::default();
        for &latch in order {
            let Some(control) =
                self.llvm.attachment(latch.terminator(), "llvm.loop").and_then(|hints| self.control(hints))
            else {
                continue;
            };
            // Of two loops that it closes, the inner.
            let headers = latch.successors().filter(|&one| dominance.holds(one, latch));
            let header = headers.reduce(|a, b| if dominance.holds(a, b) { b } else { a });
            let Some(header) = header.filter(|header| !loops.headers.contains_key(header)) else { continue };
            let (merge, rest) = (self.w.new_id(), self.w.new_id());
            let from_latch = latch.successors().filter(|&one| one != header).map(|one| (latch, one));
            let from_header =
                header.successors().filter(|&one| !dominance.holds(one, latch)).map(|one| (header, one));
            let is_free =
                |edge: &(Block, Block)| edge.0.successors().count() == 2 && !loops.merges.contains_key(edge);
            match from_latch.chain(from_header).take(2).find(is_free) {
                Some(edge) => _ = loops.merges.insert(edge, merge),
                None => loops.unreached_merges.push(merge),
            }
            let again = if latch == header { rest } else { labels[&latch] };
            loops.headers.insert(header, ([vec![merge, again], control].concat(), rest));
        }
        loops
    }

    /// The mask and its parameters.
    fn control(&self, hints: Value) -> Option<Vec<u32>> {
        hints.tuple().into_iter().flatten().find_map(|hint| {
            let operands = hint.tuple();
            let count = operands.get(1).and_then(|count| u32::try_from((*count)?.bits()?).ok());
            Some(match (&(*operands.first()?)?.metadata_text()?[..], count) {
                ("llvm.loop.unroll.disable", _) | ("llvm.loop.unroll.count", Some(1)) => {
                    vec![LoopControl::DontUnroll.0]
                }
                ("llvm.loop.unroll.count", Some(count @ 2..)) if self.w.try_version(VERSION_1_4) => {
                    vec![(LoopControl::Unroll | LoopControl::PartialCount).0, count]
                }
                ("llvm.loop.unroll.enable" | "llvm.loop.unroll.full" | "llvm.loop.unroll.count", _) => {
                    vec![LoopControl::Unroll.0]
                }
                _ => return None,
            })
        })
    }
}
