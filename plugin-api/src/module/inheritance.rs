//! The one rule for what a new instruction takes from the one that it stands in for.

use spvforge_grammar::{Capability, Decoration, ExecutionMode, FPFastMathMode, Op, OpClass, Operands};

use crate::{Id, Inst, Module, flag, section};

const FLAGGED: [(u32, Decoration); 3] = [
    (flag::RELAXED_PRECISION, Decoration::RelaxedPrecision),
    (flag::NO_CONTRACTION, Decoration::NoContraction),
    (flag::NON_UNIFORM, Decoration::NonUniform),
];
const FLAGS: u32 = flag::RELAXED_PRECISION | flag::NO_CONTRACTION | flag::NON_UNIFORM;
/// The `FPFastMathMode` that assumes nothing.
const STRICT: u32 = 0;

/// What an instruction hands on. It outlives the instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Heritage {
    pub flags: u32,
    fast_math: Option<u32>,
}

impl Heritage {
    /// These flags in place of its own, and no permission to be inexact.
    pub fn reduced_to(self, flags: u32, module: &Module) -> Self {
        Self { flags, fast_math: self.fast_math.filter(|_| module.needs_strict_moves()).map(|_| STRICT) }
    }
}

impl Module {
    /// Gives `new` what it needs to stand in for `old`. A [`Builder`](crate::Builder) does so for all that it makes.
    ///
    /// | Decoration | `new` gets it |
    /// |---|---|
    /// | `RelaxedPrecision`, `NonUniform` | always |
    /// | `NoContraction` | if it is arithmetic |
    /// | `FPFastMathMode` | if it may have one. What only moves floats assumes nothing of them |
    /// | `Alignment`, `AlignmentId` | if it is a variable |
    /// | Promises, such as `NoSignedWrap` | never: they need not hold for other operands |
    ///
    /// Any other decoration may change what `old` computes, so leave an instruction that has one alone.
    pub fn inherit(&mut self, new: Id, old: Id) {
        self.hand_on(self.heritage(old), new);
        if self.op(new) == Op::Variable && self.has(old, flag::OTHER_DECORATION) {
            for note in self.notes(old) {
                let note = self.inst(note).to_owned();
                let is_alignment = matches!(note.op, Op::Decorate | Op::DecorateId)
                    && matches!(note.decoration(), Decoration::Alignment | Decoration::AlignmentId);
                if is_alignment {
                    self.add_note(new, note.op, &note.args, &note.literals);
                }
            }
        }
    }

    /// Makes `new` stand for `old` everywhere, and removes `old`. `NonUniform` follows the value.
    #[inline]
    pub fn replace(&mut self, old: Id, new: Id) {
        self.hand_on_non_uniform(old, new);
        self.replace_uses(old, new);
        self.remove(old);
    }

    #[inline]
    pub(crate) fn hand_on_non_uniform(&mut self, old: Id, new: Id) {
        if self.has(old, flag::NON_UNIFORM) && !self.is_global(new) {
            self.inherit_decorations(new, flag::NON_UNIFORM);
        }
    }

    /// Gives `id` those of `RelaxedPrecision`, `NoContraction` and `NonUniform` that `flags` has and it lacks.
    #[inline]
    pub fn inherit_decorations(&mut self, id: Id, flags: u32) {
        if flags & FLAGS != 0 {
            let wanted = flags & !self.inst(id).flags;
            for (_, decoration) in FLAGGED.into_iter().filter(|(flag, _)| wanted & flag != 0) {
                self.decorate(id, decoration, &[]);
            }
        }
    }

    #[inline]
    pub(crate) fn heritage(&self, id: Id) -> Heritage {
        let flags = self.inst(id).flags;
        let mode = || self.decoration_value(id, Decoration::FPFastMathMode);
        Heritage { flags, fast_math: if flags & flag::OTHER_DECORATION == 0 { None } else { mode() } }
    }

    /// A new phi is as relaxed as all its values are.
    pub(crate) fn decorate_phi(&mut self, phi: Id) {
        let values = self.inst(phi).incoming().map(|(value, _)| self.inst(value));
        let flags =
            values.filter(|value| value.op != Op::Undef).map(|value| value.flags).reduce(|a, b| a & b);
        self.hand_on(Heritage { flags: flags.unwrap_or(0) & flag::RELAXED_PRECISION, fast_math: None }, phi);
    }

    #[inline]
    pub(crate) fn hand_on(&mut self, heritage: Heritage, new: Id) {
        if heritage.flags & FLAGS != 0 || heritage.fast_math.is_some() || self.needs_strict_moves() {
            self.hand_on_decorations(heritage, new);
        }
    }

    fn hand_on_decorations(&mut self, Heritage { flags, fast_math }: Heritage, new: Id) {
        let inst = self.inst(new);
        let flags = if is_arithmetic(inst.op) { flags } else { flags & !flag::NO_CONTRACTION };
        let only_moves = inst.op.class() == OpClass::Composite
            || matches!(inst.op, Op::Phi | Op::Select | Op::Load | Op::Bitcast);
        let mode = if only_moves { Some(STRICT).filter(|_| self.needs_strict_moves()) } else { fast_math };
        let mode = mode.filter(|_| flags & flag::NO_CONTRACTION == 0 && self.takes_fast_math_mode(&inst));
        self.inherit_decorations(new, flags);
        mode.into_iter().for_each(|mode| self.decorate(new, Decoration::FPFastMathMode, &[mode]));
    }

    /// Whether a new instruction may not take the default mode: another has opted out of it, or it rules out the
    /// infinity that speculated code may hand to a select.
    #[inline]
    fn needs_strict_moves(&self) -> bool {
        let assumes_finite = |mode: Inst<'_>| {
            let finite = FPFastMathMode::NotNaN.0 | FPFastMathMode::NotInf.0;
            mode.op == Op::ExecutionModeId
                && mode.execution_mode() == ExecutionMode::FPFastMathDefault
                && mode.args.last().and_then(|&mask| self.index(mask)).is_none_or(|mask| mask & finite != 0)
        };
        let ask = || {
            self.has_capability(Capability::FloatControls2)
                && (self.uses_decoration(Decoration::FPFastMathMode)
                    || self.insts(section::EXECUTION_MODES).any(assumes_finite))
        };
        *self.memo.needs_strict_moves.get_or_init(ask)
    }

    /// Whether the instruction may be decorated `FPFastMathMode`.
    pub(crate) fn takes_fast_math_mode(&self, inst: &Inst<'_>) -> bool {
        let holds_float = |ty: Id| self.contains(ty, &self.memo.float_types, |ty| ty.op == Op::TypeFloat);
        let is_comparison = inst.op.is_float_comparison();
        let may = matches!(inst.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod)
            || self.has_capability(Capability::FloatControls2)
            || self.version() >= (1, 6) && (is_comparison || matches!(inst.op, Op::FNegate | Op::ExtInst));
        may && (holds_float(inst.ty) || inst.args.iter().any(|&arg| holds_float(self.ty(arg))))
    }
}

fn is_arithmetic(op: Op) -> bool {
    op == Op::ExtInst || op.class() == OpClass::Arithmetic
}
