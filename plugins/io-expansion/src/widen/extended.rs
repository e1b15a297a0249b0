//! The functions of GLSL.std.450 and OpenCL.std on narrow types.

use spvforge_plugin_api::grammar::Glsl;
use spvforge_plugin_api::prelude::*;

use super::Widener;
use super::integers::saturate;
use super::values::{Extension, emit_like};
use crate::support::code::Code;
use crate::support::half::MAGNITUDE;

/// The first operands of an extended instruction, for the caller to name.
fn operands<const N: usize>(inst: &OwnedInst) -> [Id; N] {
    *inst.ext_operands().first_chunk().expect("the function has so many operands")
}

impl Widener<'_> {
    pub(super) fn extended(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Result<Id> {
        let (set, number) = (code.import_set(inst.set()), inst.instruction());
        let takes_pointer = inst
            .ext_operands()
            .last()
            .is_some_and(|&last| code.op(self.type_of(code, last)) == Op::TypePointer);
        let value = match set {
            ExtSet::Glsl | ExtSet::OpenCl if takes_pointer => Some(self.with_second_result(code, inst)),
            ExtSet::Glsl => Some(self.glsl(code, inst, Glsl(number))),
            ExtSet::OpenCl => self.opencl(code, inst, OpenCl(number)),
            // Its functions are the float, unsigned and signed forms of three others.
            ExtSet::AmdShaderTrinaryMinmax => {
                Some(self.compute(code, inst, Extension::of(number.is_multiple_of(3))))
            }
            _ if set.is_non_semantic() => {
                let number = |&arg: &Id| {
                    let is_signed = self.narrow_shape(code, arg).is_some_and(|shape| shape.is_signed);
                    self.number(code, arg, Extension::of(is_signed))
                };
                let args: Args = inst.args.iter().map(number).collect();
                Some(code.emit(inst.op, inst.ty, &args, &inst.literals))
            }
            _ => None,
        };
        value.ok_or_else(|| self.refusal(code, inst, "this function has no 32-bit form"))
    }

    fn glsl(&mut self, code: &mut Code<'_>, inst: &OwnedInst, function: Glsl) -> Id {
        match function {
            Glsl::FAbs => self.absolute(code, inst),
            // Vulkan defines its precision as that of a product and then a sum.
            Glsl::Fma => {
                let [a, b, c] = operands(inst).map(|operand| self.number(code, operand, Extension::Zero));
                let product = self.multiply(code, inst, a, b);
                self.add(code, inst, Op::FAdd, product, c)
            }
            Glsl::UMin | Glsl::UMax | Glsl::UClamp | Glsl::FindUMsb => {
                self.compute(code, inst, Extension::Zero)
            }
            _ => self.compute(code, inst, Extension::Sign),
        }
    }

    fn absolute(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Id {
        let [value] = operands(inst);
        let bits = self.bits_of(code, value);
        code.and(bits, MAGNITUDE)
    }

    /// Such as `modf`, whose last operand says where to store more.
    fn with_second_result(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Id {
        let (last, function) = (inst.args.len() - 1, code.parent(inst.parent));
        let target = inst.args[last];
        let narrow = code.pointee(self.type_of(code, target)).unwrap_or_default();
        let number_type = self.numbers.map(code, narrow);
        let mut redirected = inst.clone();
        redirected.args[last] = code.add_variable(function, number_type, None);
        let result = self.compute_wide(code, &redirected, Extension::Sign);
        let second = code.load(redirected.args[last]);
        let mut second = self.cut_to(code, narrow, second);
        if code.type_of(target).pointee().id != code.ty(second) {
            second = self.narrow_value(code, second, narrow);
        }
        code.store(target, second);
        if self.types.is_kernel && inst.instruction() == OpenCl::fract.0 {
            // It must stay below 1.
            return self.round(code, result, Some(FPRoundingMode::RTZ));
        }
        self.cut_to(code, inst.ty, result)
    }

    fn opencl(&mut self, code: &mut Code<'_>, inst: &OwnedInst, function: OpenCl) -> Option<Id> {
        use OpenCl as F;
        let [first] = operands(inst);
        let Some(shape) = self.narrow_shape(code, first) else {
            // The family computes with the first operand's type, and not with another's.
            return matches!(function, F::s_upsample | F::u_upsample).then(|| self.upsample(code, inst));
        };
        let is_signed = function.name().is_some_and(|name| name.starts_with("s_"));
        let (extension, width) = (Extension::of(is_signed), shape.width);
        let mut number = |code: &mut Code<'_>, operand: Id| self.number(code, operand, extension);
        let result = match function {
            F::nan | F::nextafter => return None,
            F::fabs => return Some(self.absolute(code, inst)),
            F::fma => {
                return Some(self.fused_multiply_add(code, inst, operands(inst)));
            }
            F::s_upsample | F::u_upsample => return Some(self.upsample(code, inst)),
            F::shuffle | F::shuffle2 | F::bitselect | F::select => {
                return Some(self.on_bits(code, inst, function));
            }
            F::s_add_sat | F::u_add_sat | F::s_sub_sat | F::u_sub_sat => {
                let subtracts = matches!(function, F::s_sub_sat | F::u_sub_sat);
                let [a, b] = operands(inst).map(|operand| number(code, operand));
                let exact = code.binary(if subtracts { Op::ISub } else { Op::IAdd }, a, b);
                saturate(code, exact, true, width, is_signed)
            }
            F::s_mul_hi | F::u_mul_hi | F::s_mad_hi | F::u_mad_hi | F::s_mad_sat | F::u_mad_sat => {
                let [a, b] = operands(inst).map(|operand| number(code, operand));
                let addend = if let [_, _, addend] = *inst.ext_operands() { Some(addend) } else { None };
                let (product, addend) =
                    (code.binary(Op::IMul, a, b), addend.map(|addend| number(code, addend)));
                if matches!(function, F::s_mad_sat | F::u_mad_sat) {
                    let exact = code.join(Op::IAdd, addend, product);
                    saturate(code, exact, is_signed, width, is_signed)
                } else {
                    let high = code.shr(product, width);
                    code.join(Op::IAdd, addend, high)
                }
            }
            F::rotate => {
                let [value, count] = operands(inst).map(|operand| number(code, operand));
                let (count, raised) = (code.and(count, width - 1), code.shl(value, width));
                let twice = code.or(raised, value);
                let turned = code.binary(Op::ShiftLeftLogical, twice, count);
                code.shr(turned, width)
            }
            F::clz => {
                let zeros = self.compute_wide(code, inst, Extension::Zero);
                code.with(Op::ISub, zeros, 32 - width)
            }
            F::ctz => {
                let zeros = self.compute_wide(code, inst, Extension::Zero);
                let most = code.like(zeros, width.into());
                code.umin(zeros, most)
            }
            _ => self.compute_wide(code, inst, extension),
        };
        Some(self.cut_to(code, inst.ty, result))
    }

    fn upsample(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Id {
        let width = code.numeric(inst.ty).map_or(32, |shape| shape.width) / 2;
        let [high, low] = operands(inst).map(|operand| {
            let bits = self.bits_of(code, operand);
            code.as_word(bits, false)
        });
        let (high, ty) = (code.shl(high, width), self.bits.map(code, inst.ty));
        let whole = code.or(high, low);
        code.resize(whole, ty, false)
    }

    /// A function that only moves lanes or bits, by a selector that is as wide as they are.
    fn on_bits(&mut self, code: &mut Code<'_>, inst: &OwnedInst, function: OpenCl) -> Id {
        let mut args: Args = inst.args.iter().map(|&arg| self.bits_of(code, arg)).collect();
        let last = args.len() - 1;
        if function != OpenCl::bitselect {
            // A vector's `select` looks at the top bit.
            let selector = self.number(code, inst.args[last], Extension::Sign);
            args[last] = code.as_word(selector, true);
        }
        let ty = self.bits.map(code, inst.ty);
        emit_like(code, inst, inst.op, ty, &args, &inst.literals)
    }
}
