//! The builtins that clang calls by plain names.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{Op, OpenCl, StorageClass};

use super::expect;
use crate::spirv::{Routine, Ty, Val, Writer, extension};

const TRANSLATED: [&str; 5] =
    ["printf", "__translate_sampler_initializer", "__to_global", "__to_local", "__to_private"];

pub fn is_builtin(name: &str) -> bool {
    TRANSLATED.contains(&name)
}

pub fn translate(w: &Writer, name: &str, arguments: &[Val], result: Ty) -> Result<Val> {
    let storage = match name {
        "printf" => return printf(w, arguments, result),
        "__translate_sampler_initializer" => return sampler(w, only(arguments)?),
        "__to_global" => StorageClass::CrossWorkgroup,
        "__to_local" => StorageClass::Workgroup,
        "__to_private" => StorageClass::Function,
        _ => bail!("the builtin `{name}` is not translated"),
    };
    let pointer = only(arguments)?;
    let (known, pointee) = pointer.pointer_parts()?;
    let ty = Ty::pointer(storage, pointee);
    Ok(match known {
        StorageClass::Generic => w.emit(Op::GenericCastToPtrExplicit, ty, &[pointer.id, storage.0]),
        _ if known == storage => pointer,
        _ => w.zero(ty),
    })
}

fn only(arguments: &[Val]) -> Result<Val> {
    expect(arguments.len() == 1).map(|()| arguments[0])
}

fn sampler(w: &Writer, bits: Val) -> Result<Val> {
    expect(bits.ty == Ty::INT)?;
    match bits.literal() {
        Some(bits) => w.sampler(bits).with_context(|| format!("{bits:#x} describes no sampler")),
        // LLVM's optimiser may merge two calls.
        None => Ok(w.call_routine(Routine::Sampler, &[bits])),
    }
}

pub fn printf(w: &Writer, arguments: &[Val], result: Ty) -> Result<Val> {
    let format = arguments.first().and_then(|format| format.ty.storage()).context("it has no format")?;
    anyhow::ensure!(
        format == StorageClass::UniformConstant || w.try_extension(extension::RELAXED_PRINTF),
        "a format that is no constant needs `--spirv-ext +{}`",
        extension::RELAXED_PRINTF
    );
    expect(result == Ty::INT)?;
    let plain = |&argument: &Val| {
        if argument.ty.storage().is_some() { w.repoint(argument, Ty::BYTE) } else { Ok(argument) }
    };
    Ok(w.extended(OpenCl::printf, result, &arguments.iter().map(plain).collect::<Result<Vec<_>>>()?))
}
