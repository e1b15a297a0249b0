//! The relational functions.

use anyhow::Result;
use spvforge_plugin_api::grammar::{Op, OpenCl};

use super::{Call, expect};
use crate::spirv::{Kind, Ty, Val};

const TESTS: [(&str, Op); 14] = [
    ("isequal", Op::FOrdEqual),
    ("isnotequal", Op::FUnordNotEqual),
    ("isgreater", Op::FOrdGreaterThan),
    ("isgreaterequal", Op::FOrdGreaterThanEqual),
    ("isless", Op::FOrdLessThan),
    ("islessequal", Op::FOrdLessThanEqual),
    ("islessgreater", Op::FOrdNotEqual),
    ("isordered", Op::Ordered),
    ("isunordered", Op::Unordered),
    ("isfinite", Op::IsFinite),
    ("isinf", Op::IsInf),
    ("isnan", Op::IsNan),
    ("isnormal", Op::IsNormal),
    ("signbit", Op::SignBitSet),
];

pub fn is_builtin(name: &str) -> bool {
    matches!(name, "any" | "all" | "select" | "bitselect") || test_named(name).is_some()
}

pub fn test_named(name: &str) -> Option<Op> {
    TESTS.iter().find(|&&(known, _)| known == name).map(|&(_, op)| op)
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let w = call.w;
    Ok(Some(match call.name {
        "any" | "all" => {
            let [value] = call.arguments()?;
            expect(value.ty.is(Kind::Int))?;
            let signs = w.compare_with(Op::SLessThan, value, 0);
            w.bool_to_number(
                Ty::INT,
                w.convert(if call.name == "any" { Op::Any } else { Op::All }, Ty::BOOL, signs),
                1,
            )
        }
        "select" | "bitselect" => {
            let operands @ [a, b, mask] = call.arguments()?;
            let (function, mask_type) = match call.name {
                "select" => (OpenCl::select, a.ty.of(Ty::int(a.ty.width()))),
                _ => (OpenCl::bitselect, a.ty),
            };
            expect(a.ty.width() >= 8 && a.ty == b.ty && mask.ty == mask_type)?;
            w.extended(function, a.ty, &operands)
        }
        name => match test_named(name) {
            Some(op) => test(call, op)?,
            None => return Ok(None),
        },
    }))
}

/// True is 1 in a scalar, and all bits in a lane.
fn test(call: &Call<'_>, op: Op) -> Result<Val> {
    let (w, ty) = (call.w, call.result);
    expect(call.arguments.len() == op.operands().len() && ty.is(Kind::Int))?;
    let tested = call.arguments[0].ty;
    expect(
        tested.is(Kind::Float)
            && tested.lanes() == ty.lanes()
            && call.arguments.iter().all(|one| one.ty == tested),
    )?;
    Ok(w.bool_to_number(
        ty,
        w.op(op, ty.of(Ty::BOOL), &call.arguments),
        if ty.lanes() == 1 { 1 } else { u64::MAX },
    ))
}
