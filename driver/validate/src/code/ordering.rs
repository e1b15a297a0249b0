//! Scopes and memory semantics.

use spvforge_ir::grammar::{
    Capability as C, MemoryModel, MemorySemantics as M, Op, OpClass, Operand, Operands, Scope,
};
use spvforge_ir::{Id, Inst};

use crate::Api;
use crate::context::Context;
use crate::fault::{Check, fail, fail_as, require};
use crate::stages::*;

const ACQUIRES: u32 = M::Acquire.0 | M::AcquireRelease.0;
const RELEASES: u32 = M::Release.0 | M::AcquireRelease.0;
const ORDERS: u32 = ACQUIRES | RELEASES | M::SequentiallyConsistent.0;
const VULKAN_MEMORY: u32 = M::UniformMemory.0 | M::WorkgroupMemory.0 | M::ImageMemory.0 | M::OutputMemory.0;
const OF_VULKAN_MODEL: u32 = M::OutputMemory.0 | M::MakeAvailable.0 | M::MakeVisible.0 | M::Volatile.0;

/// Those that the instruction has among its fixed operands.
pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    inst.get(Operand::Execution).map_or(Ok(()), |scope| check_execution_scope(cx, inst.op, scope))?;
    let Some(scope) = inst.get(Operand::Memory) else { return Ok(()) };
    check_memory_scope(cx, scope)?;
    let Some(semantics) = inst.get(Operand::Semantics).or(inst.get(Operand::Equal)) else { return Ok(()) };
    let equal = check_semantics(cx, inst.op, scope, semantics)?;
    let unequal =
        inst.get(Operand::Unequal).map_or(Ok(None), |id| check_semantics(cx, inst.op, scope, id))?;
    unequal.map_or(Ok(()), |unequal| check_unequal(cx, equal, unequal))
}

/// None if it is not known before the code runs.
fn value_of(cx: &Context<'_>, id: Id, what: &str) -> Check<Option<u32>> {
    if !cx.type_of(id).is_int32() {
        return fail(format!("{what} must be a 32-bit integer"));
    }
    let value = cx.integer(id);
    let may_specialize = cx.has(C::CooperativeMatrixNV) || cx.has(C::CooperativeMatrixKHR);
    if value.is_none() && cx.has(C::Shader) && !(may_specialize && cx.is_constant(id)) {
        return fail(format!("in a shader {what} must be an OpConstant"));
    }
    Ok(value.map(|value| value as u32))
}

pub(super) fn scope_of(cx: &Context<'_>, id: Id) -> Check<Option<Scope>> {
    let scope = value_of(cx, id, "a scope")?.map(Scope);
    require(
        scope.is_none_or(|scope| scope.name().is_some()) || cx.is_newer_than_grammar(),
        "there is no such scope",
    )?;
    Ok(scope)
}

pub(crate) fn check_execution_scope(cx: &Context<'_>, op: Op, id: Id) -> Check {
    let Some(scope) = scope_of(cx, id)? else { return Ok(()) };
    let is_group = matches!(scope, Scope::Workgroup | Scope::Subgroup);
    if op.class() == OpClass::NonUniform || op == Op::GroupNonUniformRotateKHR {
        cx.vulkan(scope == Scope::Subgroup, "None-04642", "its scope must be Subgroup")?;
        require(is_group, "its scope must be Subgroup or Workgroup")?;
    }
    if cx.is_vulkan() && scope == Scope::Workgroup {
        let vuid = if op == Op::ControlBarrier { "OpControlBarrier-04682" } else { "None-04637" };
        cx.only_in(CONTROL | WORKGROUPS, vuid, "the execution scope Workgroup");
    }
    cx.vulkan(is_group, "None-04636", "an execution scope must be Workgroup or Subgroup")
}

pub(super) fn check_memory_scope(cx: &Context<'_>, id: Id) -> Check {
    let Some(scope) = scope_of(cx, id)? else { return Ok(()) };
    match scope {
        Scope::QueueFamily => return cx.need(&[C::VulkanMemoryModel], "the scope QueueFamily"),
        Scope::Device if cx.has(C::VulkanMemoryModel) => {
            return cx
                .need(&[C::VulkanMemoryModelDeviceScope], "in the Vulkan memory model the scope Device");
        }
        _ if !cx.is_vulkan() => {}
        Scope::CrossDevice => return fail_as("None-04638", "a memory scope cannot be CrossDevice"),
        Scope::Subgroup if matches!(cx.rules.api, Api::Vulkan { minor: 0, .. }) => {
            let has_subgroups =
                cx.has(C::SubgroupBallotKHR) || cx.has(C::SubgroupVoteKHR) || cx.has(C::GroupNonUniform);
            return cx.vulkan(
                has_subgroups,
                "SubgroupVoteKHR-07951",
                "the scope Subgroup needs a capability of subgroups",
            );
        }
        Scope::ShaderCallKHR => cx.only_in(RAYS, "None-04640", "the scope ShaderCallKHR"),
        Scope::Workgroup => {
            cx.only_in(CONTROL | WORKGROUPS, "None-07321", "the memory scope Workgroup");
            if cx.memory_model == MemoryModel::GLSL450 {
                let rule = "in tessellation control the memory scope Workgroup needs the Vulkan memory model";
                cx.forbid(CONTROL, "ExecutionModel-07320", rule);
            }
        }
        _ => {}
    }
    Ok(())
}

fn check_semantics(cx: &Context<'_>, op: Op, scope: Id, id: Id) -> Check<Option<u32>> {
    let Some(value) = value_of(cx, id, "memory semantics")? else { return Ok(None) };
    let has = |any: u32| value & any != 0;
    if has(M::UniformMemory.0) {
        cx.need(&[C::Shader], "UniformMemory")?;
    }
    if has(OF_VULKAN_MODEL) {
        cx.need(&[C::VulkanMemoryModel], M(value & OF_VULKAN_MODEL))?;
    }
    let is_store = matches!(op, Op::AtomicStore | Op::AtomicFlagClear);
    cx.everywhere(
        (value & ORDERS).count_ones() <= 1,
        "MemorySemantics-10865",
        "its semantics may have only one memory order",
    )?;
    cx.everywhere(!(is_store && has(ACQUIRES)), "MemorySemantics-10867", "a store cannot acquire")?;
    cx.everywhere(
        !(op == Op::AtomicLoad && has(RELEASES)),
        "MemorySemantics-10868",
        "a load cannot release",
    )?;
    cx.everywhere(
        !has(M::MakeAvailable.0) || has(RELEASES),
        "MemorySemantics-10872",
        "MakeAvailable needs a release",
    )?;
    cx.everywhere(
        !has(M::MakeVisible.0) || has(ACQUIRES),
        "MemorySemantics-10873",
        "MakeVisible needs an acquire",
    )?;
    cx.everywhere(
        !has(M::Volatile.0) || op.class() == OpClass::Atomic,
        "MemorySemantics-10874",
        "a barrier cannot be Volatile",
    )?;
    if cx.is_vulkan() || cx.memory_model == MemoryModel::Vulkan {
        cx.everywhere(
            !has(M::SequentiallyConsistent.0),
            "MemorySemantics-10866",
            "Vulkan lacks SequentiallyConsistent",
        )?;
        cx.everywhere(
            op != Op::MemoryBarrier || has(ORDERS),
            "MemorySemantics-10869",
            "a memory barrier needs a memory order",
        )?;
        cx.everywhere(
            !has(ORDERS) || has(VULKAN_MEMORY),
            "MemorySemantics-10870",
            "a memory order needs a kind of memory",
        )?;
        cx.everywhere(
            has(ORDERS) || !has(VULKAN_MEMORY),
            "MemorySemantics-10871",
            "a kind of memory needs a memory order",
        )?;
        let is_private = cx.integer(scope) == Some(Scope::Invocation.0.into());
        cx.everywhere(
            !(is_private && has(ORDERS)),
            "None-04641",
            "the scope Invocation takes no memory order",
        )?;
    }
    Ok(Some(value))
}

fn check_unequal(cx: &Context<'_>, equal: Option<u32>, unequal: u32) -> Check {
    require(unequal & RELEASES == 0, "a comparison that fails cannot release")?;
    let Some(equal) = equal else { return Ok(()) };
    require((equal ^ unequal) & M::Volatile.0 == 0, "both semantics must be Volatile, or neither")?;
    let is_weaker = unequal & ACQUIRES == 0 || equal & ACQUIRES != 0;
    cx.vulkan(
        is_weaker,
        "UnequalMemorySemantics-10876",
        "failing cannot have a stronger order than succeeding",
    )?;
    let more = unequal & !equal;
    cx.vulkan(
        more & VULKAN_MEMORY == 0,
        "UnequalMemorySemantics-10877",
        "failing cannot order more memory than succeeding",
    )?;
    cx.vulkan(
        more & M::MakeVisible.0 == 0,
        "UnequalMemorySemantics-10878",
        "failing cannot make visible unless succeeding does",
    )
}
