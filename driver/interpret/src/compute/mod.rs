//! The operations whose results depend on their operands alone.

mod floats;
mod geometry;
mod integers;

use std::rc::Rc;

use spvforge_arithmetic::{Format, Function, ones, sign_extend};
use spvforge_ir::grammar::Op;

use crate::address::ELEMENT_STRIDE;
use crate::cell::{CONSTANT, Cell, Kind, Scalar};
use crate::fault::{Hazard, Lane};
pub use floats::{FloatModes, Grants, RealOp};
use geometry::Geometry;
pub use geometry::{Basics, Formula};
pub use integers::IntegerOp;

/// Has a run track all that the specifications leave open, to tell whether a difference is a fault.
#[derive(Clone, Copy, Default)]
pub struct Leniency {
    pub unsafe_math: bool,
    /// The other module may compute halves as floats.
    pub is_lowered: bool,
    /// It may compute in halves what is `RelaxedPrecision`.
    pub has_halves: bool,
    /// The two modules ran their atomics in different orders.
    pub reorders_atomics: bool,
}

pub type Unfolded = rustc_hash::FxHashSet<(Function, [u64; 3])>;

#[derive(Default)]
pub struct Arithmetic {
    pub modes: FloatModes,
    pub leniency: Option<Leniency>,
    /// For the caller to take.
    pub hazard: Option<Hazard>,
    /// The inexact operations on constants that the second module runs, and so has not folded. Its run fills this, and
    /// a lenient run reads it.
    pub unfolded: Unfolded,
    /// Whether defined floats have given an undefined result, which unsafe maths assumes that they never do.
    pub breaks_assumptions: bool,
}

/// Where the invocations keep one value.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: usize,
    /// Zero for a constant.
    pub stride: usize,
    pub len: usize,
}

impl Span {
    #[inline]
    pub fn of(self, lane: Lane) -> std::ops::Range<usize> {
        let start = self.start + usize::from(lane) * self.stride;
        start..start + self.len
    }

    /// The index of one cell. A scalar serves for every component.
    #[inline]
    pub fn at(self, lane: Lane, component: usize) -> usize {
        self.start + usize::from(lane) * self.stride + component.min(self.len.saturating_sub(1))
    }
}

/// An operation on each component by itself.
#[derive(Clone, Copy)]
pub enum Lanewise {
    Integer(IntegerOp),
    Real(RealOp),
    ToFloat {
        from: Scalar,
        is_signed: bool,
        to: Format,
        grants: Grants,
    },
    Select,
    /// Makes undefined bits zero.
    Freeze,
    /// Between a pointer and an integer. It says nothing of where a module's own object lies.
    Address {
        to: Scalar,
        hides: Option<u64>,
    },
}

impl Lanewise {
    pub fn is_equality(&self) -> bool {
        let (Self::Integer(IntegerOp { function, .. }) | Self::Real(RealOp { function, .. })) = *self else {
            return false;
        };
        matches!(function, Function::Core(op) if matches!(op, Op::IEqual | Op::INotEqual) || (Op::FOrdEqual..=Op::FUnordNotEqual).contains(&op))
    }
}

/// Cells of the operand with that number, or undefined ones.
#[derive(Clone, Copy)]
pub struct Piece {
    pub operand: Option<u32>,
    pub from: u32,
    pub len: u32,
}

impl Piece {
    pub fn new(operand: usize, from: u32, len: u32) -> Self {
        Self { operand: Some(operand as u32), from, len }
    }
}

/// A run-time index of an access chain.
#[derive(Clone, Copy)]
pub struct Index {
    pub width: u8,
    pub stride: u64,
    /// `None` where addresses are only numbers.
    pub count: Option<u64>,
}

pub enum Pure {
    Lanewise(Box<Lanewise>),
    Gather(Box<[Piece]>),
    /// The same bits in other scalars.
    Regroup {
        from: Scalar,
        to: Scalar,
    },
    ExtractDynamic,
    InsertDynamic,
    /// OpenCL's `shuffle` and `shuffle2`.
    Shuffle,
    /// Joins the components of its operand.
    Reduce(Box<Lanewise>),
    Formula(Formula, Rc<Basics>),
    /// Adds to its first operand an offset and a multiple of each other one.
    Chain {
        offset: u64,
        indexes: Box<[Index]>,
        width: u8,
    },
}

pub fn select(condition: Cell, if_true: Cell, if_false: Cell) -> Cell {
    let chosen = match condition.known() {
        Some(0) => if_false,
        Some(_) => if_true,
        None => {
            let undefined = if_true.undefined | if_false.undefined | if_true.bits ^ if_false.bits;
            Cell {
                bits: if_true.bits & !undefined,
                undefined,
                slack: if_true.slack.max(if_false.slack),
                ..if_true
            }
        }
    };
    // A constant stays one, since what is done to it may be done to both choices beforehand.
    if chosen.origin == CONSTANT {
        chosen
    } else {
        Cell { origin: chosen.origin.max(condition.origin), ..chosen }
    }
}

impl Arithmetic {
    #[inline]
    pub fn lanewise(&mut self, op: &Lanewise, cells: &[Cell; 4]) -> Cell {
        let [a, b, c, _] = *cells;
        match *op {
            Lanewise::Integer(ref op) => self.integer(op, cells),
            Lanewise::Real(ref op) => self.real(op, cells),
            Lanewise::ToFloat { from, is_signed, to, grants } => {
                self.to_float(from, is_signed, to, grants, a)
            }
            // The bits that the two choices share are not traced through the minimum that a select may become.
            Lanewise::Select if self.leniency.is_some() && a.undefined != 0 && b.bits != c.bits => {
                Cell::UNDEFINED
            }
            Lanewise::Select => select(a, b, c),
            Lanewise::Freeze if self.leniency.is_some() => a,
            Lanewise::Freeze => Cell { undefined: 0, ..a },
            Lanewise::Address { hides: Some(first), .. } if self.leniency.is_some() && a.bits >= first => {
                Cell { undefined: !ones(2) | a.undefined, bits: a.bits & ones(2), ..a }
            }
            Lanewise::Address { to, .. } => {
                Cell { bits: a.bits & to.mask(), undefined: a.undefined & to.mask(), ..a }
            }
        }
    }

    pub fn combine(&mut self, op: &Lanewise, a: Cell, b: Cell) -> Cell {
        self.lanewise(op, &[a, b, Cell::default(), Cell::default()])
    }

    /// Computes one invocation's result.
    #[inline]
    pub fn compute(&mut self, op: &Pure, cells: &mut [Cell], result: Span, args: &[Span], lane: Lane) {
        let out = result.of(lane);
        match op {
            Pure::Lanewise(op) => {
                let mut operands = [Cell::default(); 4];
                for (component, at) in out.enumerate() {
                    for (operand, arg) in operands.iter_mut().zip(args) {
                        *operand = cells[arg.at(lane, component)];
                    }
                    cells[at] = self.lanewise(op, &operands);
                }
            }
            Pure::Gather(pieces) => {
                let mut at = out.start;
                for &Piece { operand, from, len } in pieces {
                    let len = len as usize;
                    match operand.map(|number| args[number as usize].of(lane).start + from as usize) {
                        Some(from) if len == 1 => cells[at] = cells[from],
                        Some(from) => cells.copy_within(from..from + len, at),
                        None => cells[at..at + len].fill(Cell::UNDEFINED),
                    }
                    at += len;
                }
            }
            Pure::Chain { offset, indexes, width } => {
                let base = cells[args[0].at(lane, 0)];
                let mut address = base.known().map(|address| address.wrapping_add(*offset));
                for (index, arg) in indexes.iter().zip(&args[1..]) {
                    address = address.and_then(|address| index.step(address, cells[arg.at(lane, 0)]));
                }
                cells[out.start] = address.map_or(Cell::UNDEFINED, |address| {
                    Cell::new(address & ones((*width).into()), base.origin)
                });
            }
            _ => {
                let values = self.seldom(
                    op,
                    std::array::from_fn(|at| args.get(at).map_or(&[][..], |arg| &cells[arg.of(lane)])),
                );
                cells[out].iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
            }
        }
    }

    fn seldom(&mut self, op: &Pure, operands @ [a, b, c]: [&[Cell]; 3]) -> geometry::Cells {
        let mut component = |index: &[Cell]| {
            let place = index[0].known().filter(|&at| at < a.len() as u64);
            self.hazard = self.hazard.or(place.is_none().then_some(Hazard::Component));
            place.map(|at| at as usize)
        };
        match op {
            Pure::ExtractDynamic => [component(b).map_or(Cell::UNDEFINED, |at| a[at])][..].into(),
            Pure::InsertDynamic => {
                let place = component(c);
                let lane =
                    |(at, &old)| place.map_or(Cell::UNDEFINED, |place| if at == place { b[0] } else { old });
                a.iter().enumerate().map(lane).collect()
            }
            Pure::Shuffle => {
                let (second, mask) = if c.is_empty() { (c, b) } else { (b, c) };
                let all = [a, second].concat();
                let pick =
                    |index: &Cell| index.known().map_or(Cell::UNDEFINED, |at| all[at as usize % all.len()]);
                mask.iter().map(pick).collect()
            }
            Pure::Reduce(op) => {
                a.iter().copied().reduce(|sum, next| self.combine(op, sum, next)).into_iter().collect()
            }
            Pure::Formula(formula, basics) => {
                Geometry { arithmetic: self, basics }.evaluate(*formula, operands)
            }
            &Pure::Regroup { from, to } => regroup(a, from, to),
            Pure::Lanewise(_) | Pure::Gather(_) | Pure::Chain { .. } => unreachable!("`compute` does these"),
        }
    }
}

impl Index {
    #[inline]
    fn step(self, address: u64, index: Cell) -> Option<u64> {
        let index = sign_extend(index.known()?, self.width.into()) as u64;
        let distance = index.wrapping_mul(self.stride);
        let is_inside =
            |count| index < count && (self.stride >= ELEMENT_STRIDE || distance < ELEMENT_STRIDE / 2);
        self.count.is_none_or(is_inside).then(|| address.wrapping_add(distance))
    }
}

/// Lower components hold lower bits.
fn regroup(cells: &[Cell], from: Scalar, to: Scalar) -> geometry::Cells {
    let (narrow, wide) = (u32::from(from.width.min(to.width)), u32::from(from.width.max(to.width)));
    let bits_of = |cell: &Cell| match cell.slack > 0.0 && !(from == to && matches!(to.kind, Kind::Float(_))) {
        true => Cell { undefined: from.mask(), ..Cell::UNDEFINED },
        false => Cell { undefined: cell.undefined & from.mask(), ..*cell },
    };
    if from.width >= to.width {
        let part = |cell: Cell, shift: u32| Cell {
            bits: cell.bits >> shift & to.mask(),
            undefined: cell.undefined >> shift & to.mask(),
            ..cell
        };
        let parts = |cell: Cell| (0..wide).step_by(narrow as usize).map(move |shift| part(cell, shift));
        return cells.iter().map(bits_of).flat_map(parts).collect();
    }
    let join = |high: Cell, low: Cell| Cell {
        undefined: high.undefined << narrow | low.undefined,
        ..Cell::new(high.bits << narrow | low.bits, high.origin.max(low.origin))
    };
    cells
        .chunks((wide / narrow) as usize)
        .filter_map(|parts| parts.iter().rev().map(bits_of).reduce(join))
        .collect()
}
