//! The execution modes for halves. The lowered code honours them itself, so they go.

use spvforge_plugin_api::grammar::FPFastMathMode;
use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::support::walk;

#[derive(Clone, Copy)]
pub struct HalfControls {
    /// Whether `PackHalf2x16` and its reverse will not do: they round and flush as the device likes.
    pub is_exact: bool,
    pub rounding: FPRoundingMode,
    pub flushes: bool,
}

impl HalfControls {
    pub fn take(module: &mut Module, family: &Family, has_halves: bool) -> Result<Self> {
        use ExecutionMode as M;
        let mut controls =
            Self { is_exact: !module.is_shader(), rounding: FPRoundingMode::RTE, flushes: false };
        let modes: Vec<OwnedInst> = module
            .insts(section::EXECUTION_MODES)
            .filter(|_| has_halves)
            .map(|inst| inst.to_owned())
            .collect();
        if modes.iter().any(|mode| mode.execution_mode() == M::FPFastMathDefault) {
            forbid_fast_math(module);
        }
        let mut stated = Vec::new();
        for inst in &modes {
            let mode = inst.execution_mode();
            let opposite = match mode {
                M::FPFastMathDefault if matches!(inst.args[..], [_, target_type, ..] if module.literals(target_type) == [16]) =>
                {
                    module.remove(inst.id);
                    continue;
                }
                _ if inst.literals[..] != [mode.0, 16] => continue,
                M::RoundingModeRTE => M::RoundingModeRTZ,
                M::RoundingModeRTZ => M::RoundingModeRTE,
                M::DenormPreserve => M::DenormFlushToZero,
                M::DenormFlushToZero => M::DenormPreserve,
                M::SignedZeroInfNanPreserve => mode,
                _ => continue,
            };
            if opposite != mode && stated.contains(&opposite) {
                return Err(family.refusal(
                    inst.id,
                    "arithmetic.float16",
                    "the entry points disagree on how halves behave",
                ));
            }
            stated.push(mode);
            controls.is_exact = true;
            controls.flushes |= mode == M::DenormFlushToZero;
            if mode == M::RoundingModeRTZ {
                controls.rounding = FPRoundingMode::RTZ;
            }
            let for_floats = [mode.0, 32];
            let is_stated_for_floats =
                || modes.iter().any(|other| other.args == inst.args && other.literals[..] == for_floats);
            if mode == M::SignedZeroInfNanPreserve && !is_stated_for_floats() {
                module.update(inst.id, inst.op, Id::NONE, &inst.args, &for_floats);
            } else {
                module.remove(inst.id);
            }
        }
        Ok(controls)
    }
}

/// What the entry point allows for floats must not come to hold for the halves that they stand for.
fn forbid_fast_math(module: &mut Module) {
    let is_half = |ty| {
        let column = if module.op(ty) == Op::TypeMatrix { module.inst(ty).column_type() } else { ty };
        module.numeric(column).is_some_and(|shape| (shape.kind, shape.width) == (Kind::Float, 16))
    };
    let computes = |inst: &Inst<'_>| {
        let is_operation = matches!(
            inst.op.class(),
            OpClass::Arithmetic | OpClass::RelationalAndLogical | OpClass::Derivative
        );
        (is_operation && inst.op != Op::Select || inst.op == Op::ExtInst && !inst.has(flag::DEBUG))
            && inst.args.iter().any(|&arg| is_half(module.ty(arg)))
            && !module.has_decoration(inst.id, Decoration::FPFastMathMode)
    };
    for id in walk::chosen(module, computes) {
        module.decorate(id, Decoration::FPFastMathMode, &[FPFastMathMode::None.0]);
    }
}
