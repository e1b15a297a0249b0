//! Leaving a construct by way of its merge block, with a flag that says to go on leaving.

use spvforge_plugin_api::prelude::*;

use super::edges::add_idle_incoming;

/// Sends the edges from `leaving` to `exit` through a new merge block of the construct, which goes on to `exit` if it
/// was reached through one. Returns that block, and its other predecessors. The phis of `exit` stay as they are.
pub fn break_out(module: &mut Module, cfg: &Cfg, header: Block, leaving: &[Id], exit: Id) -> (Id, Vec<Id>) {
    let old_merge = cfg.merge(header).expect("it heads a construct");
    let staying: Vec<Id> = cfg
        .predecessors(old_merge)
        .filter(|from| (header..old_merge).contains(from))
        .map(|from| cfg.label(from))
        .collect();
    let (old_merge, merge_inst) = (cfg.label(old_merge), module.terminator(cfg.label(header)).previous);
    let merge = if staying.is_empty() {
        let merge = module.add_block(At::Before(old_merge));
        module.add_branch(merge, exit, merge_inst);
        merge
    } else {
        let merge = split_with_phis(module, old_merge, &staying);
        add_idle_incoming(module, merge, leaving);
        let (yes, no) = (module.boolean(true), module.boolean(false));
        let flags =
            leaving.iter().flat_map(|&from| [yes, from]).chain(staying.iter().flat_map(|&from| [no, from]));
        let has_left = module.add_phi(merge, module.ty(yes), &flags.collect::<Args>());
        module.update(
            module.terminator(merge).id,
            Op::BranchConditional,
            Id::NONE,
            &[has_left, exit, old_merge],
            &[],
        );
        merge
    };
    module.set(merge_inst, Operand::MergeBlock, merge);
    leaving.iter().for_each(|&from| module.retarget(from, exit, merge));
    (merge, staying)
}

/// Like `split_predecessors`, but every value passes through a phi, since more edges will join.
fn split_with_phis(module: &mut Module, block: Id, predecessors: &[Id]) -> Id {
    let between = module.split_predecessors(block, predecessors);
    if let &[only] = predecessors {
        for phi in module.phis(block) {
            let last = module.args(phi).len() - 2;
            let passed = module.add_phi(between, module.ty(phi), &[module.args(phi)[last], only]);
            module.inherit(passed, phi);
            module.set_arg(phi, last as u32, passed);
        }
    }
    between
}

/// A phi of the (value, predecessor) pairs, undefined from the `others`, that stands in for `origin`.
pub fn join_values(
    module: &mut Module,
    block: Id,
    origin: Id,
    pairs: impl Iterator<Item = (Id, Id)>,
    others: &[Id],
) -> Id {
    let (ty, mut incoming) =
        (module.ty(origin), Args::from_iter(pairs.flat_map(|(value, from)| [value, from])));
    for &from in others {
        incoming.extend([module.undef(ty), from]);
    }
    let phi = module.add_phi(block, ty, &incoming);
    module.inherit(phi, origin);
    phi
}
