//! The maths, common, geometric and integer functions, nearly all of which are in `OpenCL.std`.

use anyhow::{Context, Result};
use spvforge_plugin_api::grammar::{ExtSet, Op, OpenCl};

use super::{Call, MISMATCH, expect};
use crate::spirv::{Kind, Ty, Val};

/// `OpenCL.std` has each of these twice, for signed and for unsigned integers.
const BY_SIGN: [&str; 15] = [
    "abs", "abs_diff", "add_sat", "clamp", "hadd", "mad24", "mad_hi", "mad_sat", "max", "min", "mul24",
    "mul_hi", "rhadd", "sub_sat", "upsample",
];
const FOR_ANY_INTEGER: [&str; 4] = ["clz", "ctz", "rotate", "popcount"];

pub fn is_builtin(name: &str) -> bool {
    name == "dot"
        || BY_SIGN.contains(&name)
        || FOR_ANY_INTEGER.contains(&name)
        || float_function(name).is_some()
}

pub fn float_function(name: &str) -> Option<OpenCl> {
    match name {
        "max" => Some(OpenCl::fmax_common),
        "min" => Some(OpenCl::fmin_common),
        "clamp" => Some(OpenCl::fclamp),
        "fmax_common" | "fmin_common" | "fclamp" => None,
        _ => OpenCl::from_name(name).filter(|&function| function <= OpenCl::fast_normalize),
    }
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let (w, name) = (call.w, call.name);
    if name == "dot" {
        let [a, b] = call.arguments()?;
        expect(a.ty == b.ty && a.ty.is(Kind::Float))?;
        return Ok(Some(w.op(if a.ty.lanes() == 1 { Op::FMul } else { Op::Dot }, a.ty.scalar(), &[a, b])));
    }
    if call.result.is(Kind::Int) && (BY_SIGN.contains(&name) || FOR_ANY_INTEGER.contains(&name)) {
        return integer(call).map(Some);
    }
    float_function(name).map(|function| float(call, function)).transpose()
}

pub fn arity(function: OpenCl) -> usize {
    ExtSet::OpenCl.instruction(function.0).map_or(0, |instruction| instruction.operands().len())
}

/// The argument as `ty`. Some overloads take a scalar for every lane.
fn spread(call: &Call<'_>, value: Val, ty: Ty) -> Result<Val> {
    expect(value.ty == ty || value.ty == ty.scalar()).map(|()| call.w.splat(value, ty.lanes()))
}

fn integer(call: &Call<'_>) -> Result<Val> {
    let (w, ty) = (call.w, call.result);
    let prefix = match call.is_signed(0) {
        _ if FOR_ANY_INTEGER.contains(&call.name) => "",
        true => "s_",
        false => "u_",
    };
    let function = OpenCl::from_name(&format!("{prefix}{}", call.name)).context(MISMATCH)?;
    expect(call.arguments.len() == arity(function) && (!call.name.ends_with("24") || ty.width() == 32))?;
    let operand_type = if call.name == "upsample" { ty.of(Ty::int(ty.width() / 2)) } else { ty };
    let operands =
        call.arguments.iter().map(|&value| spread(call, value, operand_type)).collect::<Result<Vec<_>>>()?;
    Ok(if function == OpenCl::popcount {
        w.op(Op::BitCount, ty, &operands)
    } else {
        w.extended(function, ty, &operands)
    })
}

fn float(call: &Call<'_>, function: OpenCl) -> Result<Val> {
    use OpenCl as F;
    let (w, count) = (call.w, arity(function));
    expect(call.arguments.len() == count)?;
    let first = call.arguments[0].ty;
    // The float type that it works on, and its result.
    let (ty, result) = match function {
        F::length | F::distance | F::fast_length | F::fast_distance => (first, first.scalar()),
        F::ilogb => (first, first.of(Ty::INT)),
        _ => (call.result, call.result),
    };
    let lanes_fit = match function {
        F::cross => matches!(ty.lanes(), 3 | 4),
        _ => function < F::cross || ty.lanes() <= 4,
    };
    expect(ty.is(Kind::Float) && lanes_fit)?;
    let output = |index: usize, held: Ty| {
        expect(call.pointee(index)? == held)?;
        call.pointer(index)?.writable()
    };
    let operand = |(index, &value): (usize, &Val)| match function {
        F::fract | F::modf | F::sincos if index + 1 == count => output(index, ty),
        F::frexp | F::lgamma_r | F::remquo if index + 1 == count => output(index, ty.of(Ty::INT)),
        F::ldexp | F::pown | F::rootn if index == 1 => spread(call, value, ty.of(Ty::INT)),
        F::nan => spread(call, value, ty.of(Ty::int(ty.width()))),
        _ => spread(call, value, ty),
    };
    Ok(w.extended(
        function,
        result,
        &call.arguments.iter().enumerate().map(operand).collect::<Result<Vec<_>>>()?,
    ))
}
