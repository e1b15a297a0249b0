//! The vocabulary of the tables.

use super::Want::*;
use super::{At, Lanes, Want};
use crate::context::kind;

const ONE: Lanes = Lanes::Of(&[1]);

pub(crate) const fn array(element: &'static Want, length: u64) -> Want {
    Array(element, length)
}

/// An instruction without a result, or an operand that another rule sees to.
pub(crate) const ANY: Want = Any;
pub(crate) const SCOPE: Want = Any;
pub(crate) const FIRST: At = At::Operand(0);
pub(crate) const RESULT: At = At::Result;
/// Of the result's type.
pub(crate) const SAME: Want = TypeOf(RESULT);

pub(crate) const BOOL: Want = Number(kind::BOOL, &[], ONE);
pub(crate) const INT: Want = Number(kind::INT, &[], ONE);
pub(crate) const UINT: Want = Number(kind::UNSIGNED, &[], ONE);
pub(crate) const FLOAT: Want = Number(kind::FLOAT, &[], ONE);
pub(crate) const I32: Want = Number(kind::INT, &[32], ONE);
pub(crate) const U32: Want = Number(kind::UNSIGNED, &[32], ONE);
pub(crate) const F32: Want = Number(kind::IEEE, &[32], ONE);
pub(crate) const SIZE: Want = Number(kind::INT, &[32, 64], ONE);

// A plural is a scalar or a vector.
pub(crate) const BOOLS: Want = Number(kind::BOOL, &[], Lanes::Any);
pub(crate) const INTS: Want = Number(kind::INT, &[], Lanes::Any);
pub(crate) const I32S: Want = Number(kind::INT, &[32], Lanes::Any);
pub(crate) const FLOATS: Want = Number(kind::IEEE, &[], Lanes::Any);
pub(crate) const F32S: Want = Number(kind::IEEE, &[32], Lanes::Any);
pub(crate) const NUMBERS: Want = Number(kind::NUMBER, &[], Lanes::Any);
pub(crate) const PRIMITIVES: Want = Number(kind::NUMBER | kind::BOOL, &[], Lanes::Any);

pub(crate) const VEC2: Want = Number(kind::IEEE, &[32], Lanes::Of(&[2]));
pub(crate) const VEC3: Want = Number(kind::IEEE, &[32], Lanes::Of(&[3]));
pub(crate) const VEC4: Want = Number(kind::IEEE, &[32], Lanes::Of(&[4]));
pub(crate) const IVEC2: Want = Number(kind::INT, &[32], Lanes::Of(&[2]));
pub(crate) const IVEC3: Want = Number(kind::INT, &[32], Lanes::Of(&[3]));
pub(crate) const IVEC4: Want = Number(kind::INT, &[32], Lanes::Of(&[4]));
pub(crate) const UVEC4: Want = Number(kind::UNSIGNED, &[32], Lanes::Of(&[4]));
pub(crate) const MAT4X3: Want = Matrix(&VEC3, 4);
/// 64 bits, as one integer or as two.
pub(crate) const HANDLE: Want = Either(&[Number(kind::INT, &[64], ONE), IVEC2]);
