//! The rules of structured control flow, which shaders must follow.

use spvforge_abi::{NO_BLOCK, Nesting};
use spvforge_grammar::Op;

use super::{Check, require};
use crate::analysis::Cfg;
use crate::{Module, Result};

pub(super) fn check(module: &Module, cfg: &Cfg, nesting: &[Nesting]) -> Result<()> {
    let graph = Graph { module, cfg, nesting };
    for number in 0..cfg.ordered {
        let label = cfg.blocks[number as usize].label;
        graph
            .check_header(number)
            .map_err(|cause| module.error_at(module.merge_inst(label).unwrap_or(label), cause))?;
        graph.check_branches(number).map_err(|cause| module.error_at(module.last_child(label), cause))?;
    }
    Ok(())
}

struct Graph<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    nesting: &'a [Nesting],
}

impl Graph<'_> {
    fn check_header(&self, header: u32) -> Check {
        let block = self.cfg.blocks[header as usize];
        if block.merge == NO_BLOCK {
            return Ok(());
        }
        let merge = self.nesting[block.merge as usize];
        require(merge.merge_of == header, "its merge block is another header's too")?;
        let is_beside = block.merge > header && merge.construct == self.nesting[header as usize].construct;
        require(is_beside, "its merge block can be reached without passing the header")?;
        if block.continue_target == NO_BLOCK {
            return Ok(());
        }
        require(block.continue_target != block.merge, "its merge block is its continue target")?;
        let target = self.nesting[block.continue_target as usize];
        let is_inside =
            block.continue_target == header || target.construct == header && target.continue_of == header;
        require(is_inside, "its continue target is not directly inside the loop")?;
        let back_edges =
            self.cfg.predecessors(header).iter().filter(|&&from| (header..self.cfg.ordered).contains(&from));
        require(back_edges.count() == 1, "the loop must have exactly one back edge")
    }

    fn check_branches(&self, from: u32) -> Check {
        let (block, around) = (self.cfg.blocks[from as usize], self.nesting[from as usize]);
        let (is_header, is_loop) = (block.merge != NO_BLOCK, block.continue_target != NO_BLOCK);
        let construct = if is_header { from } else { around.construct };
        let (innermost_loop, innermost_switch) =
            if is_loop { (from, NO_BLOCK) } else { (around.loop_header, around.switch_header) };
        let mut onward = 0;
        for &to in self.cfg.successors(from) {
            let target = self.nesting[to as usize];
            let is_one_of = |header: u32, allowed: &[u32]| header != NO_BLOCK && allowed.contains(&header);
            let is_exit = is_one_of(target.merge_of, &[construct, innermost_loop, innermost_switch])
                || target.continue_of != to && is_one_of(target.continue_of, &[innermost_loop]);
            if to <= from {
                let is_continuing = around.in_continue || self.cfg.blocks[to as usize].continue_target == to;
                require(
                    to == innermost_loop && is_continuing,
                    "a back edge must lead from a continue construct to its loop's header",
                )?;
            } else if !is_exit {
                let stays_inside = target.construct == construct && target.merge_of == NO_BLOCK;
                // A conditional branch in a case may fall through to the next.
                let is_case = innermost_switch != NO_BLOCK
                    && self.cfg.predecessors(to).binary_search(&innermost_switch).is_ok();
                require(
                    stays_inside || is_case && target.merge_of == NO_BLOCK,
                    "it leaves or enters a construct by no structured way",
                )?;
                onward += u32::from(!is_case);
            }
        }
        let terminator = self.module.op(self.module.last_child(block.label));
        require(is_header || terminator != Op::Switch && onward <= 1, "a selection needs an OpSelectionMerge")
    }
}
