//! Calls that name an instruction, such as `__spirv_AtomicIAdd` and `__spirv_ocl_fmax`.
//!
//! After the name may come, each behind an underscore: `R` and the result's type, `sat`, and a rounding mode.

use anyhow::{Context, Result, bail, ensure};
use spvforge_plugin_api::grammar::{
    BuiltIn, Decoration, FPEncoding, FPRoundingMode, Op, OpClass, OpenCl, StorageClass,
};

use super::instruction::{self, Declared};
use super::{expect, number_type, work_items};
use crate::mangling;
use crate::spirv::{Kind, Origin, Ty, Val, Writer};

const PREFIX: &str = "__spirv_";
const CONVERSION_PREFIX: &str = "__builtin_spirv_";

/// Such a name means something to SPIR-V, and no other module defines it.
pub fn is_reserved(symbol: &str) -> bool {
    [PREFIX, CONVERSION_PREFIX].iter().any(|prefix| split(symbol).0.starts_with(prefix))
}

/// The name of the instruction that a symbol may stand for, without `Op`.
pub fn instruction_name(symbol: &str) -> Option<&str> {
    split(symbol).0.strip_prefix(PREFIX)?.split(['_', '.']).next()
}

fn split(symbol: &str) -> (&str, &str) {
    mangling::split(symbol).unwrap_or((symbol, ""))
}

/// Each pointer is in the storage class that LLVM gives it.
pub fn translate(
    w: &Writer,
    symbol: &str,
    values: Vec<Val>,
    result: Ty,
    declared: Option<Declared>,
) -> Result<Val> {
    let (name, encoded) = split(symbol);
    let unknown = || format!("the builtin `{name}` is not translated");
    let is_split = result.is_split() || values.iter().any(|value| value.ty.is_split());
    ensure!(!is_split, "SPIR-V has no vectors of such a length");
    let Some(stem) = instruction_name(symbol) else {
        return small_float_conversion(w, name, &values, result).with_context(unknown)?;
    };
    let (values, has_pointees) = with_pointees(w, encoded, values)?;
    if let Some(function) = name.strip_prefix("__spirv_ocl_") {
        let function = function.split("_R").next().unwrap_or_default().trim_end_matches('_');
        return instruction::opencl(w, OpenCl::from_name(function).with_context(unknown)?, result, values);
    }
    let postfixes: Vec<&str> = name[PREFIX.len()..].split('_').skip(1).collect();
    if let Some(op) = Op::from_name(stem) {
        let counts_pointees = matches!(op, Op::GroupAsyncCopy | Op::PtrDiff);
        ensure!(has_pointees || !counts_pointees, "its name does not say what it points to");
        let values = if has_pointees { values } else { pointing_to_components(w, op, result, values)? };
        return self::instruction(w, op, &postfixes, values, result);
    }
    if let Some(built_in) = BuiltIn::from_name(stem.strip_prefix("BuiltIn").unwrap_or(stem)) {
        let axis = postfixes.first().and_then(|&axis| ["x", "y", "z"].iter().position(|&one| one == axis));
        let dimension = axis.map(|axis| w.int(axis as u32)).or(values.first().copied());
        return work_items::read(w, built_in, dimension, result);
    }
    instruction::declared(w, &declared.with_context(unknown)?, result, &values)
}

/// Also returns whether the mangled name has given each pointer a number to point to.
fn with_pointees(w: &Writer, encoded: &str, mut values: Vec<Val>) -> Result<(Vec<Val>, bool)> {
    let parameters = mangling::parameters_of_any(encoded).filter(|list| list.len() == values.len());
    let mut are_known = true;
    for (place, value) in values.iter_mut().enumerate().filter(|(_, value)| value.ty.storage().is_some()) {
        let parameter = parameters.as_ref().map(|list| list[place]).filter(|one| one.indirection == 1);
        match parameter.and_then(number_type) {
            Some(pointee) => *value = w.repoint(*value, pointee)?,
            None => are_known = false,
        }
    }
    Ok((values, are_known))
}

/// A matrix's stride counts what its pointer points to. A class there, such as SYCL's `half`, wraps a component.
fn pointing_to_components(w: &Writer, op: Op, result: Ty, mut values: Vec<Val>) -> Result<Vec<Val>> {
    let matrix = match (op, &values[..]) {
        (Op::CooperativeMatrixLoadKHR, [_, ..]) => result,
        (Op::CooperativeMatrixStoreKHR, [_, matrix, ..]) => matrix.ty,
        _ => return Ok(values),
    };
    values[0] = w.repoint(values[0], matrix.component().context("it has no matrix")?)?;
    Ok(values)
}

fn instruction(w: &Writer, op: Op, postfixes: &[&str], values: Vec<Val>, result: Ty) -> Result<Val> {
    use OpClass as C;
    let as_type = |value: Val| Val { id: w.ty(value.ty), ..value };
    let made = match (op, &values[..]) {
        (Op::SpecConstant, &[spec_id, default]) => {
            let literals = spec_id.literal().zip(default.literal()).filter(|_| result.number().is_some());
            let (spec_id, bits) = literals.context("its id and its default must be constants")?;
            expect(default.ty == result || result == Ty::BOOL)?;
            return Ok(w.specialization_constant(result, spec_id as u32, bits));
        }
        (Op::SpecConstantComposite, _) => return specialized_composite(w, result, &values),
        (Op::AbortKHR, &[message]) => instruction::core(w, op, result, vec![as_type(message), message])?,
        (Op::CooperativeMatrixLengthKHR, &[matrix]) => {
            instruction::core(w, op, result, vec![as_type(matrix)])?
        }
        (Op::AccessChain | Op::InBoundsAccessChain, &[pointer, index]) => {
            return component_place(w, pointer, index);
        }
        (Op::SampledImage, &[Val { ty: Ty::Image(image), .. }, _]) => {
            instruction::core(w, op, Ty::SampledImage(image), values)?
        }
        (Op::GenericCastToPtr | Op::GenericCastToPtrExplicit, &[pointer, ..]) => {
            let storage = result.storage().context("it gives no pointer")?;
            let (pointer, ty) = (w.in_storage(pointer, StorageClass::Generic)?, pointer.pointer_parts()?.1);
            let literal = (op == Op::GenericCastToPtrExplicit).then_some(storage.0);
            w.emit_around(op, Ty::pointer(storage, ty), &[], &[pointer], literal.as_slice())
        }
        (Op::UConvert | Op::SConvert | Op::FConvert, &[value]) if value.ty == result => return Ok(value),
        (Op::Variable | Op::UntypedVariableKHR, _) => bail!("a call cannot stand for {op}"),
        _ => {
            let is_structure = matches!(op.class(), C::Annotation | C::Debug | C::Extension | C::ModeSetting)
                || matches!(
                    op.class(),
                    C::TypeDeclaration | C::ConstantCreation | C::Function | C::ControlFlow
                );
            ensure!(!is_structure && !op.is_type(), "a call cannot stand for {op}");
            instruction::core(w, op, result, values)?
        }
    };
    for postfix in postfixes.iter().filter(|_| op.class() == C::Conversion) {
        if let Some(mode) = FPRoundingMode::from_name(&postfix.to_uppercase()) {
            w.decorate(made.id, Decoration::FPRoundingMode, &[mode.0]);
        } else if *postfix == "sat" && !matches!(op, Op::SatConvertSToU | Op::SatConvertUToS) {
            w.decorate(made.id, Decoration::SaturatedConversion, &[]);
        }
    }
    Ok(made)
}

fn specialized_composite(w: &Writer, ty: Ty, parts: &[Val]) -> Result<Val> {
    ensure!(parts.iter().all(|part| part.origin != Origin::Computed), "its parts must be constants");
    expect(parts.len() == ty.part_count() as usize)?;
    let held = |(&part, index): (&Val, u32)| match ty.part(index) {
        Some(Ty::BYTE) if part.ty == Ty::BOOL => Ok(w.in_constant(|| w.bool_to_number(Ty::BYTE, part, 1))),
        wanted => expect(wanted == Some(part.ty)).map(|()| part),
    };
    Ok(w.composite(ty, &parts.iter().zip(0..).map(held).collect::<Result<Vec<_>>>()?))
}

/// The address of one of this invocation's components of a matrix.
fn component_place(w: &Writer, pointer: Val, index: Val) -> Result<Val> {
    let matrix = pointer.pointer_parts()?.1.leading_parts().last();
    let (matrix, component) = matrix.zip(matrix.and_then(Ty::component)).context("it points to no matrix")?;
    w.chain(w.repoint(pointer, matrix)?, w.int(0), &[index], component, false)
}

/// Such as `__builtin_spirv_ConvertE4M3ToFP16EXT`. LLVM holds a float of eight bits as an integer.
fn small_float_conversion(w: &Writer, name: &str, values: &[Val], result: Ty) -> Option<Result<Val>> {
    let format = |name| match name {
        "E4M3" => Some(Ty::encoded(FPEncoding::Float8E4M3EXT, 8)),
        "E5M2" => Some(Ty::encoded(FPEncoding::Float8E5M2EXT, 8)),
        "FP16" => Some(Ty::float(16)),
        "BF16" => Some(Ty::BFLOAT),
        _ => None,
    };
    let name = name.strip_prefix(CONVERSION_PREFIX)?;
    let (verb, formats) = name.strip_suffix("EXT").or(name.strip_suffix("INTEL"))?.split_once("Convert")?;
    let (from, to) = formats.split_once("To").filter(|_| matches!(verb, "" | "Clamp"))?;
    let (from, to) = (format(from)?, format(to)?);
    let &[value] = values else { return None };
    let holds =
        |ty: Ty, format: Ty| ty.width() == format.width() && (ty.is(Kind::Int) || ty.scalar() == format);
    Some(expect(holds(value.ty, from) && holds(result, to) && value.ty.lanes() == result.lanes()).map(|()| {
        let converted = w.op(Op::FConvert, result.of(to), &[w.bitcast(result.of(from), value)]);
        if verb == "Clamp" {
            w.decorate(converted.id, Decoration::SaturatedToLargestFloat8NormalConversionEXT, &[]);
        }
        w.bitcast(result, converted)
    }))
}
