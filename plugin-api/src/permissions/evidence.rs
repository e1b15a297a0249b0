//! What a group of instructions allows together, and what their replacement inherits from them.

use spvforge_grammar::{Capability, Decoration, Op, OpClass, Operands};

use super::{Controls, FunctionPolicy, Permissions, Rounding};
use crate::math::Precision;
use crate::{Id, Inst, Kind, Math, Module, Numeric, flag};

/// Made by [`FunctionPolicy::evidence`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// What every float instruction of the group grants.
    pub granted: Permissions,
    /// How floats of the group's width behave in its function.
    pub controls: Controls,
    /// The group's one float type, as a scalar.
    pub float: Numeric,
    /// Whether it may run in half precision, where ordinary values overflow, and the module does not ask for
    /// regrouping. A rewrite must then compute no value that the group did not. A
    /// [`Draft`](crate::rules::Draft) sees to that.
    pub has_narrow_range: bool,
    /// `RelaxedPrecision` if all have it, and `NoContraction` if any has.
    pub(crate) flags: u32,
    /// The union of their `FPFastMathMode` decorations, if there is any.
    spelled: Option<u32>,
    pub(crate) functions: Precision,
    pub(crate) divisions: Precision,
}

/// `Err` if the instruction has a decoration that may change what it means, such as a rounding mode.
fn fast_math_mode(module: &Module, inst: &Inst<'_>) -> Result<Option<u32>, ()> {
    if !inst.has(flag::OTHER_DECORATION) {
        return Ok(None);
    }
    let mut mode = None;
    for (decoration, literals) in module.decorations(inst.id) {
        match decoration {
            Decoration::FPFastMathMode => mode = literals.first().copied(),
            Decoration::RelaxedPrecision | Decoration::NoContraction | Decoration::NonUniform => {}
            _ => return Err(()),
        }
    }
    mode.map(Some).ok_or(())
}

impl FunctionPolicy<'_> {
    /// `None` if the instructions must stay as they are: an `Invariant` output depends on one, one has an
    /// unknown decoration or rounding, or they do not work on floats of exactly one width.
    pub fn evidence(&self, module: &Module, insts: &[Id]) -> Option<Evidence> {
        let (mut granted, mut spelled, mut float) = (Permissions::ALL, None, None::<Numeric>);
        let (mut common_flags, mut any_flags) = (u32::MAX, 0);
        let (mut functions, mut divisions, mut stated) = (None, None, Permissions::ALL);
        for &id in insts {
            let inst = module.inst(id);
            let mode = fast_math_mode(module, &inst).ok().filter(|_| !self.invariant.contains(id))?;
            (common_flags, any_flags) = (common_flags & inst.flags, any_flags | inst.flags);
            if mode.is_none() && self.precise.contains(id) {
                any_flags |= flag::NO_CONTRACTION;
            }
            let operand = inst.inputs().first().map_or(Id::NONE, |&arg| module.ty(arg));
            for ty in [inst.ty].into_iter().chain(Some(operand).filter(|&operand| operand != inst.ty)) {
                let Some(own) = module.numeric(ty).filter(|own| own.kind == Kind::Float) else { continue };
                if float.get_or_insert(Numeric { lanes: 1, ..own }).width != own.width {
                    return None;
                }
                let controls = self.controls(own.width);
                granted = granted & mode.map_or(controls.default, Permissions::stated);
                stated = stated & mode.map_or(controls.stated, Permissions::stated);
            }
            if let Some(mode) = mode {
                *spelled.get_or_insert(0) |= mode;
            }
            let (kind, precision) = match module.approximation(&inst) {
                Some((Math::Divide | Math::Recip, precision)) => (&mut divisions, precision),
                Some((_, precision)) => (&mut functions, precision),
                None if inst.op == Op::FDiv => (&mut divisions, Precision::Full),
                None if inst.op == Op::ExtInst => (&mut functions, Precision::Full),
                None => continue,
            };
            *kind =
                Some(if kind.is_none_or(|others| others == precision) { precision } else { Precision::Full });
        }
        let float = float.filter(|float| module.can_compute_with(float))?;
        let controls =
            Some(self.controls(float.width)).filter(|controls| controls.rounding != Rounding::Foreign)?;
        Some(Evidence {
            granted: if any_flags & flag::NO_CONTRACTION == 0 { granted } else { Permissions::NONE },
            controls,
            float,
            has_narrow_range: self.minds_range
                && (float.width == 16 || any_flags & flag::RELAXED_PRECISION != 0)
                && !stated.contains(Permissions::Reassociate),
            flags: common_flags & flag::RELAXED_PRECISION | any_flags & flag::NO_CONTRACTION,
            spelled,
            functions: functions.unwrap_or(Precision::Full),
            divisions: divisions.unwrap_or(Precision::Full),
        })
    }

    /// The [`evidence`](Self::evidence), if it grants all of `needs`.
    pub fn permit(&self, module: &Module, insts: &[Id], needs: Permissions) -> Option<Evidence> {
        self.evidence(module, insts).filter(|evidence| evidence.granted.contains(needs))
    }
}

impl Evidence {
    /// Gives a new instruction the decorations that the group has in common.
    pub fn decorate(&self, module: &mut Module, id: Id) {
        let op = module.op(id);
        let is_arithmetic = op == Op::ExtInst || op.class() == OpClass::Arithmetic;
        module.inherit_decorations(
            id,
            if is_arithmetic { self.flags } else { self.flags & !flag::NO_CONTRACTION },
        );
        let Some(spelled) = self.spelled.filter(|_| self.flags & flag::NO_CONTRACTION == 0) else { return };
        let is_comparison = op.is_float_comparison();
        let takes_mode = match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod => true,
            _ if module.has_capability(Capability::FloatControls2) => is_arithmetic || is_comparison,
            _ => module.version() >= (1, 6) && (is_comparison || matches!(op, Op::FNegate | Op::ExtInst)),
        };
        if takes_mode {
            module.decorate(id, Decoration::FPFastMathMode, &[self.mask(spelled)]);
        }
    }

    /// The later bits need a capability, so only those appear that the module has spelled out.
    fn mask(&self, spelled: u32) -> u32 {
        const OLDEST_BITS: u32 = 0xF;
        if self.granted == Permissions::ALL {
            return spelled;
        }
        let unspelled = Permissions(!(spelled | OLDEST_BITS));
        self.granted.without(unspelled).0
    }
}
