//! Halves compute as floats, and are rounded after each operation. A float has more than twice a half's
//! precision, so sums, products, quotients and roots come out as if they had been rounded once.

use spvforge_plugin_api::grammar::FPFastMathMode;
use spvforge_plugin_api::prelude::*;

use super::Widener;
use super::values::{Extension, emit_like};
use crate::support::code::Code;
use crate::support::half::{self, INFINITY, SIGN};

impl Widener<'_> {
    /// The float or floats that these bits stand for.
    pub(super) fn float_of(&mut self, code: &mut Code<'_>, bits: Id) -> Id {
        if let Some(&float) = self.notes.floats.get(bits) {
            return float;
        }
        let lanes = code.shape(bits).lanes;
        let is_ordinary = |lane: &Scalar| Scalar::new(Kind::Float, 16, lane.bits).float().is_finite();
        let float = if let Some(constant) = code.lanes(bits).filter(|lanes| lanes.iter().all(is_ordinary)) {
            let widen =
                |lane: &Scalar| Scalar::from_float(32, Scalar::new(Kind::Float, 16, lane.bits).float()).bits;
            let ty = code.floats_type(lanes);
            code.constant(ty, &constant.iter().map(widen).collect::<Vec<_>>())
        } else if self.controls.is_exact {
            half::to_float(code, bits)
        } else if lanes == 1 {
            let (word, lane) = holder(code, bits);
            let pair = unpack(code, word);
            code.extract(pair, &[lane])
        } else {
            let pairs: Args =
                self.words_of(code, bits, 16).into_iter().map(|word| unpack(code, word)).collect();
            let ty = code.floats_type(lanes);
            match pairs[..] {
                [pair] => pair,
                [low, high] => {
                    code.emit(Op::VectorShuffle, ty, &[low, high], &[0, 1, 2, 3][..lanes as usize])
                }
                _ => {
                    let mut parts = pairs.clone();
                    if let Some(last) = parts.last_mut().filter(|_| lanes % 2 == 1) {
                        *last = code.extract(*last, &[0]);
                    }
                    code.emit(Op::CompositeConstruct, ty, &parts, &[])
                }
            }
        };
        self.notes.floats.insert(bits, float);
        float
    }

    /// The bits of the halves for these floats or doubles. `mode` is what the instruction asks for.
    pub(super) fn round(&mut self, code: &mut Code<'_>, value: Id, mode: Option<FPRoundingMode>) -> Id {
        let shape = code.shape(value);
        if self.controls.is_exact || mode.is_some() || shape.width == 64 {
            let bits = half::from_float(code, value, mode.unwrap_or(self.controls.rounding));
            return if self.controls.flushes { flush(code, bits) } else { bits };
        }
        let (pair_type, word) = (code.floats_type(2), code.word_type(1));
        let pack = |first| {
            let pair = match shape.lanes - first {
                1 => {
                    let (last, zero) = (code.lane(value, first), code.zero(shape.scalar));
                    code.gather(&[last, zero])
                }
                _ if shape.lanes == 2 => value,
                _ => code.emit(Op::VectorShuffle, pair_type, &[value, value], &[first, first + 1]),
            };
            code.call_math(Math::PackHalf2x16, word, &[pair]).expect("GLSL packs halves")
        };
        let words: Args = (0..shape.lanes).step_by(2).map(pack).collect();
        if shape.lanes == 1 {
            words[0]
        } else {
            self.lanes_from_words(code, &words, &Numeric { width: 16, ..shape })
        }
    }

    /// `None` if it is no operation on halves.
    pub(super) fn half_operation(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Option<Id> {
        let is_half = |&value: &Id| {
            let ty = self.narrow_types.get(value).copied().unwrap_or_default();
            let column = if code.op(ty) == Op::TypeMatrix { code.inst(ty).column_type() } else { ty };
            code.numeric(column).is_some_and(|shape| shape.kind == Kind::Float)
        };
        let is_arithmetic = match inst.op.class() {
            OpClass::Arithmetic
            | OpClass::RelationalAndLogical
            | OpClass::Derivative
            | OpClass::NonUniform => true,
            // The class also has block accesses and products of matrices, which depend on the width.
            OpClass::Group => matches!(
                inst.op,
                Op::GroupFAdd
                    | Op::GroupFMulKHR
                    | Op::GroupFMin
                    | Op::GroupFMax
                    | Op::GroupFAddNonUniformAMD
                    | Op::GroupFMinNonUniformAMD
                    | Op::GroupFMaxNonUniformAMD
                    | Op::SubgroupAllEqualKHR
                    | Op::SubgroupShuffleINTEL
                    | Op::SubgroupShuffleDownINTEL
                    | Op::SubgroupShuffleUpINTEL
                    | Op::SubgroupShuffleXorINTEL
            ),
            _ => false,
        };
        if !inst.args.iter().any(is_half) || !is_arithmetic && inst.op != Op::Transpose {
            return None;
        }
        Some(match inst.op {
            Op::FNegate => {
                let bits = self.bits_of(code, inst.only_operand());
                code.with(Op::BitwiseXor, bits, SIGN)
            }
            Op::IsNormal => {
                let bits = self.bits_of(code, inst.only_operand());
                let exponent = code.and(bits, INFINITY);
                let below = code.with(Op::ISub, exponent, 1_u32);
                code.test(Op::ULessThan, below, INFINITY - 1)
            }
            Op::FAdd | Op::FSub => {
                let [a, b] = inst.operands().map(|arg| self.number(code, arg, Extension::Zero));
                self.add(code, inst, inst.op, a, b)
            }
            Op::FmaKHR => self.fused_multiply_add(code, inst, inst.operands()),
            Op::Dot if code.is_shader() => {
                let [a, b] = inst.operands().map(|arg| self.number(code, arg, Extension::Zero));
                let products = self.multiply(code, inst, a, b);
                let products = code.scatter(products);
                let (mut sum, mut bits) = (products[0], Id::NONE);
                for &product in &products[1..] {
                    if !bits.is_none() {
                        sum = self.float_of(code, bits);
                    }
                    bits = self.add(code, inst, Op::FAdd, sum, product);
                }
                bits
            }
            _ => self.compute(code, inst, Extension::Zero),
        })
    }

    /// The floats for the rounded product of two others.
    pub(super) fn multiply(&mut self, code: &mut Code<'_>, model: &OwnedInst, a: Id, b: Id) -> Id {
        let ty = code.ty(a);
        let product = emit_like(code, model, Op::FMul, ty, &[a, b], &[]);
        let bits = self.round(code, product, None);
        self.float_of(code, bits)
    }

    /// The bits of the sum or difference of two floats.
    pub(super) fn add(&mut self, code: &mut Code<'_>, model: &OwnedInst, op: Op, a: Id, b: Id) -> Id {
        let ty = code.ty(a);
        let sum = match self.controls.rounding {
            FPRoundingMode::RTE => emit_like(code, model, op, ty, &[a, b], &[]),
            // Rounding to nearest first could step over a half.
            _ => {
                let b = if op == Op::FSub { code.unary(Op::FNegate, b) } else { b };
                sum_to_odd(code, a, b)
            }
        };
        self.round(code, sum, None)
    }

    pub(super) fn fused_multiply_add(
        &mut self,
        code: &mut Code<'_>,
        model: &OwnedInst,
        operands: [Id; 3],
    ) -> Id {
        let [a, b, c] = operands.map(|arg| self.number(code, arg, Extension::Zero));
        let ty = code.ty(a);
        // A float holds the product of two halves exactly.
        let product = emit_like(code, model, Op::FMul, ty, &[a, b], &[]);
        let sum = sum_to_odd(code, product, c);
        self.round(code, sum, None)
    }
}

/// A sum that a second rounding cannot tell from the exact one. Knuth's two-sum finds what was lost.
fn sum_to_odd(code: &mut Code<'_>, a: Id, b: Id) -> Id {
    let (is_shader, has_modes) = (code.is_shader(), code.has_capability(Capability::FloatControls2));
    let mut exactly = |op, x, y| {
        let result = code.binary(op, x, y);
        match () {
            () if code.is_global(result) => {}
            () if has_modes => code.decorate(result, Decoration::FPFastMathMode, &[FPFastMathMode::None.0]),
            () if is_shader => code.decorate(result, Decoration::NoContraction, &[]),
            () => {}
        }
        result
    };
    let sum = exactly(Op::FAdd, a, b);
    let b_part = exactly(Op::FSub, sum, a);
    let a_part = exactly(Op::FSub, sum, b_part);
    let lost = [exactly(Op::FSub, a, a_part), exactly(Op::FSub, b, b_part)];
    let lost = exactly(Op::FAdd, lost[0], lost[1]);
    let [is_above, is_below] = [Op::FOrdGreaterThan, Op::FOrdLessThan].map(|op| code.test(op, lost, 0_u32));
    let (bits, ty) = (half::round_to_odd(code, sum, is_above, is_below), code.ty(sum));
    code.bitcast(ty, bits)
}

fn flush(code: &mut Code<'_>, bits: Id) -> Id {
    let (exponent, sign) = (code.and(bits, INFINITY), code.and(bits, SIGN));
    let is_subnormal = code.test(Op::IEqual, exponent, 0_u32);
    code.select(is_subnormal, sign, bits)
}

fn unpack(code: &mut Code<'_>, word: Id) -> Id {
    let pair = code.floats_type(2);
    code.call_math(Math::UnpackHalf2x16, pair, &[word]).expect("GLSL unpacks halves")
}

/// The word that a scalar's bits were taken from, and which half of it they are.
fn holder(code: &Code<'_>, bits: Id) -> (Id, u32) {
    let inst = code.inst(bits);
    match (inst.op, inst.args) {
        (Op::BitwiseAnd, &[word, mask]) if code.index(mask) == Some(0xffff) && code.ty(word) == inst.ty => {
            (word, 0)
        }
        (Op::ShiftRightLogical, &[word, count])
            if code.index(count) == Some(16) && code.ty(word) == inst.ty =>
        {
            (word, 1)
        }
        _ => (bits, 0),
    }
}
