//! Which structured constructs each block lies in.

use spvforge_abi::{NO_BLOCK, Nesting};
use spvforge_grammar::Op;

use super::Cfg;
use crate::Module;

const TOP_LEVEL: Nesting = Nesting {
    construct: NO_BLOCK,
    loop_header: NO_BLOCK,
    switch_header: NO_BLOCK,
    merge_of: NO_BLOCK,
    continue_of: NO_BLOCK,
    in_continue: false,
};

/// A header places its merge block and continue target; any other block lies where its first predecessor
/// leads. The verifier checks that the other edges agree.
pub(super) fn build(module: &Module, cfg: &Cfg) -> Vec<Nesting> {
    let mut nesting = vec![TOP_LEVEL; cfg.blocks.len()];
    if !cfg.is_structured {
        return nesting;
    }
    let mut is_placed = vec![false; cfg.blocks.len()];
    for (block, number) in cfg.blocks.iter().zip(0..cfg.ordered) {
        is_placed[number as usize] = true;
        let outside = nesting[number as usize];
        let mut inside = outside;
        let mut place = |target: u32, around: Nesting, nesting: &mut [Nesting]| {
            if !std::mem::replace(&mut is_placed[target as usize], true) {
                nesting[target as usize] = Nesting { merge_of: NO_BLOCK, continue_of: NO_BLOCK, ..around };
            }
        };
        if block.merge != NO_BLOCK {
            place(block.merge, outside, &mut nesting);
            nesting[block.merge as usize].merge_of = number;
            inside.construct = number;
            if block.continue_target != NO_BLOCK {
                (inside.loop_header, inside.switch_header) = (number, NO_BLOCK);
                inside.in_continue |= block.continue_target == number;
                place(block.continue_target, Nesting { in_continue: true, ..inside }, &mut nesting);
                nesting[block.continue_target as usize].continue_of = number;
            } else if module.op(module.last_child(block.label)) == Op::Switch {
                inside.switch_header = number;
            }
        }
        cfg.successors(number).iter().for_each(|&successor| place(successor, inside, &mut nesting));
    }
    nesting
}
