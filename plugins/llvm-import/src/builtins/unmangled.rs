//! The builtins that clang calls by plain names.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{Op, OpenCl, StorageClass};

use super::expect;
use crate::spirv::{Routine, Ty, Val, Writer};

const TRANSLATED: [&str; 5] =
    ["printf", "__translate_sampler_initializer", "__to_global", "__to_local", "__to_private"];

/// Those of pipes and of enqueueing kernels are known in order to be refused.
pub fn is_builtin(name: &str) -> bool {
    let is_refused = name.starts_with("__")
        && (name.contains("_pipe")
            || ["__enqueue_kernel", "__get_kernel_", "__spirv_"].iter().any(|start| name.starts_with(start)));
    is_refused || TRANSLATED.contains(&name)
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

fn printf(w: &Writer, arguments: &[Val], result: Ty) -> Result<Val> {
    let format = arguments.first().and_then(|format| format.ty.storage());
    anyhow::ensure!(format == Some(StorageClass::UniformConstant), "the format must be in constant memory");
    expect(result == Ty::INT)?;
    let plain = |&argument: &Val| match argument.ty {
        Ty::Pointer(StorageClass::UniformConstant, _) => w.repoint(argument, Ty::BYTE),
        _ => Ok(argument),
    };
    Ok(w.extended(OpenCl::printf, result, &arguments.iter().map(plain).collect::<Result<Vec<_>>>()?))
}
