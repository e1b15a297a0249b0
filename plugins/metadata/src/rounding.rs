//! Directed rounding for targets that round only to nearest.
//!
//! Each operation is done as usual. Exact arithmetic then finds the side on which the true result lies, and the result
//! moves one step if that is the side it should have been rounded to.

use spvforge_plugin_api::prelude::*;

/// Functions whose results are never rounded.
const EXACT_FUNCTIONS: [OpenCl; 18] = {
    use OpenCl as F;
    [
        F::fabs,
        F::copysign,
        F::fmin,
        F::fmax,
        F::fmin_common,
        F::fmax_common,
        F::fclamp,
        F::floor,
        F::ceil,
        F::trunc,
        F::round,
        F::fmod,
        F::select,
        F::bitselect,
        F::shuffle,
        F::shuffle2,
        F::vloadn,
        F::vstoren,
    ]
};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Sum,
    Difference,
    Product,
    Quotient,
    Root,
    /// OpenCL's `mad`, which may round twice.
    ProductAndSum,
}

fn function(module: &Module, inst: &Inst<'_>) -> Option<OpenCl> {
    (inst.op == Op::ExtInst && module.import_set(inst.set()) == ExtSet::OpenCl)
        .then(|| OpenCl(inst.instruction()))
}

fn operation(module: &Module, inst: &Inst<'_>) -> Option<Operation> {
    Some(match (inst.op, function(module, inst)) {
        (Op::FAdd, _) => Operation::Sum,
        (Op::FSub, _) => Operation::Difference,
        (Op::FMul, _) => Operation::Product,
        (Op::FDiv, _) => Operation::Quotient,
        (_, Some(OpenCl::sqrt)) => Operation::Root,
        (_, Some(OpenCl::mad)) => Operation::ProductAndSum,
        _ => return None,
    })
    .filter(|_| module.numeric(inst.ty).is_some())
}

/// Those of a function's instructions that a rounding mode for floats of that width applies to. `None` if one of them
/// is beyond [`spell_out`], or may be.
pub fn rounded_in(module: &Module, function_id: Id, width: u32) -> Option<Vec<Id>> {
    let has_width = |&value: &Id| {
        let ty = module.ty(value);
        let lane = if module.op(ty) == Op::TypeVector { module.inst(ty).component_type() } else { ty };
        module.op(lane) == Op::TypeFloat && module.inst(lane).width() == width
    };
    let (body, mut rounded) = (Some(module.function(function_id)).filter(|it| it.has_body())?, Vec::new());
    for inst in body.body().filter(|inst| has_width(&inst.id) || inst.args.iter().any(has_width)) {
        let is_conversion = matches!(inst.op, Op::FConvert | Op::ConvertSToF | Op::ConvertUToF);
        if is_conversion || operation(module, &inst).is_some() {
            rounded.extend(Some(inst.id).filter(has_width));
            continue;
        }
        let is_exact = match inst.op.class() {
            OpClass::Memory | OpClass::Composite | OpClass::RelationalAndLogical => true,
            OpClass::ControlFlow | OpClass::Function => true,
            _ => {
                matches!(inst.op, Op::FNegate | Op::FRem | Op::Bitcast | Op::ConvertFToS | Op::ConvertFToU)
                    || inst.has(flag::DEBUG)
                    || function(module, &inst).is_some_and(|function| EXACT_FUNCTIONS.contains(&function))
            }
        };
        is_exact.then_some(())?;
    }
    Some(rounded)
}

/// Replaces all arithmetic that has an `FPRoundingMode`, which SPIR-V allows only on conversions.
pub fn spell_out(module: &mut Module) -> Result<()> {
    module.rewrite([Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::ExtInst], |b, inst| {
        let mode = b.decoration_value(inst.id, Decoration::FPRoundingMode).map(FPRoundingMode);
        let (Some(mode), Some(operation)) = (mode, operation(b, &b.inst(inst.id))) else {
            return Ok(Rewrite::Keep);
        };
        let operands = b.inst(inst.id).inputs().to_vec();
        // The new code must not have the permissions of the old.
        let at = b.position();
        Ok(Rewrite::Replace(Directed { b: b.builder(at, Id::NONE), mode }.compute(operation, &operands)))
    })
}

struct Directed<'m> {
    b: Builder<'m>,
    mode: FPRoundingMode,
}

impl Directed<'_> {
    fn compute(&mut self, operation: Operation, operands: &[Id]) -> Id {
        let ty = self.b.ty(operands[0]);
        // The errors of halves are too small for a half. Rounding twice in one direction is rounding once.
        if self.b.numeric(ty).is_some_and(|ty| ty.width == 16) {
            let float = self.b.float_type(32);
            let wide = self.in_lanes_of(ty, float);
            let widened =
                Vec::from_iter(operands.iter().map(|&x| self.b.emit(Op::FConvert, wide, &[x], &[])));
            let (result, at) = (self.compute(operation, &widened), self.b.position());
            let narrowed = self.b.insert(at, Id::NONE, Op::FConvert, ty, &[result], &[]);
            self.b.decorate(narrowed, Decoration::FPRoundingMode, &[self.mode.0]);
            return narrowed;
        }
        match (operation, operands) {
            (Operation::Sum, &[x, y]) => self.sum(x, y),
            (Operation::Difference, &[x, y]) => {
                let negated = self.negated(y);
                self.sum(x, negated)
            }
            (Operation::Product, &[x, y]) => self.product(x, y),
            (Operation::Quotient, &[x, y]) => self.quotient(x, y),
            (Operation::ProductAndSum, &[x, y, z]) => {
                let product = self.product(x, y);
                self.sum(product, z)
            }
            _ => self.root(operands[0]),
        }
    }

    fn sum(&mut self, x: Id, y: Id) -> Id {
        // Mirrored, so that terms which cancel give -0.
        if self.mode == FPRoundingMode::RTN {
            let ([x, y], at) = ([x, y].map(|term| self.negated(term)), self.b.position());
            let mirrored = Directed { b: self.b.builder(at, Id::NONE), mode: FPRoundingMode::RTP }.sum(x, y);
            return self.negated(mirrored);
        }
        let [size_x, size_y] = [x, y].map(|term| self.call(OpenCl::fabs, &[term]));
        let is_larger = self.b.compare(Op::FOrdGreaterThan, size_x, size_y);
        let (larger, smaller) = (self.b.select(is_larger, x, y), self.b.select(is_larger, y, x));
        let near = self.b.binary(Op::FAdd, larger, smaller);
        let absorbed = self.b.binary(Op::FSub, near, larger);
        self.corrected(near, smaller, absorbed)
    }

    fn product(&mut self, x: Id, y: Id) -> Id {
        let near = self.b.binary(Op::FMul, x, y);
        let [power_x, power_y] = [x, y].map(|factor| self.exponent(factor));
        let power = self.b.binary(Op::IAdd, power_x, power_y);
        let [x, y, scaled] = [(x, power_x), (y, power_y), (near, power)].map(|pair| self.scaled_down(pair));
        let (negated, zero) = (self.negated(scaled), self.zero_like(near));
        let error = self.call(OpenCl::fma, &[x, y, negated]);
        self.corrected(near, error, zero)
    }

    fn quotient(&mut self, x: Id, y: Id) -> Id {
        let near = self.b.binary(Op::FDiv, x, y);
        let [power_x, power_y] = [x, y].map(|operand| self.exponent(operand));
        let power = self.b.binary(Op::ISub, power_x, power_y);
        let [x, y, scaled] = [(x, power_x), (y, power_y), (near, power)].map(|pair| self.scaled_down(pair));
        let (negated, zero) = (self.negated(scaled), self.zero_like(near));
        let remainder = self.call(OpenCl::fma, &[negated, y, x]);
        let error = self.b.binary(Op::FMul, remainder, y);
        self.corrected(near, error, zero)
    }

    fn root(&mut self, x: Id) -> Id {
        let near = self.call(OpenCl::sqrt, &[x]);
        let power = self.exponent(near);
        let twice = self.b.binary(Op::IAdd, power, power);
        let [x, scaled] = [(x, twice), (near, power)].map(|pair| self.scaled_down(pair));
        let (negated, zero) = (self.negated(scaled), self.zero_like(near));
        let error = self.call(OpenCl::fma, &[negated, scaled, x]);
        self.corrected(near, error, zero)
    }

    /// The true result compares with `near` as `left` does with `right`. They are unordered if an operand is not
    /// finite, and `near` then stays.
    fn corrected(&mut self, near: Id, left: Id, right: Id) -> Id {
        let [is_above, is_below] =
            [Op::FOrdGreaterThan, Op::FOrdLessThan].map(|op| self.b.compare(op, left, right));
        let (moves, toward) = match self.mode {
            FPRoundingMode::RTP => (is_above, f64::INFINITY),
            FPRoundingMode::RTN => (is_below, f64::NEG_INFINITY),
            FPRoundingMode::RTZ => {
                let zero = self.zero_like(near);
                let is_positive = self.b.compare(Op::FOrdGreaterThan, near, zero);
                (self.b.select(is_positive, is_below, is_above), 0.0)
            }
            _ => return near,
        };
        let ty = self.b.ty(near);
        let toward = self.b.splat_float(ty, toward);
        let next = self.call(OpenCl::nextafter, &[near, toward]);
        let next = self.call(OpenCl::copysign, &[next, near]);
        self.b.select(moves, next, near)
    }

    /// Zero for a number that has none.
    fn exponent(&mut self, x: Id) -> Id {
        let (ty, zero, int) = (self.b.ty(x), self.zero_like(x), self.b.int_type(32, false));
        let (one, is_nonzero) = (self.b.splat(ty, 1), self.b.compare(Op::FOrdNotEqual, x, zero));
        let booleans = self.b.ty(is_nonzero);
        let is_finite = self.b.emit(Op::IsFinite, booleans, &[x], &[]);
        let has_one = self.b.binary(Op::LogicalAnd, is_nonzero, is_finite);
        let (x, integers) = (self.b.select(has_one, x, one), self.in_lanes_of(ty, int));
        let set = self.set();
        self.b.emit(Op::ExtInst, integers, &[set, x], &[OpenCl::ilogb.0])
    }

    /// Near 1, no error underflows.
    fn scaled_down(&mut self, (x, power): (Id, Id)) -> Id {
        let power = self.b.unary(Op::SNegate, power);
        self.call(OpenCl::ldexp, &[x, power])
    }

    fn negated(&mut self, x: Id) -> Id {
        self.b.unary(Op::FNegate, x)
    }

    fn zero_like(&mut self, x: Id) -> Id {
        let ty = self.b.ty(x);
        self.b.zero(ty)
    }

    fn in_lanes_of(&mut self, ty: Id, scalar: Id) -> Id {
        let lanes = self.b.part_count(ty).unwrap_or(1);
        self.b.vector_type(scalar, lanes)
    }

    fn set(&mut self) -> Id {
        self.b.import("OpenCL.std")
    }

    /// The result has the type of the first operand.
    fn call(&mut self, function: OpenCl, operands: &[Id]) -> Id {
        let (args, ty) = ([&[self.set()], operands].concat(), self.b.ty(operands[0]));
        self.b.emit(Op::ExtInst, ty, &args, &[function.0])
    }
}
