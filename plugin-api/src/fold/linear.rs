//! Dot products and matrices. Each product and each sum is rounded, from the first lane to the last.

use smallvec::SmallVec;
use spvforge_grammar::{Op, Operands};

use super::{Bits, composite};
use crate::{Args, Id, Kind, Lanes, Module, Scalar};

/// A vector is one column.
type Columns = SmallVec<[Lanes; 4]>;

pub(super) fn handles(op: Op) -> bool {
    matches!(
        op,
        Op::Dot
            | Op::MatrixTimesScalar
            | Op::VectorTimesMatrix
            | Op::MatrixTimesVector
            | Op::MatrixTimesMatrix
            | Op::OuterProduct
            | Op::Transpose
    )
}

pub(super) fn apply(op: Op, a: Scalar, b: Scalar) -> Option<Scalar> {
    Scalar::evaluate(op, Kind::Float, a.width, &[a, b])
}

pub(super) fn dot(a: &[Scalar], b: &[Scalar]) -> Option<Scalar> {
    let mut products = a.iter().zip(b).map(|(&a, &b)| apply(Op::FMul, a, b));
    let first = products.next()??;
    products.try_fold(first, |sum, product| apply(Op::FAdd, sum, product?))
}

fn columns(module: &mut Module, constant: Id) -> Option<Columns> {
    let ty = module.ty(constant);
    if module.op(ty) != Op::TypeMatrix {
        return Some(Columns::from_elem(module.lanes(constant)?, 1));
    }
    (0..module.part_count(ty)?)
        .map(|at| composite::part(module, constant, at).and_then(|column| module.lanes(column)))
        .collect()
}

fn transpose(matrix: &Columns) -> Columns {
    (0..matrix[0].len()).map(|row| matrix.iter().map(|column| column[row]).collect()).collect()
}

fn multiply(a: &Columns, b: &Columns) -> Option<Columns> {
    let rows = transpose(a);
    b.iter().map(|column| rows.iter().map(|row| dot(row, column)).collect()).collect()
}

pub(super) fn fold(module: &mut Module, op: Op, ty: Id, args: &[Id]) -> Option<Id> {
    if !module.rounds_to_nearest() {
        return None;
    }
    let (a, b) = (columns(module, *args.first()?)?, columns(module, *args.last()?)?);
    let result = match op {
        Op::Transpose => transpose(&a),
        Op::MatrixTimesVector | Op::MatrixTimesMatrix => multiply(&a, &b)?,
        Op::Dot | Op::VectorTimesMatrix => transpose(&multiply(&transpose(&a), &b)?),
        Op::OuterProduct => multiply(&a, &transpose(&b))?,
        _ => a
            .iter()
            .map(|column| column.iter().map(|&lane| apply(Op::FMul, lane, b[0][0])).collect())
            .collect::<Option<_>>()?,
    };
    let is_matrix = module.op(ty) == Op::TypeMatrix;
    let column_type = if is_matrix { module.inst(ty).column_type() } else { ty };
    module.numeric(column_type).filter(|column| column.width == result[0][0].width)?;
    let bits = |column: &Lanes| column.iter().map(|lane| lane.bits).collect::<Bits>();
    let parts: Args = result.iter().map(|column| module.constant(column_type, &bits(column))).collect();
    Some(if is_matrix { module.intern(Op::ConstantComposite, ty, &parts, &[]) } else { parts[0] })
}
