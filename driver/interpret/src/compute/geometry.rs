//! Operations across the lanes of vectors and matrices, by the formulas of the specifications.

use smallvec::SmallVec;
use spvforge_arithmetic::Function;
use spvforge_ir::grammar::{Glsl, Op};

use super::{Arithmetic, Grants, RealOp, select};
use crate::cell::{Cell, Scalar};

pub type Cells = SmallVec<[Cell; 4]>;

#[derive(Clone, Copy)]
pub enum Formula {
    /// Of two matrices in column order, the second of which has that many rows.
    Product {
        inner: usize,
    },
    Length,
    Distance,
    /// OpenCL's leaves a vector of zeros as it is.
    Normalize {
        keeps_zero: bool,
    },
    Cross,
    FaceForward,
    Reflect,
    Refract,
    Determinant,
    Inverse,
}

impl Formula {
    pub fn of(function: Function) -> Option<Self> {
        let Function::Glsl(in_glsl) = function.as_in_glsl() else { return None };
        Some(match in_glsl {
            Glsl::Length => Self::Length,
            Glsl::Distance => Self::Distance,
            Glsl::Normalize => Self::Normalize { keeps_zero: matches!(function, Function::OpenCl(_)) },
            Glsl::Cross => Self::Cross,
            Glsl::FaceForward => Self::FaceForward,
            Glsl::Reflect => Self::Reflect,
            Glsl::Refract => Self::Refract,
            Glsl::Determinant => Self::Determinant,
            Glsl::MatrixInverse => Self::Inverse,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
enum Basic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Root,
    Less,
}

/// The operations that formulas are made of, for one type.
pub struct Basics {
    ops: [RealOp; 7],
    one: Cell,
}

impl Basics {
    pub fn new(scalar: Scalar, grants: Grants) -> Option<Self> {
        let inner = |function, arity, result| {
            let mut op = RealOp::new(function, &[scalar; 2][..arity], result, grants)?;
            op.is_inner = result == scalar;
            Some(op)
        };
        let binary = |op| inner(Function::Core(op), 2, scalar);
        let ops = [
            binary(Op::FAdd)?,
            binary(Op::FSub)?,
            binary(Op::FMul)?,
            binary(Op::FDiv)?,
            inner(Function::Core(Op::FNegate), 1, scalar)?,
            inner(Function::Glsl(Glsl::Sqrt), 1, scalar)?,
            inner(Function::Core(Op::FOrdLessThan), 2, Scalar::BOOL)?,
        ];
        Some(Self { ops, one: Cell::constant(scalar.format()?.encode(1.0)) })
    }
}

const ZERO: Cell = Cell::constant(0);

pub struct Geometry<'a> {
    pub arithmetic: &'a mut Arithmetic,
    pub basics: &'a Basics,
}

impl Geometry<'_> {
    pub fn evaluate(&mut self, formula: Formula, [a, b, c]: [&[Cell]; 3]) -> Cells {
        match formula {
            Formula::Product { inner } => {
                let rows = a.len() / inner;
                let places = b.chunks(inner).flat_map(|column| (0..rows).map(move |row| (row, column)));
                places.map(|(row, column)| self.dot(a[row..].iter().step_by(rows), column)).collect()
            }
            Formula::Length => Cells::from_elem(self.length(a), 1),
            Formula::Distance => {
                let apart: Cells = a.iter().zip(b).map(|(&a, &b)| self.of(Basic::Subtract, a, b)).collect();
                Cells::from_elem(self.length(&apart), 1)
            }
            Formula::Normalize { keeps_zero: true }
                if a.iter().all(|lane| *lane == Cell { origin: lane.origin, ..ZERO }) =>
            {
                a.into()
            }
            Formula::Normalize { .. } => {
                let length = self.length(a);
                a.iter().map(|&lane| self.of(Basic::Divide, lane, length)).collect()
            }
            Formula::Cross => {
                let lane = |(i, j): (usize, usize)| {
                    let (left, right) =
                        (self.of(Basic::Multiply, a[i], b[j]), self.of(Basic::Multiply, a[j], b[i]));
                    self.of(Basic::Subtract, left, right)
                };
                [(1, 2), (2, 0), (0, 1)].map(lane).into_iter().chain([ZERO]).collect()
            }
            Formula::FaceForward => {
                let along = self.dot(c.iter(), b);
                let faces = self.of(Basic::Less, along, ZERO);
                a.iter().map(|&lane| select(faces, lane, self.of(Basic::Negate, lane, ZERO))).collect()
            }
            Formula::Reflect => {
                let along = self.dot(b.iter(), a);
                let twice = self.of(Basic::Add, along, along);
                self.less_multiple(a, twice, b)
            }
            Formula::Refract => self.refract(a, b, c[0]),
            Formula::Determinant => Cells::from_elem(self.determinant(a), 1),
            Formula::Inverse => self.inverse(a),
        }
    }

    fn of(&mut self, basic: Basic, x: Cell, y: Cell) -> Cell {
        self.arithmetic.real(&self.basics.ops[basic as usize], &[x, y, ZERO, ZERO])
    }

    fn dot<'c>(&mut self, a: impl Iterator<Item = &'c Cell>, b: &[Cell]) -> Cell {
        let add_product = |sum: Option<Cell>, (&a, &b)| {
            let product = self.of(Basic::Multiply, a, b);
            Some(sum.map_or(product, |sum| self.of(Basic::Add, sum, product)))
        };
        a.zip(b).fold(None, add_product).unwrap_or(ZERO)
    }

    fn length(&mut self, vector: &[Cell]) -> Cell {
        let square = self.dot(vector.iter(), vector);
        self.of(Basic::Root, square, ZERO)
    }

    fn less_multiple(&mut self, from: &[Cell], factor: Cell, vector: &[Cell]) -> Cells {
        let lane = |(&from, &lane)| {
            let multiple = self.of(Basic::Multiply, factor, lane);
            self.of(Basic::Subtract, from, multiple)
        };
        from.iter().zip(vector).map(lane).collect()
    }

    fn refract(&mut self, incident: &[Cell], normal: &[Cell], ratio: Cell) -> Cells {
        let (along, one) = (self.dot(normal.iter(), incident), self.basics.one);
        let sine_squared = self.less_multiple(&[one], along, &[along]);
        let ratio_squared = self.of(Basic::Multiply, ratio, ratio);
        let k = self.less_multiple(&[one], ratio_squared, &sine_squared)[0];
        let (bent, root) = (self.of(Basic::Multiply, ratio, along), self.of(Basic::Root, k, ZERO));
        let (factor, is_reflected) = (self.of(Basic::Add, bent, root), self.of(Basic::Less, k, ZERO));
        let scaled: Cells = incident.iter().map(|&lane| self.of(Basic::Multiply, ratio, lane)).collect();
        self.less_multiple(&scaled, factor, normal)
            .iter()
            .map(|&lane| select(is_reflected, ZERO, lane))
            .collect()
    }

    /// A matrix has four columns at most, which bounds the recursion.
    fn determinant(&mut self, matrix: &[Cell]) -> Cell {
        if let [only] = matrix {
            return *only;
        }
        let cofactors: Cells = (0..matrix.len().isqrt()).map(|row| self.cofactor(matrix, row, 0)).collect();
        self.dot(matrix.iter(), &cofactors)
    }

    fn cofactor(&mut self, matrix: &[Cell], row: usize, column: usize) -> Cell {
        let size = matrix.len().isqrt();
        let kept = (0..matrix.len()).filter(|at| at % size != row && at / size != column);
        let minor = self.determinant(&kept.map(|at| matrix[at]).collect::<Cells>());
        if (row + column).is_multiple_of(2) { minor } else { self.of(Basic::Negate, minor, ZERO) }
    }

    fn inverse(&mut self, matrix: &[Cell]) -> Cells {
        let (size, determinant) = (matrix.len().isqrt(), self.determinant(matrix));
        let entry = |at: usize| {
            let cofactor = self.cofactor(matrix, at / size, at % size);
            self.of(Basic::Divide, cofactor, determinant)
        };
        (0..matrix.len()).map(entry).collect()
    }
}
