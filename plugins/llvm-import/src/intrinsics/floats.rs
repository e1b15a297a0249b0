//! Intrinsics on floats.

use anyhow::{Context, Result, ensure};
use spvforge_plugin_api::grammar::{Decoration, ExtSet, Op, OpenCl};

use super::Call;
use crate::spirv::{Kind, Ty, Val, Writer};
use crate::translate::Integer;

/// `OpenCL.std` has these under the same names.
const NAMESAKES: [&str; 25] = [
    "acos", "asin", "atan", "atan2", "ceil", "copysign", "cos", "cosh", "exp", "exp10", "exp2", "fabs",
    "floor", "fma", "log", "log10", "log2", "pow", "rint", "round", "sin", "sinh", "sqrt", "tan", "tanh",
];

pub fn translate(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let (w, ty) = (call.w, call.result);
    if call.arguments.iter().any(|argument| argument.ty.is_bfloat()) {
        return through_float(call, name);
    }
    let direct = |function: OpenCl| {
        let count = ExtSet::OpenCl.instruction(function.0).map_or(0, |known| known.operands().len());
        let are_alike = call.arguments.len() == count && call.arguments.iter().all(|one| one.ty == ty);
        ensure!(are_alike && ty.is(Kind::Float), "its operands are not those of `{function}`");
        Ok(w.extended(function, ty, &call.arguments))
    };
    let pair = |function| move |a: Val, b| w.extended(function, a.ty, &[a, b]);
    Ok(Some(match name {
        _ if NAMESAKES.contains(&name) => direct(OpenCl::from_name(name).context("the grammar lacks it")?)?,
        "trunc" => direct(OpenCl::trunc)?,
        "fmuladd" => direct(OpenCl::mad)?,
        "nearbyint" | "roundeven" => direct(OpenCl::rint)?,
        "minnum" => direct(OpenCl::fmin)?,
        "maxnum" => direct(OpenCl::fmax)?,
        "minimumnum" | "maximumnum" => {
            let [a, b] = [call.argument(0)?, call.argument(1)?];
            let or_else =
                |value: Val, other| w.select(w.op(Op::IsNan, ty.of(Ty::BOOL), &[value]), other, value);
            strict_extreme(w, name == "maximumnum", or_else(a, b), or_else(b, a))
        }
        "canonicalize" => {
            w.binary(Op::FMul, call.argument(0)?, w.op(Op::ConvertUToF, ty, &[w.constant(ty.of(Ty::INT), 1)]))
        }
        "lround" | "llround" | "lrint" | "llrint" => {
            let (value, function) =
                (call.argument(0)?, if name.ends_with("round") { OpenCl::round } else { OpenCl::rint });
            w.op(Op::ConvertFToS, ty, &[w.extended(function, value.ty, &[value])])
        }
        "convert.to.fp16" => bits_of(w, w.op(Op::FConvert, Ty::float(16), &[call.argument(0)?])),
        "convert.from.fp16" => w.op(Op::FConvert, ty, &[w.bitcast(Ty::float(16), call.argument(0)?)]),
        "frexp" | "modf" | "sincos" => {
            two_results(call, OpenCl::from_name(name).context("the grammar lacks it")?)?
        }
        "minimum" | "maximum" => strict_extreme(w, name == "maximum", call.argument(0)?, call.argument(1)?),
        "powi" | "ldexp" => {
            let power = call.integer(1)?.signed();
            ensure!(power.ty.width() <= 32, "the exponent has more than 32 bits");
            let power = w.splat(w.resize(power.ty.of(Ty::INT), power, true), ty.lanes());
            w.extended(
                if name == "powi" { OpenCl::pown } else { OpenCl::ldexp },
                ty,
                &[call.argument(0)?, power],
            )
        }
        "fptosi.sat" | "fptoui.sat" => saturating_conversion(call, name == "fptosi.sat")?,
        "is.fpclass" => {
            is_in_classes(w, call.argument(0)?, call.argument(1)?.literal().context("no classes")?)
        }
        "vector.reduce.fadd" | "vector.reduce.fmul" => {
            let (op, vector) = (if name.ends_with("add") { Op::FAdd } else { Op::FMul }, call.argument(1)?);
            (0..vector.ty.lanes())
                .fold(call.argument(0)?, |sum, index| w.binary(op, sum, w.lane(vector, index)))
        }
        "vector.reduce.fmin" => w.reduce(call.argument(0)?, pair(OpenCl::fmin)),
        "vector.reduce.fmax" => w.reduce(call.argument(0)?, pair(OpenCl::fmax)),
        "vector.reduce.fminimum" | "vector.reduce.fmaximum" => {
            w.reduce(call.argument(0)?, |a, b| strict_extreme(w, name.ends_with("maximum"), a, b))
        }
        _ => return Ok(None),
    }))
}

/// `OpenCL.std` has no functions on `bfloat`. What would be rounded twice, or looks at bits, is left out.
fn through_float(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    if matches!(name, "fma" | "is.fpclass" | "vector.reduce.fadd" | "vector.reduce.fmul")
        || call.result.number().is_none()
    {
        return Ok(None);
    }
    let arguments = call.arguments.iter().map(|&argument| call.w.computable(argument)).collect();
    let result = if call.result.is_bfloat() { call.result.of(Ty::float(32)) } else { call.result };
    let value = translate(&Call { arguments, result, ..call.clone() }, name)?;
    Ok(value.map(|value| call.w.convert(Op::FConvert, call.result, value)))
}

/// `OpenCL.std` gives the second through a pointer.
fn two_results(call: &Call<'_>, function: OpenCl) -> Result<Val> {
    let (w, value) = (call.w, call.argument(0)?);
    let wanted = call.result.part(1).context("it must give two results")?;
    ensure!(!value.ty.is_split(), "SPIR-V has no vectors of such a length");
    let held = if function == OpenCl::frexp { value.ty.of(Ty::INT) } else { value.ty };
    let place = w.local_variable(held, None);
    let first = w.extended(function, value.ty, &[value, place]);
    Ok(w.construct(call.result, &[first, w.convert(Op::SConvert, wanted, w.load(held, place, &[])?)]))
}

fn bits_of(w: &Writer, value: Val) -> Val {
    w.bitcast(value.ty.of(Ty::int(value.ty.width())), value)
}

/// A NaN wins, and -0 is less than +0.
fn strict_extreme(w: &Writer, is_maximum: bool, a: Val, b: Val) -> Val {
    let (beats, of_signs) =
        if is_maximum { (Op::FOrdGreaterThan, Op::BitwiseAnd) } else { (Op::FOrdLessThan, Op::BitwiseOr) };
    let if_equal = w.bitcast(a.ty, w.binary(of_signs, bits_of(w, a), bits_of(w, b)));
    let takes_a = w.binary(Op::LogicalOr, w.compare(beats, a, b), w.op(Op::IsNan, a.ty.of(Ty::BOOL), &[a]));
    w.select(w.compare(Op::FOrdEqual, a, b), if_equal, w.select(takes_a, a, b))
}

fn saturating_conversion(call: &Call<'_>, is_signed: bool) -> Result<Val> {
    let (w, result) = (call.w, Integer::new(call.w, Val { ty: call.result, ..Val::VOID }, call.result_width));
    let op = if is_signed { Op::ConvertFToS } else { Op::ConvertFToU };
    let converted = w.op(op, result.container(), &[call.argument(0)?]);
    w.decorate(converted.id, Decoration::SaturatedConversion, &[]);
    Ok(if result.spare_bits() == 0 {
        converted
    } else {
        super::integers::clamped(w, result, converted, is_signed)
    })
}

/// Each class is a range of bit patterns, so no float instruction can flush or quiet the value first.
fn is_in_classes(w: &Writer, value: Val, classes: u64) -> Val {
    let (width, bits) = (value.ty.width(), bits_of(w, value));
    let fraction_bits = match width {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let (sign, normal) = (1u64 << (width - 1), 1u64 << fraction_bits);
    let (infinity, quiet) = (sign - normal, sign - normal / 2);
    // Zero, subnormal, normal, infinite, signalling, quiet; each with its bit when positive and when negative.
    let ranges = [
        (0..1, 6, 5),
        (1..normal, 7, 4),
        (normal..infinity, 8, 3),
        (infinity..infinity + 1, 9, 2),
        (infinity + 1..quiet, 0, 0),
        (quiet..sign, 1, 1),
    ];
    let mut found = w.zero(value.ty.of(Ty::BOOL));
    for (range, positive, negative) in ranges {
        for (_, sign) in
            [(positive, 0), (negative, sign)].into_iter().filter(|(bit, _)| classes >> bit & 1 == 1)
        {
            let distance = w.binary_with(Op::ISub, bits, range.start | sign);
            found = w.binary(
                Op::LogicalOr,
                found,
                w.compare_with(Op::ULessThan, distance, range.end - range.start),
            );
        }
    }
    found
}
