//! Vectors of pointers, which SPIR-V lacks. Each is a vector of addresses.

use anyhow::{Context, Result};
use spvforge_plugin_api::grammar::Op;

use super::Translator;
use crate::llvm::{Type, Value};
use crate::spirv::{Ty, Val};

pub fn has_pointer_lanes(ty: Type) -> bool {
    !ty.is_pointer() && ty.lane().is_pointer()
}

impl Translator<'_> {
    /// A scalar as a vector holds it.
    pub(super) fn to_lane(&self, scalar: Value) -> Result<Val> {
        if scalar.ty().is_pointer() { self.address(scalar) } else { self.value(scalar) }
    }

    /// One of the lanes of the type `vector`, as LLVM takes it.
    pub(super) fn out_of_lane(&self, vector: Type, lane: Val) -> Result<Val> {
        match has_pointer_lanes(vector) {
            true => Ok(self.w.op(Op::ConvertUToPtr, self.types.lower(vector.lane())?, &[lane])),
            false => Ok(lane),
        }
    }

    pub(super) fn pointers_in(&self, vector: Value) -> Result<Vec<Val>> {
        let addresses = self.value(vector)?;
        (0..addresses.ty.lanes())
            .map(|index| self.out_of_lane(vector.ty(), self.w.lane(addresses, index)))
            .collect()
    }

    pub(super) fn cast_address_spaces(&self, instruction: Value) -> Result<Val> {
        let (w, to) = (self.w, self.storage_of(instruction)?);
        let cast =
            |pointer| Ok(w.op(Op::ConvertPtrToU, w.size_type(), &[self.in_address_space(pointer, to)?]));
        let lanes = self.pointers_in(instruction.operand(0))?.into_iter().map(cast);
        Ok(w.construct(self.type_of(instruction)?, &lanes.collect::<Result<Vec<_>>>()?))
    }

    /// A `getelementptr` whose base or some index is a vector.
    pub(super) fn element_addresses(&self, instruction: Value) -> Result<Val> {
        let (w, ty) = (self.w, self.type_of(instruction)?);
        let mut addresses = w.splat(self.to_lane(instruction.operand(0))?, ty.lanes());
        let mut held = Ty::array(self.types.in_memory(instruction.element_type())?, 0);
        for index in instruction.operands().skip(1) {
            let bytes = if let Ty::Struct(inner) = held {
                let member =
                    index.element(0).unwrap_or(index).bits().context("there is no such member")? as usize;
                held = inner.members[member];
                w.constant(ty, inner.offsets[member])
            } else {
                held = if let Ty::Array(element, _) = held { *element } else { held.scalar() };
                let index = self.integer(index)?.signed();
                let index = w.splat(w.resize(index.ty.of(w.size_type()), index, true), ty.lanes());
                w.binary_with(Op::IMul, index, w.size_of(held))
            };
            addresses = w.binary(Op::IAdd, addresses, bytes);
        }
        Ok(addresses)
    }
}
