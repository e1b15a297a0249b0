//! Integers of 65 to 128 bits, which LLVM makes when it sums a 64-bit loop in closed form.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{Op, OpenCl};

use super::Translator;
use super::integers::{Integer, width_of};
use super::types::WIDE;
use crate::llvm::{Opcode, Type, Value};
use crate::spirv::{Ty, Val};

const HALF: Ty = Ty::int(64);

impl Translator<'_> {
    /// The low and the high half, extended to 128 bits.
    pub(super) fn halves(&self, value: Value, is_signed: bool) -> Result<[Val; 2]> {
        let whole = self.value(value)?;
        let [low, high] = [0, 1].map(|index| self.w.lane(whole, index));
        let top = Integer::new(self.w, high, width_of(value.ty()) - 64);
        Ok([low, if is_signed { top.sign_extended(high) } else { high }])
    }

    pub(super) fn join_halves(&self, ty: Type, [low, high]: [Val; 2]) -> Result<Val> {
        self.types.lower(ty)?;
        Ok(self.w.construct(WIDE, &[low, Integer::new(self.w, high, width_of(ty) - 64).masked(high)]))
    }

    pub(super) fn widen(&self, ty: Type, value: Val, is_signed: bool) -> Result<Val> {
        let low = self.w.resize(HALF, value, is_signed);
        let high =
            if is_signed { self.w.binary_with(Op::ShiftRightArithmetic, low, 63) } else { self.w.zero(HALF) };
        self.join_halves(ty, [low, high])
    }

    pub(super) fn wide_binary(&self, instruction: Value) -> Result<Val> {
        let (w, opcode) = (self.w, instruction.opcode());
        let [a_low, a_high] = self.halves(instruction.operand(0), opcode == Opcode::AShr)?;
        if matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr) {
            let count =
                instruction.operand(1).bits().context("above 64 bits, a shift must be by a constant")?;
            return self
                .join_halves(instruction.ty(), self.wide_shift(opcode, [a_low, a_high], count as u64 % 128));
        }
        let [b_low, b_high] = self.halves(instruction.operand(1), false)?;
        let apart = |op| [w.binary(op, a_low, b_low), w.binary(op, a_high, b_high)];
        let one_if_below = |a, b| w.bool_to_number(HALF, w.compare(Op::ULessThan, a, b), 1);
        let halves = match opcode {
            Opcode::And => apart(Op::BitwiseAnd),
            Opcode::Or => apart(Op::BitwiseOr),
            Opcode::Xor => apart(Op::BitwiseXor),
            Opcode::Add => {
                let [low, high] = apart(Op::IAdd);
                [low, w.binary(Op::IAdd, high, one_if_below(low, a_low))]
            }
            Opcode::Sub => {
                let [low, high] = apart(Op::ISub);
                [low, w.binary(Op::ISub, high, one_if_below(a_low, b_low))]
            }
            Opcode::Mul => {
                let crossed =
                    w.binary(Op::IAdd, w.binary(Op::IMul, a_low, b_high), w.binary(Op::IMul, a_high, b_low));
                let carried = w.extended(OpenCl::u_mul_hi, HALF, &[a_low, b_low]);
                [w.binary(Op::IMul, a_low, b_low), w.binary(Op::IAdd, carried, crossed)]
            }
            _ => bail!("division above 64 bits is not translated"),
        };
        self.join_halves(instruction.ty(), halves)
    }

    fn wide_shift(&self, opcode: Opcode, [low, high]: [Val; 2], count: u64) -> [Val; 2] {
        let w = self.w;
        let left = |half, count| w.binary_with(Op::ShiftLeftLogical, half, count);
        let right = |half, count| w.binary_with(Op::ShiftRightLogical, half, count);
        let arithmetic = |half, count| w.binary_with(Op::ShiftRightArithmetic, half, count);
        let middle = |count| w.binary(Op::BitwiseOr, right(low, count), left(high, 64 - count));
        match (opcode, count) {
            (_, 0) => [low, high],
            (Opcode::Shl, ..64) => [left(low, count), middle(64 - count)],
            (Opcode::Shl, _) => [w.zero(HALF), left(low, count - 64)],
            (Opcode::LShr, ..64) => [middle(count), right(high, count)],
            (Opcode::LShr, _) => [right(high, count - 64), w.zero(HALF)],
            (_, ..64) => [middle(count), arithmetic(high, count)],
            _ => [arithmetic(high, count - 64), arithmetic(high, 63)],
        }
    }

    /// The high halves decide, unless they are equal.
    pub(super) fn wide_comparison(&self, instruction: Value, op: Op, is_signed: bool) -> Result<Val> {
        let [a_low, a_high] = self.halves(instruction.operand(0), is_signed)?;
        let [b_low, b_high] = self.halves(instruction.operand(1), is_signed)?;
        let unsigned = match op {
            Op::SGreaterThan => Op::UGreaterThan,
            Op::SGreaterThanEqual => Op::UGreaterThanEqual,
            Op::SLessThan => Op::ULessThan,
            Op::SLessThanEqual => Op::ULessThanEqual,
            other => other,
        };
        let w = self.w;
        Ok(w.select(
            w.compare(Op::IEqual, a_high, b_high),
            w.compare(unsigned, a_low, b_low),
            w.compare(op, a_high, b_high),
        ))
    }
}
