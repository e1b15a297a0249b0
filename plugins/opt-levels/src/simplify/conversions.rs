//! One cast or conversion after another. Which pairs cancel depends on all three widths.

use spvforge_plugin_api::prelude::*;

use super::Outcome;

pub(super) fn rewrite(module: &mut Module, id: Id) -> Option<Outcome> {
    let outer = module.inst(id);
    if !matches!(
        outer.op,
        Op::Bitcast | Op::UConvert | Op::SConvert | Op::FConvert | Op::ConvertSToF | Op::ConvertUToF
    ) {
        return None;
    }
    let inner = module.inst(outer.operand());
    if (outer.flags | inner.flags) & (flag::OTHER_DECORATION | flag::RELAXED_PRECISION) != 0 {
        return None;
    }
    if outer.op == Op::Bitcast && inner.ty == outer.ty {
        return Some(Outcome::Value(inner.id));
    }
    let (last, middle) = (module.numeric(outer.ty)?, module.numeric(inner.ty)?);
    if let (Op::Select, &[condition, if_true, if_false]) = (inner.op, inner.args)
        && module.use_count(inner.id) == 1
        && last.lanes == middle.lanes
    {
        let [if_true, if_false] = [module.fold_with(id, &[if_true])?, module.fold_with(id, &[if_false])?];
        module.update(id, Op::Select, module.ty(id), &[condition, if_true, if_false], &[]);
        return Some(Outcome::Updated);
    }

    let source = inner.get(Operand::Operand)?;
    let first = module.type_of(source).numeric()?;
    let widens = middle.width > first.width;
    let op = match (inner.op, outer.op) {
        (Op::Bitcast, Op::Bitcast) if module.can_compute_with(&first) && module.can_compute_with(&last) => {
            Op::Bitcast
        }
        // Widening loses nothing, though it may flush.
        (Op::FConvert, Op::FConvert)
            if widens
                && module.rounds_to_nearest()
                && !module.has_capability(Capability::DenormFlushToZero) =>
        {
            Op::FConvert
        }
        (Op::UConvert | Op::SConvert, Op::UConvert | Op::SConvert)
            if last.width <= middle.width.min(first.width) =>
        {
            outer.op
        }
        (Op::UConvert | Op::SConvert, Op::UConvert | Op::SConvert)
            if widens && (last.width < middle.width || inner.op == outer.op || inner.op == Op::UConvert) =>
        {
            inner.op
        }
        (Op::SConvert, Op::ConvertSToF) | (Op::UConvert, Op::ConvertUToF)
            if widens && module.can_compute_with(&first) =>
        {
            outer.op
        }
        (Op::UConvert, Op::ConvertSToF) if widens && module.can_compute_with(&first) => Op::ConvertUToF,
        _ => return None,
    };
    let ty = outer.ty;
    if module.ty(source) == ty {
        return Some(Outcome::Value(source));
    }
    let op = if first.is_like(&last) { Op::Bitcast } else { op };
    let computes = module.can_compute_with(&first) && module.can_compute_with(&last);
    (computes && !(op == Op::UConvert && last.is_signed)).then(|| {
        module.update(id, op, ty, &[source], &[]);
        Outcome::Updated
    })
}
