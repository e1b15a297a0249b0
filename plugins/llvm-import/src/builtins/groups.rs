//! What the items of a work-group or a sub-group do together.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{Capability, GroupOperation, Op, Scope, StorageClass};

use super::{Call, MISMATCH, expect, instruction, table};
use crate::mangling::Parameter;
use crate::spirv::{Kind, Ty, Val};

/// The group that a name begins with, and the rest.
pub fn scope_named(name: &str) -> Option<(Scope, &str)> {
    let groups = [
        ("work_group_", Scope::Workgroup),
        ("sub_group_", Scope::Subgroup),
        ("intel_sub_group_", Scope::Subgroup),
    ];
    groups.into_iter().find_map(|(start, scope)| Some((scope, name.strip_prefix(start)?)))
}

/// A reduction or a scan.
struct Combination {
    operation: GroupOperation,
    /// For floats, for signed and for unsigned integers, as the names of instructions have it.
    operators: [&'static str; 3],
    is_uniform: bool,
}

impl Combination {
    /// `name` lacks its group.
    fn named(name: &str) -> Option<Self> {
        const OPERATIONS: [(&str, GroupOperation); 4] = [
            ("reduce_", GroupOperation::Reduce),
            ("scan_inclusive_", GroupOperation::InclusiveScan),
            ("scan_exclusive_", GroupOperation::ExclusiveScan),
            ("clustered_reduce_", GroupOperation::ClusteredReduce),
        ];
        let rest = name.strip_prefix("non_uniform_").unwrap_or(name);
        let (operator, operation) =
            OPERATIONS.into_iter().find_map(|(start, one)| Some((rest.strip_prefix(start)?, one)))?;
        let operators = match operator {
            "add" => ["FAdd", "IAdd", "IAdd"],
            "mul" => ["FMul", "IMul", "IMul"],
            "min" => ["FMin", "SMin", "UMin"],
            "max" => ["FMax", "SMax", "UMax"],
            "and" => ["BitwiseAnd"; 3],
            "or" => ["BitwiseOr"; 3],
            "xor" => ["BitwiseXor"; 3],
            "logical_and" => ["LogicalAnd"; 3],
            "logical_or" => ["LogicalOr"; 3],
            "logical_xor" => ["LogicalXor"; 3],
            _ => return None,
        };
        Some(Self {
            operation,
            operators,
            is_uniform: rest == name && operation != GroupOperation::ClusteredReduce,
        })
    }

    fn translate(&self, call: &Call<'_>, scope: Val) -> Result<Val> {
        let operator =
            self.operators[if call.result.is(Kind::Float) { 0 } else { 2 - usize::from(call.is_signed(0)) }];
        let names = match self.is_uniform {
            true => vec![format!("Group{operator}"), format!("Group{operator}KHR")],
            false => vec![format!("GroupNonUniform{operator}")],
        };
        let op = names.iter().find_map(|name| Op::from_name(name)).context(MISMATCH)?;
        instruction::core(
            call.w,
            op,
            call.result,
            [&[scope, call.w.int(self.operation.0)], &call.arguments[..]].concat(),
        )
    }
}

/// `None` if it names no reduction or scan.
pub fn has_overload(name: &str, list: &[Parameter<'_>]) -> Option<bool> {
    let is_clustered = Combination::named(scope_named(name)?.1)?.operation == GroupOperation::ClusteredReduce;
    Some(table::fits(if is_clustered { "nw" } else { "n" }, list) && list[0].lanes == 1)
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let Some((scope, name)) = scope_named(call.name) else {
        return match call.name {
            "wait_group_events" => wait(call).map(Some),
            "async_work_group_copy" | "async_work_group_strided_copy" => copy(call).map(Some),
            _ => Ok(None),
        };
    };
    let (w, scope) = (call.w, call.w.int(scope.0));
    let vote = |op| instruction::core(w, op, call.result, [&[scope], &call.arguments[..]].concat());
    match name {
        "all" => vote(Op::GroupAll).map(Some),
        "any" => vote(Op::GroupAny).map(Some),
        "broadcast" => broadcast(call, scope).map(Some),
        _ => Combination::named(name).map(|combination| combination.translate(call, scope)).transpose(),
    }
}

fn broadcast(call: &Call<'_>, scope: Val) -> Result<Val> {
    let [value, id @ ..] = &call.arguments[..] else { bail!(MISMATCH) };
    let is_index = |part: &Val| part.ty == id[0].ty && part.ty.is(Kind::Int) && part.ty.lanes() == 1;
    expect(value.ty.width() >= 8 && (1..=3).contains(&id.len()) && id.iter().all(is_index))?;
    let id = if id.len() == 1 { id[0] } else { call.w.construct(id[0].ty.with_lanes(id.len() as u32), id) };
    call.w.require(Capability::Groups);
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
