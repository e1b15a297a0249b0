//! Gives a shader's function one return, outside every construct, so that its body can be put anywhere.
//!
//! The body is wrapped in a construct that runs once, and each return breaks out of it. A return inside loops
//! breaks out of each in turn, with a flag that says so.

use std::collections::BTreeMap;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::{MAX_PHI_EDGES, Promoter, Region};

use crate::simplify_cfg::{self, give_idle_back_edge};
use crate::support::edges::add_idle_incoming;

const MAX_LOOPS_LEFT: usize = 64;
const EARLY_RETURNS: Budget = Budget::new(
    "early-returns",
    MAX_LOOPS_LEFT as u64,
    "a function that returns from so many loops is not inlined",
);

/// An edge that is on its way out of the function, and for now leads to the exit block.
struct Leaving {
    from: Id,
    /// None in a void function.
    value: Id,
}

/// False if it cannot be done; the function then still means the same.
pub(super) fn establish(module: &mut Module, function: Id) -> bool {
    let (cfg, structure) = (module.cfg(function), module.structure(function));
    let returns: Vec<Block> =
        cfg.reachable().filter(|&block| module.terminator(cfg.label(block)).op.is_return()).collect();
    if returns.len() <= 1 && returns.iter().all(|&block| structure.construct(block).is_none()) {
        return true;
    }
    let (result, mut loops) = (module.ty(function), BTreeMap::new());
    let mut leaves_switch = false;
    for &block in &returns {
        let mut inner = block;
        while let Some(header) = structure.innermost_loop(inner) {
            inner = header;
            if loops.insert(header, Vec::<Leaving>::new()).is_some() {
                break;
            }
        }
        leaves_switch |=
            structure.innermost_loop(inner).is_none() && structure.innermost_switch(inner).is_some();
    }
    // Each loop that is left is searched for what escapes it, nested ones and all.
    let searched: usize =
        loops.keys().filter_map(|&header| Some(cfg.merge(header)?.index() - header.index())).sum();
    if searched > MAX_LOOPS_LEFT * cfg.len() || returns.len() > MAX_PHI_EDGES {
        EARLY_RETURNS.warn(module, function);
        return false;
    }
    let is_void = module.op(result) == Op::TypeVoid;
    let Some(spilled) = (is_void || module.is_plain_data(result))
        .then(|| spill(module, function, &cfg, loops.keys().copied()))
        .flatten()
    else {
        return false;
    };

    let exit = module.add_block(At::EndOf(function));
    let mut outermost = Vec::new();
    for &block in &returns {
        let from = cfg.label(block);
        let leaving =
            Leaving { from, value: module.terminator(from).get(Operand::Value).unwrap_or_default() };
        module.set_branch(from, exit);
        structure
            .innermost_loop(block)
            .and_then(|header| loops.get_mut(&header))
            .unwrap_or(&mut outermost)
            .push(leaving);
    }
    while let Some((header, edges)) = loops.pop_last() {
        let leaving = break_out(module, &cfg, header, &edges, exit, result);
        structure
            .innermost_loop(header)
            .and_then(|outer| loops.get_mut(&outer))
            .unwrap_or(&mut outermost)
            .push(leaving);
    }
    let (op, value) = if is_void {
        (Op::Return, None)
    } else {
        (Op::ReturnValue, Some(join_values(module, exit, result, &outermost, &[])))
    };
    module.insert(At::EndOf(exit), Id::NONE, op, Id::NONE, value.as_slice(), &[]);
    wrap(module, function, exit, leaves_switch);

    Promoter::default().promote_spilled(module, function, &spilled);
    simplify_cfg::clean(module, function);
    true
}

/// New ways out of a loop bypass its definitions, so what is used after it goes through variables.
fn spill(
    module: &mut Module,
    function: Id,
    cfg: &Cfg,
    headers: impl DoubleEndedIterator<Item = Block>,
) -> Option<Vec<Id>> {
    let mut regions = Vec::new();
    for header in headers.rev() {
        let merge = cfg.merge(header)?;
        let region = Region::new((header.0..merge.0).map(|number| cfg.label(Block(number))).collect());
        (module.label(cfg.label(merge)).has_plain_phis() && region.recompute_handles(module))
            .then(|| regions.push(region))?;
    }
    let mut variables = Vec::new();
    regions.iter().for_each(|region| region.spill(module, function, &mut variables));
    Some(variables)
}

/// Sends the edges to a new merge block of the loop, which goes on leaving if it was reached through one.
fn break_out(
    module: &mut Module,
    cfg: &Cfg,
    header: Block,
    edges: &[Leaving],
    exit: Id,
    result: Id,
) -> Leaving {
    let old_merge = cfg.merge(header).expect("it is a loop's header");
    let staying: Vec<Id> = cfg
        .predecessors(old_merge)
        .filter(|from| (header..old_merge).contains(from))
        .map(|from| cfg.label(from))
        .collect();
    let (old_merge, loop_merge) = (cfg.label(old_merge), module.terminator(cfg.label(header)).previous);
    let leaving: Vec<Id> = edges.iter().map(|edge| edge.from).collect();
    let merge = if staying.is_empty() {
        let merge = module.add_block(At::Before(old_merge));
        module.add_branch(merge, exit, loop_merge);
        merge
    } else {
        let merge = split_with_phis(module, old_merge, &staying);
        add_idle_incoming(module, merge, &leaving);
        let (yes, no) = (module.boolean(true), module.boolean(false));
        let flags =
            leaving.iter().flat_map(|&from| [yes, from]).chain(staying.iter().flat_map(|&from| [no, from]));
        let has_returned = module.add_phi(merge, module.ty(yes), &flags.collect::<Args>());
        module.update(
            module.terminator(merge).id,
            Op::BranchConditional,
            Id::NONE,
            &[has_returned, exit, old_merge],
            &[],
        );
        merge
    };
    module.set(loop_merge, Operand::MergeBlock, merge);
    leaving.iter().for_each(|&from| module.retarget(from, exit, merge));
    let is_void = edges[0].value.is_none();
    Leaving {
        from: merge,
        value: if is_void { Id::NONE } else { join_values(module, merge, result, edges, &staying) },
    }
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

fn join_values(module: &mut Module, block: Id, ty: Id, edges: &[Leaving], others: &[Id]) -> Id {
    let mut incoming: Args = edges.iter().flat_map(|edge| [edge.value, edge.from]).collect();
    for &from in others {
        incoming.extend([module.undef(ty), from]);
    }
    let phi = module.add_phi(block, ty, &incoming);
    // The function's decorations describe its result.
    module.inherit(phi, module.parent(block));
    phi
}

/// From inside a switch only a loop can be left, so then the wrapper must be one.
fn wrap(module: &mut Module, function: Id, exit: Id, as_loop: bool) {
    let entry = module.entry_block(function);
    let At::Before(last) = module.before_exit(entry) else {
        unreachable!("a block's exit is an instruction")
    };
    let body = module.split_block(last);
    if as_loop {
        let header = module.add_block(At::After(entry));
        module.add_branch(entry, header, last);
        module.insert(At::EndOf(header), last, Op::LoopMerge, Id::NONE, &[exit, header], &[0]);
        module.add_branch(header, body, last);
        give_idle_back_edge(module, header);
    } else {
        let zero = module.uint(0);
        module.insert(At::EndOf(entry), last, Op::SelectionMerge, Id::NONE, &[exit], &[0]);
        module.insert(At::EndOf(entry), last, Op::Switch, Id::NONE, &[zero, body], &[]);
    }
}
