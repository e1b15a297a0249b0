//! What copying a loop needs to know about it.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::grammar::LoopControl;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::Region;
use spvforge_plugin_api::{Loop, Loops};

use super::simulate::{self, Run};
use crate::loops::{extent, size};
use crate::support::edges::continues_plainly;

/// A loop with more exits than this seldom ends by a count at a later one.
const MAX_TESTS: usize = 4;

pub struct Shape {
    pub header: Id,
    pub latch: Id,
    /// The header, then the rest in dominance order.
    pub region: Region,
    pub numbers: Vec<Block>,
    /// The conditional branches that run once in every iteration and can leave the loop.
    pub tests: Vec<Id>,
    pub control: LoopControl,
    /// Instructions and labels.
    pub size: u64,
    /// A `continue` from inside a construct needs something to break out of in each copy.
    pub has_inner_continue: bool,
    /// Those of the blocks that lie on a cycle through the header.
    stays: FxHashSet<Id>,
}

impl Shape {
    /// Whether a phi of the header is itself an index of an access chain.
    pub fn indexes_by_counter(&self, module: &Module) -> bool {
        let is_counter = |&index: &Id| module.op(index) == Op::Phi && module.parent(index) == self.header;
        let mut code = self.region.blocks.iter().flat_map(|&block| module.insts(block));
        code.any(|inst| inst.op.is_access_chain() && inst.indexes().iter().any(is_counter))
    }

    /// `None` if it cannot be copied, or holds a block that `is_taken`.
    pub fn of(
        module: &Module,
        cfg: &Cfg,
        tree: &Dominators,
        structure: &Structure,
        loops: &Loops,
        natural: Loop,
        is_taken: &BlockMap<bool>,
    ) -> Option<Self> {
        let header = loops.header(natural);
        let [latch] = loops.latches(natural, cfg)[..] else { return None };
        let is_shader = module.is_shader();
        // The blocks that every iteration passes, outermost last.
        let spine =
            std::iter::successors(Some(latch), |&block| tree.immediate(block).filter(|_| block != header));
        let mut tests: Vec<Id> = spine
            .filter(|&block| {
                loops.innermost(block) == Some(natural)
                    && cfg.successors(block).filter(|&to| loops.contains(natural, to)).count() == 1
            })
            .map(|block| module.terminator(cfg.label(block)))
            .filter(|exit| exit.op == Op::BranchConditional && exit.true_label() != exit.false_label())
            .map(|exit| exit.id)
            .collect();
        tests.reverse();
        tests.truncate(MAX_TESTS);
        let starts_known = |&phi: &Id| {
            module
                .inst(phi)
                .incoming()
                .any(|(value, from)| from != cfg.label(latch) && module.is_constant(value))
        };
        if tests.is_empty() || !module.phis(cfg.label(header)).iter().any(starts_known) {
            return None;
        }

        let numbers = extent(module, cfg, loops, natural)?;
        let has_inner_continue = is_shader && !continues_plainly(cfg, structure, header);
        if numbers.iter().any(|&block| is_taken[block])
            || is_shader && !module.can_split_loop_header(cfg.label(header))
            || has_inner_continue && !can_wrap_iteration(cfg, structure, header)
        {
            return None;
        }
        // In a kernel the hint may be on any block of the loop.
        let mut own = numbers
            .iter()
            .filter(|&&block| block == header || !is_shader && loops.innermost(block) == Some(natural));
        let hint = own.find_map(|&block| module.label(cfg.label(block)).loop_hint());
        let blocks: Vec<Id> = numbers.iter().map(|&block| cfg.label(block)).collect();
        Some(Self {
            header: cfg.label(header),
            latch: cfg.label(latch),
            tests,
            control: LoopControl(hint.map_or(0, |hint| hint.control_bits())),
            size: size(module, &blocks),
            has_inner_continue,
            stays: FxHashSet::from_iter(
                numbers
                    .iter()
                    .filter(|&&block| loops.contains(natural, block))
                    .map(|&block| cfg.label(block)),
            ),
            region: Region::new(blocks),
            numbers,
        })
    }

    /// Whether a branch to the block can still come round to the header.
    pub fn goes_on_at(&self, block: Id) -> bool {
        self.stays.contains(&block)
    }

    /// How the loop ends, if it surely does within `limit` iterations.
    pub fn count(&self, module: &Module, limit: u64, fuel: &mut u64) -> Option<Run> {
        self.tests.iter().find_map(|&test| simulate::run(module, self, test, limit, fuel))
    }

    /// What each copy surely keeps. An iteration that is worth a loop leaves at least one instruction.
    pub fn least_left(&self, module: &Module) -> u64 {
        let stays = |inst: &Inst<'_>| match inst.op {
            Op::Load | Op::Store => module.type_of(inst.pointer()).class() != Some(StorageClass::Function),
            Op::Phi | Op::Branch | Op::BranchConditional | Op::LoopMerge => false,
            _ => !inst.is_pure(),
        };
        let code = self.region.blocks.iter().flat_map(|&block| module.label(block).code());
        code.filter(stays).count().max(1) as u64
    }

    /// About what is left of the copies once what depends only on the count has been folded.
    pub fn unrolled_size(&self, module: &Module, run: &Run) -> u64 {
        let mut folded: FxHashSet<Id> = run.constant_phis.iter().copied().collect();
        let (mut each, mut last, mut dissolves) = (0, 0, IdMap::default());
        for &block in &self.region.blocks {
            for inst in module.label(block).code() {
                let is_known = |arg: &Id| folded.contains(arg) || module.is_constant(*arg);
                let mut is_in_local = |pointer: Id| {
                    let root = module.pointer_root(pointer);
                    root.op == Op::Variable
                        && !module.is_global(root.id)
                        && *dissolves.get_or_insert_with(root.id, || is_indexed_by_counters(module, root.id))
                };
                let vanishes = match inst.op {
                    Op::Phi => block == self.header,
                    Op::Branch | Op::LoopMerge => inst.op == Op::Branch || block == self.header,
                    Op::BranchConditional => {
                        inst.id == run.test && run.outcomes.iter().all(Option::is_some)
                            || is_known(&inst.condition())
                    }
                    // With constant indices a local array turns into values.
                    op if op.is_access_chain() => {
                        is_in_local(inst.id) && inst.all_indexes().iter().all(is_known)
                    }
                    Op::Load | Op::Store => folded.contains(&inst.pointer()) && is_in_local(inst.pointer()),
                    _ => inst.is_pure() && inst.inputs().iter().all(is_known),
                };
                if vanishes && (inst.is_pure() || inst.op == Op::Phi && folded.contains(&inst.id)) {
                    folded.insert(inst.id);
                }
                // A branch that stays keeps its two blocks, each with a label and a branch.
                each += if vanishes {
                    0
                } else if inst.op == Op::BranchConditional {
                    4
                } else {
                    1
                };
                if inst.id == run.test {
                    last = each;
                }
            }
        }
        (run.outcomes.len() as u64 - 1) * each + last
    }
}

/// Whether every index into the variable may become constant as loops are unrolled. Otherwise it stays in memory.
fn is_indexed_by_counters(module: &Module, variable: Id) -> bool {
    /// Each loop that touches the variable asks, so a longer search is taken to succeed.
    const MAX_STEPS: usize = 256;
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    if module.use_count(variable) as usize <= MAX_STEPS {
        module
            .users(variable)
            .filter(|user| user.op.is_access_chain())
            .for_each(|chain| pending.extend(chain.all_indexes()));
    }
    while let Some(inst) = pending.pop().filter(|_| seen.len() < MAX_STEPS).map(|id| module.inst(id)) {
        if inst.has(flag::CONSTANT) || !seen.insert(inst.id) {
            continue;
        }
        match inst.op {
            Op::Phi => pending.extend(inst.incoming().map(|(value, _)| value)),
            Op::Undef | Op::ExtInstImport => {}
            _ if inst.is_pure() && !module.is_global(inst.id) => pending.extend(inst.args),
            _ => return false,
        }
    }
    true
}

/// Each copy is wrapped in a switch, so a `continue` cannot come from inside another.
fn can_wrap_iteration(cfg: &Cfg, structure: &Structure, header: Block) -> bool {
    cfg.continue_target(header).is_some_and(|target| {
        structure.merge_of(target).is_none()
            && cfg
                .predecessors(target)
                .all(|from| from == header || structure.innermost_switch(from).is_none())
    })
}
