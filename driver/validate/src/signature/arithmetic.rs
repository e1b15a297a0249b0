//! Arithmetic, comparisons and conversions in full. The verifier checks them only for the core's types, so these rows
//! are looked at only in a module that has others.

use spvforge_ir::grammar::Op;

use super::Want::*;
use super::wants::*;
use super::{Lanes, Signature, Want};
use crate::context::kind;

const INT_CELLS: Want = Number(kind::INT, &[], Lanes::AnyOrMatrix);
const FLOAT_CELLS: Want = Number(kind::FLOAT, &[], Lanes::AnyOrMatrix);
const ALL_FLOATS: Want = Number(kind::FLOAT, &[], Lanes::Any);
const LIKE: Want = All(&[INT_CELLS, LanesOf(RESULT), WidthOf(RESULT)]);
const COMPARED_INTS: Want = All(&[INTS, LanesOf(RESULT), WidthOf(FIRST)]);
const COMPARED_FLOATS: Want = All(&[ALL_FLOATS, LanesOf(RESULT), TypeOf(FIRST)]);
const VECTOR: Want = Number(kind::NUMBER | kind::BOOL, &[], Lanes::Vector);

signatures! {
    fn signature(Op);

    FNegate | FAdd | FSub | FMul | FDiv => FLOAT_CELLS, [Rest(&All(&[FLOAT_CELLS, ScalarsOf(RESULT), LanesOf(RESULT)]))];
    FRem | FMod => FLOATS, [SAME, SAME];
    SNegate | IAdd | ISub | IMul | SDiv | UDiv => INT_CELLS, [LIKE, LIKE];
    SRem | SMod | UMod | Not | BitwiseOr | BitwiseXor | BitwiseAnd | BitReverse => INTS, [LIKE, LIKE];
    ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => INTS, [LIKE, All(&[INTS, LanesOf(RESULT)])];
    VectorTimesScalar => Number(kind::FLOAT, &[], Lanes::Vector), [SAME, ComponentOf(RESULT)];
    MatrixTimesScalar => ANY, [SAME, ComponentOf(RESULT)];
    Dot => FLOAT, [All(&[VECTOR, ScalarsOf(RESULT)]), All(&[VECTOR, ScalarsOf(RESULT), LanesOf(FIRST)])];

    LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd | LogicalNot => BOOLS, [SAME, SAME];
    Any | All => BOOL, [Number(kind::BOOL, &[], Lanes::Vector)];
    IEqual | INotEqual | UGreaterThan | SGreaterThan | UGreaterThanEqual | SGreaterThanEqual | ULessThan | SLessThan
        | ULessThanEqual | SLessThanEqual => BOOLS, [COMPARED_INTS, COMPARED_INTS];
    FOrdEqual | FUnordEqual | FOrdNotEqual | FUnordNotEqual | FOrdLessThan | FUnordLessThan | FOrdGreaterThan
        | FUnordGreaterThan | FOrdLessThanEqual | FUnordLessThanEqual | FOrdGreaterThanEqual | FUnordGreaterThanEqual
        | IsNan | IsInf | IsFinite | IsNormal | SignBitSet | LessOrGreater | Ordered
        | Unordered => BOOLS, [COMPARED_FLOATS, COMPARED_FLOATS];

    ConvertFToU | ConvertFToS => INT_CELLS, [All(&[FLOAT_CELLS, LanesOf(RESULT)])];
    ConvertSToF | ConvertUToF => FLOAT_CELLS, [All(&[INT_CELLS, LanesOf(RESULT)])];
    UConvert | SConvert => INT_CELLS, [All(&[INT_CELLS, LanesOf(RESULT)])];
    FConvert => FLOAT_CELLS, [All(&[FLOAT_CELLS, LanesOf(RESULT)])];

    VectorExtractDynamic => ComponentOf(FIRST), [VECTOR, INT];
    VectorInsertDynamic => VECTOR, [SAME, ComponentOf(RESULT), INT];
    CopyObject => ANY, [SAME];
}
