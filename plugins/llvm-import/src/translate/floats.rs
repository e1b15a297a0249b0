//! Float arithmetic, comparisons and fast-math flags.

use anyhow::{Context, Result};
use spvforge_plugin_api::grammar::{Capability, Decoration, FPFastMathMode, Op};

use super::Translator;
use crate::llvm::{FastMath, Opcode, Value};
use crate::spirv::{Ty, VERSION_1_2, Val, extension};

/// By `LLVMRealPredicate`, between its `false` and its `true`.
const COMPARISONS: [Op; 14] = [
    Op::FOrdEqual,
    Op::FOrdGreaterThan,
    Op::FOrdGreaterThanEqual,
    Op::FOrdLessThan,
    Op::FOrdLessThanEqual,
    Op::FOrdNotEqual,
    Op::Ordered,
    Op::Unordered,
    Op::FUnordEqual,
    Op::FUnordGreaterThan,
    Op::FUnordGreaterThanEqual,
    Op::FUnordLessThan,
    Op::FUnordLessThanEqual,
    Op::FUnordNotEqual,
];

impl Translator<'_> {
    pub(super) fn float_binary(&self, instruction: Value) -> Result<Val> {
        let op = match instruction.opcode() {
            Opcode::FAdd => Op::FAdd,
            Opcode::FSub => Op::FSub,
            Opcode::FMul => Op::FMul,
            Opcode::FDiv => Op::FDiv,
            _ => Op::FRem,
        };
        let result = self.w.binary(op, self.operand(instruction, 0)?, self.operand(instruction, 1)?);
        let flags = self.llvm.fast_math(instruction)?;
        if matches!(op, Op::FAdd | Op::FSub) {
            self.note_sum(flags);
        }
        let mode = self.fast_math_mode(flags);
        if mode != FPFastMathMode::None {
            self.w.decorate(result.id, Decoration::FPFastMathMode, &[mode.0]);
        }
        Ok(result)
    }

    pub(super) fn note_sum(&self, flags: FastMath) {
        self.locals.borrow_mut().has_uncontracted_sum |= !flags.has("contract");
    }

    fn fast_math_mode(&self, flags: FastMath) -> FPFastMathMode {
        use FPFastMathMode as M;
        let w = self.w;
        if flags == FastMath::default() {
            return M::None;
        }
        let bit = |flag, mode| if flags.has(flag) { mode } else { M::None };
        let core =
            bit("nnan", M::NotNaN) | bit("ninf", M::NotInf) | bit("nsz", M::NSZ) | bit("arcp", M::AllowRecip);
        let newer = bit("contract", M::AllowContract) | bit("reassoc", M::AllowReassoc);
        if newer != M::None && w.try_extension(extension::FLOAT_CONTROLS_2) {
            w.require(Capability::FloatControls2);
            w.raise_version(VERSION_1_2);
            // That bit needs both of the others, so it would grant contraction to `reassoc` alone.
            let transforms = newer == M::AllowContract | M::AllowReassoc;
            return core | newer | if transforms { M::AllowTransform } else { M::None };
        }
        if flags.has("fast") {
            return core | M::Fast;
        }
        if newer != M::None && w.try_extension(extension::FAST_MATH_MODE) {
            w.require(Capability::FPFastMathModeINTEL);
            return core | newer;
        }
        core
    }

    pub(super) fn float_comparison(&self, instruction: Value) -> Result<Val> {
        let (a, b) = (self.operand(instruction, 0)?, self.operand(instruction, 1)?);
        Ok(match instruction.predicate() {
            fixed @ (0 | 15) => self.w.constant(a.ty.of(Ty::BOOL), fixed as u64),
            predicate => {
                let op = COMPARISONS.get(predicate as usize - 1).context("the predicate is unknown")?;
                self.w.compare(*op, a, b)
            }
        })
    }
}
