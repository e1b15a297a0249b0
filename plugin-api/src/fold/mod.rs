//! Constant folding.
//!
//! Nothing is folded whose result SPIR-V leaves undefined, or on which devices may disagree: a float
//! operation must have zero or normal operands and result. Floats round to nearest even at their own width.

mod composite;
mod directed;
mod extended;
mod float;
mod integer;
mod linear;

use smallvec::SmallVec;
use spvforge_grammar::{Decoration, Op, OpClass, Operands};

use crate::{Id, Inst, Kind, Lanes, Math, Module, Numeric, Scalar, flag};

type Bits = SmallVec<[u64; 4]>;

impl Scalar {
    /// One lane of an operation whose result has this kind and width. `None` if it cannot be folded.
    pub fn evaluate(op: Op, kind: Kind, width: u32, operands: &[Scalar]) -> Option<Scalar> {
        let result = Scalar::new(kind, width, 0);
        let bits = match (op, operands) {
            (Op::Select, [condition, if_true, if_false]) => {
                if condition.bits != 0 { if_true } else { if_false }.bits
            }
            (Op::Bitcast, [value]) if value.width == width => value.bits,
            _ if kind == Kind::Float || operands.first()?.kind == Kind::Float => {
                float::evaluate(op, result, operands)?
            }
            _ => integer::evaluate(op, operands)?,
        };
        Some(result.with_bits(bits))
    }

    /// One lane of an extended instruction whose result is like its first operand.
    pub fn evaluate_math(function: Math, operands: &[Scalar]) -> Option<Scalar> {
        extended::evaluate(function, operands)
    }
}

impl Module {
    /// The constant that the instruction gives if its arguments are `args`.
    #[inline]
    pub fn fold_with(&mut self, inst: Id, args: &[Id]) -> Option<Id> {
        let Inst { op, ty, flags, literals, .. } = self.inst(inst);
        if !(op, args, literals).inputs().iter().all(|&arg| self.is_constant(arg)) {
            return None;
        }
        // It may have a rounding mode, or saturate.
        if flags & flag::OTHER_DECORATION != 0
            && (op.class() == OpClass::Conversion
                || op == Op::ExtInst
                || self.has_decoration(inst, Decoration::FPRoundingMode))
        {
            return None;
        }
        let literals = crate::Literals::from_slice(literals);
        self.fold(op, ty, args, &literals)
    }

    /// The constant that an undecorated instruction with these contents gives.
    #[inline]
    pub fn fold(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Option<Id> {
        let operands = (op, args, literals).inputs();
        if operands.is_empty() || !operands.iter().all(|&operand| self.is_constant(operand)) {
            return None;
        }
        self.fold_constants(op, ty, args, literals)
    }

    fn fold_constants(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Option<Id> {
        let inst = (op, args, literals);
        match op.class() {
            OpClass::Composite if op != Op::Transpose => {
                return composite::fold(self, op, ty, args, literals);
            }
            OpClass::Composite
            | OpClass::Arithmetic
            | OpClass::Bit
            | OpClass::RelationalAndLogical
            | OpClass::Conversion => {}
            _ if op == Op::ExtInst => {}
            _ => return None,
        }
        if op == Op::Select && self.type_of(inst.condition()).op == Op::TypeBool {
            return Some(if self.scalar(inst.condition())?.bits != 0 {
                inst.object1()
            } else {
                inst.object2()
            });
        }
        if linear::handles(op) {
            return linear::fold(self, op, ty, args);
        }

        let result = self.numeric(ty).filter(|result| self.can_compute_with(result))?;
        let is_exact = matches!(op, Op::Bitcast | Op::Select | Op::FNegate);
        if result.kind == Kind::Float && !is_exact && !self.rounds_to_nearest() {
            return None;
        }
        let operands = inst.inputs().iter().map(|&arg| self.lanes(arg));
        let operands: SmallVec<[Lanes; 3]> = operands.collect::<Option<_>>()?;
        let bits = match op {
            Op::ExtInst => extended::fold(
                Math::from_number(self.import_set(inst.set()), inst.instruction())?,
                &result,
                &operands,
            )?,
            Op::Any => Bits::from_elem(operands[0].iter().any(|lane| lane.bits != 0).into(), 1),
            Op::All => Bits::from_elem(operands[0].iter().all(|lane| lane.bits != 0).into(), 1),
            Op::Bitcast => regroup(&operands[0], &result),
            _ => lane_by_lane(&result, &operands, |lanes| {
                Scalar::evaluate(op, result.kind, result.width, lanes)
            })?,
        };
        (bits.len() == result.lanes as usize).then(|| self.constant(ty, &bits))
    }
}

/// A scalar operand serves every lane.
fn lane_by_lane(
    result: &Numeric,
    operands: &[Lanes],
    evaluate: impl Fn(&[Scalar]) -> Option<Scalar>,
) -> Option<Bits> {
    if operands.iter().any(|operand| operand.len() != 1 && operand.len() != result.lanes as usize) {
        return None;
    }
    let lane = |at: usize| {
        let lanes: Lanes = operands.iter().map(|operand| operand[at.min(operand.len() - 1)]).collect();
        evaluate(&lanes)
            .filter(|lane| (lane.kind, lane.width) == (result.kind, result.width))
            .map(|lane| lane.bits)
    };
    (0..result.lanes as usize).map(lane).collect()
}

/// The same bits in lanes of another width. Lower lanes hold lower bits.
fn regroup(lanes: &[Scalar], result: &Numeric) -> Bits {
    let bytes =
        lanes.iter().flat_map(|lane| lane.bits.to_le_bytes().into_iter().take(lane.width as usize / 8));
    let bytes: SmallVec<[u8; 32]> = bytes.collect();
    let join = |chunk: &[u8]| chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    bytes.chunks((result.width as usize / 8).max(1)).map(join).collect()
}
