//! Branches whose outcome is known.

use spvforge_plugin_api::prelude::*;

use crate::support::edges::{add_idle_incoming, continues_plainly};

/// Where a conditional branch or a switch goes if its first operand is `constant`.
pub(crate) fn taken_target(module: &Module, terminator: &Inst<'_>, constant: Id) -> Option<Id> {
    let value = module.scalar(constant)?;
    match terminator.op {
        Op::BranchConditional => {
            Some(if value.bits != 0 { terminator.true_label() } else { terminator.false_label() })
        }
        Op::Switch => {
            let mut cases = terminator.literals.chunks(value.width.div_ceil(32) as usize);
            let case = cases.position(|words| {
                value.with_bits(words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
                    == value
            });
            Some(terminator.targets()[case.map_or(0, |case| case + 1)])
        }
        _ => None,
    }
}

fn only_target(module: &Module, terminator: &Inst<'_>) -> Option<Id> {
    if !matches!(terminator.op, Op::BranchConditional | Op::Switch) {
        return None;
    }
    let targets = terminator.targets();
    if targets.iter().all(|&target| target == targets[0]) {
        return Some(targets[0]);
    }
    taken_target(module, terminator, terminator.decider()?)
}

pub(super) fn fold(module: &mut Module, function: Id, cfg: &Cfg, is_shader: bool) -> bool {
    let mut known = Vec::new();
    for block in cfg.blocks().map(|block| cfg.label(block)) {
        if module.terminator(block).op == Op::Branch {
            continue;
        }
        swap_negated(module, block);
        let terminator = module.terminator(block);
        let is_one_shot = is_shader && terminator.op == Op::Switch && terminator.literals.is_empty();
        known.extend(only_target(module, &terminator).filter(|_| !is_one_shot).map(|target| (block, target)));
    }
    if known.is_empty() {
        return false;
    }
    let graph = Graph {
        cfg: module.cfg(function),
        tree: module.dominators(function),
        structure: module.structure(function),
    };
    let mut known: Vec<(Block, Block)> =
        known.into_iter().map(|(from, to)| (graph.cfg.block(from), graph.cfg.block(to))).collect();
    known.sort_unstable();

    let mut cut = Vec::new();
    let mut changed = false;
    for (block, live) in known.into_iter().rev().filter(|&(block, _)| graph.cfg.is_reachable(block)) {
        let label = graph.cfg.label(block);
        if is_shader && !graph.fold_structured(module, block, live) {
            continue;
        }
        if !is_shader {
            module.merge_inst(label).map(|merge| merge.id).into_iter().for_each(|merge| module.remove(merge));
            module.set_branch(label, graph.cfg.label(live));
        }
        changed = true;
        cut.extend(
            graph
                .cfg
                .successors(block)
                .filter(|&dead| dead != live)
                .map(|dead| (graph.cfg.label(dead), label)),
        );
    }
    cut.sort_unstable();
    for edges in cut.chunk_by(|a, b| a.0 == b.0) {
        module.drop_incoming(edges[0].0, |from| edges.binary_search(&(edges[0].0, from)).is_ok());
    }
    changed
}

/// `if (!c) a else b` is `if (c) b else a`.
fn swap_negated(module: &mut Module, block: Id) {
    let terminator = module.terminator(block);
    let (Op::BranchConditional, &[condition, if_true, if_false]) = (terminator.op, terminator.args) else {
        return;
    };
    if module.op(condition) == Op::LogicalNot {
        let weights: Literals = terminator.literals.iter().rev().copied().collect();
        module.update(
            terminator.id,
            terminator.op,
            Id::NONE,
            &[module.inst(condition).operand(), if_false, if_true],
            &weights,
        );
        if module.use_count(condition) == 0 {
            module.remove(condition);
        }
    }
}

struct Graph {
    cfg: Cfg,
    tree: Dominators,
    structure: Structure,
}

impl Graph {
    /// False if the structure needs the dead edges.
    fn fold_structured(&self, module: &mut Module, block: Block, live: Block) -> bool {
        let (cfg, label) = (&self.cfg, self.cfg.label(block));
        if module.terminator(label).op == Op::Switch {
            return self.fold_switch(module, block, live);
        }
        let dead = cfg.successors(block).find(|&dead| dead != live);
        // A continue construct must come to its end, so a loop inside one keeps its exits.
        let is_loop_exit = |dead: Block| {
            self.structure.merge_of(dead).is_some_and(|header| cfg.continue_target(header).is_some())
        };
        if dead.is_some_and(|dead| is_loop_exit(dead) && self.structure.in_continue(dead)) {
            return false;
        }
        if let Some(header) = dead.filter(|&dead| dead <= block) {
            if !continues_plainly(cfg, &self.structure, header) {
                return false;
            }
            give_idle_back_edge(module, cfg.label(header));
        }
        if let Some(merge) =
            module.merge_inst(label).filter(|merge| merge.op == Op::SelectionMerge).map(|merge| merge.id)
        {
            match self.first_early_exit(module, block, live) {
                Some(exit) => module.move_to(merge, At::Before(exit)),
                None => module.remove(merge),
            }
        }
        module.set_branch(label, cfg.label(live));
        true
    }

    /// A conditional branch in the live arm may leave for the merge block with no merge instruction of its
    /// own. The first such takes over the header's.
    fn first_early_exit(&self, module: &Module, header: Block, live: Block) -> Option<Id> {
        let in_arm = |&from: &Block| {
            from > header && Some(from) < self.cfg.merge(header) && self.tree.dominates(live, from)
        };
        let exits = self.cfg.predecessors(self.cfg.merge(header)?).filter(in_arm);
        exits
            .map(|from| module.terminator(self.cfg.label(from)))
            .find(|exit| exit.op == Op::BranchConditional)
            .map(|exit| exit.id)
    }

    /// The switch stays, with one target, for the sake of the breaks in it.
    fn fold_switch(&self, module: &mut Module, header: Block, live: Block) -> bool {
        let cfg = &self.cfg;
        let falls_in_plainly = |case: Block, from: Block| {
            from == header
                || from >= case
                || cfg.successors(from).all(|to| to == case || Some(to) == cfg.merge(header))
                    && cfg.merge(from).is_none()
                    && self.structure.construct(from) == Some(header)
        };
        let mut cases = cfg.successors(header).filter(|&case| Some(case) != cfg.merge(header));
        if !cases.all(|case| cfg.predecessors(case).all(|from| falls_in_plainly(case, from))) {
            return false;
        }
        let (switch, zero) = (module.terminator(cfg.label(header)).id, module.uint(0));
        module.update(switch, Op::Switch, Id::NONE, &[zero, cfg.label(live)], &[]);
        true
    }
}

/// A loop must have a back edge even if it never repeats. Its old continue construct joins the body.
pub(crate) fn give_idle_back_edge(module: &mut Module, header: Id) {
    let merge = module.terminator(header).previous;
    let idle = module.add_block(At::After(header));
    module.add_branch(idle, header, Id::NONE);
    module.set(merge, Operand::ContinueTarget, idle);
    add_idle_incoming(module, header, &[idle]);
}
