//! Replaces a loop by a copy of its body for each iteration.
//!
//! In a shader the loop construct stays, never to repeat, so that breaks keep their target. Control-flow
//! clean-up then folds the tests and removes what it can of the construct.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::shape::Shape;
use super::simulate::Run;
use crate::simplify_cfg::give_idle_back_edge;
use crate::support::edges::{Mentions, code, split_loop_header};

/// The loop's values must not be used after it, but by the phis at the ends of its exits.
pub fn unroll(module: &mut Module, shape: &Shape, run: &Run) {
    let header = shape.header;
    let (body, latch) = isolate_header(module, shape);
    let first_block = module.terminator(header).args[0];
    let continue_target =
        module.merge_inst(header).map(|merge| merge.args[1]).filter(|_| shape.has_inner_continue);
    let phis = module.phis(header);
    let carried: Args =
        phis.iter().map(|&phi| module.incoming(phi, latch).expect("the latch leads to the header")).collect();
    let mut exits = exit_phis(module, header, &body);

    // In the first iteration the phis stand for themselves, and later lose their back edge.
    let mut values = phis.clone();
    let mut start = module.add_block(At::Before(body[0]));
    let entry = start;
    for &outcome in &run.outcomes {
        let known = phis.iter().zip(&values).map(|(&from, &to)| IdPair { from, to });
        let substitutions: Vec<IdPair> = known.chain([IdPair { from: header, to: start }]).collect();
        let copies = module.duplicate(&body, &substitutions, At::Before(body[0]));
        let copies: FxHashMap<Id, Id> =
            copies.iter().chain(&substitutions).map(|pair| (pair.from, pair.to)).collect();
        let copy_of = |id: Id| copies.get(&id).copied().unwrap_or(id);

        open_iteration(module, start, copy_of(first_block), continue_target.map(copy_of), header);
        if let Some(outcome) = outcome {
            let constant = module.boolean(outcome);
            module.set_arg(copy_of(run.test), 0, constant);
        }
        for exit in &mut exits {
            exit.copied.extend(exit.original.iter().map(|&id| copy_of(id)));
        }
        let next = module.add_block(At::Before(body[0]));
        module.retarget(copy_of(latch), start, next);
        (start, values) = (next, carried.iter().map(|&value| copy_of(value)).collect());
    }
    module.insert(At::EndOf(start), Id::NONE, Op::Unreachable, Id::NONE, &[], &[]);

    exits.iter().for_each(|exit| module.set_args(exit.phi, &exit.copied));
    module.drop_incoming(header, |from| from == latch);
    module.set_branch(header, entry);
    if module.is_shader() {
        give_idle_back_edge(module, header);
        let merge = module.inst(module.terminator(header).previous).to_owned();
        module.update(merge.id, merge.op, Id::NONE, &merge.args[..2], &[0]);
    }
    body.iter().for_each(|&block| module.remove(block));
}

/// Leaves the header with its phis and a branch. Returns the loop's other blocks, and its latch.
fn isolate_header(module: &mut Module, shape: &Shape) -> (Vec<Id>, Id) {
    let (header, mut body) = (shape.header, shape.region.blocks[1..].to_vec());
    let terminator = module.terminator(header).id;
    if module.is_shader() {
        split_loop_header(module, header);
    } else {
        for &block in &shape.region.blocks {
            // Hints name blocks, and mean little once the loop is gone.
            let hint = module.inst(module.terminator(block).previous);
            let is_own = block == header
                || block == shape.latch
                || hint.args.iter().any(|&named| !shape.region.contains(named));
            if matches!(hint.op, Op::LoopMerge | Op::SelectionMerge | Op::LoopControlINTEL) && is_own {
                module.remove(hint.id);
            }
        }
        let first = code(module, header).find(|inst| inst.op != Op::Phi).map_or(terminator, |inst| inst.id);
        let rest = module.split_block(first);
        module.add_branch(header, rest, first);
    }
    let (first, last) = (module.terminator(header).args[0], module.parent(terminator));
    body.splice(0..0, [first].into_iter().chain((last != first).then_some(last)));
    let latch = Mentions::of(module, header).predecessors.into_iter().find(|from| body.contains(from));
    (body, latch.expect("a loop has a back edge"))
}

struct ExitPhi {
    phi: Id,
    /// Its pairs for edges out of the loop.
    original: Args,
    /// Its other pairs, then those of each copy.
    copied: Vec<Id>,
}

fn exit_phis(module: &Module, header: Id, body: &[Id]) -> Vec<ExitPhi> {
    let mut inside = body.to_vec();
    inside.sort_unstable();
    let is_inside = |block: Id| inside.binary_search(&block).is_ok();
    let mut targets: Vec<Id> =
        body.iter().flat_map(|&block| module.terminator(block).targets()).copied().collect();
    targets.retain(|&target| target != header && !is_inside(target));
    targets.sort_unstable();
    targets.dedup();
    let describe = |phi: Id| {
        let pairs = |wanted: bool| {
            module
                .inst(phi)
                .incoming()
                .filter(move |&(_, from)| is_inside(from) == wanted)
                .flat_map(|(value, from)| [value, from])
        };
        ExitPhi { phi, original: pairs(true).collect(), copied: pairs(false).collect() }
    };
    targets.into_iter().flat_map(|target| module.phis(target)).map(describe).collect()
}

/// With `continue_target`, the iteration is wrapped in a switch that ends there, so that a continue is a break.
fn open_iteration(module: &mut Module, start: Id, first: Id, continue_target: Option<Id>, header: Id) {
    let origin = module.terminator(header).id;
    match continue_target {
        Some(merge) => {
            let zero = module.uint(0);
            module.insert(At::EndOf(start), origin, Op::SelectionMerge, Id::NONE, &[merge], &[0]);
            module.insert(At::EndOf(start), origin, Op::Switch, Id::NONE, &[zero, first], &[]);
        }
        None => _ = module.add_branch(start, first, origin),
    }
}
