//! What the items of a work-group or a sub-group do together.

use anyhow::{Result, bail};
use spvforge_plugin_api::grammar::{Capability, GroupOperation, Op, Scope, StorageClass};

use super::{Call, MISMATCH, expect};
use crate::spirv::{Kind, Ty, Val};

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let (scope, name) = match (call.name.strip_prefix("work_group_"), call.name.strip_prefix("sub_group_")) {
        (Some(name), _) => (Scope::Workgroup, name),
        (_, Some(name)) => (Scope::Subgroup, name),
        _ if call.name == "wait_group_events" => return wait(call).map(Some),
        _ if matches!(call.name, "async_work_group_copy" | "async_work_group_strided_copy") => {
            return copy(call).map(Some);
        }
        _ => return Ok(None),
    };
    let (w, scope) = (call.w, call.w.int(scope.0));
    let value = match name.rsplit_once('_').unwrap_or(("", name)) {
        ("", "all" | "any") => {
            let [predicate] = call.arguments()?;
            expect(predicate.ty == Ty::INT)?;
            let op = if name == "all" { Op::GroupAll } else { Op::GroupAny };
            w.bool_to_number(Ty::INT, w.op(op, Ty::BOOL, &[scope, w.is_nonzero(predicate)]), 1)
        }
        ("", "broadcast") => broadcast(call, scope)?,
        (kind, operator) => match (group_operation(kind), combination(call, operator)) {
            (Some(operation), Some(op)) => {
                let [value] = call.arguments()?;
                expect(value.ty.width() >= 8)?;
                w.emit(op, value.ty, &[scope.id, operation.0, value.id])
            }
            _ => return Ok(None),
        },
    };
    w.require(Capability::Groups);
    Ok(Some(value))
}

fn group_operation(name: &str) -> Option<GroupOperation> {
    match name {
        "reduce" => Some(GroupOperation::Reduce),
        "scan_inclusive" => Some(GroupOperation::InclusiveScan),
        "scan_exclusive" => Some(GroupOperation::ExclusiveScan),
        _ => None,
    }
}

fn combination(call: &Call<'_>, name: &str) -> Option<Op> {
    let [float, signed, unsigned] = match name {
        "add" => [Op::GroupFAdd, Op::GroupIAdd, Op::GroupIAdd],
        "min" => [Op::GroupFMin, Op::GroupSMin, Op::GroupUMin],
        "max" => [Op::GroupFMax, Op::GroupSMax, Op::GroupUMax],
        _ => return None,
    };
    Some(match call.is_signed(0) {
        _ if call.result.is(Kind::Float) => float,
        true => signed,
        false => unsigned,
    })
}

fn broadcast(call: &Call<'_>, scope: Val) -> Result<Val> {
    let [value, id @ ..] = &call.arguments[..] else { bail!(MISMATCH) };
    let is_index = |part: &Val| part.ty == id[0].ty && part.ty.is(Kind::Int) && part.ty.lanes() == 1;
    expect(value.ty.width() >= 8 && (1..=3).contains(&id.len()) && id.iter().all(is_index))?;
    let id = if id.len() == 1 { id[0] } else { call.w.construct(id[0].ty.with_lanes(id.len() as u32), id) };
    Ok(call.w.op(Op::GroupBroadcast, value.ty, &[scope, *value, id]))
}

fn copy(call: &Call<'_>) -> Result<Val> {
    let w = call.w;
    let (count, stride, event) = match call.arguments[..] {
        [_, _, count, event] if call.name == "async_work_group_copy" => {
            (count, w.constant(w.size_type(), 1), event)
        }
        [_, _, count, stride, event] if call.name != "async_work_group_copy" => (count, stride, event),
        _ => bail!(MISMATCH),
    };
    let (target, source) = (call.pointer(0)?, call.pointer(1)?);
    let is_shared = |storage| matches!(storage, StorageClass::Workgroup | StorageClass::CrossWorkgroup);
    let ((to, element), (from, source_element)) = (target.pointer_parts()?, source.pointer_parts()?);
    expect(element == source_element && to != from && is_shared(to) && is_shared(from))?;
    let (scope, event) = (w.int(Scope::Workgroup.0), w.coerce(event, Ty::Event)?);
    Ok(w.op(
        Op::GroupAsyncCopy,
        Ty::Event,
        &[scope, target, source, call.size(count)?, call.size(stride)?, event],
    ))
}

fn wait(call: &Call<'_>) -> Result<Val> {
    let (w, [count, events]) = (call.w, call.arguments()?);
    expect(count.ty == Ty::INT)?;
    Ok(w.effect(
        Op::GroupWaitEvents,
        &[w.int(Scope::Workgroup.0).id, count.id, w.repoint(events, Ty::Event)?.id],
    ))
}
