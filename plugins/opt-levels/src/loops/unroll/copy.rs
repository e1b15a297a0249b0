//! Replaces a loop's body by several copies of it.
//!
//! In a shader the loop construct stays even if it never repeats, so that breaks keep their target. Control-flow
//! clean-up then folds the tests and removes what it can of the construct.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::shape::Shape;
use crate::loops::exits::ExitPhis;
use crate::simplify_cfg::give_idle_back_edge;
use crate::support::edges::Mentions;

/// What follows the last copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// Nothing, since its test leaves.
    Exit,
    /// The first copy again.
    Repeat,
}

/// Makes a copy for each of `outcomes`, which says what the condition of `test` is there. The loop's values
/// must not be used after it, but by the phis at the ends of its exits.
pub fn unroll(module: &mut Module, shape: &Shape, test: Id, outcomes: &[Option<bool>], ending: Ending) {
    let header = shape.header;
    let (body, latch) = isolate_header(module, shape);
    let first_block = module.terminator(header).target_label();
    let continue_target = module.merge_inst(header).map(|merge| merge.continue_target());
    let phis = module.phis(header);
    let carried: Args =
        phis.iter().map(|&phi| module.incoming(phi, latch).expect("the latch leads to the header")).collect();
    let mut exits = ExitPhis::of(module, header, &body);

    // In the first copy the phis stand for themselves.
    let mut values = phis.clone();
    let entry = module.add_block(At::Before(body[0]));
    let (mut start, mut last_latch, mut last_continue) = (entry, latch, None);
    for (at, &outcome) in outcomes.iter().enumerate() {
        let known = phis.iter().zip(&values).map(|(&from, &to)| IdPair { from, to });
        let substitutions: Vec<IdPair> = known.chain([IdPair { from: header, to: start }]).collect();
        let copies = module.duplicate(&body, &substitutions, At::Before(body[0]));
        let copies: FxHashMap<Id, Id> =
            copies.iter().chain(&substitutions).map(|pair| (pair.from, pair.to)).collect();
        let copy_of = |id: Id| copies.get(&id).copied().unwrap_or(id);

        let repeats = ending == Ending::Repeat && at + 1 == outcomes.len();
        (last_latch, last_continue) = (copy_of(latch), continue_target.map(copy_of));
        open_iteration(
            module,
            start,
            copy_of(first_block),
            last_continue.filter(|_| shape.has_inner_continue && !repeats),
            header,
        );
        if let Some(outcome) = outcome {
            let constant = module.boolean(outcome);
            module.set(copy_of(test), Operand::Condition, constant);
        }
        exits.add_copy(copy_of);
        let next = if repeats { header } else { module.add_block(At::Before(body[0])) };
        module.retarget(last_latch, start, next);
        (start, values) = (next, carried.iter().map(|&value| copy_of(value)).collect());
    }
    exits.finish(module);

    module.drop_incoming(header, |from| from == latch);
    module.set_branch(header, entry);
    match ending {
        Ending::Exit => _ = module.insert(At::EndOf(start), Id::NONE, Op::Unreachable, Id::NONE, &[], &[]),
        Ending::Repeat => phis.iter().zip(values).for_each(|(&phi, value)| {
            module.set_args(phi, &[module.args(phi), &[value, last_latch]].concat())
        }),
    }
    if let Some(target) = last_continue {
        let merge = module.inst(module.terminator(header).previous).to_owned();
        module.update(merge.id, merge.op, Id::NONE, &[merge.merge_block(), target], &[0]);
        if ending == Ending::Exit {
            give_idle_back_edge(module, header);
        }
    }
    body.iter().for_each(|&block| module.remove(block));
}

/// Leaves the header with its phis and a branch. Returns the loop's other blocks, and its latch.
fn isolate_header(module: &mut Module, shape: &Shape) -> (Vec<Id>, Id) {
    let (header, mut body) = (shape.header, shape.region.blocks[1..].to_vec());
    let terminator = module.terminator(header).id;
    if module.is_shader() {
        module.split_loop_header(header);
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
        let first =
            module.label(header).code().find(|inst| inst.op != Op::Phi).map_or(terminator, |inst| inst.id);
        let rest = module.split_block(first);
        module.add_branch(header, rest, first);
    }
    let (first, last) = (module.terminator(header).target_label(), module.parent(terminator));
    body.splice(0..0, [first].into_iter().chain((last != first).then_some(last)));
    let latch = Mentions::of(module, header).predecessors.into_iter().find(|from| body.contains(from));
    (body, latch.expect("a loop has a back edge"))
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
