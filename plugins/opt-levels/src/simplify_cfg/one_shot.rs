//! Constructs that exist only to be broken out of: a switch with one target, or a loop that never repeats.
//!
//! Early returns and unrolling leave them behind. If the paths to the merge block form a tree, each fork gets
//! a merge block of its own and the construct can go: `{ if (c) break; rest }` becomes `if (!c) { rest }`.

use spvforge_plugin_api::prelude::*;

use crate::support::edges::must_stay_a_header;

/// Each fork costs a block and its phis.
const MAX_FORKS: usize = 4;

pub(super) fn dissolve(module: &mut Module, function: Id, cfg: &Cfg) -> bool {
    let is_one_shot = |&header: &Block| match cfg.continue_target(header) {
        Some(target) => !cfg.is_reachable(target) && !must_stay_a_header(module, cfg, header),
        None => {
            cfg.merge(header).is_some()
                && cfg.successors(header).len() == 1
                && module.terminator(cfg.label(header)).op == Op::Switch
        }
    };
    let headers: Vec<Block> = cfg.reachable().filter(is_one_shot).collect();
    if headers.is_empty() {
        return false;
    }
    let structure = module.structure(function);
    let mut holds_break = cfg.map(None);
    // What lies around a construct that has changed must wait for a new CFG.
    let mut last_changed = None;
    for header in headers.into_iter().rev() {
        let Some(merge) =
            cfg.merge(header).filter(|&merge| last_changed.is_none_or(|changed| changed >= merge))
        else {
            continue;
        };
        let construct = OneShot { cfg, structure: &structure, header, merge };
        let has_own_blocks = structure.continue_of(merge).is_none()
            && cfg.continue_target(header).is_none_or(|target| structure.merge_of(target).is_none());
        if !has_own_blocks {
            continue;
        }
        if construct.mark_breaks(module, &mut holds_break).is_some() {
            match construct.find_forks(module, &holds_break) {
                Some(forks) => construct.replace_by_selections(module, forks),
                None if construct.turn_into_switch(module) => {}
                None => continue,
            }
            last_changed = Some(header);
        }
    }
    last_changed.is_some()
}

struct OneShot<'a> {
    cfg: &'a Cfg,
    structure: &'a Structure,
    header: Block,
    merge: Block,
}

struct Fork {
    block: Id,
    parent: Option<usize>,
    /// The blocks below it that branch to the construct's merge block.
    tails: Args,
}

impl OneShot<'_> {
    /// Marks the selections that a break leaves. `None` if one leaves a switch.
    fn mark_breaks(&self, module: &Module, holds_break: &mut BlockMap<Option<Block>>) -> Option<()> {
        for from in
            self.cfg.predecessors(self.merge).filter(|&from| self.cfg.is_reachable(from) && from < self.merge)
        {
            let mut around =
                if self.cfg.merge(from).is_some() { from } else { self.structure.construct(from)? };
            while around != self.header && holds_break[around].replace(self.header) != Some(self.header) {
                if module.terminator(self.cfg.label(around)).op == Op::Switch
                    || self.cfg.continue_target(around).is_some()
                {
                    return None;
                }
                around = self.structure.construct(around)?;
            }
        }
        Some(())
    }

    /// Parents come before their children.
    fn find_forks(&self, module: &Module, holds_break: &BlockMap<Option<Block>>) -> Option<Vec<Fork>> {
        let cfg = self.cfg;
        let mut forks: Vec<Fork> = Vec::new();
        let mut pending = vec![(self.header, None)];
        while let Some((block, mut fork)) = pending.pop() {
            let is_open = block == self.header || holds_break[block] == Some(self.header);
            if let Some(after) = cfg.merge(block).filter(|_| !is_open) {
                pending.extend(cfg.is_reachable(after).then_some((after, fork)));
                continue;
            }
            let onward = cfg.successors(block).filter(|&to| self.header < to && to <= self.merge);
            if onward.clone().count() == 2 || is_open && block != self.header {
                forks.push(Fork { block: cfg.label(block), parent: fork, tails: Args::new() });
                fork = Some(forks.len() - 1);
            }
            for to in onward {
                if to == self.merge {
                    fork.into_iter().for_each(|fork| forks[fork].tails.push(cfg.label(block)));
                } else if cfg.predecessors(to).filter(|&from| from < to && cfg.is_reachable(from)).count()
                    == 1
                {
                    pending.push((to, fork));
                } else {
                    return None;
                }
            }
        }
        let has_plain_phis = module.label(cfg.label(self.merge)).has_plain_phis();
        (forks.len() <= MAX_FORKS && (forks.is_empty() || has_plain_phis)).then_some(forks)
    }

    /// Removes the merge instruction, and a loop's idle back edge.
    fn open(&self, module: &mut Module) {
        let header = self.cfg.label(self.header);
        module.remove(module.terminator(header).previous);
        if let Some(idle) = self.cfg.continue_target(self.header).map(|target| self.cfg.label(target)) {
            module.drop_incoming(header, |from| from == idle);
            module.remove(idle);
        }
    }

    fn replace_by_selections(&self, module: &mut Module, mut forks: Vec<Fork>) {
        let header = self.cfg.label(self.header);
        self.open(module);
        if module.terminator(header).op == Op::Switch {
            module.set_branch(header, module.terminator(header).default_label());
        }
        while let Some(fork) = forks.pop() {
            let join = module.split_predecessors(self.cfg.label(self.merge), &fork.tails);
            match module.merge_inst(fork.block).map(|merge| merge.id) {
                Some(merge) => module.set(merge, Operand::MergeBlock, join),
                None => {
                    let branch = module.terminator(fork.block).id;
                    module.insert(At::Before(branch), branch, Op::SelectionMerge, Id::NONE, &[join], &[0]);
                }
            }
            fork.parent.into_iter().for_each(|parent| forks[parent].tails.push(join));
        }
    }

    /// A switch is the smaller of the two, and serves as well if no break leaves another switch.
    fn turn_into_switch(&self, module: &mut Module) -> bool {
        let header = self.cfg.label(self.header);
        if self.cfg.continue_target(self.header).is_none() || !module.can_split_loop_header(header) {
            return false;
        }
        self.open(module);
        let mut branch = module.terminator(header).id;
        if module.op(branch) != Op::Branch {
            let body = module.split_block(branch);
            branch = module.add_branch(header, body, branch);
        }
        let (zero, body) = (module.uint(0), module.inst(branch).target_label());
        module.insert(
            At::Before(branch),
            branch,
            Op::SelectionMerge,
            Id::NONE,
            &[self.cfg.label(self.merge)],
            &[0],
        );
        module.update(branch, Op::Switch, Id::NONE, &[zero, body], &[]);
        true
    }
}
