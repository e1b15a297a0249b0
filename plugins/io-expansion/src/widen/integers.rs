//! Narrow integers: sign-extend what is read as signed, and mask what may carry out.

use spvforge_plugin_api::prelude::*;

use super::Widener;
use super::values::Extension;
use crate::support::code::{Code, low_mask};

/// Holds a 32- or 64-bit integer to the range of one of this width.
pub fn saturate(code: &mut Code<'_>, mut value: Id, is_signed: bool, width: u32, to_signed: bool) -> Id {
    let is_narrower = width < code.shape(value).width;
    if is_signed && (is_narrower || !to_signed) {
        let least = code.like(value, if to_signed { u64::MAX << (width - 1) } else { 0 });
        value = code.smax(value, least);
    }
    if is_narrower {
        let greatest = code.like(value, low_mask(width - u32::from(to_signed)).into());
        value = if is_signed { code.smin(value, greatest) } else { code.umin(value, greatest) };
    }
    value
}

impl Widener<'_> {
    /// `None` for an instruction that is not known here.
    pub(super) fn integer_operation(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Option<Id> {
        let width = inst.args.iter().find_map(|&arg| self.narrow_shape(code, arg))?.width;
        Some(match inst.op {
            Op::SNegate
            | Op::Not
            | Op::IAdd
            | Op::ISub
            | Op::IMul
            | Op::ShiftLeftLogical
            | Op::BitFieldInsert
            | Op::BitFieldSExtract
            | Op::BitFieldUExtract
            | Op::GroupIAdd
            | Op::GroupIMulKHR
            | Op::GroupUMin
            | Op::GroupUMax
            | Op::GroupBitwiseAndKHR
            | Op::GroupBitwiseOrKHR
            | Op::GroupBitwiseXorKHR
            | Op::GroupNonUniformAllEqual
            | Op::GroupNonUniformIAdd
            | Op::GroupNonUniformIMul
            | Op::GroupNonUniformUMin
            | Op::GroupNonUniformUMax
            | Op::GroupNonUniformBitwiseAnd
            | Op::GroupNonUniformBitwiseOr
            | Op::GroupNonUniformBitwiseXor => self.compute(code, inst, Extension::Zero),
            Op::SDiv
            | Op::SRem
            | Op::SMod
            | Op::ShiftRightArithmetic
            | Op::SGreaterThan
            | Op::SGreaterThanEqual
            | Op::SLessThan
            | Op::SLessThanEqual => self.compute(code, inst, Extension::Sign),
            // An exclusive scan begins with the identity, which is that of 32 bits.
            Op::GroupSMin | Op::GroupSMax | Op::GroupNonUniformSMin | Op::GroupNonUniformSMax => {
                let result = self.compute_wide(code, inst, Extension::Sign);
                let result = saturate(code, result, true, width, true);
                code.mask(result, width)
            }
            Op::BitReverse => {
                let reversed = self.compute_wide(code, inst, Extension::Zero);
                code.shr(reversed, 32 - width)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                let [a, b] = inst
                    .operands()
                    .map(|arg| self.number(code, arg, Extension::of(inst.op == Op::SMulExtended)));
                let (op, high_bits) = match inst.op {
                    Op::IAddCarry => (Op::IAdd, 1),
                    Op::ISubBorrow => (Op::ISub, 1),
                    _ => (Op::IMul, width),
                };
                let whole = code.binary(op, a, b);
                let (parts, ty) = (
                    [code.mask(whole, width), code.field(whole, width, high_bits)],
                    self.bits.map(code, inst.ty),
                );
                code.construct(ty, &parts)
            }
            _ => return None,
        })
    }
}
