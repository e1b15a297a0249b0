//! A few bits on each operand, which rule out nearly every pattern before it is matched.

use spvforge_grammar::Operands;

use super::matching::head_of;
use super::{Head, Operation, Term, subtrees};
use crate::{Id, Inst, Kind, Math, Module, flag};

const CONSTANT: u64 = 1 << 0;
/// A constant whose first lane is ±0 or false, or is ±1 or true.
const ZERO: u64 = 1 << 1;
const ONE: u64 = 1 << 2;
const ONCE: u64 = 1 << 3;
/// An operation that has a constant operand.
const WITH_CONSTANT: u64 = 1 << 4;
/// The bits from here on say which operation it is. Several share each.
const FIRST_HEAD: u32 = 5;
const BITS_FOR_EACH_OPERAND: usize = 21;
/// The first two operands may be one value.
const TWINS: u64 = 1 << 63;

/// What an operation has, or what a pattern needs.
#[derive(Clone, Copy)]
pub(super) struct Glance(u64);

fn of_head(head: Head) -> u64 {
    let number = match head {
        Head::Core(op) if !op.is_float_comparison() => op.0.into(),
        Head::Core(_) | Head::Compare { .. } | Head::Declared { .. } => 0,
        Head::Math(Math::Powr) => Math::Pow as u32,
        Head::Math(function) => function as u32,
    };
    1 << (FIRST_HEAD + number % 16)
}

fn of_number(value: f64) -> u64 {
    match value.abs() {
        0.0 => CONSTANT | ZERO,
        1.0 => CONSTANT | ONE,
        _ => CONSTANT,
    }
}

fn of_tree(tree: &[Term]) -> u64 {
    match tree[0] {
        Term::Apply { head: Head::Declared { .. }, .. } => 0,
        Term::Apply { head, is_once, .. } => {
            let has_constant = subtrees(tree).any(|operand| of_tree(operand) & CONSTANT != 0);
            of_head(head) | if is_once { ONCE } else { 0 } | if has_constant { WITH_CONSTANT } else { 0 }
        }
        Term::Any | Term::Variable(_) | Term::Scalar(_) => 0,
        Term::Float(value) => of_number(value),
        Term::Int(value @ (0 | 1)) => of_number(value as f64),
        Term::Bool(value) => of_number(u8::from(value).into()),
        _ => CONSTANT,
    }
}

#[inline]
fn of_constant(module: &Module, constant: &Inst<'_>) -> u64 {
    let first = module.scalar(constant.args.first().copied().unwrap_or(constant.id));
    of_number(
        first.map_or(0.0, |first| if first.kind == Kind::Float { first.float() } else { first.bits as f64 }),
    )
}

#[inline]
fn of_value(module: &Module, value: Id) -> u64 {
    if value.is_none() {
        return CONSTANT | ONE;
    }
    let inst = module.inst(value);
    if inst.has(flag::CONSTANT) {
        return of_constant(module, &inst);
    }
    let Some(operation) = module.operation_of(&inst) else { return 0 };
    let mut bits = of_head(operation.head) | if module.use_count(value) == 1 { ONCE } else { 0 };
    for &operand in operation.operands() {
        bits |= if operand.is_none() || module.is_constant(operand) { WITH_CONSTANT } else { 0 };
    }
    bits
}

impl Glance {
    pub fn of_pattern(pattern: &[Term]) -> Self {
        let has_twins = matches!(pattern[1..], [Term::Variable(a), Term::Variable(b), ..] if a == b);
        let operands = subtrees(pattern)
            .take(3)
            .enumerate()
            .map(|(at, tree)| of_tree(tree) << (at * BITS_FOR_EACH_OPERAND));
        Self(operands.fold(if has_twins { TWINS } else { 0 }, |bits, operand| bits | operand))
    }

    #[inline(always)]
    fn of(operands: &[Id], of_operand: impl Fn(Id) -> u64) -> Self {
        let twins = if matches!(operands, [a, b, ..] if a == b) { TWINS } else { 0 };
        let each = operands.iter().take(3).enumerate();
        Self(
            each.fold(twins, |bits, (at, &operand)| {
                bits | of_operand(operand) << (at * BITS_FOR_EACH_OPERAND)
            }),
        )
    }

    #[inline]
    pub fn of_operation(module: &Module, operation: &Operation) -> Self {
        Self::of(operation.operands(), |operand| of_value(module, operand))
    }

    /// Of an instruction as it stands. Nearly every one is asked, so this looks at nothing behind an operand.
    #[inline]
    pub fn of_exact(module: &Module, inst: &Inst<'_>) -> Self {
        Self::of(inst.inputs(), |operand| match module.inst(operand) {
            constant if constant.has(flag::CONSTANT) => of_constant(module, &constant),
            other => head_of(module, &other).map_or(0, |head| of_head(head) | ONCE | WITH_CONSTANT),
        })
    }

    #[inline]
    pub fn meets(self, needed: Self) -> bool {
        needed.0 & !self.0 == 0
    }
}
