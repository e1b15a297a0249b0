//! Conversions from and to narrow types.

use spvforge_plugin_api::prelude::*;

use super::Widener;
use super::integers::saturate;
use super::values::{Extension, confine};
use crate::support::code::Code;

/// Those that keep a number's value. The others depend on its bits, which widening moves.
pub fn handles(op: Op) -> bool {
    (Op::ConvertFToU..=Op::FConvert).contains(&op)
        || matches!(op, Op::SatConvertSToU | Op::SatConvertUToS | Op::ConvertPtrToU | Op::ConvertUToPtr)
}

impl Widener<'_> {
    pub(super) fn conversion(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Id {
        let mode = code.decoration_value(inst.id, Decoration::FPRoundingMode).map(FPRoundingMode);
        let saturates = code.has_decoration(inst.id, Decoration::SaturatedConversion);
        let result = self.narrow_shape(code, inst.id);
        match (inst.op, result) {
            (Op::UConvert | Op::SConvert | Op::SatConvertSToU | Op::SatConvertUToS, _) => self
                .between_integers(
                    code,
                    inst,
                    saturates || matches!(inst.op, Op::SatConvertSToU | Op::SatConvertUToS),
                ),
            (Op::FConvert, _) => {
                let value = self.number(code, inst.operand(), Extension::Zero);
                match result {
                    Some(_) => self.round(code, value, mode),
                    None if code.ty(value) == inst.ty => value,
                    None => code.convert(Op::FConvert, inst.ty, value),
                }
            }
            // A float holds every integer that a half does not overflow on.
            (Op::ConvertSToF | Op::ConvertUToF, Some(_)) => {
                let float = self.compute_wide(code, inst, Extension::of(inst.op == Op::ConvertSToF));
                self.round(code, float, mode)
            }
            (Op::ConvertFToS | Op::ConvertFToU, Some(shape)) if saturates => {
                let (wide, is_signed) =
                    (self.compute_wide(code, inst, Extension::Zero), inst.op == Op::ConvertFToS);
                let held = saturate(code, wide, is_signed, shape.width, is_signed);
                code.mask(held, shape.width)
            }
            _ => self.compute(code, inst, Extension::of(inst.op == Op::ConvertSToF)),
        }
    }

    fn between_integers(&mut self, code: &mut Code<'_>, inst: &OwnedInst, saturates: bool) -> Id {
        let is_signed = matches!(inst.op, Op::SConvert | Op::SatConvertSToU);
        let [from, to] = [self.type_of(code, inst.operand()), inst.ty]
            .map(|ty| code.numeric(ty).map_or(32, |shape| shape.width));
        let extension = Extension::of(is_signed && (from < to || saturates));
        let mut value = self.number(code, inst.operand(), extension);
        if !is_signed && from < to && self.narrow_types.contains(inst.operand()) {
            value = confine(code, value, from);
        }
        if saturates {
            if code.shape(value).width < 32 {
                value = code.as_word(value, is_signed);
            }
            value =
                saturate(code, value, is_signed, to, matches!(inst.op, Op::SConvert | Op::SatConvertUToS));
        }
        let ty = self.numbers.map(code, inst.ty);
        let resized = code.resize(value, ty, is_signed);
        if !is_signed && from < to { resized } else { self.cut_to(code, inst.ty, resized) }
    }
}
