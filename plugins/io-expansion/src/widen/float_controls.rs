//! The execution modes for halves. The lowered code honours them itself, so they go.

use spvforge_plugin_api::grammar::{ExecutionMode, FPRoundingMode};
use spvforge_plugin_api::prelude::*;

use crate::family::Family;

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
        let mut stated = Vec::new();
        for inst in &modes {
            let refusal = |cause| Err(family.refusal(inst.id, "arithmetic.float16", cause));
            let mode = ExecutionMode(inst.literals[0]);
            let opposite = match mode {
                M::FPFastMathDefault if module.literals(inst.args[1]) == [16] => {
                    return refusal(
                        "halves cannot keep fast-math defaults of their own once they are floats",
                    );
                }
                _ if inst.literals.get(1) != Some(&16) => continue,
                M::RoundingModeRTE => M::RoundingModeRTZ,
                M::RoundingModeRTZ => M::RoundingModeRTE,
                M::DenormPreserve => M::DenormFlushToZero,
                M::DenormFlushToZero => M::DenormPreserve,
                M::SignedZeroInfNanPreserve => mode,
                _ => continue,
            };
            if opposite != mode && stated.contains(&opposite) {
                return refusal("the entry points disagree on how halves behave");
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
