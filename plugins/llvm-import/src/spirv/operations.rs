//! Shorthands for computing with numbers and composites.

use spvforge_plugin_api::grammar::Op;

use super::{Origin, Routine, Ty, Val, Writer};

impl Writer {
    /// Its result has the type of `a`.
    pub fn binary(&self, op: Op, a: Val, b: Val) -> Val {
        self.op(op, a.ty, &[a, b])
    }

    /// Like [`binary`](Self::binary), with a constant as the second operand.
    pub fn binary_with(&self, op: Op, a: Val, bits: u64) -> Val {
        self.binary(op, a, self.constant(a.ty, bits))
    }

    pub fn compare(&self, op: Op, a: Val, b: Val) -> Val {
        self.op(op, a.ty.of(Ty::BOOL), &[a, b])
    }

    pub fn compare_with(&self, op: Op, a: Val, bits: u64) -> Val {
        self.compare(op, a, self.constant(a.ty, bits))
    }

    pub fn is_nonzero(&self, value: Val) -> Val {
        self.compare_with(Op::INotEqual, value, 0)
    }

    /// A conversion, or the value itself if it has that type.
    pub fn convert(&self, op: Op, ty: Ty, value: Val) -> Val {
        if value.ty == ty { value } else { self.op(op, ty, &[value]) }
    }

    pub fn bitcast(&self, ty: Ty, value: Val) -> Val {
        if (ty.is_split() || value.ty.is_split()) && ty.lanes() != value.ty.lanes() {
            return self.regroup(value, value.ty.width(), ty, ty.width());
        }
        self.convert(Op::Bitcast, ty, value)
    }

    /// A `bfloat` as a float, which holds it exactly and rounds no sum, product or quotient of two in a way that shows.
    /// Anything else stays as it is.
    pub fn computable(&self, value: Val) -> Val {
        if value.ty.is_bfloat() { self.op(Op::FConvert, value.ty.of(Ty::float(32)), &[value]) } else { value }
    }

    pub fn resize(&self, ty: Ty, value: Val, is_signed: bool) -> Val {
        match (value.literal(), value.signed_literal()) {
            (_, Some(signed)) if is_signed => self.constant(ty, signed as u64),
            (Some(bits), _) => self.constant(ty, bits),
            _ => self.convert(if is_signed { Op::SConvert } else { Op::UConvert }, ty, value),
        }
    }

    /// `truth` where the condition holds, and zero elsewhere.
    pub fn bool_to_number(&self, ty: Ty, condition: Val, truth: u64) -> Val {
        match condition.literal() {
            Some(bit) => self.constant(ty, bit * truth),
            None => self.select(condition, self.constant(ty, truth), self.zero(ty)),
        }
    }

    /// Before SPIR-V 1.4 `OpSelect` takes only numbers and pointers, with a condition for each lane.
    pub fn select(&self, condition: Val, if_true: Val, if_false: Val) -> Val {
        match if_true.ty {
            ty @ (Ty::Number(_) | Ty::Pointer(..)) => {
                self.op(Op::Select, ty, &[self.splat(condition, ty.lanes()), if_true, if_false])
            }
            ty => self.call_routine(Routine::Choose(ty), &[condition, if_true, if_false]),
        }
    }

    /// A scalar in each lane. A vector stays as it is.
    pub fn splat(&self, value: Val, lanes: u32) -> Val {
        if lanes == 1 || value.ty.lanes() > 1 {
            return value;
        }
        let ty = value.ty.with_lanes(lanes);
        if let Origin::Literal(bits) = value.origin {
            return self.constant(ty, bits);
        }
        let first = self.insert(self.undefined(ty), &[0], value);
        self.shuffle(first, first, &vec![0; lanes as usize])
    }

    pub fn shuffle(&self, a: Val, b: Val, picks: &[u32]) -> Val {
        let (ty, count) = (a.ty.with_lanes(picks.len() as u32), a.ty.lanes());
        if ty.is_vector() && a.ty.is_vector() {
            return self.emit_around(Op::VectorShuffle, ty, &[], &[a, b], picks);
        }
        let pick = |&pick: &u32| self.lane(if pick < count { a } else { b }, pick % count);
        self.construct(ty, &picks.iter().map(pick).collect::<Vec<_>>())
    }

    /// Parts are inserted one by one: llvm-spirv 15, through which drivers read kernels, crashes on an
    /// `OpCompositeConstruct` of anything but constants.
    pub fn construct(&self, ty: Ty, parts: &[Val]) -> Val {
        parts
            .iter()
            .zip(0..)
            .fold(self.undefined(ty), |whole, (&part, index)| self.insert(whole, &[index], part))
    }

    /// A scalar is its own lane.
    pub fn insert(&self, whole: Val, path: &[u32], part: Val) -> Val {
        if whole.ty.number().is_some_and(|number| number.lanes == 1) {
            return part;
        }
        self.emit_around(Op::CompositeInsert, whole.ty, &[], &[part, whole], path)
    }

    /// A scalar is its own lane.
    pub fn lane(&self, vector: Val, index: u32) -> Val {
        match vector.ty.lanes() {
            1 => vector,
            _ => self.emit(Op::CompositeExtract, vector.ty.scalar(), &[vector.id, index]),
        }
    }

    /// Combines the lanes, from the first to the last.
    pub fn reduce(&self, vector: Val, combine: impl Fn(Val, Val) -> Val) -> Val {
        (1..vector.ty.lanes()).fold(self.lane(vector, 0), |sum, index| combine(sum, self.lane(vector, index)))
    }
}
