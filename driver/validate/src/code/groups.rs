//! Barriers, group operations, and the rest of what extensions add.

use spvforge_ir::Inst;
use spvforge_ir::grammar::{
    AccessQualifier, Capability as C, ExecutionMode, GroupOperation, Op, OpClass, Operand, Operands, Scope,
    Types,
};

use super::{cooperative, ordering};
use crate::context::{Context, kind};
use crate::fault::{Check, fail, require};
use crate::signature::wants::{IVEC4, UINT};
use crate::stages::MESH_EXT;

pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    if inst.op.class() != OpClass::Group && inst.op.class() != OpClass::Pipe
        || inst.op == Op::GroupNonUniformRotateKHR
    {
        ordering::check(cx, inst)?;
    }
    for object in [Operand::RayQuery, Operand::HitObject].into_iter().filter_map(|name| inst.get(name)) {
        let is_declared =
            matches!(cx.module.op(object), Op::Variable | Op::FunctionParameter | Op::AccessChain);
        require(is_declared, "it must be given a variable, a parameter or an OpAccessChain")?;
        let vendor = |op: Op| op.name().is_some_and(|name| name.ends_with("NV"));
        let held = cx.pointee_of(object).op;
        require(
            held == Op::TypeRayQueryKHR || vendor(held) == vendor(inst.op),
            "its hit object is of another extension",
        )?;
    }
    require(
        inst.get(Operand::Hint).is_some() == inst.get(Operand::Bits).is_some(),
        "a hint and its bits go together",
    )?;
    match inst.op {
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast => require(
            !cx.is_before(5) || inst.args.last().is_some_and(|&lane| cx.is_constant(lane)),
            "before SPIR-V 1.5 the invocation must be a constant",
        ),
        Op::GroupNonUniformBallotBitCount => cx.vulkan(
            inst.group_operation() <= GroupOperation::ExclusiveScan,
            "OpGroupNonUniformBallotBitCount-04685",
            "its operation must be Reduce, InclusiveScan or ExclusiveScan",
        ),
        Op::GroupNonUniformRotateKHR => {
            let size = inst.cluster_size().and_then(|size| cx.integer(size));
            require(size.is_none_or(u64::is_power_of_two), "its cluster size must be a power of two")
        }
        op if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op) => {
            check_clusters(cx, inst)
        }
        Op::GroupAsyncCopy => {
            let (to, from) = (cx.type_of(inst.destination()), cx.type_of(inst.source()));
            require(
                to.class != from.class && to.pointee == from.pointee,
                "it copies one type between Workgroup and CrossWorkgroup",
            )
        }
        Op::ReadClockKHR => {
            let scope = ordering::scope_of(cx, inst.scope())?;
            let is_allowed = matches!(scope, None | Some(Scope::Subgroup | Scope::Device));
            cx.vulkan(is_allowed, "OpReadClockKHR-04652", "its scope must be Subgroup or Device")?;
            require(
                is_allowed || scope == Some(Scope::Workgroup) || !cx.is_opencl(),
                "its scope must be Subgroup, Workgroup or Device",
            )
        }
        Op::SetMeshOutputsEXT => {
            check_mesh_counts(cx, inst);
            Ok(())
        }
        Op::FDot2MixAcc32VALVE | Op::FDot2MixAcc16VALVE => match (cx.type_of(inst.vector1()).kind, inst.op) {
            (kind::BFLOAT, _) => cx.need(&[C::DotProductBFloat16AccVALVE], "BFloat16"),
            (_, Op::FDot2MixAcc32VALVE) => cx.need(&[C::DotProductFloat16AccFloat32VALVE], "a 16-bit float"),
            _ => cx.need(&[C::DotProductFloat16AccFloat16VALVE], "a 16-bit float"),
        },
        Op::TensorReadARM | Op::TensorWriteARM | Op::TensorQuerySizeARM => check_tensor_access(cx, inst),

        op if op.class() == OpClass::Pipe => check_pipe(cx, inst),
        _ => cooperative::check(cx, inst),
    }
}

fn check_clusters(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let operation = inst.group_operation();
    match inst.cluster_size() {
        None => require(
            operation <= GroupOperation::ExclusiveScan,
            "its operation needs a cluster size or a ballot",
        ),
        Some(ballot) if operation > GroupOperation::ClusteredReduce => IVEC4.check(cx, ballot, "its ballot"),
        Some(size) => {
            require(cx.is_constant(size), "its cluster size must be a constant")?;
            UINT.check(cx, size, "its cluster size")
        }
    }
}

/// Which entry points reach it is not known yet, so only a count that is too large for all is certainly wrong.
fn check_mesh_counts(cx: &Context<'_>, inst: Inst<'_>) {
    let counts = [
        (inst.vertex_count(), ExecutionMode::OutputVertices),
        (inst.primitive_count(), ExecutionMode::OutputPrimitivesEXT),
    ];
    for (count, mode) in counts {
        if cx
            .integer(count)
            .zip(cx.entry_points.largest(mode))
            .is_some_and(|(count, most)| count > most.into())
        {
            cx.forbid(MESH_EXT, "", "a count is larger than the execution mode allows");
        }
    }
}

fn check_pipe(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let Some(pipe) = inst.get(Operand::Pipe).map(|pipe| cx.module.inst(cx.module.ty(pipe))) else {
        return Ok(());
    };
    let name = inst.op.name().unwrap_or_default();
    match (pipe.op == Op::TypePipe).then(|| pipe.access_qualifier()).flatten() {
        Some(AccessQualifier::WriteOnly) if name.contains("ReadPipe") => fail("its pipe must be ReadOnly"),
        Some(AccessQualifier::ReadOnly) if name.contains("WritePipe") => fail("its pipe must be WriteOnly"),
        _ => Ok(()),
    }
}

fn check_tensor_access(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let tensor = cx.module.inst(cx.module.ty(inst.tensor()));
    let Some(rank) = tensor.rank() else { return fail("its tensor's type must have a rank") };
    let rank = cx.integer(rank);
    if inst.op == Op::TensorQuerySizeARM {
        return require(
            cx.integer(inst.dimension()).zip(rank).is_none_or(|(at, rank)| at < rank),
            "its tensor has no such dimension",
        );
    }
    let count = cx.module.part_count(cx.module.ty(inst.coordinates()));
    require(
        count.zip(rank).is_none_or(|(count, rank)| count == rank),
        "it needs a coordinate for each dimension",
    )?;
    let data = inst.get(Operand::Object).map_or(cx.ty(inst.ty), |object| cx.type_of(object));
    require(
        cx.without_array(data).id == tensor.element_type(),
        "its data must be its tensor's element, or an array of them",
    )
}
