//! Decorations.

use spvforge_arithmetic::Rounding;
use spvforge_ir::grammar::{
    Decoration, FPRoundingMode, FunctionParameterAttribute, LinkageType, Op, Operands, decode_text,
};
use spvforge_ir::{Id, Inst, Module, flag};

use crate::compute::Grants;

pub trait Notes {
    /// The target's own decorations, and those of its members.
    fn notes(&self, target: Id) -> impl Iterator<Item = Inst<'_>>;

    /// The words that follow the decoration, if the target has it.
    fn decoration(&self, target: Id, wanted: Decoration) -> Option<&[u32]> {
        self.notes(target)
            .find(|note| note.op.is_decoration() && note.decoration() == wanted)
            .map(Inst::parameters)
    }

    fn is_decorated(&self, target: Id, wanted: Decoration) -> bool {
        self.decoration(target, wanted).is_some()
    }

    fn number(&self, target: Id, wanted: Decoration) -> Option<u32> {
        self.decoration(target, wanted)?.first().copied()
    }

    fn has_attribute(&self, parameter: Id, wanted: FunctionParameterAttribute) -> bool {
        self.notes(parameter)
            .any(|note| note.decoration() == Decoration::FuncParamAttr && note.parameters() == [wanted.0])
    }

    fn linkage(&self, target: Id) -> Option<(String, LinkageType)> {
        let words = self.decoration(target, Decoration::LinkageAttributes)?;
        Some((decode_text(words)?, LinkageType(*words.last()?)))
    }
}

impl Notes for Module {
    fn notes(&self, target: Id) -> impl Iterator<Item = Inst<'_>> {
        let notes = self.notes_newest_first(target).map(|note| self.inst(note));
        notes.filter(|note| note.op.is_decoration() || note.op.is_member_decoration())
    }
}

pub fn rounding(mode: u32) -> Rounding {
    match FPRoundingMode(mode) {
        FPRoundingMode::RTZ => Rounding::TowardZero,
        FPRoundingMode::RTP => Rounding::Up,
        FPRoundingMode::RTN => Rounding::Down,
        _ => Rounding::Nearest,
    }
}

pub fn grants(module: &Module, inst: Id) -> Grants {
    Grants {
        is_relaxed: module.has(inst, flag::RELAXED_PRECISION),
        // glslang marks only the operators of a precise expression, and not an `fma` among them.
        is_precise: module.has(inst, flag::NO_CONTRACTION)
            || module.op(inst) == Op::ExtInst
                && module.args(inst).iter().any(|&operand| module.has(operand, flag::NO_CONTRACTION)),
        fast_math: module.number(inst, Decoration::FPFastMathMode),
        rounding: module.number(inst, Decoration::FPRoundingMode).map(rounding),
        saturates: module.is_decorated(inst, Decoration::SaturatedConversion)
            || module.is_decorated(inst, Decoration::SaturatedToLargestFloat8NormalConversionEXT),
    }
}
