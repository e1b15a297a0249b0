//! What else is zero when a trigger is.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::editor::Editor;
use crate::shapes::{call_of, is_constant_where, is_number};

const MAXIMA: &[Math] = &[Math::FMax, Math::NMax];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zero {
    /// A float that compared equal to zero, or a copy of one. Its sign is unknown, so it cannot be replaced.
    EitherSign,
    /// The zero path replaces it by a constant with no bit set.
    Folded,
}

pub type Zeros = FxHashMap<Id, Zero>;

/// The `x` of a clamp of `x` between 0 and 1.
pub fn saturated(module: &Module, value: Id) -> Option<Id> {
    let [x, low, high] = *call_of(module, value, &[Math::FClamp, Math::NClamp])? else { return None };
    (is_number(module, low, 0.0) && is_number(module, high, 1.0)).then_some(x)
}

pub fn is_maximum_with_zero(module: &Module, value: Id) -> bool {
    call_of(module, value, MAXIMA)
        .is_some_and(|operands| operands.iter().any(|&operand| is_number(module, operand, 0.0)))
}

/// What a test shows of the value that it tests.
pub fn of_seed(module: &Module, seed: Id) -> Zero {
    if module.type_of(seed).is_float() { Zero::EitherSign } else { Zero::Folded }
}

/// Whether the instruction gives zero, if `zeros` are.
pub fn infer(editor: &Editor<'_>, zeros: &Zeros, inst: &Inst<'_>) -> Option<Zero> {
    let module = &*editor.module;
    let is_member = |value: &Id| zeros.contains_key(value);
    let numeric = inst.args.iter().any(is_member).then(|| module.numeric(inst.ty))??;
    let has_no_bits = |value: &Id| {
        zeros.get(value) == Some(&Zero::Folded)
            || module.lanes(*value).is_some_and(|lanes| lanes.iter().all(|lane| lane.bits == 0))
    };
    let is_zero = |value: &Id| is_member(value) || has_no_bits(value) || is_number(module, *value, 0.0);
    let copy_of = |sources: &[Id]| match sources.iter().all(has_no_bits) {
        true => Some(Zero::Folded),
        false => sources.iter().all(is_zero).then_some(Zero::EitherSign),
    };
    let vanishes = match (inst.op, inst.args) {
        _ if !module.can_compute_with(&numeric) => false,
        (Op::CompositeExtract | Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle, args) => {
            return copy_of(args);
        }
        (Op::Select, [condition, _, if_false]) if is_member(condition) => return copy_of(&[*if_false]),
        (Op::Select, [_, arms @ ..]) => return copy_of(arms),
        // -0 has a bit set, so these need more than a comparison shows.
        (Op::Bitcast | Op::SConvert | Op::BitwiseAnd | Op::LogicalAnd, args) => {
            return args.iter().any(has_no_bits).then_some(Zero::Folded);
        }
        (Op::FMul | Op::VectorTimesScalar | Op::Dot | Op::FNegate, _) => true,
        (Op::FDiv, [_, divisor]) => !is_member(divisor),
        (Op::FAdd | Op::FSub, args) => args.iter().all(is_zero),
        (Op::ExtInst, [_, operands @ ..]) => match module.math(inst)? {
            Math::FMax | Math::NMax => operands.iter().all(is_zero),
            Math::FMin | Math::NMin => operands
                .iter()
                .all(|operand| is_member(operand) || is_constant_where(module, *operand, |lane| lane >= 0.0)),
            _ => saturated(module, inst.id).is_some_and(|operand| is_member(&operand)),
        },
        _ => false,
    };
    (vanishes && editor.policy.permit(module, &[inst.id], Permissions::FINITE_AND_UNSIGNED).is_some())
        .then_some(Zero::Folded)
}

/// The operand that a sum comes to on the zero path.
pub fn passed_through(editor: &Editor<'_>, zeros: &Zeros, inst: &Inst<'_>) -> Option<Operand> {
    let kept = match (inst.op, inst.args) {
        (Op::FAdd | Op::FSub, [_, zero]) if zeros.contains_key(zero) => Operand::Operand1,
        (Op::FAdd, [zero, _]) if zeros.contains_key(zero) => Operand::Operand2,
        _ => return None,
    };
    let evidence = editor.policy.permit(editor.module, &[inst.id], Permissions::FINITE_AND_UNSIGNED)?;
    (!evidence.controls.flushes_denormals).then_some(kept)
}
