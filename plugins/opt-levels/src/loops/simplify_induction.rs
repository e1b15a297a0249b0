//! Rewrites that follow from how a loop's integers evolve.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Evolution, Loops};

/// Shares counters that move in step, replaces a counter's value after the loop by a constant, and settles the
/// comparisons and divisions that its range decides.
#[pass(preserves = ControlFlow)]
pub fn simplify_induction(module: &mut Module) -> Result<()> {
    for function in module.changed_functions() {
        let loops = module.loops(function);
        if loops.is_empty() {
            continue;
        }
        let (cfg, evolution) = (module.cfg(function), module.evolution(function));
        let looping = cfg.reachable().filter(|&block| loops.innermost(block).is_some());
        let insts: Vec<(Block, Id)> = looping
            .flat_map(|block| module.insts(cfg.label(block)).map(move |inst| (block, inst.id)))
            .collect();
        for &(block, id) in &insts {
            use_final_value(module, &cfg, &loops, &evolution, block, id);
        }
        for &(_, id) in &insts {
            use_range(module, &evolution, id);
        }
        for natural in loops.iter() {
            share_counters(module, &evolution, evolution.induction_variables(natural));
        }
    }
    Ok(())
}

/// What is used after a loop with one exit was computed in its last iteration.
fn use_final_value(
    module: &mut Module,
    cfg: &Cfg,
    loops: &Loops,
    evolution: &Evolution,
    block: Block,
    id: Id,
) -> Option<()> {
    let recurrence =
        evolution.of(id).filter(|recurrence| loops.innermost(block) == Some(recurrence.in_loop))?;
    let (start, step) = recurrence.constants()?;
    let trips = evolution.trip_count(recurrence.in_loop).filter(|trips| trips.is_exact)?;
    for found in module.uses(id) {
        if cfg
            .find(module.parent(found.user))
            .is_some_and(|user| cfg.is_reachable(user) && !loops.contains(recurrence.in_loop, user))
        {
            let last =
                module.splat(module.ty(id), start.wrapping_add(step.wrapping_mul(trips.back_edges as i64)));
            module.set_arg(found.user, found.index, last);
        }
    }
    Some(())
}

fn use_range(module: &mut Module, evolution: &Evolution, id: Id) -> Option<()> {
    let inst = module.inst(id).to_owned();
    let &[a, b] = &inst.args[..] else { return None };
    let (counter, constant) =
        module.scalar(b).map(|constant| (a, constant)).or_else(|| Some((b, module.scalar(a)?)))?;
    let (low, high) = evolution
        .range(counter)
        .filter(|_| constant.kind == Kind::Int && !inst.has(flag::OTHER_DECORATION))?;
    let at = |end: i64| {
        let end = constant.with_bits(end as u64);
        Scalar::evaluate(
            inst.op,
            Kind::Bool,
            1,
            &if counter == a { [end, constant] } else { [constant, end] },
        )
    };
    let divides_by_pow2 =
        counter == a && low >= 0 && constant.signed() > 0 && constant.bits.is_power_of_two();
    let value = match inst.op {
        Op::IEqual | Op::INotEqual if !(low..=high).contains(&constant.signed()) => {
            module.boolean(inst.op == Op::INotEqual)
        }
        // An ordering is monotonic in a range that holds no jump, which for unsigned numbers is at -1.
        op if (Op::UGreaterThan..=Op::SLessThanEqual).contains(&op)
            && (low >= 0 || is_signed_ordering(op))
            && at(low) == at(high) =>
        {
            module.boolean(at(low)?.bits != 0)
        }
        Op::SDiv if divides_by_pow2 => {
            let shift = module.splat(inst.ty, constant.bits.trailing_zeros().into());
            module.before(id).emit(Op::ShiftRightLogical, inst.ty, &[a, shift], &[])
        }
        Op::SRem if divides_by_pow2 => {
            let mask = module.splat(inst.ty, constant.signed() - 1);
            module.before(id).emit(Op::BitwiseAnd, inst.ty, &[a, mask], &[])
        }
        _ => return None,
    };
    module.replace(id, value);
    Some(())
}

fn is_signed_ordering(op: Op) -> bool {
    matches!(op, Op::SLessThan | Op::SLessThanEqual | Op::SGreaterThan | Op::SGreaterThanEqual)
}

/// A counter with the step of an earlier one is that one plus a constant.
fn share_counters(module: &mut Module, evolution: &Evolution, counters: Vec<Id>) {
    let mut by_step = FxHashMap::default();
    for phi in counters {
        let inst = module.inst(phi).to_owned();
        // A counter whose increments promise not to wrap may be undefined where the other is not.
        let is_plain = !inst.has(flag::RELAXED_PRECISION)
            && !inst
                .args
                .iter()
                .any(|&arg| module.has(arg, flag::OTHER_DECORATION | flag::RELAXED_PRECISION));
        let Some(((start, step), width)) =
            evolution.of(phi).filter(|_| is_plain).and_then(|found| Some((found.constants()?, found.width)))
        else {
            continue;
        };
        let (first, first_start) = *by_step.entry((step, width)).or_insert((phi, start));
        if first != phi {
            let (offset, at) =
                (module.splat(inst.ty, start.wrapping_sub(first_start)), module.after_head(inst.parent));
            let value = module.builder(at, phi).emit(Op::IAdd, inst.ty, &[first, offset], &[]);
            module.replace(phi, value);
        }
    }
}
