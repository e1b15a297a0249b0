//! Conversions between numbers, pointers and address spaces.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{Decoration, Op, StorageClass};

use super::Translator;
use super::integers::width_of;
use super::pointer_lanes::has_pointer_lanes;
use super::types::{packed_bytes, stored};
use crate::llvm::{Opcode, Type, TypeKind, Value};
use crate::spirv::{Origin, Ty, Val};

impl Translator<'_> {
    pub(super) fn cast(&self, instruction: Value) -> Result<Val> {
        let (w, source, opcode) = (self.w, instruction.operand(0), instruction.opcode());
        let (target, ty) = (instruction.ty(), self.type_of(instruction)?);
        match opcode {
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt => {
                self.resize(source, target, opcode == Opcode::SExt)
            }
            Opcode::FpTrunc | Opcode::FpExt => Ok(w.op(Op::FConvert, ty, &[self.value(source)?])),
            Opcode::UiToFp => Ok(w.op(Op::ConvertUToF, ty, &[self.integer(source)?.unsigned()])),
            Opcode::SiToFp => Ok(w.op(Op::ConvertSToF, ty, &[self.integer(source)?.signed()])),
            Opcode::FpToUi | Opcode::FpToSi => {
                ensure!(width_of(target) <= 64, "this is not translated above 64 bits");
                let op = if opcode == Opcode::FpToSi { Op::ConvertFToS } else { Op::ConvertFToU };
                let converted = w.op(op, stored(ty), &[self.value(source)?]);
                if self.frozen.contains(&instruction) {
                    w.decorate(converted.id, Decoration::SaturatedConversion, &[]);
                }
                self.fit(target, converted, false)
            }
            Opcode::PtrToInt => self.fit(target, self.address(source)?, false),
            _ if ty.is_handle() => self.null_handle(source, ty),
            _ => {
                let address = w.resize(ty.of(w.size_type()), self.integer(source)?.unsigned(), false);
                Ok(if has_pointer_lanes(target) { address } else { w.op(Op::ConvertUToPtr, ty, &[address]) })
            }
        }
    }

    /// clang's `CLK_NULL_EVENT` and `CLK_NULL_RESERVE_ID` have all bits set.
    fn null_handle(&self, number: Value, ty: Ty) -> Result<Val> {
        let is_null = ty.has_zero() && matches!(number.signed(), Some(0 | -1));
        ensure!(is_null, "{ty} cannot be made from a number");
        Ok(self.w.zero(ty))
    }

    fn resize(&self, source: Value, target: Type, is_signed: bool) -> Result<Val> {
        match (width_of(source.ty()), width_of(target)) {
            (65.., 65..) => self.join_halves(target, self.halves(source, is_signed)?),
            (65.., _) => self.fit(target, self.w.lane(self.value(source)?, 0), false),
            (1, width @ ..=64) => {
                let truth = if is_signed { u64::MAX >> (64 - width) } else { 1 };
                Ok(self.w.bool_to_number(self.types.lower(target)?, self.value(source)?, truth))
            }
            _ => self.fit(target, self.integer(source)?.extended(is_signed), is_signed),
        }
    }

    /// A pointer as a number, in the address space that LLVM says it is in.
    pub(super) fn address(&self, pointer: Value) -> Result<Val> {
        if has_pointer_lanes(pointer.ty()) {
            return self.value(pointer);
        }
        let storage = self.storage_of(pointer)?;
        let pointer = self.w.in_storage(self.value(pointer)?, storage)?;
        Ok(self.w.op(Op::ConvertPtrToU, self.w.size_type(), &[pointer]))
    }

    pub(super) fn storage_of(&self, pointer: Value) -> Result<StorageClass> {
        match pointer.ty().lane().kind() {
            TypeKind::Pointer { address_space, .. } => super::types::storage_class(address_space),
            _ => bail!("it is no pointer"),
        }
    }

    pub(super) fn address_space_cast(&self, instruction: Value) -> Result<Val> {
        if has_pointer_lanes(instruction.ty()) {
            return self.cast_address_spaces(instruction);
        }
        let (pointer, to) = (self.operand(instruction, 0)?, self.storage_of(instruction)?);
        // The uses that need a generic pointer will make one.
        if to == StorageClass::Generic { Ok(pointer) } else { self.in_address_space(pointer, to) }
    }

    pub(super) fn in_address_space(&self, pointer: Val, to: StorageClass) -> Result<Val> {
        let (from, pointee) = pointer.pointer_parts()?;
        match (from, to) {
            (_, StorageClass::Generic) => self.w.in_storage(pointer, to),
            _ if from == to => Ok(pointer),
            _ if matches!(pointer.origin, Origin::Null | Origin::Undefined) => self.w.in_storage(pointer, to),
            (StorageClass::UniformConstant, _) | (_, StorageClass::UniformConstant) => {
                bail!("constant memory shares no addresses with any other")
            }
            _ => {
                let generic = self.w.in_storage(pointer, StorageClass::Generic)?;
                Ok(self.w.op(Op::GenericCastToPtr, Ty::pointer(to, pointee), &[generic]))
            }
        }
    }

    pub(super) fn bitcast(&self, instruction: Value) -> Result<Val> {
        let (w, source) = (self.w, instruction.operand(0));
        let value = self.value(source)?;
        if instruction.ty().is_pointer() || source.ty() == instruction.ty() {
            return Ok(value);
        }
        let ty = self.types.lower(instruction.ty())?;
        if ty.is_handle() {
            return self.null_handle(source, ty);
        }
        ensure!(value.ty.number().is_some(), "{} has no bits", value.ty);
        // Above 64 bits an integer has two lanes.
        let lane_width = |llvm, ty: Ty| {
            Some(width_of(llvm)).filter(|width| (1..=64).contains(width)).unwrap_or(ty.width())
        };
        let (from, to) = (lane_width(source.ty(), value.ty), lane_width(instruction.ty(), ty));
        let is_irregular = |llvm, ty: Ty| ty.is_split() || packed_bytes(llvm).is_some();
        if is_irregular(source.ty(), value.ty) || is_irregular(instruction.ty(), ty) {
            return Ok(w.regroup(value, from, ty, to));
        }
        // Three lanes fill an odd width, which has room for a fourth.
        Ok(match (value.ty.lanes(), ty.lanes()) {
            (3, 3) => w.bitcast(ty, value),
            (3, _) => w.bitcast(ty, w.shuffle(value, w.zero(value.ty), &[0, 1, 2, 3])),
            (_, 3) => {
                let four = w.bitcast(ty.with_lanes(4), value);
                w.shuffle(four, four, &[0, 1, 2])
            }
            _ => w.bitcast(ty, value),
        })
    }
}
