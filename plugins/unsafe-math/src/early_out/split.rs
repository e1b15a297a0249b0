//! Carries out a plan: the test, the two arms and the phis.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::plan::Plan;
use super::triggers::Trigger;
use super::zeros::{self, Zero};
use crate::editor::Editor;

/// A bool that is true if the trigger is zero.
fn test(b: &mut Builder<'_>, trigger: &Trigger) -> Id {
    let (value, boolean) = (trigger.position, b.bool_type());
    let numeric = b.type_of(value).numeric().expect("a trigger is a scalar or vector");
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
    let shortcuts: Vec<(Id, Operand)> = plan
        .copied
        .iter()
        .filter_map(|&id| Some((id, zeros::passed_through(editor, &plan.zeros, &editor.module.inst(id))?)))
        .collect();
    let (module, origin) = (&mut *editor.module, plan.trigger.position);
    let region = std::iter::successors(Some(origin), |&id| (id != plan.last).then(|| module.inst(id).next));
    let debug: Vec<Id> = region.filter(|&id| module.has(id, flag::DEBUG)).collect();
    let folded = plan.costly.iter().chain([&origin]).filter(|id| plan.zeros.get(id) == Some(&Zero::Folded));
    let constants: Vec<IdPair> =
        folded.map(|&from| IdPair { from, to: module.zero(module.ty(from)) }).collect();
    let mut on_zero_path: FxHashMap<Id, Id> = constants.iter().map(|pair| (pair.from, pair.to)).collect();

    let mut b = module.builder(At::Before(module.inst(plan.last).next), origin).with_decorations(0);
    let (is_zero, mut costly_arm) = (test(&mut b, &plan.trigger), Id::NONE);
    let if_zero = |b: &mut Builder<'_>| {
        let at = b.position();
        on_zero_path
            .extend(b.duplicate(&plan.copied, &constants, at).iter().map(|pair| (pair.from, pair.to)));
        plan.escaping.iter().map(|value| on_zero_path[value]).collect()
    };
    let otherwise = |b: &mut Builder<'_>| {
        let at = b.position();
        plan.costly.iter().for_each(|&id| b.move_to(id, at));
        costly_arm = plan.costly.first().map_or(Id::NONE, |&id| b.parent(id));
        plan.escaping.iter().copied().collect::<Args>()
    };
    let phis = b.if_else(is_zero, if_zero, otherwise);
    // Debug instructions follow the phis, where they can name the joined values.
    let after_phis = b.position();
    debug.into_iter().for_each(|id| module.move_to(id, after_phis));
    for (&value, phi) in plan.escaping.iter().zip(phis).rev() {
        module.inherit_decorations(phi, module.inst(value).flags & !flag::NO_CONTRACTION);
        for found in [module.uses(value), module.weak_uses(value)].concat() {
            if found.user != phi && module.parent(found.user) != costly_arm {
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
        module.replace(copy, module.inst(copy).get(kept).expect("the copy is a sum too"));
    }
    costly_arm
}
