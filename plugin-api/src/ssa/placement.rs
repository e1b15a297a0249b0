//! Where each variable may need a phi.

use crate::prelude::*;
use smallvec::SmallVec;

use super::Frontiers;
use super::MAX_PHI_EDGES;
use super::candidates::Variable;

/// Bounds the search for where a variable is live.
const MAX_LIVE_EDGES: usize = 64;
/// The phis of one block may have this many pairs, and then so many for each store of their variables.
const SPARE_PAIRS: usize = 4096;
const PAIRS_FOR_EACH_STORE: usize = 16;
const STAYS: &str = "the variable stays in memory";

/// Returns (block, variable) for each phi, sorted. Gives up the variables that would need one and cannot have it.
pub(super) fn place_phis(
    module: &Module,
    cfg: &Cfg,
    tree: &Dominators,
    variables: &mut [Variable],
    fuel: usize,
) -> Vec<(Block, u32)> {
    let mut joins = Vec::new();
    let mut frontiers = None;
    for (variable, number) in variables.iter_mut().zip(0..).filter(|(variable, _)| variable.is_read) {
        let before = joins.len();
        let mut place = || {
            // A phi on paper costs a slot for each edge, and each case of a wide switch may have its temporaries.
            let live = if variable.is_plain && cfg.len() > MAX_LIVE_EDGES {
                short_life(cfg, variable)
            } else {
                None
            };
            // Below a store that dominates every load, nothing from further out is seen.
            let is_seen = |join: &Block| {
                variable.first_store.is_none_or(|first| first != *join && tree.dominates(first, *join))
                    && live.as_ref().is_none_or(|live| live.contains(join))
            };
            let frontiers = frontiers.get_or_insert_with(|| Frontiers::new(cfg, tree, fuel)).as_mut()?;
            frontiers.iterate(variable.stored_in.iter().copied(), |join| {
                Some(join).filter(is_seen).inspect(|&join| joins.push((join, number))).is_some()
            })
        };
        let may_join =
            cfg.len() > 1 && variable.stored_in.len() > usize::from(variable.first_store.is_some());
        let is_placed = !may_join || place().is_some();
        let is_too_wide =
            joins[before..].iter().any(|&(join, _)| cfg.predecessors(join).len() > MAX_PHI_EDGES);
        if !is_placed || is_too_wide {
            let (name, limit) = if is_placed { ("phi-width", MAX_PHI_EDGES) } else { ("join-search", fuel) };
            Budget::new(name, limit as u64, STAYS).remark(module, variable.id);
        }
        let may_be_undefined = variable.first_store.is_none() && !variable.has_initializer;
        if !is_placed || is_too_wide || !variable.is_plain && (joins.len() > before || may_be_undefined) {
            joins.truncate(before);
            variable.is_given_up = true;
        }
    }
    joins.sort_unstable();
    joins
}

/// A phi has a pair for each edge, so many variables that few of many edges change would grow with the square.
/// Those stay in memory. The choice depends on the block alone, and so is the same when the pass runs again.
pub(super) fn spare_wide_joins(
    module: &Module,
    cfg: &Cfg,
    variables: &mut [Variable],
    joins: &mut Vec<(Block, u32)>,
) {
    let mut has_given_up = false;
    for phis in joins.chunk_by(|a, b| a.0 == b.0) {
        let edges = cfg.predecessors(phis[0].0).len();
        let is_sparse = |variable: &Variable| PAIRS_FOR_EACH_STORE * variable.stored_in.len() < edges;
        if edges * phis.iter().filter(|phi| is_sparse(&variables[phi.1 as usize])).count() <= SPARE_PAIRS {
            continue;
        }
        for &(_, number) in phis {
            variables[number as usize].is_given_up |= is_sparse(&variables[number as usize]);
        }
        Budget::new("phi-pairs", SPARE_PAIRS as u64, "variables stay in memory")
            .remark(module, cfg.label(phis[0].0));
        has_given_up = true;
    }
    if has_given_up {
        joins.retain(|&(_, number)| !variables[number as usize].is_given_up);
    }
}

/// The blocks at whose start the variable is live, if they are few.
fn short_life(cfg: &Cfg, variable: &Variable) -> Option<SmallVec<[Block; 4]>> {
    (variable.read_first_in.len() + variable.stored_in.len() <= MAX_LIVE_EDGES).then_some(())?;
    let (mut live, mut next, mut edges_left) = (variable.read_first_in.clone(), 0, MAX_LIVE_EDGES);
    while let Some(&block) = live.get(next) {
        next += 1;
        edges_left = edges_left.checked_sub(cfg.predecessors(block).len())?;
        // A block that stores only a part counts as reading first, and so is listed already.
        for from in cfg.predecessors(block).filter(|from| !variable.stored_in.contains(from)) {
            if !live.contains(&from) {
                live.push(from);
            }
        }
    }
    Some(live)
}
