//! Casts between signed and unsigned. Most integer opcodes say themselves how they read their operands.

use spvforge_plugin_api::prelude::*;

use super::Outcome;

/// Its result and operands may each be signed or not.
fn is_indifferent(op: Op) -> bool {
    matches!(
        op,
        Op::IAdd
            | Op::ISub
            | Op::IMul
            | Op::SNegate
            | Op::SDiv
            | Op::SRem
            | Op::SMod
            | Op::Not
            | Op::BitwiseAnd
            | Op::BitwiseOr
            | Op::BitwiseXor
            | Op::ShiftLeftLogical
            | Op::ShiftRightLogical
            | Op::ShiftRightArithmetic
    )
}

/// Translators to typed languages, naga among them, read these by the signedness of their types.
fn is_read_by_type(module: &Module, op: Op) -> bool {
    let is_shift = matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic);
    (is_shift || matches!(op, Op::SDiv | Op::SRem | Op::SMod) || op.class() == OpClass::Conversion)
        && module.is_shader()
}

/// What the value was before a cast that changed only its signedness.
pub(super) fn uncast(module: &Module, value: Id) -> Option<Id> {
    let cast = module.inst(value);
    let source = cast
        .get(Operand::Operand)
        .filter(|_| cast.op == Op::Bitcast && !cast.has(flag::OTHER_DECORATION | flag::NON_UNIFORM))?;
    let (from, to) = (module.type_of(source).numeric()?, module.numeric(cast.ty)?);
    // A relaxed value is widened by its own type's signedness.
    (from.kind == Kind::Int
        && from.is_like(&to)
        && !cast.has(flag::RELAXED_PRECISION)
        && !module.has(source, flag::RELAXED_PRECISION))
    .then_some(source)
}

pub(super) fn rewrite(module: &mut Module, id: Id) -> Option<Outcome> {
    let inst = module.inst(id);
    if inst.has(flag::RELAXED_PRECISION) {
        return None;
    }
    if inst.op == Op::Bitcast {
        let source = module.inst(uncast(module, id)?).to_owned();
        let can_retype = is_indifferent(source.op)
            || source.op == Op::ConvertFToS
            || source.op == Op::SConvert && module.is_plain_data(source.ty);
        if !can_retype
            || is_read_by_type(module, source.op)
            || module.use_count(source.id) != 1
            || source.has(flag::OTHER_DECORATION)
        {
            return None;
        }
        module.update(source.id, source.op, inst.ty, &source.args, &source.literals);
        return Some(Outcome::Value(source.id));
    }
    let takes_either = is_indifferent(inst.op)
        || (Op::IEqual..=Op::SLessThanEqual).contains(&inst.op)
        || matches!(inst.op, Op::ConvertSToF | Op::ConvertUToF | Op::UConvert | Op::SConvert);
    let (source, index) = inst
        .args
        .iter()
        .zip(0..)
        .filter(|&(_, index)| {
            takes_either
                && (!is_read_by_type(module, inst.op) || index == 1 && inst.op.class() == OpClass::Bit)
        })
        .find_map(|(&arg, index)| Some((uncast(module, arg)?, index)))?;
    module.set_arg(id, index, source);
    Some(Outcome::Updated)
}
