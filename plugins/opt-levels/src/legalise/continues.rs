//! Unrolling turns a `continue` into a break, which from inside a switch would leave only that switch.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

use crate::support::breaking::{break_out, join_values};

/// Makes each `continue` in a switch break out of that first, and continue from there.
pub(super) fn leave_switches(module: &mut Module) -> Result<()> {
    for function in module.functions().into_iter().filter(|_| module.is_shader()).collect::<Vec<_>>() {
        let (cfg, structure) = (module.cfg(function), module.structure(function));
        let mut switches = BTreeMap::<(Block, Block), Vec<Id>>::new();
        for target in cfg
            .reachable()
            .filter(|&block| structure.continue_of(block).is_some_and(|header| header != block))
        {
            for from in cfg.predecessors(target) {
                let inside = structure
                    .innermost_switch(from)
                    .filter(|&switch| Some(switch) > structure.continue_of(target));
                inside
                    .into_iter()
                    .for_each(|switch| switches.entry((switch, target)).or_default().push(cfg.label(from)));
            }
        }
        switches.retain(|&(switch, target), leaving| {
            let merge = cfg.label(cfg.merge(switch).unwrap_or(target));
            let breaks_too = |&from: &Id| module.terminator(from).targets().contains(&merge);
            [merge, cfg.label(target)].iter().all(|&block| module.label(block).has_plain_phis())
                && !leaving.iter().any(breaks_too)
        });
        for (&(switch, target), leaving) in &switches {
            let (target, sources) = (cfg.label(target), FxHashSet::from_iter(leaving.iter().copied()));
            let (merge, staying) = break_out(module, &cfg, switch, leaving, target);
            for phi in module.phis(target) {
                let (moved, kept): (Vec<_>, Vec<_>) =
                    module.inst(phi).incoming().partition(|(_, from)| sources.contains(from));
                let joined = join_values(module, merge, phi, moved.into_iter(), &staying);
                let pairs: Args = kept
                    .into_iter()
                    .chain([(joined, merge)])
                    .flat_map(|(value, from)| [value, from])
                    .collect();
                module.set_args(phi, &pairs);
            }
        }
        if !switches.is_empty() {
            module.repair_ssa(function)?;
        }
    }
    Ok(())
}
