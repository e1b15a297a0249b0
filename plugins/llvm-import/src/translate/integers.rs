//! Integer arithmetic at any width up to 64.
//!
//! An odd width lives in the next one that SPIR-V has, with zeros above it. `i1` is a bool between operations.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{Decoration, Op};

use super::Translator;
use crate::llvm::{Opcode, Type, TypeKind, Value};
use crate::spirv::{Kind, Ty, VERSION_1_4, Val, Writer, extension};

/// A value with the width that LLVM gives its lanes.
#[derive(Clone, Copy)]
pub struct Integer<'a> {
    w: &'a Writer,
    value: Val,
    pub width: u32,
}

impl<'a> Integer<'a> {
    pub fn new(w: &'a Writer, value: Val, width: u32) -> Self {
        Self { w, value, width }
    }

    /// The integer type that it is computed in.
    pub fn container(self) -> Ty {
        super::types::stored(self.value.ty)
    }

    pub fn spare_bits(self) -> u32 {
        self.container().width() - self.width
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    pub fn unsigned(self) -> Val {
        if self.width == 1 { self.w.bool_to_number(self.container(), self.value, 1) } else { self.value }
    }

    pub fn signed(self) -> Val {
        if self.width == 1 {
            return self.w.bool_to_number(self.container(), self.value, u64::MAX);
        }
        self.sign_extended(self.value)
    }

    pub fn extended(self, is_signed: bool) -> Val {
        if is_signed { self.signed() } else { self.unsigned() }
    }

    /// Copies the top bit of this width over the spare bits of `value`.
    pub fn sign_extended(self, value: Val) -> Val {
        let (w, spare) = (self.w, u64::from(self.spare_bits()));
        match value.literal() {
            _ if spare == 0 => value,
            Some(bits) => {
                w.constant(value.ty, ((bits as i64) << (64 - self.width) >> (64 - self.width)) as u64)
            }
            None => w.binary_with(
                Op::ShiftRightArithmetic,
                w.binary_with(Op::ShiftLeftLogical, value, spare),
                spare,
            ),
        }
    }

    pub fn masked(self, value: Val) -> Val {
        if self.spare_bits() == 0 { value } else { self.w.binary_with(Op::BitwiseAnd, value, self.mask()) }
    }

    /// Makes a value of this integer's type from one in its container.
    pub fn narrowed(self, value: Val) -> Val {
        if self.width == 1 { self.w.is_nonzero(self.masked(value)) } else { self.masked(value) }
    }
}

/// Of an integer or of a vector's lanes; 0 for any other type.
pub fn width_of(ty: Type) -> u32 {
    if let TypeKind::Integer(width) = ty.lane().kind() { width } else { 0 }
}

impl<'a> Translator<'a> {
    pub(super) fn integer(&self, value: Value) -> Result<Integer<'a>> {
        let width = width_of(value.ty());
        ensure!((1..=64).contains(&width), "this is not translated for `{}`", value.ty());
        Ok(Integer::new(self.w, self.value(value)?, width))
    }

    /// Makes a value of the integer type `ty` from the low bits of `value`, which it extends if it must.
    pub(super) fn fit(&self, ty: Type, value: Val, is_signed: bool) -> Result<Val> {
        let width = width_of(ty);
        if width > 64 {
            return self.widen(ty, value, is_signed);
        }
        let result = Integer::new(self.w, Val { ty: self.types.lower(ty)?, ..Val::VOID }, width);
        Ok(result.narrowed(self.w.resize(result.container(), value, is_signed)))
    }

    pub(super) fn integer_binary(&self, instruction: Value) -> Result<Val> {
        if width_of(instruction.ty()) > 64 {
            return self.wide_binary(instruction);
        }
        let (w, opcode) = (self.w, instruction.opcode());
        let (a, b) = (self.integer(instruction.operand(0))?, self.integer(instruction.operand(1))?);
        // Whether the result may reach into the spare bits comes second.
        let (op, may_spill) = match opcode {
            Opcode::And if a.width == 1 => return Ok(w.binary(Op::LogicalAnd, a.value, b.value)),
            Opcode::Or if a.width == 1 => return Ok(w.binary(Op::LogicalOr, a.value, b.value)),
            Opcode::Xor if a.width == 1 && b.value.literal() == Some(1) => {
                return Ok(w.op(Op::LogicalNot, a.value.ty, &[a.value]));
            }
            Opcode::Xor if a.width == 1 => return Ok(w.binary(Op::LogicalNotEqual, a.value, b.value)),
            Opcode::Add => (Op::IAdd, true),
            Opcode::Sub => (Op::ISub, true),
            Opcode::Mul => (Op::IMul, true),
            Opcode::UDiv => (Op::UDiv, false),
            Opcode::SDiv => (Op::SDiv, true),
            Opcode::URem => (Op::UMod, false),
            Opcode::SRem => (Op::SRem, true),
            Opcode::Shl => (Op::ShiftLeftLogical, true),
            Opcode::LShr => (Op::ShiftRightLogical, false),
            Opcode::AShr => (Op::ShiftRightArithmetic, true),
            Opcode::And => (Op::BitwiseAnd, false),
            Opcode::Or => (Op::BitwiseOr, false),
            _ => (Op::BitwiseXor, false),
        };
        let divides_signed = matches!(op, Op::SDiv | Op::SRem);
        let (first, mut second) =
            (a.extended(divides_signed || opcode == Opcode::AShr), b.extended(divides_signed));
        let last_bit = u64::from(first.ty.width() - 1);
        if matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr)
            && second.literal().is_none_or(|count| count > last_bit)
            && self.frozen.contains(&instruction)
        {
            second = w.binary_with(Op::BitwiseAnd, second, last_bit);
        }
        let result = w.binary(op, first, second);
        if a.spare_bits() == 0 {
            self.mark_no_wrap(instruction, result)?;
        }
        Ok(if may_spill || a.width == 1 { a.narrowed(result) } else { result })
    }

    fn mark_no_wrap(&self, instruction: Value, result: Val) -> Result<()> {
        let can_say = self.w.target.allows(extension::NO_WRAP) || self.w.target.asks_for(VERSION_1_4);
        if !can_say || !self.locals.borrow().fatal_poison.contains(&instruction) {
            return Ok(());
        }
        let promises = [Decoration::NoSignedWrap, Decoration::NoUnsignedWrap];
        for (promise, _) in promises.into_iter().zip(self.llvm.wrap_flags(instruction)?).filter(|one| one.1) {
            self.promise_no_wrap(result, promise);
        }
        Ok(())
    }

    pub(super) fn promise_no_wrap(&self, result: Val, promise: Decoration) {
        if self.w.try_extension(extension::NO_WRAP) || self.w.try_version(VERSION_1_4) {
            self.w.decorate(result.id, promise, &[]);
        }
    }

    pub(super) fn integer_comparison(&self, instruction: Value) -> Result<Val> {
        let op = match instruction.predicate() {
            32 => Op::IEqual,
            33 => Op::INotEqual,
            34 => Op::UGreaterThan,
            35 => Op::UGreaterThanEqual,
            36 => Op::ULessThan,
            37 => Op::ULessThanEqual,
            38 => Op::SGreaterThan,
            39 => Op::SGreaterThanEqual,
            40 => Op::SLessThan,
            41 => Op::SLessThanEqual,
            other => bail!("the predicate {other} is unknown"),
        };
        let is_signed = instruction.predicate() >= 38;
        if width_of(instruction.operand(0).ty()) > 64 {
            return self.wide_comparison(instruction, op, is_signed);
        }
        let operand = |index| match instruction.operand(index) {
            pointer if pointer.ty().lane().is_pointer() => self.address(pointer),
            number => Ok(self.integer(number)?.extended(is_signed)),
        };
        let (a, b) = (operand(0)?, operand(1)?);
        ensure!(a.ty.is(Kind::Int), "{} cannot be compared", a.ty);
        Ok(self.w.compare(op, a, b))
    }
}
