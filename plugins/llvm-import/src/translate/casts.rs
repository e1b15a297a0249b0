//! Conversions between numbers, pointers and address spaces.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{Decoration, Op, StorageClass};

use super::Translator;
use super::integers::width_of;
use super::types::stored;
use crate::llvm::{Opcode, Type, TypeKind, Value};
use crate::spirv::{Kind, Origin, Ty, Val};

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
            _ => {
                let address = w.resize(w.size_type(), self.integer(source)?.unsigned(), false);
                ensure!(!ty.is_handle(), "{ty} cannot be made from a number");
                Ok(w.op(Op::ConvertUToPtr, ty, &[address]))
            }
        }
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
        let storage = self.storage_of(pointer)?;
        let pointer = self.w.in_storage(self.value(pointer)?, storage)?;
        Ok(self.w.op(Op::ConvertPtrToU, self.w.size_type(), &[pointer]))
    }

    fn storage_of(&self, pointer: Value) -> Result<StorageClass> {
        match pointer.ty().kind() {
            TypeKind::Pointer { address_space, .. } => super::types::storage_class(address_space),
            _ => bail!("SPIR-V has no vectors of pointers"),
        }
    }

    pub(super) fn address_space_cast(&self, instruction: Value) -> Result<Val> {
        let (pointer, to) = (self.operand(instruction, 0)?, self.storage_of(instruction)?);
        let (from, pointee) = pointer.pointer_parts()?;
        match (from, to) {
            // The uses that need a generic pointer will make one.
            _ if from == to || to == StorageClass::Generic => Ok(pointer),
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
        let has_odd_lanes = |llvm: Type, ty: Ty| {
            matches!(llvm.kind(), TypeKind::Vector(..)) && ty.is(Kind::Int) && width_of(llvm) != ty.width()
        };
        let is_plain = |llvm, ty: Ty| ty.number().is_some() && !has_odd_lanes(llvm, ty);
        ensure!(
            is_plain(source.ty(), value.ty) && is_plain(instruction.ty(), ty),
            "its lanes have an odd width"
        );
        if value.ty.is(Kind::Bool) {
            return Ok(w.bitcast(ty, self.pack_bits(value)));
        }
        if ty.is(Kind::Bool) {
            return Ok(self.unpack_bits(value, ty));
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

    /// Bit `n` in lane `n`.
    fn lane_bits(&self, lanes: u32) -> Val {
        let scalar = Ty::int(lanes.max(8));
        let bits: Vec<Val> = (0..lanes).map(|lane| self.w.constant(scalar, 1 << lane)).collect();
        self.w.composite(scalar.with_lanes(lanes), &bits)
    }

    fn pack_bits(&self, conditions: Val) -> Val {
        let (w, bits) = (self.w, self.lane_bits(conditions.ty.lanes()));
        w.reduce(w.select(conditions, bits, w.zero(bits.ty)), |a, b| w.binary(Op::BitwiseOr, a, b))
    }

    fn unpack_bits(&self, packed: Val, ty: Ty) -> Val {
        let (w, bits) = (self.w, self.lane_bits(ty.lanes()));
        w.is_nonzero(w.binary(Op::BitwiseAnd, w.splat(w.bitcast(bits.ty.scalar(), packed), ty.lanes()), bits))
    }
}
