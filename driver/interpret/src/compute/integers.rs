//! Operations on integers, some of whose bits may be undefined.

use spvforge_arithmetic::{Function, IntegerFunction, Integers, ones};
use spvforge_ir::grammar::{Op, OpenCl};

use super::Arithmetic;
use crate::cell::{Cell, Scalar};
use crate::fault::Hazard;

/// Which bits of the result an undefined bit can reach.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Everywhere,
    And,
    Or,
    SamePlace,
    /// So many operands have their bits moved, and the others say how.
    Moved(usize),
    Upward,
    Product,
    Equality,
    Division,
}

#[derive(Clone, Copy)]
pub struct IntegerOp {
    pub function: Function,
    apply: IntegerFunction,
    reach: Reach,
    pub operand: Scalar,
    result: Scalar,
    /// The result is undefined if it wraps as a signed number, and as an unsigned one.
    pub must_not_wrap: [bool; 2],
}

impl IntegerOp {
    pub fn new(function: Function, operand: Scalar, result: Scalar) -> Option<Self> {
        let reach = match function {
            Function::Core(op) => match op {
                Op::BitwiseAnd | Op::LogicalAnd => Reach::And,
                Op::BitwiseOr | Op::LogicalOr => Reach::Or,
                Op::BitwiseXor | Op::Not => Reach::SamePlace,
                Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => Reach::Moved(1),
                Op::UConvert | Op::SConvert | Op::BitReverse => Reach::Moved(1),
                Op::BitFieldUExtract | Op::BitFieldSExtract => Reach::Moved(1),
                Op::BitFieldInsert => Reach::Moved(2),
                Op::IAdd | Op::ISub | Op::SNegate => Reach::Upward,
                Op::IMul => Reach::Product,
                Op::IEqual | Op::INotEqual => Reach::Equality,
                Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => Reach::Division,
                _ => Reach::Everywhere,
            },
            Function::OpenCl(OpenCl::rotate) => Reach::Moved(1),
            Function::OpenCl(OpenCl::bitselect) => Reach::Moved(2),
            _ => Reach::Everywhere,
        };
        Some(Self {
            function,
            apply: function.of_integers()?,
            reach,
            operand,
            result,
            must_not_wrap: [false; 2],
        })
    }

    /// With another meaning, such as that of the second result.
    pub fn meaning(self, apply: IntegerFunction) -> Self {
        Self { apply, reach: Reach::Everywhere, ..self }
    }

    #[inline(always)]
    fn of(&self, operands: [u64; 4]) -> Option<u64> {
        let mut integers = Integers::new(self.operand.width.into(), operands);
        integers.result_width = self.result.width.into();
        if let ([true, _] | [_, true], Function::Core(op)) = (self.must_not_wrap, self.function)
            && [true, false]
                .into_iter()
                .zip(self.must_not_wrap)
                .any(|(signed, asked)| asked && integers.wraps(op, signed))
        {
            return None;
        }
        integers.apply(self.apply)
    }
}

impl Arithmetic {
    /// Operands that the operation lacks are zero.
    pub fn integer(&mut self, op: &IntegerOp, cells: &[Cell; 4]) -> Cell {
        let [a, b, c, d] = cells;
        let origin = a.origin.max(b.origin).max(c.origin).max(d.origin);
        let Some(bits) = op.of([a.bits, b.bits, c.bits, d.bits]) else {
            if op.reach == Reach::Division {
                self.hazard = Some(Hazard::Division);
            }
            return Cell::UNDEFINED;
        };
        if a.undefined | b.undefined | c.undefined | d.undefined == 0 {
            return Cell::new(bits, origin);
        }
        let undefined = self.undefined_bits(op, cells) & op.result.mask();
        Cell { undefined, ..Cell::new(bits & !undefined, origin) }
    }

    #[cold]
    fn undefined_bits(&mut self, op: &IntegerOp, cells: &[Cell; 4]) -> u64 {
        let ([a, b, ..], mask) = (cells, op.operand.mask());
        let either = (a.undefined | b.undefined) & mask;
        let upward = |lowest: u32| !ones(lowest.min(64));
        let zeros_below = |cell: &Cell| (cell.bits | cell.undefined).trailing_zeros();
        match op.reach {
            Reach::And => either & (a.bits | a.undefined) & (b.bits | b.undefined),
            Reach::Or => either & !(a.bits | b.bits),
            Reach::SamePlace => either,
            _ if op.must_not_wrap != [false; 2] => u64::MAX,
            Reach::Moved(count) if cells[count..].iter().all(|cell| cell.undefined == 0) => {
                let moved = |at: usize| if at < count { cells[at].undefined & mask } else { cells[at].bits };
                op.of(std::array::from_fn(moved)).unwrap_or(u64::MAX)
            }
            Reach::Division if b.undefined != 0 => {
                self.hazard = Some(Hazard::Division);
                u64::MAX
            }
            // Two forms of one sum need not be traced equally well, so the original is held to less.
            _ if self.leniency.is_some() => u64::MAX,
            Reach::Upward => upward(either.trailing_zeros()),
            Reach::Product => {
                upward(a.undefined.trailing_zeros() + zeros_below(b))
                    | upward(b.undefined.trailing_zeros() + zeros_below(a))
            }
            Reach::Equality if (a.bits ^ b.bits) & !either != 0 => 0,
            _ => u64::MAX,
        }
    }
}
