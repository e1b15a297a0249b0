//! Operations on integers, and on Booleans as integers of one bit.

use spvforge_grammar::{Glsl, Op, OpenCl};

use crate::Function;

/// The result before it is cut to its width. `None` if the specification leaves it undefined.
pub type IntegerFunction = fn(&Integers) -> Option<u64>;

/// The operands of one lane, each extended with zeros.
#[derive(Clone, Copy, Debug)]
pub struct Integers {
    /// Of the first operand.
    pub width: u32,
    /// It differs from `width` in a conversion or a comparison.
    pub result_width: u32,
    a: u64,
    b: u64,
    c: u64,
    d: u64,
}

/// That many set bits.
#[inline]
pub fn ones(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

/// The bits as a signed number of that width.
#[inline]
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits as i64) << (64 - width) >> (64 - width)
}

impl Integers {
    /// For a result of the same width.
    #[inline]
    pub fn new(width: u32, [a, b, c, d]: [u64; 4]) -> Self {
        Self { width, result_width: width, a, b, c, d }
    }

    /// The bits of the result.
    #[inline]
    pub fn apply(&self, function: IntegerFunction) -> Option<u64> {
        function(self).map(|bits| bits & ones(self.result_width))
    }

    /// Whether an operation that may promise not to wrap does so.
    pub fn wraps(&self, op: Op, is_signed: bool) -> bool {
        let (x, y) = if is_signed { (self.x(), self.y()) } else { (self.a.into(), self.b.into()) };
        let exact = match op {
            Op::IAdd => Some(x + y),
            Op::ISub => Some(x - y),
            Op::IMul => x.checked_mul(y),
            Op::SNegate => Some(-x),
            Op::ShiftLeftLogical => x.checked_mul(1 << self.b.min(64)),
            _ => return false,
        };
        exact.is_none_or(|exact| exact != self.clamped(exact, is_signed))
    }

    fn x(&self) -> i128 {
        sign_extend(self.a, self.width).into()
    }

    fn y(&self) -> i128 {
        sign_extend(self.b, self.width).into()
    }

    fn z(&self) -> i128 {
        sign_extend(self.c, self.width).into()
    }

    fn product(&self) -> u128 {
        u128::from(self.a) * u128::from(self.b)
    }

    fn clamped(&self, value: i128, is_signed: bool) -> i128 {
        let least = if is_signed { -1 << (self.result_width - 1) } else { 0 };
        value.clamp(least, least + i128::from(ones(self.result_width)))
    }

    fn saturated(&self, value: i128, is_signed: bool) -> Option<u64> {
        Some(self.clamped(value, is_signed) as u64)
    }

    fn shift(&self) -> Option<u64> {
        (self.b < self.width.into()).then_some(self.b)
    }

    /// Dividend and divisor, unless the quotient does not exist or fit.
    fn division(&self) -> Option<(i64, i64)> {
        let overflows = self.y() == -1 && self.a == 1 << (self.width - 1);
        (self.b != 0 && !overflows).then(|| (self.x() as i64, self.y() as i64))
    }

    /// The mask of a bit field, and its offset.
    fn field(&self, offset: u64, count: u64) -> Option<(u64, u32)> {
        let offset_in_word = offset as u32 % 64;
        (offset.checked_add(count)? <= self.width.into())
            .then(|| (ones(count as u32) << offset_in_word, offset_in_word))
    }

    fn product_of_24_bits(&self, is_signed: bool) -> Option<u64> {
        let fit = if is_signed {
            [self.x(), self.y()].iter().all(|factor| (-1 << 23..1 << 23).contains(factor))
        } else {
            (self.a | self.b) >> 24 == 0
        };
        fit.then(|| self.a.wrapping_mul(self.b))
    }
}

fn truth(holds: bool) -> Option<u64> {
    Some(holds.into())
}

fn highest_bit(bits: u64) -> Option<u64> {
    Some((63 - i64::from(bits.leading_zeros())) as u64)
}

impl Function {
    /// What it does to integers. Of an operation with two results this is the first.
    pub fn of_integers(self) -> Option<IntegerFunction> {
        match self {
            Self::Core(op) => core(op),
            Self::Glsl(function) => glsl(function),
            Self::OpenCl(function) => opencl(function),
        }
    }

    /// The carry, the borrow or the high half.
    pub fn second_of_integers(self) -> Option<IntegerFunction> {
        Some(match self {
            Self::Core(Op::IAddCarry) => |v| truth(v.wraps(Op::IAdd, false)),
            Self::Core(Op::ISubBorrow) => |v| truth(v.a < v.b),
            Self::Core(Op::UMulExtended) => opencl(OpenCl::u_mul_hi)?,
            Self::Core(Op::SMulExtended) => opencl(OpenCl::s_mul_hi)?,
            _ => return None,
        })
    }

    /// What a conversion between integers does under `SaturatedConversion`.
    pub fn saturating(self) -> Option<IntegerFunction> {
        Some(match self {
            Self::Core(Op::UConvert) => |v| v.saturated(v.a.into(), false),
            Self::Core(Op::SConvert) => |v| v.saturated(v.x(), true),
            _ => return None,
        })
    }
}

fn core(op: Op) -> Option<IntegerFunction> {
    Some(match op {
        Op::IAdd | Op::IAddCarry => |v| Some(v.a.wrapping_add(v.b)),
        Op::ISub | Op::ISubBorrow => |v| Some(v.a.wrapping_sub(v.b)),
        Op::IMul | Op::UMulExtended | Op::SMulExtended => |v| Some(v.a.wrapping_mul(v.b)),
        Op::SNegate => |v| Some(v.a.wrapping_neg()),
        Op::UDiv => |v| v.a.checked_div(v.b),
        Op::UMod => |v| v.a.checked_rem(v.b),
        Op::SDiv => |v| v.division().map(|(x, y)| (x / y) as u64),
        Op::SRem => |v| v.division().map(|(x, y)| (x % y) as u64),
        Op::SMod => |v| v.division().map(|(x, y)| ((i128::from(x % y) + v.y()) % v.y()) as u64),
        Op::Not | Op::LogicalNot => |v| Some(!v.a),
        Op::BitwiseAnd | Op::LogicalAnd => |v| Some(v.a & v.b),
        Op::BitwiseOr | Op::LogicalOr => |v| Some(v.a | v.b),
        Op::BitwiseXor | Op::LogicalNotEqual => |v| Some(v.a ^ v.b),
        Op::ShiftLeftLogical => |v| Some(v.a << v.shift()?),
        Op::ShiftRightLogical => |v| Some(v.a >> v.shift()?),
        Op::ShiftRightArithmetic => |v| Some((v.x() >> v.shift()?) as u64),
        Op::BitReverse => |v| Some(v.a.reverse_bits() >> (64 - v.width)),
        Op::BitCount => |v| Some(v.a.count_ones().into()),
        Op::BitFieldInsert => |v| v.field(v.c, v.d).map(|(mask, at)| v.a & !mask | v.b << at & mask),
        Op::BitFieldUExtract => |v| v.field(v.b, v.c).map(|(mask, at)| (v.a & mask) >> at),
        Op::BitFieldSExtract => {
            |v| v.field(v.b, v.c).map(|(mask, at)| sign_extend((v.a & mask) >> at, v.c.max(1) as u32) as u64)
        }
        Op::UConvert => |v| Some(v.a),
        Op::SConvert => |v| Some(v.x() as u64),
        Op::SatConvertSToU => |v| v.saturated(v.x(), false),
        Op::SatConvertUToS => |v| v.saturated(v.a.into(), true),
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => |v| truth(v.a == v.b),
        Op::INotEqual | Op::PtrNotEqual => |v| truth(v.a != v.b),
        Op::ULessThan => |v| truth(v.a < v.b),
        Op::ULessThanEqual => |v| truth(v.a <= v.b),
        Op::UGreaterThan => |v| truth(v.a > v.b),
        Op::UGreaterThanEqual => |v| truth(v.a >= v.b),
        Op::SLessThan => |v| truth(v.x() < v.y()),
        Op::SLessThanEqual => |v| truth(v.x() <= v.y()),
        Op::SGreaterThan => |v| truth(v.x() > v.y()),
        Op::SGreaterThanEqual => |v| truth(v.x() >= v.y()),
        _ => return None,
    })
}

fn glsl(function: Glsl) -> Option<IntegerFunction> {
    Some(match function {
        Glsl::SAbs => |v| Some(v.x().unsigned_abs() as u64),
        Glsl::SSign => |v| Some(v.x().signum() as u64),
        Glsl::UMin => |v| Some(v.a.min(v.b)),
        Glsl::UMax => |v| Some(v.a.max(v.b)),
        Glsl::SMin => |v| Some(v.x().min(v.y()) as u64),
        Glsl::SMax => |v| Some(v.x().max(v.y()) as u64),
        Glsl::UClamp => |v| (v.b <= v.c).then(|| v.a.max(v.b).min(v.c)),
        Glsl::SClamp => |v| (v.y() <= v.z()).then(|| v.x().max(v.y()).min(v.z()) as u64),
        Glsl::FindILsb => |v| Some(if v.a == 0 { u64::MAX } else { v.a.trailing_zeros().into() }),
        Glsl::FindUMsb => |v| highest_bit(v.a),
        Glsl::FindSMsb => |v| highest_bit(if v.x() < 0 { !v.x() } else { v.x() } as u64),
        _ => return None,
    })
}

fn opencl(function: OpenCl) -> Option<IntegerFunction> {
    Some(match function {
        OpenCl::s_abs => glsl(Glsl::SAbs)?,
        OpenCl::u_abs => |v| Some(v.a),
        OpenCl::s_min => glsl(Glsl::SMin)?,
        OpenCl::s_max => glsl(Glsl::SMax)?,
        OpenCl::u_min => glsl(Glsl::UMin)?,
        OpenCl::u_max => glsl(Glsl::UMax)?,
        OpenCl::s_clamp => glsl(Glsl::SClamp)?,
        OpenCl::u_clamp => glsl(Glsl::UClamp)?,
        OpenCl::popcount => core(Op::BitCount)?,
        OpenCl::s_abs_diff => |v| Some(v.x().abs_diff(v.y()) as u64),
        OpenCl::u_abs_diff => |v| Some(v.a.abs_diff(v.b)),
        OpenCl::s_add_sat => |v| v.saturated(v.x() + v.y(), true),
        OpenCl::u_add_sat => |v| v.saturated(i128::from(v.a) + i128::from(v.b), false),
        OpenCl::s_sub_sat => |v| v.saturated(v.x() - v.y(), true),
        OpenCl::u_sub_sat => |v| Some(v.a.saturating_sub(v.b)),
        OpenCl::s_hadd => |v| Some(((v.x() + v.y()) >> 1) as u64),
        OpenCl::u_hadd => |v| Some(v.a.midpoint(v.b)),
        OpenCl::s_rhadd => |v| Some(((v.x() + v.y() + 1) >> 1) as u64),
        OpenCl::u_rhadd => |v| Some(v.a.midpoint(v.b) + ((v.a ^ v.b) & 1)),
        OpenCl::clz => |v| Some((v.a.leading_zeros() + v.width - 64).into()),
        OpenCl::ctz => |v| Some(if v.a == 0 { v.width } else { v.a.trailing_zeros() }.into()),
        OpenCl::s_mul_hi => |v| Some(((v.x() * v.y()) >> v.width) as u64),
        OpenCl::u_mul_hi => |v| Some((v.product() >> v.width) as u64),
        OpenCl::s_mad_hi => |v| Some((((v.x() * v.y()) >> v.width) + v.z()) as u64),
        OpenCl::u_mad_hi => |v| Some(((v.product() >> v.width) + u128::from(v.c)) as u64),
        OpenCl::s_mad_sat => |v| v.saturated(v.x() * v.y() + v.z(), true),
        OpenCl::u_mad_sat => |v| Some((v.product() + u128::from(v.c)).min(ones(v.width).into()) as u64),
        OpenCl::s_mul24 => |v| v.product_of_24_bits(true),
        OpenCl::u_mul24 => |v| v.product_of_24_bits(false),
        OpenCl::s_mad24 => |v| Some(v.product_of_24_bits(true)?.wrapping_add(v.c)),
        OpenCl::u_mad24 => |v| Some(v.product_of_24_bits(false)?.wrapping_add(v.c)),
        OpenCl::rotate => |v| {
            let by = v.b as u32 % v.width;
            Some(v.a << by | v.a.checked_shr(v.width - by).unwrap_or(0))
        },
        OpenCl::s_upsample | OpenCl::u_upsample => |v| Some(v.a.checked_shl(v.width)? | v.b),
        OpenCl::bitselect => |v| Some(v.a & !v.c | v.b & v.c),
        _ => return None,
    })
}
