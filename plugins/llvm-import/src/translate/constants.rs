//! Operands, and the constants among them.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::integers::width_of;
use super::types::WIDE;
use super::{MAX_DEPTH, Translator, quoted};
use crate::llvm::{TypeKind, Value, ValueKind};
use crate::spirv::{MAX_WORDS, Ty, Val};

#[derive(Default)]
pub struct Known {
    /// An array of pointers may be wanted with several types.
    values: FxHashMap<(Value, Ty), Val>,
    depth: usize,
}

impl Translator<'_> {
    /// A pointer comes with whatever pointee, and storage class, it was made with.
    pub(super) fn value(&self, value: Value) -> Result<Val> {
        if let Some(&known) = self.locals.borrow().values.get(&value) {
            return Ok(known);
        }
        match value.kind() {
            ValueKind::Variable => {
                let variable = self.variables.borrow().get(&value).copied();
                variable.map_or_else(|| self.define_built_in(value), Ok)
            }
            // Drivers take instructions better than they take `OpSpecConstantOp`.
            ValueKind::Expression if !self.w.is_in_constant() => {
                if let Some(&known) = self.locals.borrow().expressions.get(&value) {
                    return Ok(known);
                }
                let result = self.nested(|| self.operation(value))?;
                self.locals.borrow_mut().expressions.insert(value, result);
                Ok(result)
            }
            ValueKind::Expression | ValueKind::Data | ValueKind::Undefined => {
                self.constant(value, self.types.lower(value.ty())?)
            }
            ValueKind::Alias => self.nested(|| self.operand(value, 0)),
            // A block's literal holds this address, but clang calls the function by its name.
            ValueKind::Function if value.name().contains("_block_invoke") => {
                Ok(self.w.zero(self.types.lower(value.ty())?))
            }
            ValueKind::Function => bail!("it takes the address of the function `{}`", value.name()),
            _ => bail!("SPIR-V has nothing for {}", quoted(value)),
        }
    }

    pub(super) fn value_as(&self, value: Value, ty: Ty) -> Result<Val> {
        match value.kind() {
            ValueKind::Data | ValueKind::Undefined if ty != Ty::Sampler || width_of(value.ty()) == 0 => {
                self.constant(value, ty)
            }
            _ => self.w.coerce(self.value(value)?, ty),
        }
    }

    pub(super) fn operand(&self, instruction: Value, index: u32) -> Result<Val> {
        self.value(instruction.operand(index))
    }

    /// The type that the value has where it meets others, as in a phi.
    pub(super) fn type_of(&self, value: Value) -> Result<Ty> {
        self.inference.value_type(value, value.ty())
    }

    fn nested(&self, work: impl FnOnce() -> Result<Val>) -> Result<Val> {
        ensure!(self.constants.borrow().depth < MAX_DEPTH, "a constant nests more than {MAX_DEPTH} deep");
        self.constants.borrow_mut().depth += 1;
        let result = work();
        self.constants.borrow_mut().depth -= 1;
        result
    }

    fn constant(&self, value: Value, ty: Ty) -> Result<Val> {
        if let Some(&known) = self.constants.borrow().values.get(&(value, ty)) {
            return Ok(known);
        }
        let result = self.w.in_constant(|| self.nested(|| self.new_constant(value, ty)))?;
        self.constants.borrow_mut().values.insert((value, ty), result);
        Ok(result)
    }

    fn new_constant(&self, value: Value, ty: Ty) -> Result<Val> {
        let w = self.w;
        match value.kind() {
            ValueKind::Expression => return self.operation(value),
            // The spare bits of an odd width must be zero.
            ValueKind::Undefined if ty.width() == 0 || self.is_exact(value, ty) => return Ok(w.undefined(ty)),
            ValueKind::Undefined => return Ok(w.zero(ty)),
            _ if value.is_zero() || matches!(ty, Ty::Array(..) | Ty::Struct(_)) && ty.part_count() == 0 => {
                return Ok(w.zero(ty));
            }
            _ => {}
        }
        if let Some(bits) = value.bits() {
            let half = |shift: u32| w.constant(ty.scalar(), (bits >> shift) as u64);
            return Ok(if ty == WIDE { w.composite(ty, &[half(0), half(64)]) } else { half(0) });
        }
        let is_vector = matches!(value.ty().kind(), TypeKind::Vector(..));
        let count = if is_vector { ty.lanes() } else { ty.part_count() };
        ensure!((count as usize) < MAX_WORDS - 2, "SPIR-V cannot hold a constant of {count} elements");
        let part = |index| {
            let ty = if is_vector { Some(ty.scalar()) } else { ty.part(index) };
            let (part, ty) = value.element(index).zip(ty).context("a constant lacks a part")?;
            match part.kind() {
                ValueKind::Undefined => Ok(w.zero(ty)),
                _ if is_vector => self.to_lane(part),
                _ => self.value_as(part, ty),
            }
        };
        ensure!(count > 0, "SPIR-V has nothing for {}", quoted(value));
        Ok(w.composite(ty, &(0..count).map(part).collect::<Result<Vec<_>>>()?))
    }

    /// Whether the number has just as many bits in SPIR-V as in LLVM.
    fn is_exact(&self, value: Value, ty: Ty) -> bool {
        !matches!(value.ty().lane().kind(), TypeKind::Integer(width) if width != ty.width())
    }
}
