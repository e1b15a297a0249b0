//! The types of the operands and results of the instructions that passes reason about.

use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{Op, OpClass, Operands, Types};

use super::types::{Numeric, is_exotic, numeric};
use super::{Check, lenient, require};
use crate::{Inst, Module};

const MISMATCH: &str = "the types of its operands and its result do not fit together";

#[cold]
fn has_exotic_type(module: &Module, inst: Inst<'_>) -> bool {
    let is_odd = |&arg: &Id| module.has(arg, flag::OPAQUE) || is_exotic(module, module.ty(arg));
    is_exotic(module, inst.ty) || inst.args.iter().any(is_odd) || module.has(section::GLOBALS, flag::FROZEN)
}

pub(super) fn check_constant(module: &Module, inst: Inst<'_>) -> Check {
    let kind = module.op(inst.ty);
    let checked = match inst.op {
        Op::Constant | Op::SpecConstant => {
            let width = numeric(module, inst.ty)
                .filter(|_| matches!(kind, Op::TypeInt | Op::TypeFloat))
                .map(|n| n.width);
            require(
                width.map(|width| width.div_ceil(32) as usize) == Some(inst.literals.len()),
                "its type does not fit its value",
            )
        }
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            require(kind == Op::TypeBool, "its type must be bool")
        }
        Op::ConstantComposite | Op::SpecConstantComposite => check_parts(module, inst),
        _ => Ok(()),
    };
    checked.or_else(|cause| if has_exotic_type(module, inst) { Ok(()) } else { Err(cause) })
}

pub(super) fn check_variable(module: &Module, inst: Inst<'_>) -> Check {
    let Some(held) = module.pointee(inst.ty) else {
        return require(module.has(inst.ty, flag::OPAQUE), "its type must be a pointer");
    };
    require(
        module.inst(inst.ty).storage_class() == inst.storage_class(),
        "its storage class is not that of its type",
    )?;
    let fits = |&value: &Id| module.ty(value) == held || module.has(value, flag::OPAQUE);
    require(inst.args.iter().all(fits), "its initializer has the wrong type")?;
    require(inst.args.iter().all(|&value| super::is_global(module, value)), "its initializer must be global")
}

#[inline]
pub(super) fn check(module: &Module, function: Id, inst: Inst<'_>, is_lenient: bool) -> Check {
    let checked = match inst.op.class() {
        OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical | OpClass::Conversion => require(
            inst.args.iter().all(|&arg| is_value(module, arg)) && fits_operation(module, inst),
            MISMATCH,
        ),
        OpClass::Composite => check_composite(module, inst),
        OpClass::Memory => check_memory(module, inst),
        OpClass::ControlFlow | OpClass::Function => check_control(module, function, inst),
        _ => Ok(()),
    };
    // Extensions widen the rules for their own types, but never those of control flow.
    checked.or_else(|cause| {
        let is_core_rule =
            matches!(inst.op, Op::BranchConditional | Op::Switch | Op::FunctionCall | Op::Variable);
        let has_unknown_operand = inst.args.iter().any(|&arg| module.has(arg, flag::OPAQUE));
        if has_exotic_type(module, inst) && (!is_core_rule || has_unknown_operand)
            || is_lenient && lenient::excuses(module, function, inst)
        {
            Ok(())
        } else {
            Err(cause)
        }
    })
}

#[inline]
fn is_value(module: &Module, id: Id) -> bool {
    !module.ty(id).is_none() && module.op(id) != Op::Function
}

fn fits_operation(module: &Module, inst: Inst<'_>) -> bool {
    let result = numeric(module, inst.ty);
    let type_of = |at: usize| module.ty(inst.args[at]);
    let operand = |at: usize| if type_of(at) == inst.ty { result } else { numeric(module, type_of(at)) };
    let is = |n: Option<Numeric>, kind: Op| n.is_some_and(|n| n.kind == kind);
    let lanes = |n: Option<Numeric>| n.map(|n| n.lanes);
    let all_same_type = || inst.args.iter().all(|&arg| module.ty(arg) == inst.ty);
    let all_same_shape = || (0..inst.args.len()).all(|at| operand(at) == result);
    let tests = |kind: Op| {
        is(result, Op::TypeBool)
            && is(operand(0), kind)
            && lanes(operand(0)) == lanes(result)
            && operand(0) == operand(inst.args.len() - 1)
    };
    let converts =
        |from: Op, to: Op| is(operand(0), from) && is(result, to) && lanes(operand(0)) == lanes(result);
    let is_scalar_int = |at: usize| module.op(type_of(at)) == Op::TypeInt;
    // Rows and columns; a vector is one column.
    let size = |ty: Id| match module.op(ty) {
        Op::TypeMatrix => numeric(module, module.inst(ty).column_type())
            .map(|column| (column, module.inst(ty).column_count())),
        _ => numeric(module, ty).filter(|n| n.kind == Op::TypeFloat).map(|column| (column, 1)),
    };
    let sizes = || {
        let ((a, a_columns), (b, b_columns), (r, r_columns)) =
            (size(type_of(0))?, size(type_of(1))?, size(inst.ty)?);
        (a.width == r.width && b.width == r.width).then_some([
            (a.lanes, a_columns),
            (b.lanes, b_columns),
            (r.lanes, r_columns),
        ])
    };
    match inst.op {
        Op::SNegate
        | Op::Not
        | Op::IAdd
        | Op::ISub
        | Op::IMul
        | Op::SDiv
        | Op::SRem
        | Op::SMod
        | Op::BitwiseOr
        | Op::BitwiseXor
        | Op::BitwiseAnd
        | Op::UDiv
        | Op::UMod
        | Op::BitReverse => is(result, Op::TypeInt) && (all_same_type() || all_same_shape()),
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod | Op::QuantizeToF16 => {
            is(result, Op::TypeFloat) && all_same_type()
        }
        Op::LogicalEqual | Op::LogicalNotEqual | Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot => {
            is(result, Op::TypeBool) && all_same_type()
        }
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            is(result, Op::TypeInt)
                && operand(0) == result
                && is(operand(1), Op::TypeInt)
                && lanes(operand(1)) == lanes(result)
        }
        Op::BitFieldSExtract | Op::BitFieldUExtract => {
            is(result, Op::TypeInt) && operand(0) == result && is_scalar_int(1) && is_scalar_int(2)
        }
        Op::BitFieldInsert => {
            is(result, Op::TypeInt)
                && operand(0) == result
                && operand(1) == result
                && is_scalar_int(2)
                && is_scalar_int(3)
        }
        Op::Any | Op::All => module.op(inst.ty) == Op::TypeBool && is(operand(0), Op::TypeBool),
        Op::Select => {
            let has_right_lanes = lanes(operand(0)) == Some(1)
                || lanes(operand(0)).map(u64::from) == module.part_count(inst.ty);
            is(operand(0), Op::TypeBool) && has_right_lanes && type_of(1) == inst.ty && type_of(2) == inst.ty
        }
        op if (Op::IEqual..=Op::SLessThanEqual).contains(&op) => tests(Op::TypeInt),
        op if (Op::FOrdEqual..=Op::FUnordGreaterThanEqual).contains(&op)
            || (Op::IsNan..=Op::Unordered).contains(&op) =>
        {
            tests(Op::TypeFloat)
        }
        Op::ConvertFToU | Op::ConvertFToS => converts(Op::TypeFloat, Op::TypeInt),
        Op::ConvertSToF | Op::ConvertUToF => converts(Op::TypeInt, Op::TypeFloat),
        Op::UConvert | Op::SConvert | Op::SatConvertSToU | Op::SatConvertUToS | Op::BitCount => {
            converts(Op::TypeInt, Op::TypeInt)
        }
        Op::FConvert => converts(Op::TypeFloat, Op::TypeFloat),
        Op::Bitcast => match (operand(0), result) {
            (Some(from), Some(to)) => {
                u64::from(from.width) * u64::from(from.lanes) == u64::from(to.width) * u64::from(to.lanes)
                    && from.kind != Op::TypeBool
                    && to.kind != Op::TypeBool
            }
            _ => true,
        },
        Op::VectorTimesScalar | Op::MatrixTimesScalar => {
            sizes().is_some_and(|[a, b, r]| a == r && b == (1, 1))
        }
        Op::Dot => sizes().is_some_and(|[a, b, r]| a == b && a.1 == 1 && r == (1, 1)),
        Op::VectorTimesMatrix => sizes().is_some_and(|[a, b, r]| a == (b.0, 1) && r == (b.1, 1)),
        Op::MatrixTimesVector | Op::MatrixTimesMatrix => {
            sizes().is_some_and(|[a, b, r]| a.1 == b.0 && r == (a.0, b.1))
        }
        Op::OuterProduct => sizes().is_some_and(|[a, b, r]| a.1 == 1 && b.1 == 1 && r == (a.0, b.0)),
        _ => true,
    }
}

/// The operands are exactly the composite's parts.
fn check_parts(module: &Module, inst: Inst<'_>) -> Check {
    let count = module.part_count(inst.ty);
    require(count.is_some() || module.op(inst.ty) == Op::TypeArray, "its type is no composite")?;
    require(count.is_none_or(|count| count == inst.args.len() as u64), "it has the wrong number of parts")?;
    require(
        inst.args.iter().zip(0..).all(|(&part, at)| module.part_type(inst.ty, at) == Some(module.ty(part))),
        "a part has the wrong type",
    )
}

/// `None` if the path runs through a type whose rules an extension sets.
fn follow(module: &Module, mut ty: Id, path: &[u32]) -> Result<Option<Id>, &'static str> {
    for &index in path {
        if is_exotic(module, ty) {
            return Ok(None);
        }
        if module.part_count(ty).is_some_and(|count| u64::from(index) >= count) {
            return Err("an index is out of range");
        }
        ty = module.part_type(ty, index.into()).ok_or("it indexes something that is no composite")?;
    }
    Ok(Some(ty))
}

fn check_composite(module: &Module, inst: Inst<'_>) -> Check {
    require(inst.args.iter().all(|&arg| is_value(module, arg)), "an operand is no value")?;
    let type_of = |at: usize| module.ty(inst.args[at]);
    let lane = |ty: Id| (module.op(ty) == Op::TypeVector).then(|| module.inst(ty).component_type());
    let lanes = |ty: Id| if module.op(ty) == Op::TypeVector { module.inst(ty).component_count() } else { 1 };
    let is_index = |at: usize| module.op(type_of(at)) == Op::TypeInt;
    let fits = match inst.op {
        Op::CompositeExtract => follow(module, type_of(0), inst.literals)?.is_none_or(|part| part == inst.ty),
        Op::CompositeInsert => {
            type_of(1) == inst.ty
                && follow(module, inst.ty, inst.literals)?.is_none_or(|part| part == type_of(0))
        }
        Op::CompositeConstruct if lane(inst.ty).is_some() => {
            let types = || inst.args.iter().map(|&arg| module.ty(arg));
            types().all(|ty| lane(ty).or(Some(ty)) == lane(inst.ty))
                && types().map(|ty| u64::from(lanes(ty))).sum::<u64>() == lanes(inst.ty).into()
        }
        Op::CompositeConstruct => return check_parts(module, inst),
        Op::VectorShuffle => {
            let available = lanes(type_of(0)).saturating_add(lanes(type_of(1)));
            require(
                inst.literals.iter().all(|&index| index < available || index == u32::MAX),
                "an index is out of range",
            )?;
            let has_same_lanes = lane(type_of(0)) == lane(inst.ty) && lane(type_of(1)) == lane(inst.ty);
            lane(inst.ty).is_some() && has_same_lanes && inst.literals.len() == lanes(inst.ty) as usize
        }
        Op::VectorExtractDynamic => lane(type_of(0)) == Some(inst.ty) && is_index(1),
        Op::VectorInsertDynamic => type_of(0) == inst.ty && lane(inst.ty) == Some(type_of(1)) && is_index(2),
        Op::CopyObject => type_of(0) == inst.ty,
        Op::Transpose => {
            let size = |ty: Id| {
                (module.op(ty) == Op::TypeMatrix)
                    .then(|| (module.inst(ty).column_type(), module.inst(ty).column_count()))
            };
            size(type_of(0)).zip(size(inst.ty)).is_some_and(|((a, a_columns), (r, r_columns))| {
                lane(a) == lane(r) && lanes(a) == r_columns && lanes(r) == a_columns
            })
        }
        _ => true,
    };
    require(fits, MISMATCH)
}

fn check_memory(module: &Module, inst: Inst<'_>) -> Check {
    let held = |pointer: Id| {
        module
            .pointee(module.ty(pointer))
            .filter(|_| is_value(module, pointer))
            .ok_or("an operand that must be a pointer is none")
    };
    match inst.op {
        Op::Variable => check_variable(module, inst),
        Op::Load => require(held(inst.pointer())? == inst.ty, "its type is not what its pointer points to"),
        Op::Store => require(
            held(inst.pointer())? == module.ty(inst.object()) && is_value(module, inst.object()),
            "its value is not of the type that its pointer points to",
        ),
        Op::ArrayLength => {
            let member = module.part_type(held(inst.structure())?, inst.array_member().into());
            let is_runtime_array = member.is_some_and(|member| module.op(member) == Op::TypeRuntimeArray);
            require(
                module.op(held(inst.structure())?) == Op::TypeStruct && is_runtime_array,
                "it names no runtime array of a struct",
            )?;
            require(module.op(inst.ty) == Op::TypeInt, "its type is no integer")
        }
        Op::CopyMemory => {
            require(held(inst.target())? == held(inst.source())?, "its pointers point to different types")
        }
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            let mut ty = held(inst.base())?;
            let is_index =
                |&index: &Id| module.op(module.ty(index)) == Op::TypeInt && is_value(module, index);
            require(inst.all_indexes().iter().all(is_index), "an index is no integer")?;
            for &index in inst.indexes() {
                if is_exotic(module, ty) {
                    return Ok(());
                }
                let index = match module.op(ty) {
                    Op::TypeStruct => module.integer(index).ok_or("a struct's index must be a constant")?,
                    _ => 0,
                };
                ty =
                    module.part_type(ty, index).ok_or("an index is out of range, or indexes no composite")?;
            }
            require(
                module.pointee(inst.ty) == Some(ty),
                "its type does not point to what its indices reach",
            )?;
            require(
                module.literals(inst.ty) == module.literals(module.ty(inst.base())),
                "its storage class is not that of its base",
            )
        }
        _ => Ok(()),
    }
}

fn check_control(module: &Module, function: Id, inst: Inst<'_>) -> Check {
    let has_type = |id: Id, ty: Id| module.ty(id) == ty && is_value(module, id);
    let kind_of_first = || module.op(module.ty(inst.decider().unwrap_or_default()));
    match inst.op {
        Op::Phi => require(
            inst.args.iter().step_by(2).all(|&value| has_type(value, inst.ty)),
            "a value has the wrong type",
        ),
        Op::BranchConditional => require(
            kind_of_first() == Op::TypeBool && is_value(module, inst.condition()),
            "its condition is no bool",
        ),
        Op::Switch => {
            require(
                kind_of_first() == Op::TypeInt && is_value(module, inst.selector()),
                "its selector is no integer",
            )?;
            let words = module.inst(module.ty(inst.selector())).width().div_ceil(32) as usize;
            require(inst.literals.len() == words * (inst.args.len() - 2), "its cases do not fit its selector")
        }
        Op::Return => {
            require(module.op(module.ty(function)) == Op::TypeVoid, "the function must return a value")
        }
        Op::ReturnValue => {
            require(has_type(inst.value(), module.ty(function)), "its value is not of the function's type")
        }
        Op::FunctionCall => {
            require(module.op(inst.function()) == Op::Function, "it calls something that is no function")?;
            let signature = module.inst(module.inst(inst.function()).function_type());
            require(
                signature.parameter_types().len() == inst.arguments().len(),
                "it has the wrong number of arguments",
            )?;
            require(signature.return_type() == inst.ty, "its type is not that of the function")?;
            require(
                inst.arguments().iter().zip(signature.parameter_types()).all(|(&arg, &ty)| has_type(arg, ty)),
                "an argument has the wrong type",
            )
        }
        _ => Ok(()),
    }
}
