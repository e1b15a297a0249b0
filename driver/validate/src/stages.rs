//! Sets of execution models, and which of them may use each instruction and storage class.

use spvforge_ir::grammar::{ExecutionModel as Model, Op, OpClass, StorageClass};

use crate::context::Context;
use crate::show::alternatives;

/// A bit for each execution model, then one for each thing about an entry point that limits its code.
pub(crate) type Stages = u32;

const MODELS: [Model; 17] = [
    Model::Vertex,
    Model::TessellationControl,
    Model::TessellationEvaluation,
    Model::Geometry,
    Model::Fragment,
    Model::GLCompute,
    Model::Kernel,
    Model::TaskNV,
    Model::MeshNV,
    Model::TaskEXT,
    Model::MeshEXT,
    Model::RayGenerationKHR,
    Model::IntersectionKHR,
    Model::AnyHitKHR,
    Model::ClosestHitKHR,
    Model::MissKHR,
    Model::CallableKHR,
];

/// Empty for a model that we do not know, so that nothing is forbidden to it.
pub(crate) const fn of(model: Model) -> Stages {
    let mut at = 0;
    while at < MODELS.len() && MODELS[at].0 != model.0 {
        at += 1;
    }
    1 << at & ALL
}

pub(crate) const ALL: Stages = (1 << MODELS.len()) - 1;
pub(crate) const VERTEX: Stages = of(Model::Vertex);
pub(crate) const CONTROL: Stages = of(Model::TessellationControl);
pub(crate) const EVALUATION: Stages = of(Model::TessellationEvaluation);
pub(crate) const GEOMETRY: Stages = of(Model::Geometry);
pub(crate) const FRAGMENT: Stages = of(Model::Fragment);
pub(crate) const COMPUTE: Stages = of(Model::GLCompute);
pub(crate) const KERNEL: Stages = of(Model::Kernel);
pub(crate) const TASK_EXT: Stages = of(Model::TaskEXT);
pub(crate) const MESH_EXT: Stages = of(Model::MeshEXT);
pub(crate) const TASK: Stages = TASK_EXT | of(Model::TaskNV);
pub(crate) const MESH: Stages = MESH_EXT | of(Model::MeshNV);
pub(crate) const RAY_GENERATION: Stages = of(Model::RayGenerationKHR);
pub(crate) const INTERSECTION: Stages = of(Model::IntersectionKHR);
pub(crate) const ANY_HIT: Stages = of(Model::AnyHitKHR);
pub(crate) const CLOSEST_HIT: Stages = of(Model::ClosestHitKHR);
pub(crate) const MISS: Stages = of(Model::MissKHR);
pub(crate) const CALLABLE: Stages = of(Model::CallableKHR);

pub(crate) const TESSELLATION: Stages = CONTROL | EVALUATION;
pub(crate) const WORKGROUPS: Stages = COMPUTE | TASK | MESH;
pub(crate) const HITS: Stages = INTERSECTION | ANY_HIT | CLOSEST_HIT;
pub(crate) const TRACERS: Stages = RAY_GENERATION | CLOSEST_HIT | MISS;
pub(crate) const RAYS: Stages = TRACERS | HITS | CALLABLE;

pub(crate) const WITHOUT_DERIVATIVE_GROUPS: Stages = ALL + 1;
pub(crate) const WITHOUT_INTERLOCK: Stages = (ALL + 1) << 1;
pub(crate) const MAXIMALLY_RECONVERGING: Stages = (ALL + 1) << 2;
pub(crate) const WITH_FAST_MATH_DEFAULT: Stages = (ALL + 1) << 3;

pub(crate) fn names(stages: Stages) -> String {
    alternatives(MODELS.into_iter().filter(|&model| of(model) & stages != 0))
}

/// For derivatives, and sampling that takes them.
pub(crate) fn need_derivatives(cx: &Context<'_>) {
    cx.only_in(FRAGMENT | COMPUTE | TASK_EXT | MESH_EXT, "", "it");
    cx.forbid(
        WITHOUT_DERIVATIVE_GROUPS,
        "",
        "outside fragment shaders it needs a DerivativeGroup execution mode",
    );
}

pub(crate) fn limit_instruction(cx: &Context<'_>, op: Op) {
    let allowed = match op {
        _ if op.class() == OpClass::Derivative => return need_derivatives(cx),
        _ if op.class() == OpClass::Primitive => GEOMETRY,
        Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {
            cx.forbid(WITHOUT_INTERLOCK, "", "it needs an interlock execution mode");
            FRAGMENT
        }
        Op::Kill
        | Op::TerminateInvocation
        | Op::DemoteToHelperInvocation
        | Op::IsHelperInvocationEXT
        | Op::ColorAttachmentReadEXT
        | Op::DepthAttachmentReadEXT
        | Op::StencilAttachmentReadEXT => FRAGMENT,
        Op::ControlBarrier if cx.is_before(3) => CONTROL | KERNEL | WORKGROUPS,
        Op::EmitMeshTasksEXT => TASK_EXT,
        Op::SetMeshOutputsEXT => MESH_EXT,
        Op::IgnoreIntersectionKHR | Op::TerminateRayKHR => ANY_HIT,
        Op::ReportIntersectionKHR => INTERSECTION,
        Op::TraceRayKHR => TRACERS,
        Op::ExecuteCallableKHR => TRACERS | CALLABLE,
        _ if op.class() != OpClass::Reserved => return,
        _ => match op.name().unwrap_or_default() {
            name if name.contains("Reorder") => RAY_GENERATION,
            name if name.starts_with("HitObject") => TRACERS,
            _ => return,
        },
    };
    cx.only_in(allowed, "", "it");
}

/// For code that names a pointer of the class.
pub(crate) fn limit_storage_class(cx: &Context<'_>, class: StorageClass) {
    let (allowed, vuid) = match class {
        StorageClass::Output if cx.is_vulkan() => (ALL & !(COMPUTE | RAYS), "None-04644"),
        StorageClass::Workgroup if cx.is_vulkan() => (WORKGROUPS, "None-04645"),
        StorageClass::TileImageEXT if cx.is_vulkan() => (FRAGMENT, "None-08720"),
        StorageClass::RayPayloadKHR => (TRACERS, "RayPayloadKHR-04698"),
        StorageClass::IncomingRayPayloadKHR => (ANY_HIT | CLOSEST_HIT | MISS, "IncomingRayPayloadKHR-04699"),
        StorageClass::HitAttributeKHR => (HITS, "HitAttributeKHR-04701"),
        StorageClass::CallableDataKHR => (TRACERS | CALLABLE, "CallableDataKHR-04704"),
        StorageClass::IncomingCallableDataKHR => (CALLABLE, "IncomingCallableDataKHR-04705"),
        StorageClass::ShaderRecordBufferKHR => (RAYS, "ShaderRecordBufferKHR-07119"),
        StorageClass::TaskPayloadWorkgroupEXT => (TASK_EXT | MESH_EXT, ""),
        StorageClass::HitObjectAttributeNV | StorageClass::HitObjectAttributeEXT => (TRACERS, ""),
        _ => return,
    };
    cx.only_in(allowed, vuid, "its storage class");
}
