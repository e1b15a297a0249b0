//! A narrow value as its bits, and as the 32-bit number that it stands for.

use spvforge_plugin_api::prelude::*;

use super::Widener;
use crate::support::code::Code;
use crate::support::walk;

/// How an instruction reads its narrow integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Zero,
    Sign,
}

impl Extension {
    pub fn of(is_signed: bool) -> Self {
        if is_signed { Self::Sign } else { Self::Zero }
    }
}

/// Other forms of wide values, which save converting them back and forth.
#[derive(Default)]
pub struct Notes {
    /// The width of its lanes, and the words that it was unpacked from.
    pub words: IdMap<(u32, Args)>,
    /// The narrow value that it was converted from at a border.
    pub narrow: IdMap<Id>,
    /// The floats that halves have been converted to in the current block.
    pub floats: IdMap<Id>,
    block: Id,
}

impl Notes {
    pub fn enter(&mut self, block: Id) {
        if std::mem::replace(&mut self.block, block) != block {
            self.floats.clear();
        }
    }
}

impl Widener<'_> {
    /// As in the input.
    pub(super) fn type_of(&self, module: &Module, value: Id) -> Id {
        self.narrow_types.get(value).copied().unwrap_or_else(|| module.ty(value))
    }

    /// `None` unless it is a scalar or vector that is widened.
    pub(super) fn narrow_shape(&self, module: &Module, value: Id) -> Option<Numeric> {
        module.numeric(*self.narrow_types.get(value)?)
    }

    /// What stands for the value: itself, if it is not widened.
    pub(super) fn bits_of(&mut self, module: &mut Module, value: Id) -> Id {
        let Some(&ty) = self.narrow_types.get(value) else { return value };
        if let Some(&wide) = self.wide.get(value) {
            return wide;
        }
        if !module.is_global(value) {
            // Unreachable code may use a value before it defines it.
            let ty = self.bits.map(module, ty);
            return module.undef(ty);
        }
        let is_pending = |&part: &Id| self.narrow_types.contains(part) && !self.wide.contains(part);
        for constant in
            walk::parts_first(value, |whole| module.args(whole).iter().copied().filter(is_pending).collect())
        {
            let inst = module.inst(constant).to_owned();
            let ty = self.bits.map(module, inst.ty);
            let wide = match module.lanes(constant) {
                Some(lanes) => module.constant(ty, &lanes.iter().map(|lane| lane.bits).collect::<Vec<_>>()),
                None => {
                    let parts: Args =
                        inst.args.iter().map(|&part| self.wide.get(part).copied().unwrap_or(part)).collect();
                    module.intern(inst.op, ty, &parts, &[])
                }
            };
            self.wide.insert(constant, wide);
        }
        self.bits_of(module, value)
    }

    /// The value in a type that the device computes with.
    pub(super) fn number(&mut self, code: &mut Code<'_>, value: Id, extension: Extension) -> Id {
        let Some(&ty) = self.narrow_types.get(value) else { return value };
        let bits = self.bits_of(code, value);
        match code.numeric(ty) {
            Some(shape) if shape.kind == Kind::Float => self.float_of(code, bits),
            Some(shape) if extension == Extension::Sign => code.extend_sign(bits, shape.width),
            None if code.op(ty) == Op::TypeMatrix => {
                let count = code.inst(ty).column_count();
                let column = |index| {
                    let column = code.extract(bits, &[index]);
                    self.float_of(code, column)
                };
                let columns: Args = (0..count).map(column).collect();
                let ty = self.numbers.map(code, ty);
                code.construct(ty, &columns)
            }
            _ => bits,
        }
    }

    /// The reverse of [`number`](Self::number), for a result of the input's type `ty`. No instruction has a
    /// result that nests deeper than a struct of vectors.
    pub(super) fn cut_to(&mut self, code: &mut Code<'_>, ty: Id, number: Id) -> Id {
        let wide = self.bits.map(code, ty);
        match code.numeric(ty) {
            _ if wide == ty => number,
            Some(shape) if shape.kind == Kind::Float => self.round(code, number, None),
            Some(shape) => code.mask(number, shape.width),
            None => {
                let count = code.part_count(ty).unwrap_or(0);
                let part = |index| {
                    let (part_type, part) =
                        (code.part_type(ty, index).unwrap_or_default(), code.extract(number, &[index]));
                    if code.numeric(part_type).is_some() { self.cut_to(code, part_type, part) } else { part }
                };
                let parts: Args = (0..count).map(part).collect();
                code.construct(wide, &parts)
            }
        }
    }

    /// The same instruction on 32-bit numbers, with its result not yet cut.
    pub(super) fn compute_wide(&mut self, code: &mut Code<'_>, inst: &OwnedInst, extension: Extension) -> Id {
        let args: Args = inst.args.iter().map(|&arg| self.number(code, arg, extension)).collect();
        let ty = self.numbers.map(code, inst.ty);
        emit_like(code, inst, inst.op, ty, &args, &inst.literals)
    }

    pub(super) fn compute(&mut self, code: &mut Code<'_>, inst: &OwnedInst, extension: Extension) -> Id {
        let number = self.compute_wide(code, inst, extension);
        self.cut_to(code, inst.ty, number)
    }
}

/// Bits that are about to share a word with others. An undefined value may have any of its 32 set.
pub fn confine(code: &mut Code<'_>, bits: Id, width: u32) -> Id {
    // The one is made at a border, and the other is `PackHalf2x16` of a half and zero.
    let is_confined = code.op(bits) == Op::UConvert || code.op(bits) == Op::ExtInst && code.is_shader();
    if is_confined { bits } else { code.mask(bits, width) }
}

/// An instruction with those decorations of `model` that still hold in 32 bits.
pub fn emit_like(
    code: &mut Code<'_>,
    model: &OwnedInst,
    op: Op,
    ty: Id,
    args: &[Id],
    literals: &[u32],
) -> Id {
    use Decoration as D;
    let converts_to_integer = matches!(op, Op::ConvertFToS | Op::ConvertFToU);
    let is_kept = |&(decoration, _): &(Decoration, &[u32])| match decoration {
        // A result that is not widened is not rounded again.
        D::FPRoundingMode => converts_to_integer || ty == model.ty,
        D::SaturatedConversion => converts_to_integer,
        _ => matches!(decoration, D::NoContraction | D::FPFastMathMode),
    };
    let kept: Vec<_> =
        code.decorations(model.id).filter(is_kept).map(|(kind, words)| (kind, words.to_vec())).collect();
    if kept.is_empty() {
        return code.emit(op, ty, args, literals);
    }
    // Folding would not see the decorations.
    let new = code.insert(At::Before(model.id), model.id, op, ty, args, literals);
    kept.iter().for_each(|(decoration, words)| code.decorate(new, *decoration, words));
    new
}
