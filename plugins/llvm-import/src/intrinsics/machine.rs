//! Intrinsics that ask something of the device or of the compiler.

use anyhow::Result;
use spvforge_plugin_api::grammar::{Capability, Op, Scope};

use super::Call;
use crate::spirv::{Ty, Val};

pub fn translate(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let (w, ty) = (call.w, call.result);
    Ok(Some(match name {
        "trap" | "ubsantrap" if w.is_asked_for(Capability::AbortKHR) => {
            w.enable_op(Op::AbortKHR)?;
            w.stop(Op::AbortKHR, &[w.ty(Ty::INT), w.int(u32::MAX).id])
        }
        // Nothing else can stop a kernel. LLVM's `unreachable` follows as a rule.
        "trap" | "ubsantrap" => Val::VOID,
        "readcyclecounter" | "readsteadycounter" if w.is_asked_for(Capability::ShaderClockKHR) => {
            w.enable_op(Op::ReadClockKHR)?;
            w.op(Op::ReadClockKHR, ty, &[w.int(Scope::Device.0)])
        }
        // As LLVM prescribes for a target without a counter.
        "readcyclecounter" | "readsteadycounter" => w.zero(ty),
        "objectsize" => w.constant(ty, if call.argument(1)?.literal() == Some(0) { u64::MAX } else { 0 }),
        "allow.runtime.check" | "allow.ubsan.check" => w.constant(Ty::BOOL, 1),
        "arithmetic.fence" if w.is_asked_for(Capability::ArithmeticFenceEXT) && !ty.is_split() => {
            w.enable_op(Op::ArithmeticFenceEXT)?;
            w.op(Op::ArithmeticFenceEXT, ty, &[call.argument(0)?])
        }
        // No one can reassociate through volatile memory.
        "arithmetic.fence" => {
            let (place, access) = (w.local_variable(ty, None), w.access(ty, 0, true));
            w.store(place, call.argument(0)?, &access)?;
            w.load(ty, place, &access)?
        }
        // It stays a step from the pointer, so that it is known to reach the same object.
        "ptrmask" if ty.storage().is_some() => {
            let bytes = w.cast_pointer(call.argument(0)?, Ty::BYTE)?;
            let (address, mask) =
                (w.op(Op::ConvertPtrToU, w.size_type(), &[bytes]), call.integer(1)?.signed());
            let masked = w.binary(Op::BitwiseAnd, address, w.resize(address.ty, mask, true));
            w.chain(bytes, w.binary(Op::ISub, masked, address), &[], Ty::BYTE, false)?
        }
        _ => return Ok(None),
    }))
}
