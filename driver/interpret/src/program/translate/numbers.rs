//! Arithmetic, comparisons and conversions.

use std::rc::Rc;

use spvforge_arithmetic::{Format, Function};
use spvforge_ir::grammar::{Decoration, Glsl, Op, OpenCl, Operands};
use spvforge_ir::{Id, Inst};

use super::{Done, MISTYPED};
use crate::address::Owner;
use crate::cell::{Kind, Scalar};
use crate::compute::{Basics, Formula, Grants, IntegerOp, Lanewise, Pure, RealOp};
use crate::fault::Stop;
use crate::program::Builder;
use crate::program::notes::{self, Notes};
use crate::program::steps::{Action, Slot};

pub(super) fn each(op: Lanewise) -> Action {
    Action::Pure(Pure::Lanewise(op.into()))
}

/// For operands and a result of one type.
pub(super) fn lanewise(function: Function, arity: usize, scalar: Scalar) -> Result<Lanewise, Stop> {
    match scalar.kind {
        Kind::Float(_) => {
            RealOp::new(function, &[scalar; 3][..arity], scalar, Grants::default()).map(Lanewise::Real)
        }
        _ => IntegerOp::new(function, scalar, scalar).map(Lanewise::Integer),
    }
    .ok_or(MISTYPED)
}

pub(super) fn integer(op: Op, from: Scalar, to: Scalar) -> Result<Action, Stop> {
    IntegerOp::new(Function::Core(op), from, to).map(Lanewise::Integer).map(each).ok_or(MISTYPED)
}

pub(super) fn convert_float(from: Scalar, to: Scalar, grants: Grants) -> Result<Action, Stop> {
    RealOp::new(Function::Core(Op::FConvert), &[from], to, grants)
        .map(Lanewise::Real)
        .map(each)
        .ok_or(MISTYPED)
}

impl Builder<'_> {
    fn grants(&self) -> Grants {
        notes::grants(self.module, self.current)
    }

    pub(super) fn core_number(&mut self, inst: Inst<'_>) -> Result<Option<()>, Stop> {
        let result = self.scalar_of(self.current);
        let first = inst.args.first().ok_or(MISTYPED).and_then(|&first| self.scalar_of(first));
        let action = match inst.op {
            Op::Select => {
                self.inherit_view(self.current, &[inst.object1(), inst.object2()]);
                each(Lanewise::Select)
            }
            Op::FreezeKHR => each(Lanewise::Freeze),
            Op::ConvertSToF | Op::ConvertUToF => {
                let (to, is_signed) = (result?.format().ok_or(MISTYPED)?, inst.op == Op::ConvertSToF);
                each(Lanewise::ToFloat { from: first?, is_signed, to, grants: self.grants() })
            }
            Op::ConvertPtrToU => each(Lanewise::Address {
                to: result?,
                hides: Some(self.program.addresses.start(Owner::Module(0))),
            }),
            Op::ConvertUToPtr | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                each(Lanewise::Address { to: result?, hides: None })
            }
            Op::Bitcast => Action::Pure(Pure::Regroup { from: first?, to: result? }),
            Op::Any | Op::All => {
                let join = if inst.op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd };
                Action::Pure(Pure::Reduce(lanewise(Function::Core(join), 2, Scalar::BOOL)?.into()))
            }
            Op::Dot | Op::VectorTimesMatrix => self.product(self.type_len(inst.args.first())?)?,
            Op::MatrixTimesVector => self.product(self.type_len(Some(&inst.vector()))?)?,
            Op::OuterProduct => self.product(1)?,
            Op::MatrixTimesMatrix => {
                let columns =
                    self.program.types.row(self.type_of(inst.left_matrix())).and_then(|row| row.count);
                self.product(columns.ok_or(MISTYPED)? as usize)?
            }
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                return self.integer_dot(inst).map(Some);
            }
            Op::PtrDiff => return self.pointer_difference(inst).map(Some),
            op => return self.number(Function::Core(op), inst.args),
        };
        self.finish(action, inst.args).map(Some)
    }

    fn type_len(&self, value: Option<&Id>) -> Result<usize, Stop> {
        Ok(self.program.types.cells(self.type_of(*value.ok_or(MISTYPED)?))? as usize)
    }

    fn product(&self, inner: usize) -> Result<Action, Stop> {
        self.formula(Formula::Product { inner })
    }

    fn formula(&self, formula: Formula) -> Result<Action, Stop> {
        let basics = Basics::new(self.scalar_of(self.current)?, self.grants()).ok_or(MISTYPED)?;
        Ok(Action::Pure(Pure::Formula(formula, Rc::new(basics))))
    }

    /// `None` if it is no function of numbers.
    pub(super) fn number(&mut self, function: Function, operands: &[Id]) -> Result<Option<()>, Stop> {
        let formula = Formula::of(function);
        let action = match function {
            Function::Glsl(pack) if (Glsl::PackSnorm4x8..=Glsl::UnpackDouble2x32).contains(&pack) => {
                return self.packing(pack, *operands.first().ok_or(MISTYPED)?).map(Some);
            }
            Function::OpenCl(OpenCl::select) => return self.select_by_bits(operands).map(Some),
            Function::OpenCl(OpenCl::shuffle | OpenCl::shuffle2) => Action::Pure(Pure::Shuffle),
            _ if formula.is_some() => self.formula(formula.ok_or(MISTYPED)?)?,
            _ if function.second_of_integers().is_some() || function.second_of_reals().is_some() => {
                return self.two_results(function, operands).map(Some);
            }
            _ if function.of_integers().is_none() && function.of_reals().is_none() => return Ok(None),
            _ => {
                let result = self.scalar_of(self.current)?;
                let op = self.lanewise_op(function, operands, result)?;
                if let (&[one, other], true) = (operands, op.is_equality()) {
                    self.note_spec_case(one, self.integer(other));
                    self.note_spec_case(other, self.integer(one));
                }
                match (operands, result.kind) {
                    (&[first, _], Kind::Bool) if self.frame.is_some() && self.scalar_of(first)? != result => {
                        Action::Comparison(op.into(), self.scalar_of(first)?)
                    }
                    _ => each(op),
                }
            }
        };
        self.finish(action, operands).map(Some)
    }

    fn lanewise_op(&self, function: Function, operands: &[Id], result: Scalar) -> Result<Lanewise, Stop> {
        let scalars =
            operands.iter().map(|&operand| self.scalar_of(operand)).collect::<Result<Vec<_>, _>>()?;
        let (&first, grants) =
            (scalars.first().filter(|_| scalars.len() <= 4).ok_or(MISTYPED)?, self.grants());
        let function = match function {
            Function::Core(Op::MatrixTimesScalar) if first.kind == Kind::Int => Function::Core(Op::IMul),
            _ => function,
        };
        let Some(mut op) = IntegerOp::new(function, first, result) else {
            return RealOp::new(function, &scalars, result, grants).map(Lanewise::Real).ok_or(MISTYPED);
        };
        op.must_not_wrap = [Decoration::NoSignedWrap, Decoration::NoUnsignedWrap].map(|promise| {
            matches!(function, Function::Core(_)) && self.module.is_decorated(self.current, promise)
        });
        Ok(Lanewise::Integer(
            function.saturating().filter(|_| grants.saturates).map_or(op, |other| op.meaning(other)),
        ))
    }

    /// The second goes through the last operand if that is a pointer, and else into a struct.
    fn two_results(&mut self, function: Function, operands: &[Id]) -> Done {
        let (types, result) = (&self.program.types, self.type_of(self.current));
        let (pointer, operands) = match operands.split_last() {
            Some((&last, others)) if self.module.op(self.module.ty(last)).is_pointer() => {
                (Some(last), others)
            }
            _ => (None, operands),
        };
        let [first, second] = match pointer {
            Some(pointer) => [Some(result), self.view(pointer).map(|view| view.ty)],
            None => [0, 1].map(|member| types.part(result, member).map(|part| part.ty)),
        };
        let scalar = |ty: Option<_>| types.scalar(ty?);
        let (len, second_scalar) = (types.cells(first.ok_or(MISTYPED)?)?, scalar(second).ok_or(MISTYPED)?);
        let op = self.lanewise_op(function, operands, scalar(first).ok_or(MISTYPED)?)?;
        let other = match op {
            Lanewise::Integer(op) => {
                function.second_of_integers().map(|meaning| Lanewise::Integer(op.meaning(meaning)))
            }
            Lanewise::Real(op) => op.second(second_scalar).map(Lanewise::Real),
            _ => None,
        };
        let args = self.slots_of(operands)?;
        let other = self.inner(each(other.ok_or(MISTYPED)?), len, &args)?;
        let Some(pointer) = pointer else {
            let first = self.inner(each(op), len, &args)?;
            return self.finish_joined(&[first, other]);
        };
        let (access, pointer) = (self.access(pointer, None)?, self.slot(pointer)?);
        self.store(access, pointer, other)?;
        self.finish_with(each(op), &args)
    }

    fn packing(&mut self, function: Glsl, operand: Id) -> Done {
        let (from, to, value) =
            (self.scalar_of(operand)?, self.scalar_of(self.current)?, self.slot(operand)?);
        let regroup = |from, to| Action::Pure(Pure::Regroup { from, to });
        let (part, is_signed) = match function {
            Glsl::PackSnorm4x8 | Glsl::UnpackSnorm4x8 => (Scalar::int(8), true),
            Glsl::PackUnorm4x8 | Glsl::UnpackUnorm4x8 => (Scalar::int(8), false),
            Glsl::PackSnorm2x16 | Glsl::UnpackSnorm2x16 => (Scalar::int(16), true),
            Glsl::PackUnorm2x16 | Glsl::UnpackUnorm2x16 => (Scalar::int(16), false),
            Glsl::PackHalf2x16 | Glsl::UnpackHalf2x16 => (Scalar::float(Format::HALF), true),
            _ => return self.finish_with(regroup(from, to), &[value]),
        };
        let convert = |from, to| {
            let function =
                if part.kind == Kind::Int { Function::Glsl(function) } else { Function::Core(Op::FConvert) };
            let mut op = RealOp::new(function, &[from], to, Grants::default()).ok_or(MISTYPED)?;
            op.is_signed = is_signed;
            Ok(each(Lanewise::Real(op)))
        };
        let parts = 32 / u32::from(part.width);
        let (first, second) = if to.kind == Kind::Int {
            (convert(from, part)?, regroup(part, to))
        } else {
            (regroup(from, part), convert(part, to)?)
        };
        let between = self.inner(first, parts, &[value])?;
        self.finish_with(second, &[between])
    }

    /// OpenCL's `select` asks whether a scalar is not zero, and whether a vector's components are negative.
    fn select_by_bits(&mut self, operands: &[Id]) -> Done {
        let &[if_false, if_true, chooser] = operands else { return Err(MISTYPED) };
        let (scalar, chooser, zero) = (self.scalar_of(chooser)?, self.slot(chooser)?, self.constant(0));
        let test = if chooser.len == 1 { Op::INotEqual } else { Op::SLessThan };
        let condition = self.inner(integer(test, scalar, Scalar::BOOL)?, chooser.len, &[chooser, zero])?;
        let args = [condition, self.slot(if_true)?, self.slot(if_false)?];
        self.finish_with(each(Lanewise::Select), &args)
    }

    fn integer_dot(&mut self, inst: Inst<'_>) -> Done {
        let is_signed = match inst.op {
            Op::SDot | Op::SDotAccSat => [true, true],
            Op::UDot | Op::UDotAccSat => [false, false],
            _ => [true, false],
        };
        let (result, mut factors) = (self.scalar_of(self.current)?, [Slot::default(); 2]);
        for ((factor, vector), is_signed) in
            factors.iter_mut().zip([inst.vector1(), inst.vector2()]).zip(is_signed)
        {
            let (mut scalar, mut vector) = (self.scalar_of(vector)?, self.slot(vector)?);
            if vector.len == 1 {
                let unpack = Pure::Regroup { from: scalar, to: Scalar::int(8) };
                (scalar, vector) = (Scalar::int(8), self.inner(Action::Pure(unpack), 4, &[vector])?);
            }
            let extend = integer(if is_signed { Op::SConvert } else { Op::UConvert }, scalar, result)?;
            *factor = self.inner(extend, vector.len, &[vector])?;
        }
        let products = self.inner(integer(Op::IMul, result, result)?, factors[0].len, &factors)?;
        let sum = Action::Pure(Pure::Reduce(lanewise(Function::Core(Op::IAdd), 2, result)?.into()));
        if matches!(inst.op, Op::SDot | Op::UDot | Op::SUDot) {
            return self.finish_with(sum, &[products]);
        }
        let args = [self.inner(sum, 1, &[products])?, self.slot(inst.accumulator())?];
        let add = if is_signed[0] { OpenCl::s_add_sat } else { OpenCl::u_add_sat };
        self.finish_with(each(lanewise(Function::OpenCl(add), 2, result)?), &args)
    }

    fn pointer_difference(&mut self, inst: Inst<'_>) -> Done {
        let (address, args) = (self.program.types.pointer, self.slots_of(inst.args)?);
        let stride = self.element_stride(inst.operand1(), self.view(inst.operand1()).map(|view| view.ty));
        let stride = self.constant(stride.max(1));
        let bytes = self.inner(integer(Op::ISub, address, address)?, 1, &args)?;
        let elements = self.inner(integer(Op::SDiv, address, address)?, 1, &[bytes, stride])?;
        self.finish_with(integer(Op::SConvert, address, self.scalar_of(self.current)?)?, &[elements])
    }
}
