//! Gives a shader's function one return, outside every construct, so that its body can be put anywhere.
//!
//! The body is wrapped in a construct that runs once, and each return breaks out of it. A return inside loops
//! breaks out of each in turn, with a flag that says so.

use std::collections::BTreeMap;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::{MAX_PHI_EDGES, Promoter, Region};

use crate::simplify_cfg::{self, give_idle_back_edge};
use crate::support::breaking::{break_out, join_values};

const MAX_LOOPS_LEFT: usize = 64;
const EARLY_RETURNS: Budget = Budget::new(
    "early-returns",
    MAX_LOOPS_LEFT as u64,
    "a function that returns from so many loops is not inlined",
);

/// The value that is on its way out of the function, none if that is void, and the block that for now leads to the exit.
type Leaving = (Id, Id);

/// Gives each function a single return.
#[pass]
pub fn merge_returns(module: &mut Module) -> Result<()> {
    for function in module.functions() {
        simplify_cfg::remove_unreachable(module, function, &module.cfg(function));
        let is_merged =
            if module.is_shader() { establish(module, function) } else { join_returns(module, function) };
        if !is_merged {
            return Err(Error::at(
                function,
                "its returns cannot become one: what they give or leave behind fits in no phi",
            ));
        }
    }
    Ok(())
}

/// Without structure to keep, each return branches straight to the exit.
fn join_returns(module: &mut Module, function: Id) -> bool {
    let ends = module.function(function).labels().map(|label| module.terminator(label.id));
    let edges: Vec<Leaving> = ends
        .filter(|end| end.op.is_return())
        .map(|end| (end.get(Operand::Value).unwrap_or_default(), end.parent))
        .collect();
    if (2..=MAX_PHI_EDGES).contains(&edges.len()) {
        let exit = module.add_block(At::EndOf(function));
        edges.iter().for_each(|&(_, from)| module.set_branch(from, exit));
        finish(module, function, exit, &edges);
    }
    edges.len() <= MAX_PHI_EDGES
}

fn finish(module: &mut Module, function: Id, exit: Id, edges: &[Leaving]) {
    let (op, value) = match module.type_of(function).op {
        Op::TypeVoid => (Op::Return, None),
        _ => (Op::ReturnValue, Some(join_values(module, exit, function, edges.iter().copied(), &[]))),
    };
    module.insert(At::EndOf(exit), Id::NONE, op, Id::NONE, value.as_slice(), &[]);
}

/// False if it cannot be done; the function then still means the same.
pub fn establish(module: &mut Module, function: Id) -> bool {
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
        let leaving = (module.terminator(from).get(Operand::Value).unwrap_or_default(), from);
        module.set_branch(from, exit);
        structure
            .innermost_loop(block)
            .and_then(|header| loops.get_mut(&header))
            .unwrap_or(&mut outermost)
            .push(leaving);
    }
    while let Some((header, edges)) = loops.pop_last() {
        let sources: Vec<Id> = edges.iter().map(|&(_, from)| from).collect();
        let (merge, staying) = break_out(module, &cfg, header, &sources, exit);
        let leaving = (
            if is_void {
                Id::NONE
            } else {
                join_values(module, merge, function, edges.into_iter(), &staying)
            },
            merge,
        );
        structure
            .innermost_loop(header)
            .and_then(|outer| loops.get_mut(&outer))
            .unwrap_or(&mut outermost)
            .push(leaving);
    }
    finish(module, function, exit, &outermost);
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
