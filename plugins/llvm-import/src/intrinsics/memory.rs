//! `memcpy`, `memmove` and `memset`.

use anyhow::Result;
use spvforge_plugin_api::grammar::{Decoration, MemoryAccess, Op, StorageClass};

use super::Call;
use crate::spirv::{Routine, Ty, Val};

/// Constant memory is scarce, so more than this is filled by a loop.
const MAX_PATTERN_BYTES: u64 = 1024;

pub fn translate(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let name = name.strip_suffix(".inline").unwrap_or(name);
    if !matches!(name, "memcpy" | "memmove" | "memset") {
        return Ok(None);
    }
    let (w, target, second) = (call.w, call.argument(0)?.writable()?, call.argument(1)?);
    let count = w.resize(w.size_type(), call.integer(2)?.unsigned(), false);
    let is_volatile = call.argument(3)?.literal() != Some(0);
    if count.literal() == Some(0) {
        return Ok(Some(Val::VOID));
    }
    let (storage, bytes) = (target.pointer_parts()?.0, |pointer| w.cast_pointer(pointer, Ty::BYTE));
    let copy = |source: Val, alignment: u32| {
        let access =
            MemoryAccess::Aligned | if is_volatile { MemoryAccess::Volatile } else { MemoryAccess::None };
        anyhow::Ok(w.effect(
            Op::CopyMemorySized,
            &[bytes(target)?.id, bytes(source)?.id, count.id, access.0, alignment],
        ))
    };
    if name == "memset" {
        return Ok(Some(match (second.literal(), count.literal()) {
            (Some(byte), Some(count @ ..=MAX_PATTERN_BYTES)) => {
                let alignment = (call.alignment)(0).min(MAX_PATTERN_BYTES as u32);
                copy(pattern(call, byte, count as u32, alignment), alignment)?
            }
            _ => w.call_routine(Routine::Fill { storage, is_volatile }, &[bytes(target)?, second, count]),
        }));
    }
    Ok(Some(match shared_storage(storage, second.pointer_parts()?.0).filter(|_| name == "memmove") {
        Some(storage) => {
            let [target, source] = [target, second].map(|pointer| w.in_storage(bytes(pointer)?, storage));
            w.call_routine(Routine::Move { storage, is_volatile }, &[target?, source?, count])
        }
        None => copy(second, (call.alignment)(0).min((call.alignment)(1)))?,
    }))
}

/// Where the two may overlap.
fn shared_storage(target: StorageClass, source: StorageClass) -> Option<StorageClass> {
    match (target, source) {
        (_, StorageClass::UniformConstant) => None,
        (StorageClass::Generic, _) | (_, StorageClass::Generic) => Some(StorageClass::Generic),
        _ => (target == source).then_some(target),
    }
}

/// Constant memory that holds `byte` so many times.
fn pattern(call: &Call<'_>, byte: u64, count: u32, alignment: u32) -> Val {
    let (w, ty) = (call.w, Ty::array(Ty::BYTE, count));
    let contents = if byte == 0 {
        w.zero(ty)
    } else {
        w.composite(ty, &vec![w.constant(Ty::BYTE, byte); count as usize])
    };
    let variable = w.global_variable(StorageClass::UniformConstant, ty, Some(contents));
    w.decorate(variable.id, Decoration::Constant, &[]);
    w.decorate(variable.id, Decoration::Alignment, &[alignment]);
    variable
}
