//! Unrolling turns a `continue` into a break, which from inside a switch would leave only that switch.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

use crate::support::breaking::{break_out, join_values};

/// Each round takes a `continue` out of one switch.
const MAX_ROUNDS: usize = 16;

/// For each switch and continue target, the blocks that go from the one to the other.
type Continues = BTreeMap<(Block, Block), Vec<Id>>;

/// Makes each `continue` in a switch break out of that first, and continue from there.
pub(super) fn leave_switches(module: &mut Module) -> Result<()> {
    for function in if module.is_shader() { module.functions() } else { Vec::new() } {
        for _ in 0..MAX_ROUNDS {
            let cfg = module.cfg(function);
            let continues = find(module, function, &cfg);
            if continues.is_empty() {
                break;
            }
            if !split_shared_edges(module, &cfg, &continues) {
                continues.iter().for_each(|(&(switch, target), leaving)| {
                    reroute(module, &cfg, switch, cfg.label(target), leaving)
                });
                module.repair_ssa(function)?;
            }
        }
    }
    Ok(())
}

fn find(module: &Module, function: Id, cfg: &Cfg) -> Continues {
    let (structure, mut continues) = (module.structure(function), Continues::new());
    for target in
        cfg.reachable().filter(|&block| structure.continue_of(block).is_some_and(|header| header != block))
    {
        for from in cfg.predecessors(target) {
            let inside = structure
                .innermost_switch(from)
                .filter(|&switch| Some(switch) > structure.continue_of(target));
            inside
                .into_iter()
                .for_each(|switch| continues.entry((switch, target)).or_default().push(cfg.label(from)));
        }
    }
    let has_plain_phis = |block: Block| module.label(cfg.label(block)).has_plain_phis();
    continues.retain(|&(switch, target), _| {
        cfg.merge(switch).is_some_and(has_plain_phis) && has_plain_phis(target)
    });
    // An inner switch adds a `continue` to the one around it, which therefore waits.
    let mut next = None;
    let innermost = continues.into_iter().rev().filter(|&((switch, _), _)| {
        next.replace(switch).is_none_or(|inner| cfg.merge(switch) <= Some(inner))
    });
    innermost.collect()
}

/// A block that either breaks or continues would reach the merge block twice. Returns whether there was one.
fn split_shared_edges(module: &mut Module, cfg: &Cfg, continues: &Continues) -> bool {
    let before = module.edit_count();
    for (&(switch, target), leaving) in continues {
        for &from in leaving {
            if cfg
                .merge(switch)
                .is_some_and(|merge| module.terminator(from).targets().contains(&cfg.label(merge)))
            {
                module.split_predecessors(cfg.label(target), &[from]);
            }
        }
    }
    module.edit_count() != before
}

fn reroute(module: &mut Module, cfg: &Cfg, switch: Block, target: Id, leaving: &[Id]) {
    let sources = FxHashSet::from_iter(leaving.iter().copied());
    let (merge, staying) = break_out(module, cfg, switch, leaving, target);
    for phi in module.phis(target) {
        let (moved, kept): (Vec<_>, Vec<_>) =
            module.inst(phi).incoming().partition(|(_, from)| sources.contains(from));
        let joined = join_values(module, merge, phi, moved.into_iter(), &staying);
        let pairs: Args =
            kept.into_iter().chain([(joined, merge)]).flat_map(|(value, from)| [value, from]).collect();
        module.set_args(phi, &pairs);
    }
}
