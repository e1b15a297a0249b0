//! Integer code, with the identities applied that address and field arithmetic keeps meeting.

use std::ops::{Deref, DerefMut};

use spvforge_plugin_api::prelude::*;

use crate::family::Family;

pub const BIT_INSTRUCTIONS: &str = "SPV_KHR_bit_instructions";

/// What the instructions that are made may be.
#[derive(Clone, Copy, Default)]
pub struct Style {
    bit_fields: bool,
    /// Whether an address is two words, for want of 64-bit integers.
    pub splits_addresses: bool,
    /// The [`holds`](super::types::holds) bits of the types that will be widened.
    pub widened: u8,
}

impl Style {
    pub fn new(module: &Module, family: &Family) -> Self {
        let is_allowed = module.is_shader()
            || module.has_capability(Capability::BitInstructions)
            || module.allows_extension(BIT_INSTRUCTIONS);
        let splits_addresses =
            module.is_shader() && !(family.has_int64 && module.has_capability(Capability::Int64));
        Self { splits_addresses, bit_fields: family.has_bit_fields && is_allowed, widened: family.widened }
    }

    pub fn before(self, module: &mut Module, inst: Id) -> Code<'_> {
        self.at(module, At::Before(inst), inst)
    }

    /// Addresses and bit patterns need full precision, so no decoration of `origin` is handed on.
    pub fn at(self, module: &mut Module, at: At, origin: Id) -> Code<'_> {
        Code { builder: module.builder(at, origin).with_decorations(0), style: self }
    }

    /// Where a function's code begins.
    pub fn at_start(self, module: &mut Module, function: Id) -> Code<'_> {
        let at = module.after_head(module.entry_block(function));
        self.at(module, at, Id::NONE)
    }
}

/// A word is a 32-bit unsigned integer. What takes one takes a vector of them too.
pub struct Code<'m> {
    builder: Builder<'m>,
    pub style: Style,
}

impl<'m> Deref for Code<'m> {
    type Target = Builder<'m>;

    fn deref(&self) -> &Builder<'m> {
        &self.builder
    }
}

impl DerefMut for Code<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

pub fn low_mask(bits: u32) -> u32 {
    u32::MAX.checked_shr(32 - bits).unwrap_or(0)
}

impl Code<'_> {
    /// # Panics
    /// If the value is no scalar or vector.
    pub fn shape(&self, value: Id) -> Numeric {
        self.type_of(value).numeric().expect("the operand is a scalar or a vector")
    }

    pub fn unsigned_type(&mut self, width: u32, lanes: u32) -> Id {
        let scalar = self.int_type(width, false);
        self.vector_type(scalar, lanes)
    }

    pub fn word_type(&mut self, lanes: u32) -> Id {
        self.unsigned_type(32, lanes)
    }

    pub fn floats_type(&mut self, lanes: u32) -> Id {
        let scalar = self.float_type(32);
        self.vector_type(scalar, lanes)
    }

    /// The constant of `value`'s type with these bits in every lane.
    pub fn like(&mut self, value: Id, bits: u64) -> Id {
        let ty = self.ty(value);
        self.constant(ty, &[bits])
    }

    pub fn convert(&mut self, op: Op, ty: Id, value: Id) -> Id {
        self.emit(op, ty, &[value], &[])
    }

    /// `value op constant`.
    pub fn with(&mut self, op: Op, value: Id, constant: impl Into<u64>) -> Id {
        let constant = constant.into();
        let neutral = match op {
            Op::IMul => Some(1),
            Op::BitwiseAnd | Op::UDiv => None,
            _ => Some(0),
        };
        if neutral == Some(constant) {
            return value;
        }
        let constant = self.like(value, constant);
        self.binary(op, value, constant)
    }

    /// Compares with a constant.
    pub fn test(&mut self, op: Op, value: Id, constant: impl Into<u64>) -> Id {
        let constant = self.like(value, constant.into());
        self.compare(op, value, constant)
    }

    pub fn shl(&mut self, value: Id, count: u32) -> Id {
        self.with(Op::ShiftLeftLogical, value, count)
    }

    pub fn shr(&mut self, value: Id, count: u32) -> Id {
        self.with(Op::ShiftRightLogical, value, count)
    }

    pub fn and(&mut self, value: Id, mask: u32) -> Id {
        self.with(Op::BitwiseAnd, value, mask)
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.binary(Op::BitwiseOr, a, b)
    }

    /// `so_far op value`, where none stands for the neutral element.
    pub fn join(&mut self, op: Op, so_far: Option<Id>, value: Id) -> Id {
        so_far.map_or(value, |so_far| self.binary(op, so_far, value))
    }

    pub fn scale(&mut self, value: Id, factor: u64) -> Id {
        match factor.is_power_of_two() && factor.ilog2() < self.shape(value).width {
            true => self.shl(value, factor.ilog2()),
            false => self.with(Op::IMul, value, factor),
        }
    }

    pub fn as_word(&mut self, integer: Id, extends_sign: bool) -> Id {
        let lanes = self.shape(integer).lanes;
        let word = self.word_type(lanes);
        self.resize(integer, word, extends_sign)
    }

    /// A vector of these scalars, or the only one.
    pub fn gather(&mut self, lanes: &[Id]) -> Id {
        let scalar = self.ty(lanes[0]);
        let ty = self.vector_type(scalar, lanes.len() as u32);
        if let [only] = *lanes { only } else { self.construct(ty, lanes) }
    }

    /// A lane of a vector, or the scalar itself.
    pub fn lane(&mut self, value: Id, index: u32) -> Id {
        let (inst, lanes) = (self.inst(value), self.shape(value).lanes);
        match inst.op {
            _ if lanes == 1 => value,
            Op::CompositeConstruct if inst.args.len() == lanes as usize => inst.args[index as usize],
            _ => self.extract(value, &[index]),
        }
    }

    pub fn scatter(&mut self, value: Id) -> Args {
        (0..self.shape(value).lanes).map(|index| self.lane(value, index)).collect()
    }

    fn constant_word(&self, id: Id) -> Option<u32> {
        self.uniform_lane(id).map(|lane| lane.bits as u32)
    }

    /// How many low bits of a word may be set, as far as its own instruction shows.
    fn significant_bits(&self, word: Id) -> u32 {
        let inst = self.inst(word);
        let bits = match (inst.op, inst.args) {
            (Op::BitFieldUExtract, &[_, _, count]) => self.constant_word(count),
            (Op::BitwiseAnd, &[_, mask]) => self.constant_word(mask).map(|mask| 32 - mask.leading_zeros()),
            (Op::ShiftRightLogical, &[_, count]) => self.constant_word(count).map(|count| 32 - count.min(32)),
            _ => None,
        };
        bits.unwrap_or(32)
    }

    /// The low `bits` of a word.
    pub fn mask(&mut self, word: Id, bits: u32) -> Id {
        if self.significant_bits(word) <= bits { word } else { self.and(word, low_mask(bits)) }
    }

    /// The `bits` of a word from bit `start` on.
    pub fn field(&mut self, word: Id, start: u32, bits: u32) -> Id {
        if start == 0 || start + bits == 32 || !self.style.bit_fields {
            let shifted = self.shr(word, start);
            return self.mask(shifted, bits);
        }
        let start = self.uint(start);
        self.field_at(word, start, bits)
    }

    /// The same of a scalar, from a bit that is known at run time.
    pub fn field_at(&mut self, word: Id, start: Id, bits: u32) -> Id {
        if self.style.bit_fields {
            return self.bit_field(Op::BitFieldUExtract, word, start, bits);
        }
        let shifted = self.binary(Op::ShiftRightLogical, word, start);
        self.mask(shifted, bits)
    }

    fn bit_field(&mut self, op: Op, word: Id, start: Id, bits: u32) -> Id {
        let (ty, count) = (self.ty(word), self.uint(bits));
        self.emit(op, ty, &[word, start, count], &[])
    }

    /// Reads the low `bits` of a word as signed. A field that was just extracted is extracted anew.
    pub fn extend_sign(&mut self, word: Id, bits: u32) -> Id {
        let inst = self.inst(word).to_owned();
        let is = |constant: Id, value: u32| self.constant_word(constant) == Some(value);
        let is_word = |source: Id| self.ty(source) == inst.ty;
        let source = match (inst.op, &inst.args[..]) {
            (Op::BitFieldUExtract, &[source, start, count]) if is(count, bits) => {
                return self.bit_field(Op::BitFieldSExtract, source, start, bits);
            }
            (Op::ShiftRightLogical, &[source, count]) if is(count, 32 - bits) && is_word(source) => {
                return self.binary(Op::ShiftRightArithmetic, source, count);
            }
            (Op::BitwiseAnd, &[source, mask]) if is(mask, low_mask(bits)) && is_word(source) => source,
            _ => word,
        };
        if self.style.bit_fields {
            let start = self.uint(0);
            return self.bit_field(Op::BitFieldSExtract, source, start, bits);
        }
        let raised = self.shl(source, 32 - bits);
        self.with(Op::ShiftRightArithmetic, raised, 32 - bits)
    }

    pub fn address_type(&mut self, pointer_bytes: u32) -> Id {
        if self.style.splits_addresses { self.word_type(2) } else { self.unsigned_type(pointer_bytes * 8, 1) }
    }

    /// A physical pointer as a number.
    pub fn address_of(&mut self, pointer: Id, pointer_bytes: u32) -> Id {
        let ty = self.address_type(pointer_bytes);
        self.convert(if self.style.splits_addresses { Op::Bitcast } else { Op::ConvertPtrToU }, ty, pointer)
    }

    /// The reverse of [`address_of`](Self::address_of).
    pub fn pointer_at(&mut self, pointer_type: Id, address: Id) -> Id {
        let op = if self.shape(address).lanes == 2 { Op::Bitcast } else { Op::ConvertUToPtr };
        self.convert(op, pointer_type, address)
    }
}
