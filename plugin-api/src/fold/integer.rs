//! One lane of an integer or logical operation. The opcode decides signedness, not the type.

use spvforge_grammar::Op;

use crate::Scalar;

/// The caller cuts the result to its width.
pub(super) fn evaluate(op: Op, operands: &[Scalar]) -> Option<u64> {
    match *operands {
        [a] => unary(op, a),
        [a, b] => binary(op, a, b),
        [base, offset, count] => {
            let field = base.with_bits(
                base.bits.checked_shr(offset.bits as u32).unwrap_or(0) & field_mask(base, offset, count)?,
            );
            match op {
                Op::BitFieldUExtract => Some(field.bits),
                Op::BitFieldSExtract if count.bits == 0 => Some(0),
                Op::BitFieldSExtract => Some(Scalar { width: count.bits as u32, ..field }.signed() as u64),
                _ => None,
            }
        }
        [base, inserted, offset, count] if op == Op::BitFieldInsert => {
            let place = |bits: u64| bits.checked_shl(offset.bits as u32).unwrap_or(0);
            let mask = place(field_mask(base, offset, count)?);
            Some(base.bits & !mask | place(inserted.bits) & mask)
        }
        _ => None,
    }
}

/// `count` ones, if the field lies inside `base`.
fn field_mask(base: Scalar, offset: Scalar, count: Scalar) -> Option<u64> {
    let fits = offset.bits.checked_add(count.bits)? <= base.width.into();
    fits.then(|| u64::MAX.checked_shr(64 - count.bits as u32).unwrap_or(0))
}

fn unary(op: Op, a: Scalar) -> Option<u64> {
    Some(match op {
        Op::SNegate => a.bits.wrapping_neg(),
        Op::Not | Op::LogicalNot => !a.bits,
        Op::UConvert => a.bits,
        Op::SConvert => a.signed() as u64,
        Op::BitCount => a.bits.count_ones().into(),
        Op::BitReverse => a.bits.reverse_bits() >> (64 - a.width),
        _ => return None,
    })
}

fn binary(op: Op, a: Scalar, b: Scalar) -> Option<u64> {
    let (x, y, sx, sy) = (a.bits, b.bits, a.signed(), b.signed());
    let shift = || (y < a.width.into()).then_some(y as u32);
    let signed_divisor = || (y != 0 && !(x == a.sign_bit() && sy == -1)).then_some(sy);
    Some(match op {
        Op::IAdd => x.wrapping_add(y),
        Op::ISub => x.wrapping_sub(y),
        Op::IMul => x.wrapping_mul(y),
        Op::UDiv => x.checked_div(y)?,
        Op::UMod => x.checked_rem(y)?,
        Op::SDiv => (sx / signed_divisor()?) as u64,
        Op::SRem => (sx % signed_divisor()?) as u64,
        Op::SMod => match sx % signed_divisor()? {
            remainder if remainder != 0 && (remainder < 0) != (sy < 0) => (remainder + sy) as u64,
            remainder => remainder as u64,
        },
        Op::ShiftLeftLogical => x << shift()?,
        Op::ShiftRightLogical => x >> shift()?,
        Op::ShiftRightArithmetic => (sx >> shift()?) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => x & y,
        Op::BitwiseOr | Op::LogicalOr => x | y,
        Op::BitwiseXor => x ^ y,
        Op::IEqual | Op::LogicalEqual => (x == y).into(),
        Op::INotEqual | Op::LogicalNotEqual => (x != y).into(),
        Op::ULessThan => (x < y).into(),
        Op::ULessThanEqual => (x <= y).into(),
        Op::UGreaterThan => (x > y).into(),
        Op::UGreaterThanEqual => (x >= y).into(),
        Op::SLessThan => (sx < sy).into(),
        Op::SLessThanEqual => (sx <= sy).into(),
        Op::SGreaterThan => (sx > sy).into(),
        Op::SGreaterThanEqual => (sx >= sy).into(),
        _ => return None,
    })
}
