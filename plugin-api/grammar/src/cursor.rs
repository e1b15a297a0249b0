//! The walk over an instruction's operands.

use crate::operand::bits;
use crate::table::{many, one};
use crate::{Category, ExtSet, Op, OperandKind, OperandSpec, Quantifier};

const ANY_IDS: &[OperandSpec] = &[many(OperandKind::IdRef)];

/// Tells what each operand of an instruction is, after the result type and the result id.
///
/// Some operands decide what follows them. Report those with [`enumerant`](Self::enumerant),
/// [`ext_inst`](Self::ext_inst) and [`spec_op`](Self::spec_op) before asking for the next.
#[derive(Clone, Debug, Default)]
pub struct OperandCursor {
    remaining: &'static [OperandSpec],
    /// Parameters and second halves of pairs, which come before `remaining`. The last is next.
    pending: Vec<OperandSpec>,
}

impl OperandCursor {
    /// Begins an instruction. An unknown opcode takes no operands.
    #[inline]
    pub fn start(&mut self, op: Op) {
        self.follow(op.operands());
    }

    #[inline]
    fn follow(&mut self, operands: &'static [OperandSpec]) {
        self.remaining = operands;
        self.pending.clear();
    }

    #[inline]
    fn peek(&self) -> Option<OperandSpec> {
        self.pending.last().or(self.remaining.first()).copied()
    }

    /// The kind of the caller's next operand, or `None` if the instruction takes no more.
    ///
    /// A pair comes as its two parts. An `OpSwitch` literal is a `LiteralContextDependentNumber`.
    #[inline]
    pub fn next_kind(&mut self) -> Option<OperandKind> {
        use OperandKind::*;
        let spec = self.peek()?;
        if spec.quantifier != Quantifier::Many && self.pending.pop().is_none() {
            self.remaining = &self.remaining[1..];
        }
        let (first, second) = match spec.kind {
            PairLiteralIntegerIdRef => (LiteralContextDependentNumber, IdRef),
            PairIdRefLiteralInteger => (IdRef, LiteralInteger),
            PairIdRefIdRef => (IdRef, IdRef),
            kind => return Some(kind),
        };
        self.pending.push(one(second));
        Some(first)
    }

    /// Whether the instruction may end here.
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.missing().is_none()
    }

    /// The operand that must still come, if any.
    #[inline]
    pub fn missing(&self) -> Option<OperandKind> {
        self.peek().filter(|spec| spec.quantifier == Quantifier::One).map(|spec| spec.kind)
    }

    /// Has these come next, for an opcode or an enumerant that another grammar declares.
    pub fn queue(&mut self, operands: &[OperandSpec]) {
        self.pending.extend(operands.iter().rev());
    }

    /// Queues the parameters of the enumerant or mask just read, in bit order.
    /// If the value or one of its bits is unknown, queues nothing and returns false.
    pub fn enumerant(&mut self, kind: OperandKind, value: u32) -> bool {
        let before = self.pending.len();
        let mut queue = |value| {
            let Some(enumerant) = kind.enumerant(value) else { return false };
            self.pending.extend(enumerant.parameters().iter().rev());
            true
        };
        let known =
            if kind.category() == Category::BitEnum { bits(value).rev().all(queue) } else { queue(value) };
        if !known {
            self.pending.truncate(before);
        }
        known
    }

    /// Continues with the operands of the extended instruction whose number was just read.
    ///
    /// A non-semantic set takes any number of ids. If any other set or its instruction is unknown,
    /// changes nothing and returns false.
    pub fn ext_inst(&mut self, set: ExtSet, number: u32) -> bool {
        let operands = if set.is_non_semantic() {
            Some(ANY_IDS)
        } else {
            set.instruction(number).map(|instruction| instruction.operands())
        };
        operands.map(|operands| self.follow(operands)).is_some()
    }

    /// Continues with the operands of the opcode that an `OpSpecConstantOp` names.
    ///
    /// Changes nothing and returns false if the opcode is unknown, yields no value, or has operands
    /// whose layout depends on a type, a set or yet another opcode.
    pub fn spec_op(&mut self, op: Op) -> bool {
        use OperandKind::*;
        let needs_context = |spec: &OperandSpec| {
            matches!(
                spec.kind,
                LiteralContextDependentNumber | LiteralExtInstInteger | LiteralSpecConstantOpInteger
            )
        };
        let usable = op.has_type() && !op.operands().iter().any(needs_context);
        if usable {
            self.start(op);
        }
        usable
    }
}
