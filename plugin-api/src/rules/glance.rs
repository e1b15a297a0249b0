//! A few bits on each operand, which rule out nearly every pattern before it is matched.

use spvforge_grammar::Op;

use super::{Head, Operation, Term, subtrees};
use crate::{Id, Kind, Math, Module, flag};

const CONSTANT: u64 = 1 << 0;
/// A constant whose first lane is ±0, or ±1.
const ZERO: u64 = 1 << 1;
const ONE: u64 = 1 << 2;
const ONCE: u64 = 1 << 3;
/// An operation that has a constant operand.
const WITH_CONSTANT: u64 = 1 << 4;
/// The bits from here on say which operation it is. The rarer ones share.
const FIRST_HEAD: u32 = 5;
const BITS_FOR_EACH_OPERAND: usize = 21;
/// The first two operands may be one value.
const TWINS: u64 = 1 << 63;

/// What an operation has, or what a pattern needs.
#[derive(Clone, Copy)]
pub(super) struct Glance(u64);

fn of_head(head: Head) -> u64 {
    let place = match head {
        Head::Core(Op::FAdd) => 0,
        Head::Core(Op::FSub) => 1,
        Head::Core(Op::FMul) => 2,
        Head::Core(Op::FDiv) => 3,
        Head::Core(Op::FNegate) => 4,
        Head::Core(Op::Select) => 5,
        Head::Core(_) | Head::Compare { .. } => 6,
        Head::Math(Math::Powr) => 7 + Math::Pow as u32 % 9,
        Head::Math(function) => 7 + function as u32 % 9,
    };
    1 << (FIRST_HEAD + place)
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
        Term::Apply { head, is_once, .. } => {
            let has_constant = subtrees(tree).any(|operand| of_tree(operand) & CONSTANT != 0);
            of_head(head) | if is_once { ONCE } else { 0 } | if has_constant { WITH_CONSTANT } else { 0 }
        }
        Term::Any | Term::Variable(_) | Term::Scalar(_) => 0,
        Term::Float(value) => of_number(value),
        _ => CONSTANT,
    }
}

#[inline]
fn of_value(module: &Module, value: Id) -> u64 {
    if value.is_none() {
        return CONSTANT | ONE;
    }
    let inst = module.inst(value);
    if inst.has(flag::CONSTANT) {
        let first = module
            .scalar(inst.args.first().copied().unwrap_or(value))
            .filter(|first| first.kind == Kind::Float);
        return first.map_or(CONSTANT | ZERO, |first| of_number(first.float()));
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

    #[inline]
    pub fn of_operation(module: &Module, operation: &Operation) -> Self {
        let mut bits = match *operation.operands() {
            [a, b, ..] if a == b => TWINS,
            _ => 0,
        };
        for (at, &operand) in operation.operands().iter().enumerate() {
            bits |= of_value(module, operand) << (at * BITS_FOR_EACH_OPERAND);
        }
        Self(bits)
    }

    #[inline]
    pub fn meets(self, needed: Self) -> bool {
        needed.0 & !self.0 == 0
    }
}
