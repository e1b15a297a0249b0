//! Float arithmetic, comparisons and fast-math flags.

use anyhow::{Context, Result};
use spvforge_plugin_api::grammar::{Capability, Decoration, FPFastMathMode, Op, OpenCl};

use super::Translator;
use crate::llvm::{FastMath, Opcode, Value};
use crate::spirv::{Made, Ty, VERSION_1_2, VERSION_1_6, Val, extension};

/// By `LLVMRealPredicate`, between its `false` and its `true`.
pub const COMPARISONS: [Op; 14] = [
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

/// The flags that grant what the mode does.
pub fn flags_of(mode: FPFastMathMode) -> FastMath {
    use FPFastMathMode as M;
    let words = [
        (M::NotNaN, "nnan"),
        (M::NotInf, "ninf"),
        (M::NSZ, "nsz"),
        (M::AllowRecip, "arcp"),
        (M::AllowContract, "contract"),
        (M::AllowReassoc, "reassoc"),
        (M::Fast, "fast"),
    ];
    FastMath::of(words.into_iter().filter(|&(bit, _)| mode.contains(bit)).map(|(_, word)| word))
}

impl Translator<'_> {
    pub(super) fn float_binary(&self, instruction: Value) -> Result<Val> {
        let op = match instruction.opcode() {
            Opcode::FAdd => Op::FAdd,
            Opcode::FSub => Op::FSub,
            Opcode::FMul => Op::FMul,
            Opcode::FDiv => Op::FDiv,
            _ => Op::FRem,
        };
        let [a, b] = self.float_operands(instruction)?;
        let result = self.w.convert(Op::FConvert, self.type_of(instruction)?, self.w.binary(op, a, b));
        if matches!(op, Op::FAdd | Op::FSub) {
            self.note_sum(self.llvm.fast_math(instruction)?);
        }
        Ok(result)
    }

    fn float_operands(&self, instruction: Value) -> Result<[Val; 2]> {
        Ok([self.operand(instruction, 0)?, self.operand(instruction, 1)?]
            .map(|value| self.w.computable(value)))
    }

    pub(super) fn negation(&self, instruction: Value) -> Result<Val> {
        let (w, value) = (self.w, self.operand(instruction, 0)?);
        if !value.ty.is_bfloat() {
            return Ok(w.op(Op::FNegate, value.ty, &[value]));
        }
        Ok(w.bitcast(
            value.ty,
            w.binary_with(Op::BitwiseXor, w.bitcast(value.ty.of(Ty::int(16)), value), 1 << 15),
        ))
    }

    /// `stated` takes the place of the instruction's own flags.
    pub(super) fn mark_fast_math(
        &self,
        instruction: Value,
        made: Made,
        stated: Option<FastMath>,
    ) -> Result<()> {
        let w = self.w;
        let is_arithmetic = matches!(made.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem);
        let is_newer = made.op == Op::FNegate
            || COMPARISONS.contains(&made.op)
            || made.function.is_some_and(|function| function <= OpenCl::fast_normalize);
        let has_newer = w.target.asks_for(VERSION_1_6) || w.target.allows(extension::FLOAT_CONTROLS_2);
        if !(is_arithmetic || is_newer && has_newer) {
            return Ok(());
        }
        let mut flags = stated.map_or_else(|| self.llvm.fast_math(instruction), Ok)?;
        if self.frozen.contains(&instruction) {
            flags = flags.without("nnan").without("ninf");
        }
        let mode = self.fast_math_mode(flags);
        if mode != FPFastMathMode::None
            && (is_arithmetic || w.try_version(VERSION_1_6) || self.try_float_controls_2())
        {
            w.decorate(made.id, Decoration::FPFastMathMode, &[mode.0]);
        }
        Ok(())
    }

    fn try_float_controls_2(&self) -> bool {
        self.w.try_extension(extension::FLOAT_CONTROLS_2) && {
            self.w.require(Capability::FloatControls2);
            self.w.raise_version(VERSION_1_2);
            true
        }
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
        if newer != M::None && self.try_float_controls_2() {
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
        let [a, b] = self.float_operands(instruction)?;
        Ok(match instruction.predicate() {
            fixed @ (0 | 15) => self.w.constant(a.ty.of(Ty::BOOL), fixed as u64),
            predicate => {
                let op = COMPARISONS.get(predicate as usize - 1).context("the predicate is unknown")?;
                self.w.compare(*op, a, b)
            }
        })
    }
}
