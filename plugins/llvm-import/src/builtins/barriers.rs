//! Barriers and fences, and OpenCL C's flags, orders and scopes.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{MemorySemantics, Op, Scope, StorageClass};

use super::{Call, MISMATCH, expect};
use crate::spirv::{Ty, Val, Writer};

const LOCAL_FENCE: u64 = 1;
const GLOBAL_FENCE: u64 = 2;
const IMAGE_FENCE: u64 = 4;

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    use MemorySemantics as M;
    let w = call.w;
    let fence = |flags, order, scope: Val| {
        anyhow::Ok(w.effect(Op::MemoryBarrier, &[scope.id, semantics(w, flags, order)?.id]))
    };
    let old_fence =
        |order| call.arguments().and_then(|[flags]| fence(flags, order, w.int(Scope::Workgroup.0)));
    Ok(Some(match call.name {
        "barrier" | "work_group_barrier" => barrier(call, Scope::Workgroup)?,
        "sub_group_barrier" => barrier(call, Scope::Subgroup)?,
        "mem_fence" => old_fence(M::AcquireRelease)?,
        "read_mem_fence" => old_fence(M::Acquire)?,
        "write_mem_fence" => old_fence(M::Release)?,
        "atomic_work_item_fence" => {
            let [flags, memory_order, memory_scope] = call.arguments()?;
            fence(flags, order(memory_order)?, scope(w, memory_scope)?)?
        }
        "get_fence" => fence_flags(w, call.arguments::<1>()?[0])?,
        _ => return Ok(None),
    }))
}

fn barrier(call: &Call<'_>, execution: Scope) -> Result<Val> {
    let (w, execution) = (call.w, call.w.int(execution.0));
    let (flags, memory) = match call.arguments[..] {
        [flags] => (flags, execution),
        [flags, memory_scope] => (flags, scope(w, memory_scope)?),
        _ => bail!(MISMATCH),
    };
    let semantics = semantics(w, flags, MemorySemantics::SequentiallyConsistent)?;
    Ok(w.effect(Op::ControlBarrier, &[execution.id, memory.id, semantics.id]))
}

/// Drivers want a constant, so flags that are none are taken to be all set.
fn semantics(w: &Writer, flags: Val, order: MemorySemantics) -> Result<Val> {
    use MemorySemantics as M;
    expect(flags.ty == Ty::INT)?;
    let flags = flags.literal().unwrap_or(u64::MAX);
    let memories = [
        (LOCAL_FENCE, M::WorkgroupMemory),
        (GLOBAL_FENCE, M::CrossWorkgroupMemory),
        (IMAGE_FENCE, M::ImageMemory),
    ];
    let named = memories.into_iter().filter(|(flag, _)| flags & flag != 0);
    Ok(w.int(named.fold(order, |all, (_, memory)| all | memory).0))
}

/// An order that is no constant is taken to be the strongest.
pub fn order(value: Val) -> Result<MemorySemantics> {
    expect(value.ty == Ty::INT)?;
    Ok(match value.literal() {
        Some(0) => MemorySemantics::Relaxed,
        Some(2) => MemorySemantics::Acquire,
        Some(3) => MemorySemantics::Release,
        Some(4) => MemorySemantics::AcquireRelease,
        Some(5) | None => MemorySemantics::SequentiallyConsistent,
        Some(other) => bail!("{other} is no memory order"),
    })
}

pub fn scope(w: &Writer, value: Val) -> Result<Val> {
    const SCOPES: [Scope; 5] =
        [Scope::Invocation, Scope::Workgroup, Scope::Device, Scope::CrossDevice, Scope::Subgroup];
    expect(value.ty == Ty::INT)?;
    if let Some(index) = value.literal() {
        return Ok(
            w.int(SCOPES.get(index as usize).with_context(|| format!("{index} is no memory scope"))?.0)
        );
    }
    let table = SCOPES.iter().rfold(0, |table, scope| table << 4 | scope.0);
    let shifted = w.binary(Op::ShiftRightLogical, w.int(table), w.binary_with(Op::IMul, value, 4));
    Ok(w.binary_with(Op::BitwiseAnd, shifted, 15))
}

fn fence_flags(w: &Writer, pointer: Val) -> Result<Val> {
    let semantics =
        w.op(Op::GenericPtrMemSemantics, Ty::INT, &[w.in_storage(pointer, StorageClass::Generic)?]);
    let flags =
        w.binary_with(Op::ShiftRightLogical, semantics, MemorySemantics::WorkgroupMemory.0.ilog2().into());
    Ok(w.binary_with(Op::BitwiseAnd, flags, LOCAL_FENCE | GLOBAL_FENCE))
}
