//! Hands each instruction to its topic, and translates those that only move values.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{Op, OpenCl};

use super::Translator;
use super::integers::width_of;
use super::types::stored;
use crate::llvm::{Opcode, Type, Value, ValueKind};
use crate::spirv::{Kind, Origin, Ty, Val};

const UNDEFINED_LANE: u32 = u32::MAX;

impl Translator<'_> {
    /// A constant expression, or any instruction but a phi or a terminator.
    pub(super) fn operation(&self, instruction: Value) -> Result<Val> {
        use Opcode as O;
        match instruction.opcode() {
            O::Add | O::Sub | O::Mul | O::UDiv | O::SDiv | O::URem | O::SRem => {
                self.integer_binary(instruction)
            }
            O::Shl | O::LShr | O::AShr | O::And | O::Or | O::Xor => self.integer_binary(instruction),
            O::ICmp => self.integer_comparison(instruction),
            O::FAdd | O::FSub | O::FMul | O::FDiv | O::FRem => self.float_binary(instruction),
            O::FNeg => self.negation(instruction),
            O::FCmp => self.float_comparison(instruction),
            O::Trunc | O::ZExt | O::SExt | O::FpTrunc | O::FpExt | O::FpToUi | O::FpToSi => {
                self.cast(instruction)
            }
            O::UiToFp | O::SiToFp | O::PtrToInt | O::IntToPtr => self.cast(instruction),
            O::BitCast => self.bitcast(instruction),
            O::AddrSpaceCast => self.address_space_cast(instruction),
            O::Alloca => self.alloca(instruction),
            O::Load => self.load(instruction),
            O::Store => self.store(instruction),
            O::GetElementPtr if !instruction.ty().is_pointer() => self.element_addresses(instruction),
            O::GetElementPtr => self.element_pointer(instruction, self.operand(instruction, 0)?),
            O::Fence | O::CmpXchg | O::AtomicRmw => self.atomic(instruction),
            O::Call => self.call(instruction),
            O::Select => self.select(instruction),
            // `freezing` has seen to it that the operand is definite.
            O::Freeze => self.operand(instruction, 0),
            O::ExtractElement | O::InsertElement => self.access_lane(instruction),
            O::ShuffleVector if instruction.kind() == ValueKind::Instruction => self.shuffle(instruction),
            O::ExtractValue | O::InsertValue => self.access_member(instruction),
            _ => bail!("SPIR-V for OpenCL has no such operation"),
        }
    }

    fn select(&self, instruction: Value) -> Result<Val> {
        let (a, b) = (self.operand(instruction, 1)?, self.operand(instruction, 2)?);
        let ty = if a.ty == b.ty && a.origin == Origin::Computed { a.ty } else { self.type_of(instruction)? };
        Ok(self.w.select(self.operand(instruction, 0)?, self.w.coerce(a, ty)?, self.w.coerce(b, ty)?))
    }

    fn access_lane(&self, instruction: Value) -> Result<Val> {
        let (w, vector) = (self.w, self.operand(instruction, 0)?);
        let inserted = (instruction.opcode() == Opcode::InsertElement)
            .then(|| self.to_lane(instruction.operand(1)))
            .transpose()?;
        let index = instruction.operand(instruction.operand_count() - 1);
        let dynamic = || self.lane_index(instruction, index, vector.ty.lanes());
        Ok(match (index.bits(), inserted) {
            // LLVM gives poison.
            (Some(lane), _) if lane >= vector.ty.lanes().into() => w.zero(self.type_of(instruction)?),
            (Some(lane), Some(part)) => w.insert(vector, &[lane as u32], part),
            (Some(lane), None) => {
                self.out_of_lane(instruction.operand(0).ty(), w.lane(vector, lane as u32))?
            }
            (None, Some(part)) => w.with_dynamic_lane(vector, dynamic()?, part),
            (None, None) => {
                self.out_of_lane(instruction.operand(0).ty(), w.dynamic_lane(vector, dynamic()?))?
            }
        })
    }

    /// A lane that is not there is poison in LLVM, and undefined behaviour in SPIR-V.
    fn lane_index(&self, instruction: Value, index: Value, lanes: u32) -> Result<Val> {
        let (w, index, last) = (self.w, self.integer(index)?.unsigned(), u64::from(lanes - 1));
        let index =
            if last >> index.ty.width().min(32) == 0 { index } else { w.resize(Ty::INT, index, false) };
        Ok(match lanes.is_power_of_two() {
            _ if self.locals.borrow().fatal_poison.contains(&instruction) => index,
            true => w.binary_with(Op::BitwiseAnd, index, last),
            false => w.extended(OpenCl::u_min, index.ty, &[index, w.constant(index.ty, last)]),
        })
    }

    fn shuffle(&self, instruction: Value) -> Result<Val> {
        // The result must have a type.
        self.type_of(instruction)?;
        let any = if self.w.avoids_undefined { 0 } else { UNDEFINED_LANE };
        let picks: Vec<u32> = instruction.mask().into_iter().map(|pick| pick.unwrap_or(any)).collect();
        Ok(self.w.shuffle(self.operand(instruction, 0)?, self.operand(instruction, 1)?, &picks))
    }

    fn access_member(&self, instruction: Value) -> Result<Val> {
        let (whole, path) = (self.operand(instruction, 0)?, instruction.indices());
        let held =
            path.iter().try_fold(whole.ty, |ty, &index| ty.part(index)).context("there is no such member")?;
        if instruction.opcode() == Opcode::InsertValue {
            return Ok(self.w.insert(whole, &path, self.to_stored(instruction.operand(1), held)?));
        }
        let member = self.w.emit_around(Op::CompositeExtract, held, &[], &[whole], &path);
        self.unpacked(instruction.ty(), member)
    }

    /// The value as memory or an aggregate holds it.
    pub(super) fn to_stored(&self, value: Value, held: Ty) -> Result<Val> {
        if !self.types.lower(value.ty())?.is(Kind::Bool) {
            return self.value_as(value, held);
        }
        let condition = self.value(value)?;
        Ok(self.w.bool_to_number(stored(condition.ty), condition, 1))
    }

    /// Undoes [`to_stored`](Self::to_stored). In memory the spare bits of an odd width may hold anything.
    pub(super) fn unpacked(&self, ty: Type, held: Val) -> Result<Val> {
        match width_of(ty) {
            0 | 8 | 16 | 32 | 64 | 128 => Ok(held),
            ..64 => self.fit(ty, held, false),
            _ => self.join_halves(ty, [0, 1].map(|index| self.w.lane(held, index))),
        }
    }
}
