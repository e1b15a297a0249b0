//! Carries out a plan: the test, the two arms and the phis.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::plan::Plan;
use super::triggers::Trigger;
use super::zeros::{self, Zero};
use crate::editor::Editor;

/// A block cannot head both a loop and a selection, so a loop header's code moves to a block of its own.
/// False if its branch would then need a merge block.
pub fn leave_loop_header(module: &mut Module, block: Id) -> bool {
    let Some(merge) =
        module.merge_inst(block).filter(|merge| merge.op == Op::LoopMerge).map(|merge| merge.to_owned())
    else {
        return true;
    };
    let targets = module.terminator(block).targets();
    if targets.len() > 1 && !targets.iter().any(|target| merge.args.contains(target)) {
        return false;
    }
    let first = match module.after_head(block) {
        At::After(phi) => module.inst(phi).next,
        _ => module.inst(block).first_child,
    };
    let body = module.split_block(first);
    module.move_to(merge.id, At::EndOf(block));
    module.add_branch(block, body, merge.id);
    if merge.args[1] == block {
        module.set_arg(merge.id, 1, body);
    }
    true
}

/// A bool that is true if the trigger is zero.
fn test(module: &mut Module, trigger: &Trigger, block: Id) -> Id {
    let mut b = module.builder(At::EndOf(block), trigger.position).with_decorations(0);
    let (value, boolean) = (trigger.position, b.bool_type());
    let numeric = b.numeric(b.ty(value)).expect("a trigger is a scalar or vector");
    let tested = match *trigger.channels {
        [] => value,
        [channel] => b.extract(value, &[channel]),
        ref channels => {
            let ty = b.vector_type(numeric.scalar, channels.len() as u32);
            b.emit(Op::VectorShuffle, ty, &[value, value], channels)
        }
    };
    let ty = b.ty(tested);
    let is_zero = match numeric.kind {
        Kind::Bool => b.unary(Op::LogicalNot, tested),
        kind => {
            let zero = b.zero(ty);
            b.compare(if kind == Kind::Float { Op::FOrdEqual } else { Op::IEqual }, tested, zero)
        }
    };
    if b.ty(is_zero) == boolean { is_zero } else { b.emit(Op::All, boolean, &[is_zero], &[]) }
}

/// Returns the costly arm.
pub fn apply(editor: &mut Editor<'_>, plan: &Plan) -> Id {
    let shortcuts: Vec<(Id, usize)> = plan
        .copied
        .iter()
        .filter_map(|&id| Some((id, zeros::passed_through(editor, &plan.zeros, &editor.module.inst(id))?)))
        .collect();
    let (module, origin) = (&mut *editor.module, plan.trigger.position);
    let head = module.parent(origin);

    // Debug instructions follow the phis, where they can name the joined values.
    let region = std::iter::successors(Some(origin), |&id| (id != plan.last).then(|| module.inst(id).next));
    let debug: Vec<Id> = region.filter(|&id| module.has(id, flag::DEBUG)).collect();
    let join = module.split_block(module.inst(plan.last).next);
    debug.into_iter().rev().for_each(|id| module.move_to(id, At::StartOf(join)));
    let [zero_arm, costly_arm] = [(); 2].map(|()| module.add_block(At::Before(join)));
    plan.costly.iter().for_each(|&id| module.move_to(id, At::EndOf(costly_arm)));

    let folded = plan.costly.iter().chain([&origin]).filter(|id| plan.zeros.get(id) == Some(&Zero::Folded));
    let constants: Vec<IdPair> =
        folded.map(|&from| IdPair { from, to: module.zero(module.ty(from)) }).collect();
    let copies = module.duplicate(&plan.copied, &constants, At::EndOf(zero_arm));
    let on_zero_path: FxHashMap<Id, Id> =
        constants.iter().chain(&copies).map(|pair| (pair.from, pair.to)).collect();

    let is_zero = test(module, &plan.trigger, head);
    module.insert(At::EndOf(head), origin, Op::SelectionMerge, Id::NONE, &[join], &[0]);
    module.insert(
        At::EndOf(head),
        origin,
        Op::BranchConditional,
        Id::NONE,
        &[is_zero, zero_arm, costly_arm],
        &[],
    );
    module.add_branch(zero_arm, join, origin);
    module.add_branch(costly_arm, join, origin);

    for &value in plan.escaping.iter().rev() {
        let (uses, inst) =
            ([module.uses(value), module.weak_uses(value)].concat(), module.inst(value).to_owned());
        let phi = module.add_phi(join, inst.ty, &[on_zero_path[&value], zero_arm, value, costly_arm]);
        module.inherit_decorations(phi, inst.flags & !flag::NO_CONTRACTION);
        for found in uses {
            if module.parent(found.user) != costly_arm {
                module.set_arg(found.user, found.index, phi);
            }
        }
    }
    // What only the costly arm computes can no longer be shown after it.
    for &value in &plan.costly {
        for found in module.weak_uses(value) {
            if !module.is_removed(found.user) {
                module.remove(found.user);
            }
        }
    }
    for (sum, kept) in shortcuts {
        let copy = on_zero_path[&sum];
        module.replace(copy, module.args(copy)[kept]);
    }
    costly_arm
}
