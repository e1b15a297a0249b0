//! Arithmetic, with the constants and the repeated operands that rules look for.

use spvforge::ir::grammar::{Decoration, Glsl, Op, OpenCl};
use spvforge_arithmetic::Format;

use super::Generator;
use super::writer::{Id, Scalar};

const INTEGER_OPS: [Op; 9] = [
    Op::IAdd,
    Op::IAdd,
    Op::ISub,
    Op::ISub,
    Op::IMul,
    Op::BitwiseAnd,
    Op::BitwiseAnd,
    Op::BitwiseOr,
    Op::BitwiseXor,
];
pub const INTEGER_COMPARISONS: [Op; 10] = [
    Op::IEqual,
    Op::INotEqual,
    Op::ULessThan,
    Op::ULessThanEqual,
    Op::UGreaterThan,
    Op::UGreaterThanEqual,
    Op::SLessThan,
    Op::SLessThanEqual,
    Op::SGreaterThan,
    Op::SGreaterThanEqual,
];

/// Each function of both sets, with the number of its operands.
const INTEGER_FUNCTIONS: [(Glsl, OpenCl, usize); 6] = [
    (Glsl::SAbs, OpenCl::s_abs, 1),
    (Glsl::SSign, OpenCl::clz, 1),
    (Glsl::SMin, OpenCl::s_min, 2),
    (Glsl::SMax, OpenCl::s_max, 2),
    (Glsl::UMin, OpenCl::u_min, 2),
    (Glsl::UMax, OpenCl::u_max, 2),
];
const FLOAT_FUNCTIONS: [(Glsl, OpenCl, usize); 13] = [
    (Glsl::FAbs, OpenCl::fabs, 1),
    (Glsl::Floor, OpenCl::floor, 1),
    (Glsl::Ceil, OpenCl::ceil, 1),
    (Glsl::Trunc, OpenCl::trunc, 1),
    (Glsl::RoundEven, OpenCl::rint, 1),
    (Glsl::Fract, OpenCl::round, 1),
    (Glsl::FSign, OpenCl::sign, 1),
    (Glsl::FMin, OpenCl::fmin, 2),
    (Glsl::FMax, OpenCl::fmax, 2),
    (Glsl::NMin, OpenCl::copysign, 2),
    (Glsl::Step, OpenCl::step, 2),
    (Glsl::Fma, OpenCl::fma, 3),
    (Glsl::FMix, OpenCl::mad, 3),
];

fn float_bits(width: u32, value: f64) -> u64 {
    Format::of_width(width).map_or(0, |format| format.encode(value))
}

impl Generator {
    pub(super) fn special_bits(&mut self, scalar: Scalar) -> u64 {
        let (width, any) = (scalar.width(), self.rng.u64(..));
        if scalar.is_float() {
            let rare = self.pick(&[1e-40, 6e4, 0.1, f64::INFINITY, 1.0 / 3.0]);
            return float_bits(
                width,
                self.pick(&[0.0, -0.0, 1.0, 1.0, -1.0, 2.0, 0.5, 3.0, -2.5, 0.25, 7.0, rare]),
            );
        }
        let (sign, power) = (1 << (width - 1), 1_u64 << self.rng.u32(..width));
        self.pick(&[
            0,
            0,
            1,
            1,
            2,
            3,
            4,
            7,
            8,
            u64::MAX,
            u64::MAX - 1,
            sign,
            sign - 1,
            power,
            power - 1,
            power.wrapping_neg(),
            any & 31,
            any,
        ])
    }

    fn operand(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> Id {
        let ty = self.w.numbers(scalar, lanes);
        self.value(ty, depth)
    }

    /// Most integer operations take operands of either signedness.
    fn loosely(&mut self, scalar: Scalar) -> Scalar {
        match scalar {
            Scalar::Int { width, is_signed } if !self.is_kernel() && self.one_in(8) => {
                Scalar::Int { width, is_signed: !is_signed }
            }
            _ => scalar,
        }
    }

    fn pair(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> [Id; 2] {
        let ([first, second], ty) =
            ([self.loosely(scalar), self.loosely(scalar)], self.w.numbers(scalar, lanes));
        let first = self.operand(first, lanes, depth);
        let second = match self.rng.u32(..8) {
            0..=2 => self.constant(ty),
            3..=5 => self.operand(second, lanes, 0),
            _ => self.operand(second, lanes, depth),
        };
        if self.one_in(4) { [second, first] } else { [first, second] }
    }

    fn extended(&mut self, (glsl, opencl): (Glsl, OpenCl), ty: Id, operands: &[Id]) -> Id {
        let number = if self.is_kernel() { opencl.0 } else { glsl.0 };
        self.w.emit(Op::ExtInst, ty, &[&[self.interface.extended_set, number], operands].concat())
    }

    fn call_one_of(&mut self, functions: &[(Glsl, OpenCl, usize)], ty: Id, depth: u32) -> Id {
        let (glsl, opencl, arity) = self.pick(functions);
        let operands: Vec<Id> =
            (0..arity).map(|at| self.value(ty, if at == 0 { depth } else { 0 })).collect();
        self.extended((glsl, opencl), ty, &operands)
    }

    pub(super) fn arithmetic(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> Id {
        match scalar {
            Scalar::Bool => self.logic(lanes, depth),
            _ if self.one_in(7) => {
                let from = self.any_scalar();
                let value = self.operand(from, lanes, depth);
                self.convert(value, from, scalar, lanes)
            }
            Scalar::Int { .. } => self.integer(scalar, lanes, depth),
            Scalar::Float { .. } => self.float(scalar, lanes, depth),
        }
    }

    pub(super) fn comparison(&mut self, lanes: u32, depth: u32) -> Id {
        let (ty, scalar) = (self.w.numbers(Scalar::Bool, lanes), self.number_scalar());
        let op = if scalar.is_int() {
            self.pick(&INTEGER_COMPARISONS)
        } else {
            Op(self.rng.u16(Op::FOrdEqual.0..=Op::FUnordGreaterThanEqual.0))
        };
        let operands = self.pair(scalar, lanes, depth);
        self.named(op, ty, &operands).id
    }

    fn logic(&mut self, lanes: u32, depth: u32) -> Id {
        let ty = self.w.numbers(Scalar::Bool, lanes);
        let (op, operands) = match self.rng.u32(..10) {
            0 | 1 => (Op::LogicalNot, vec![self.value(ty, depth)]),
            2..=4 => {
                let op = self.pick(&[
                    Op::LogicalAnd,
                    Op::LogicalOr,
                    Op::LogicalAnd,
                    Op::LogicalOr,
                    Op::LogicalEqual,
                    Op::LogicalNotEqual,
                ]);
                (op, self.pair(Scalar::Bool, lanes, depth).into())
            }
            5 if lanes == 1 => {
                (self.pick(&[Op::Any, Op::All]), vec![self.operand(Scalar::Bool, 3, depth + 1)])
            }
            _ => return self.comparison(lanes, depth),
        };
        self.w.emit(op, ty, &operands)
    }

    fn integer(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> Id {
        let (ty, width) = (self.w.numbers(scalar, lanes), u64::from(scalar.width()));
        let is_unsigned = matches!(scalar, Scalar::Int { is_signed: false, .. });
        let (op, operands) = match self.rng.u32(..18) {
            0 | 1 => (self.pick(&[Op::SNegate, Op::Not]), vec![self.value(ty, depth)]),
            2..=4 => {
                let op = self.pick(&[Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic]);
                let amount = match self.rng.u32(..4) {
                    0 => self.masked(scalar, lanes, width - 1),
                    choice => self.w.splat(
                        scalar,
                        lanes,
                        if choice == 1 { self.rng.u64(..width) } else { self.rng.u64(..5) },
                    ),
                };
                (op, vec![self.value(ty, depth), amount])
            }
            5 | 6 => {
                let op = self.pick(
                    &[Op::SDiv, Op::SRem, Op::SMod, Op::UDiv, Op::UMod][..if is_unsigned { 5 } else { 3 }],
                );
                let divisor = if self.one_in(3) {
                    let operands = [self.masked(scalar, lanes, 14), self.w.splat(scalar, lanes, 1)];
                    self.w.emit(Op::BitwiseOr, ty, &operands)
                } else {
                    let bits = self.pick(&[
                        1,
                        2,
                        3,
                        4,
                        7,
                        16,
                        1 << (width - 1),
                        2_u64.wrapping_neg(),
                        8_u64.wrapping_neg(),
                    ]);
                    self.w.splat(scalar, lanes, bits)
                };
                (op, vec![self.value(ty, depth), divisor])
            }
            7 | 8 => return self.call_one_of(&INTEGER_FUNCTIONS, ty, depth),
            9 if width == 32 && !self.is_kernel() => {
                let (offset, value) = (self.rng.u32(..=32), self.value(ty, depth));
                let field = [offset, self.rng.u32(..=32 - offset)].map(|number| self.w.uint(number));
                match self.pick(&[
                    Op::BitFieldSExtract,
                    Op::BitFieldUExtract,
                    Op::BitFieldInsert,
                    Op::BitReverse,
                    Op::BitCount,
                ]) {
                    op @ (Op::BitReverse | Op::BitCount) => (op, vec![value]),
                    op @ Op::BitFieldInsert => (op, [[value, self.value(ty, 0)], field].concat()),
                    op => (op, [&[value], &field[..]].concat()),
                }
            }
            10 if is_unsigned && !self.is_kernel() && width == 32 => {
                let (op, pair) = (
                    self.pick(&[Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended, Op::SMulExtended]),
                    self.w.intern(Op::TypeStruct, None, &[ty, ty]),
                );
                let operands = [self.value(ty, depth), self.value(ty, 0)];
                (Op::CompositeExtract, vec![self.w.emit(op, pair, &operands), self.rng.u32(..2)])
            }
            _ => (self.pick(&INTEGER_OPS), self.pair(scalar, lanes, depth).into()),
        };
        let id = self.w.emit(op, ty, &operands);
        if matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical) && self.one_in(12) {
            let promise = self.pick(&[Decoration::NoSignedWrap, Decoration::NoUnsignedWrap]);
            self.w.extension("SPV_KHR_no_integer_wrap_decoration");
            self.w.decorate(id, promise, &[]);
        }
        id
    }

    fn masked(&mut self, scalar: Scalar, lanes: u32, mask: u64) -> Id {
        let (ty, operands) = (
            self.w.numbers(scalar, lanes),
            [self.operand(scalar, lanes, 0), self.w.splat(scalar, lanes, mask)],
        );
        self.w.emit(Op::BitwiseAnd, ty, &operands)
    }

    fn float(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> Id {
        let ty = self.w.numbers(scalar, lanes);
        let (op, operands) = match self.rng.u32(..16) {
            0 | 1 => (Op::FNegate, vec![self.value(ty, depth)]),
            2..=4 => return self.call_one_of(&FLOAT_FUNCTIONS, ty, depth),
            5 if scalar == Scalar::FLOAT => {
                let functions =
                    [(Glsl::Sin, OpenCl::sin, 1), (Glsl::Exp2, OpenCl::exp2, 1), (Glsl::Cos, OpenCl::cos, 1)];
                return self.call_one_of(&functions, ty, depth);
            }
            6 if lanes == 1 => (Op::Dot, self.pair(scalar, 3, depth).into()),
            6 | 7 if lanes > 1 => {
                (Op::VectorTimesScalar, vec![self.value(ty, depth), self.operand(scalar, 1, 0)])
            }
            8 if (2..=3).contains(&lanes) && scalar == Scalar::FLOAT && !self.is_kernel() => {
                let matrix = self.w.matrix(lanes);
                let (matrix, vector) = (self.value(matrix, depth), self.value(ty, depth));
                if self.rng.bool() {
                    (Op::MatrixTimesVector, vec![matrix, vector])
                } else {
                    (Op::VectorTimesMatrix, vec![vector, matrix])
                }
            }
            _ => (
                self.pick(&[Op::FAdd, Op::FAdd, Op::FSub, Op::FMul, Op::FMul, Op::FDiv]),
                self.pair(scalar, lanes, depth).into(),
            ),
        };
        let id = self.w.emit(op, ty, &operands);
        if !self.is_kernel() && self.one_in(12) {
            self.w.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    pub(super) fn convert(&mut self, value: Id, from: Scalar, to: Scalar, lanes: u32) -> Id {
        let (ty, source) = (self.w.numbers(to, lanes), self.w.numbers(from, lanes));
        let (op, operands) = match (from, to) {
            _ if from == to => return value,
            (Scalar::Bool, _) => (Op::Select, vec![value, self.constant(ty), self.constant(ty)]),
            (_, Scalar::Bool) => (
                if from.is_int() { Op::INotEqual } else { Op::FOrdLessThan },
                vec![value, self.w.splat(from, lanes, 0)],
            ),
            _ if from.width() == to.width()
                && (from.is_int() == to.is_int() || self.one_in(if to.is_int() { 2 } else { 8 })) =>
            {
                (Op::Bitcast, vec![value])
            }
            (Scalar::Int { .. }, Scalar::Int { is_signed, .. }) => {
                (if is_signed || self.rng.bool() { Op::SConvert } else { Op::UConvert }, vec![value])
            }
            (Scalar::Int { .. }, _) => (self.pick(&[Op::ConvertSToF, Op::ConvertUToF]), vec![value]),
            (_, Scalar::Float { .. }) => (Op::FConvert, vec![value]),
            (_, Scalar::Int { is_signed, .. }) => {
                let is_signed = is_signed || self.rng.bool();
                let [low, high] = [if is_signed { -100.0 } else { 0.0 }, 100.0]
                    .map(|end| self.w.splat(from, lanes, float_bits(from.width(), end)));
                let clamped = self.extended((Glsl::NClamp, OpenCl::fclamp), source, &[value, low, high]);
                (if is_signed { Op::ConvertFToS } else { Op::ConvertFToU }, vec![clamped])
            }
        };
        self.named(op, ty, &operands).id
    }
}
