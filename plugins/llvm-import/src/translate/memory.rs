//! Local variables, loads, stores and addresses.

use anyhow::{Context, Result, bail, ensure};
use smallvec::SmallVec;
use spvforge_plugin_api::grammar::{MemoryAccess, StorageClass};

use super::Translator;
use super::integers::width_of;
use super::types::packed_bytes;
use crate::llvm::{Opcode, TypeKind, Value};
use crate::spirv::{Origin, Ty, Val};

impl Translator<'_> {
    pub(super) fn alloca(&self, instruction: Value) -> Result<Val> {
        let count = instruction.operand(0).bits().and_then(|count| u32::try_from(count).ok());
        let count = count.filter(|_| self.locals.borrow().is_in_entry_block);
        let count =
            count.context("a private variable must have a constant size, and be in the entry block")?;
        ensure!(
            matches!(instruction.ty().kind(), TypeKind::Pointer { address_space: 0, .. }),
            "it is not in the private address space"
        );
        let element = self.inference.held_type(instruction, instruction.element_type())?;
        let held = if count == 1 { element } else { Ty::array(element, count) };
        let starts_as_zero = held.has_zero() && self.frozen.contains(&instruction);
        let variable = self.w.local_variable(held, starts_as_zero.then(|| self.w.zero(held)));
        self.align(variable, instruction.alignment().into());
        Ok(variable)
    }

    /// The type that `value` has in memory. A pointer keeps that of the place, which saves a cast of the address.
    fn type_in_place(&self, value: Value, place: Val) -> Result<Ty> {
        let ty = self.types.in_memory(value.ty())?;
        if !value.ty().is_pointer() {
            return Ok(ty);
        }
        let inferred = self.type_of(value)?;
        Ok(match place.pointer_parts()?.1.leading_parts().last() {
            Some(held)
                if held.is_handle() || held.storage().is_some_and(|one| Some(one) == inferred.storage()) =>
            {
                held
            }
            _ => inferred,
        })
    }

    /// The memory operands of a load or a store.
    fn access(&self, instruction: Value, held: Ty) -> SmallVec<[u32; 2]> {
        let mut words = self.w.access(held, instruction.alignment(), instruction.is_volatile());
        if self.llvm.attachment(instruction, "nontemporal").is_some() {
            words.resize(words.len().max(1), 0);
            words[0] |= MemoryAccess::Nontemporal.0;
        }
        words
    }

    /// How many bytes an integer takes, if that is fewer than its container has.
    fn odd_size(&self, value: Value, held: Ty) -> Option<u32> {
        let bytes = width_of(value.ty()).div_ceil(8);
        (bytes != 0 && !bytes.is_power_of_two() && held.number().is_some()).then_some(bytes)
    }

    /// The places of the first `count` bytes.
    fn bytes_at(&self, pointer: Val, count: u32) -> Result<Vec<Val>> {
        let first = self.w.cast_pointer(pointer, Ty::BYTE)?;
        (0..count).map(|index| self.w.offset(first, index.into(), true)).collect()
    }

    pub(super) fn load(&self, instruction: Value) -> Result<Val> {
        if instruction.is_atomic() {
            return self.atomic(instruction);
        }
        let (w, pointer, is_volatile) = (self.w, self.operand(instruction, 0)?, instruction.is_volatile());
        let held = self.type_in_place(instruction, pointer)?;
        let is_whole = pointer.origin == Origin::Variable && pointer.ty.pointee() == Some(held);
        let pointer = if is_whole { pointer } else { self.readable(instruction.operand(0))? };
        if packed_bytes(instruction.ty()).is_some() {
            let bytes = w.load(held, pointer, &self.access(instruction, held))?;
            return Ok(w.regroup(bytes, 8, self.type_of(instruction)?, width_of(instruction.ty())));
        }
        let loaded = match self.odd_size(instruction, held) {
            None => w.load(held, pointer, &self.access(instruction, held))?,
            Some(count) => {
                let mut bytes = w.zero(Ty::BYTE.with_lanes(count.next_power_of_two()));
                for (place, index) in self.bytes_at(pointer, count)?.into_iter().zip(0..) {
                    bytes = w.insert(
                        bytes,
                        &[index],
                        w.load(Ty::BYTE, place, &w.access(Ty::BYTE, 1, is_volatile))?,
                    );
                }
                w.bitcast(held, bytes)
            }
        };
        self.unpacked(instruction.ty(), loaded)
    }

    pub(super) fn store(&self, instruction: Value) -> Result<Val> {
        if instruction.is_atomic() {
            return self.atomic(instruction);
        }
        let (w, pointer, is_volatile) = (self.w, self.operand(instruction, 1)?, instruction.is_volatile());
        let held = self.type_in_place(instruction.operand(0), pointer)?;
        let stored = instruction.operand(0);
        if packed_bytes(stored.ty()).is_some() {
            let bytes = w.regroup(self.value(stored)?, width_of(stored.ty()), held, 8);
            return w.store(pointer, bytes, &self.access(instruction, held));
        }
        let value = self.to_stored(stored, held)?;
        let Some(count) = self.odd_size(instruction.operand(0), held) else {
            return w.store(pointer, value, &self.access(instruction, held));
        };
        let bytes = w.bitcast(Ty::BYTE.with_lanes(count.next_power_of_two()), value);
        for (place, index) in self.bytes_at(pointer, count)?.into_iter().zip(0..) {
            w.store(place, w.lane(bytes, index), &w.access(Ty::BYTE, 1, is_volatile))?;
        }
        Ok(Val::VOID)
    }

    pub(super) fn element_pointer(&self, instruction: Value, base: Val) -> Result<Val> {
        let (w, is_in_bounds) = (self.w, instruction.is_in_bounds());
        let indices =
            instruction.operands().skip(1).map(|index| self.index(index)).collect::<Result<Vec<_>>>()?;
        let Some((&first, rest)) = indices.split_first() else { return Ok(base) };
        let mut ty = self.inference.held_type(instruction.operand(0), instruction.element_type())?;
        if let Some(bytes) = first.signed_literal().filter(|_| ty == Ty::BYTE) {
            return w.offset(base, bytes, is_in_bounds);
        }
        // An index that leaves a whole variable reaches nothing.
        let mut is_whole_variable = instruction.operand(0).opcode() == Opcode::Alloca
            && base.ty.pointee() == Some(ty)
            && first.literal() == Some(0);
        // A step over bytes is meant to leave the first of them.
        let mut base = if ty == Ty::BYTE { w.cast_pointer(base, ty)? } else { w.repoint(base, ty)? };
        let (mut element, mut path) = (first, Vec::new());
        let may_be_private =
            matches!(base.ty.storage(), Some(StorageClass::Function | StorageClass::Generic));
        for &index in rest {
            let literal = index.signed_literal().map(|index| u32::try_from(index).unwrap_or(u32::MAX));
            let part = match ty {
                Ty::Array(element, _) => *element,
                Ty::Struct(_) => {
                    literal.and_then(|index| ty.part(index)).context("there is no such member")?
                }
                _ if ty.lanes() > 1 => ty.scalar(),
                _ => bail!("{ty} has no parts"),
            };
            // LLVM lets an index leave its array, and merges steps into indices on that ground. In SPIR-V only
            // a step may, and private variables are split on that understanding.
            let stays_inside = match literal {
                Some(index) => index < ty.part_count(),
                None => ty.part_count() > 0 && (is_whole_variable || !may_be_private),
            };
            if stays_inside {
                path.push(index);
            } else {
                base =
                    w.repoint(w.chain(base, element, &std::mem::take(&mut path), ty, is_in_bounds)?, part)?;
                element = index;
            }
            (ty, is_whole_variable) = (part, false);
        }
        w.chain(base, element, &path, ty, is_in_bounds)
    }

    /// LLVM likes constants of 64 bits, for which a 32-bit device may lack the type.
    fn index(&self, index: Value) -> Result<Val> {
        if let Some(literal) = index.signed() {
            return Ok(self.w.index(literal));
        }
        let index = self.integer(index)?.signed();
        Ok(if index.ty.width() < 32 { self.w.resize(Ty::INT, index, true) } else { index })
    }
}
