//! Integer dot products with narrow operands or results are spelled out.

use spvforge_plugin_api::prelude::*;

use super::Widener;
use super::integers::saturate;
use super::values::Extension;
use crate::support::code::Code;

pub fn handles(op: Op) -> bool {
    (Op::SDot..=Op::SUDotAccSat).contains(&op)
}

impl Widener<'_> {
    pub(super) fn dot_product(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Id {
        let is_signed = !matches!(inst.op, Op::UDot | Op::UDotAccSat);
        let signs = [is_signed, matches!(inst.op, Op::SDot | Op::SDotAccSat)];
        let width = code.numeric(inst.ty).map_or(32, |shape| shape.width);
        let sum_type = code.unsigned_type(width.max(32), 1);
        let [a, b] = [(inst.vector1(), signs[0]), (inst.vector2(), signs[1])].map(|(vector, is_signed)| {
            let vector = self.number(code, vector, Extension::of(is_signed));
            let lanes = match inst.packed_vector_format() {
                None => code.scatter(vector),
                _ => unpack_bytes(code, vector, is_signed),
            };
            lanes.into_iter().map(|lane| code.resize(lane, sum_type, is_signed)).collect::<Args>()
        });
        let mut sum = None;
        for (a, b) in a.into_iter().zip(b) {
            let product = code.binary(Op::IMul, a, b);
            sum = Some(code.join(Op::IAdd, sum, product));
        }
        let mut sum = sum.expect("a vector has lanes");
        if let Some(accumulator) = inst.get(Operand::Accumulator) {
            let accumulator = self.number(code, accumulator, Extension::of(is_signed));
            let accumulator = code.resize(accumulator, sum_type, is_signed);
            sum = saturating_add(code, sum, accumulator, is_signed, width);
        }
        let ty = self.numbers.map(code, inst.ty);
        let result = code.resize(sum, ty, is_signed);
        self.cut_to(code, inst.ty, result)
    }
}

fn unpack_bytes(code: &mut Code<'_>, packed: Id, is_signed: bool) -> Args {
    let word = code.as_word(packed, false);
    let byte = |index: u32| {
        let byte = code.field(word, index * 8, 8);
        if is_signed { code.extend_sign(byte, 8) } else { byte }
    };
    (0..4).map(byte).collect()
}

fn saturating_add(code: &mut Code<'_>, a: Id, b: Id, is_signed: bool, width: u32) -> Id {
    let sum = code.binary(Op::IAdd, a, b);
    if width < 32 {
        return saturate(code, sum, is_signed, width, is_signed);
    }
    if !is_signed {
        let (has_wrapped, greatest) = (code.compare(Op::ULessThan, sum, a), code.like(sum, u64::MAX));
        return code.select(has_wrapped, greatest, sum);
    }
    let (has_fallen, should_fall) = (code.compare(Op::SLessThan, sum, a), code.test(Op::SLessThan, b, 0_u32));
    let has_wrapped = code.binary(Op::LogicalNotEqual, has_fallen, should_fall);
    let (least, greatest) = (code.like(sum, 1 << (width - 1)), code.like(sum, (1 << (width - 1)) - 1));
    let limit = code.select(should_fall, least, greatest);
    code.select(has_wrapped, limit, sum)
}
