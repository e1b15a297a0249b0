//! Built-in variables: a row for each, with its type and the stages that read and write it in Vulkan.

use rustc_hash::FxHashSet;
use spvforge_ir::Id;
use spvforge_ir::grammar::{
    BuiltIn as B, Capability as C, Decoration as D, ExecutionMode as Mode, Op, Operands, StorageClass as S,
    Types,
};

use super::Entry;
use crate::context::{Context, Decorations, Type};
use crate::fault::{Blame, Check, fail, fail_as, require};
use crate::signature::{Want, wants::*};
use crate::stages::{self, *};

struct Row {
    ty: Want,
    inputs: Stages,
    outputs: Stages,
    /// The numbers of the VUIDs for the stage, the storage class and the type.
    vuids: [u32; 3],
}

/// Most built-ins are inputs, with three VUIDs in a run.
const fn input(ty: Want, stages: Stages, vuid: u32) -> Row {
    Row { ty, inputs: stages, outputs: 0, vuids: [vuid, vuid + 1, vuid + 2] }
}

const fn output(ty: Want, stages: Stages, vuid: u32) -> Row {
    Row { inputs: 0, outputs: stages, ..input(ty, 0, vuid) }
}

const fn everywhere(ty: Want, vuid: u32) -> Row {
    input(ty, stages::ALL, vuid - 1)
}

const fn both(ty: Want, inputs: Stages, outputs: Stages, vuids: [u32; 3]) -> Row {
    Row { ty, inputs, outputs, vuids }
}

const AFTER_VERTEX: Stages = TESSELLATION | GEOMETRY;
const BEFORE_FRAGMENT: Stages = VERTEX | AFTER_VERTEX | MESH;
const LAST_BEFORE_FRAGMENT: Stages = BEFORE_FRAGMENT & !CONTROL;
const ON_RAY: Stages = HITS | MISS;

fn row(built_in: B) -> Option<Row> {
    Some(match built_in {
        B::Position => both(VEC4, AFTER_VERTEX, BEFORE_FRAGMENT, [4318, 4320, 4321]),
        B::PointSize => both(F32, AFTER_VERTEX, BEFORE_FRAGMENT, [4314, 4316, 4317]),
        B::ClipDistance => both(array(&F32, 0), AFTER_VERTEX | FRAGMENT, BEFORE_FRAGMENT, [4187, 4190, 4191]),
        B::CullDistance => both(array(&F32, 0), AFTER_VERTEX | FRAGMENT, BEFORE_FRAGMENT, [4196, 4199, 4200]),
        B::PrimitiveId => both(I32, AFTER_VERTEX | FRAGMENT | HITS, GEOMETRY | MESH, [4330, 4334, 4337]),
        B::Layer => both(I32, FRAGMENT, LAST_BEFORE_FRAGMENT, [4272, 4274, 4276]),
        B::ViewportIndex => both(I32, FRAGMENT, LAST_BEFORE_FRAGMENT, [4404, 4406, 4408]),
        B::TessLevelOuter => both(array(&F32, 4), EVALUATION, CONTROL, [4390, 4391, 4393]),
        B::TessLevelInner => both(array(&F32, 2), EVALUATION, CONTROL, [4394, 4395, 4397]),
        B::SampleMask => both(array(&I32, 0), FRAGMENT, FRAGMENT, [4357, 4358, 4359]),
        B::PrimitiveShadingRateKHR => output(I32, VERTEX | GEOMETRY | MESH, 4484),

        B::VertexIndex => input(I32, VERTEX, 4398),
        B::InstanceIndex => input(I32, VERTEX, 4263),
        B::BaseVertex => input(I32, VERTEX, 4184),
        B::BaseInstance => input(I32, VERTEX, 4181),
        B::DrawIndex => input(I32, VERTEX | TASK | MESH, 4207),
        B::InvocationId => input(I32, CONTROL | GEOMETRY, 4257),
        B::TessCoord => input(VEC3, EVALUATION, 4387),
        B::PatchVertices => input(I32, TESSELLATION, 4308),
        B::ViewIndex => input(I32, stages::ALL & !COMPUTE, 4401),

        B::FragCoord => input(VEC4, FRAGMENT, 4210),
        B::PointCoord => input(VEC2, FRAGMENT, 4311),
        B::FrontFacing => input(BOOL, FRAGMENT, 4229),
        B::SampleId => input(I32, FRAGMENT, 4354),
        B::SamplePosition => input(VEC2, FRAGMENT, 4360),
        B::HelperInvocation => input(BOOL, FRAGMENT, 4239),
        B::ShadingRateKHR => input(I32, FRAGMENT, 4490),
        B::FullyCoveredEXT => input(BOOL, FRAGMENT, 4232),
        B::BaryCoordKHR => input(VEC3, FRAGMENT, 4154),
        B::BaryCoordNoPerspKHR => input(VEC3, FRAGMENT, 4160),
        B::FragSizeEXT => input(IVEC2, FRAGMENT, 4220),
        B::FragInvocationCountEXT => input(I32, FRAGMENT, 4217),
        B::FragDepth => output(F32, FRAGMENT, 4213),
        B::FragStencilRefEXT => output(INT, FRAGMENT, 4223),

        B::NumWorkgroups => input(IVEC3, WORKGROUPS, 4296),
        B::WorkgroupSize => input(IVEC3, WORKGROUPS, 4425),
        B::WorkgroupId => input(IVEC3, WORKGROUPS, 4422),
        B::LocalInvocationId => input(IVEC3, WORKGROUPS, 4281),
        B::GlobalInvocationId => input(IVEC3, WORKGROUPS, 4236),
        B::LocalInvocationIndex => input(I32, WORKGROUPS, 4284),
        B::NumSubgroups => input(I32, WORKGROUPS, 4293),
        B::SubgroupId => input(I32, WORKGROUPS, 4367),

        B::DeviceIndex => everywhere(I32, 4205),
        B::SubgroupSize => everywhere(I32, 4382),
        B::SubgroupLocalInvocationId => everywhere(I32, 4380),
        B::SubgroupEqMask => everywhere(IVEC4, 4370),
        B::SubgroupGeMask => everywhere(IVEC4, 4372),
        B::SubgroupGtMask => everywhere(IVEC4, 4374),
        B::SubgroupLeMask => everywhere(IVEC4, 4376),
        B::SubgroupLtMask => everywhere(IVEC4, 4378),
        B::CoreCountARM => everywhere(I32, 7595),
        B::CoreMaxIDARM => everywhere(I32, 7597),
        B::CoreIDARM => everywhere(I32, 7599),
        B::WarpMaxIDARM => everywhere(I32, 7601),
        B::WarpIDARM => everywhere(I32, 7603),
        B::WarpsPerSMNV => everywhere(I32, 4418),
        B::SMCountNV => everywhere(I32, 4363),
        B::WarpIDNV => everywhere(I32, 4420),
        B::SMIDNV => everywhere(I32, 4365),

        B::PrimitivePointIndicesEXT => both(array(&I32, 0), 0, MESH_EXT, [7041, 7043, 7044]),
        B::PrimitiveLineIndicesEXT => both(array(&IVEC2, 0), 0, MESH_EXT, [7047, 7049, 7050]),
        B::PrimitiveTriangleIndicesEXT => both(array(&IVEC3, 0), 0, MESH_EXT, [7053, 7055, 7056]),
        B::CullPrimitiveEXT => output(BOOL, MESH_EXT, 7034),

        B::LaunchIdKHR => input(IVEC3, RAYS, 4266),
        B::LaunchSizeKHR => input(IVEC3, RAYS, 4269),
        B::WorldRayOriginKHR => input(VEC3, ON_RAY, 4431),
        B::WorldRayDirectionKHR => input(VEC3, ON_RAY, 4428),
        B::RayTminKHR => input(F32, ON_RAY, 4351),
        B::RayTmaxKHR => input(F32, ON_RAY, 4348),
        B::IncomingRayFlagsKHR => input(I32, ON_RAY, 4248),
        B::CullMaskKHR => input(I32, ON_RAY, 6735),
        B::ObjectRayOriginKHR => input(VEC3, HITS, 4302),
        B::ObjectRayDirectionKHR => input(VEC3, HITS, 4299),
        B::InstanceId => input(I32, HITS, 4254),
        B::InstanceCustomIndexKHR => input(I32, HITS, 4251),
        B::RayGeometryIndexKHR => input(I32, HITS, 4345),
        B::ObjectToWorldKHR => input(MAT4X3, HITS, 4305),
        B::WorldToObjectKHR => input(MAT4X3, HITS, 4434),
        B::HitTNV => input(F32, ANY_HIT | CLOSEST_HIT, 4245),
        B::HitKindKHR => input(I32, ANY_HIT | CLOSEST_HIT, 4242),
        B::HitTriangleVertexPositionsKHR => input(array(&VEC3, 3), ANY_HIT | CLOSEST_HIT, 8747),
        _ => return None,
    })
}

/// For one that a mesh shader writes for each primitive: the VUIDs for `PerPrimitiveEXT`, and for the length of
/// its own array and of its block's.
fn per_primitive(built_in: B) -> Option<[u32; 3]> {
    match built_in {
        B::PrimitiveId => Some([7040, 10596, 10597]),
        B::Layer => Some([7039, 10593, 10594]),
        B::ViewportIndex => Some([7060, 10602, 10603]),
        B::PrimitiveShadingRateKHR => Some([7059, 10599, 10600]),
        B::CullPrimitiveEXT => Some([7038, 10589, 10590]),
        _ => None,
    }
}

/// For a mesh shader's indices: the mode that they go with, and the VUIDs for that and for their length.
fn topology(built_in: B) -> Option<(Mode, [u32; 2])> {
    match built_in {
        B::PrimitivePointIndicesEXT => Some((Mode::OutputPoints, [7042, 7046])),
        B::PrimitiveLineIndicesEXT => Some((Mode::OutputLinesEXT, [7048, 7052])),
        B::PrimitiveTriangleIndicesEXT => Some((Mode::OutputTrianglesEXT, [7054, 7058])),
        _ => None,
    }
}

fn broken(built_in: B, vuid: u32, rule: impl std::fmt::Display) -> Check {
    fail_as(format!("VUID-{built_in}-{built_in}-{vuid:05}"), format!("{built_in} {rule}"))
}

pub(crate) fn check_declaration(cx: &Context<'_>, target: Id, member: Option<u32>, built_in: B) -> Check {
    let is_heap = matches!(built_in, B::SamplerHeapEXT | B::ResourceHeapEXT);
    let (ty, decorations) = match member {
        Some(member) => cx.member(target, member),
        None if built_in == B::WorkgroupSize && cx.has(C::Shader) => {
            require(cx.is_constant(target), "in a shader WorkgroupSize must be a constant")?;
            let has_zero = cx.module.op(target) == Op::ConstantComposite
                && cx.module.args(target).iter().any(|&size| cx.integer(size) == Some(0));
            require(!has_zero, "a workgroup's size cannot be zero")?;
            (cx.type_of(target), cx.decorations(target))
        }
        None if cx.is_variable(target) => (cx.data_type(target), cx.decorations(target)),
        None => return fail("this built-in must be a variable or a member"),
    };
    if !cx.is_vulkan() {
        return Ok(());
    }
    let is_subgroup =
        matches!(built_in, B::SubgroupSize | B::SubgroupId | B::NumSubgroups | B::SubgroupLocalInvocationId)
            || (B::SubgroupEqMask..=B::SubgroupLtMask).contains(&built_in);
    require(member.is_none() || !(is_heap || is_subgroup), "this built-in cannot be a member")?;
    cx.vulkan(built_in != B::VertexId, "BuiltIn-04668", "Vulkan has VertexIndex instead")?;
    if matches!(built_in, B::TessLevelInner | B::TessLevelOuter) {
        cx.vulkan(
            decorations.has(D::Patch),
            "TessLevelInner-10880",
            "a tessellation level must be decorated Patch",
        )?;
    }
    require(member.is_none() || built_in != B::WorkgroupSize, "WorkgroupSize must be a constant")?;
    let Some(row) = row(built_in) else { return Ok(()) };
    if !may_be_arrayed(built_in) {
        check_type(cx, ty, built_in, &row)?;
    }
    check_class(cx.type_of(target).class, built_in, &row)
}

/// Whether some stage has it once for each vertex or primitive, so that its type depends on who uses it.
fn may_be_arrayed(built_in: B) -> bool {
    matches!(built_in, B::Position | B::PointSize | B::ClipDistance | B::CullDistance)
        || per_primitive(built_in).is_some()
}

fn check_type(cx: &Context<'_>, ty: &Type, built_in: B, row: &Row) -> Check {
    if row.ty.admits(cx, ty) {
        Ok(())
    } else {
        broken(built_in, row.vuids[2], format_args!("must be {}", row.ty))
    }
}

fn check_class(class: Option<S>, built_in: B, row: &Row) -> Check {
    match class {
        None => Ok(()),
        Some(S::Input) if row.inputs != 0 => Ok(()),
        Some(S::Output) if row.outputs != 0 => Ok(()),
        Some(class) => broken(built_in, row.vuids[1], format_args!("cannot be in the storage class {class}")),
    }
}

/// Those of the variable and of its members, each with its type and its decorations.
fn built_ins_of<'c>(
    cx: &'c Context<'_>,
    variable: Id,
) -> impl Iterator<Item = (B, &'c Type, &'c Decorations)> {
    let with_built_in = |(ty, it): (&'c Type, &'c Decorations)| Some((it.built_in?, ty, it));
    let data = cx.data_type(variable);
    with_built_in((data, cx.decorations(variable)))
        .into_iter()
        .chain(cx.members(data.element).map_while(with_built_in))
}

/// For the inputs or the outputs that an entry point lists.
pub(super) fn check_interface(cx: &Context<'_>, class: S, variables: impl Iterator<Item = Id>) -> Check {
    let (mut seen, mut blocks) = (FxHashSet::default(), 0);
    for variable in variables {
        let data = cx.data_type(variable);
        blocks += usize::from(cx.members(data.id).next().is_some_and(|(_, it)| it.built_in.is_some()));
        for (built_in, _, decorations) in built_ins_of(cx, variable).filter(|_| cx.is_vulkan()) {
            let vuid = if class == S::Input { "OpEntryPoint-09658" } else { "OpEntryPoint-09659" };
            cx.vulkan(seen.insert(built_in), vuid, "the entry point already has this built-in")
                .at(variable)?;
            row(built_in).map_or(Ok(()), |row| check_class(Some(class), built_in, &row)).at(variable)?;
            let is_placed = [decorations, cx.decorations(variable)]
                .iter()
                .any(|it| it.has_any(&[D::Location, D::Component]));
            cx.vulkan(!is_placed, "Location-04915", "a built-in cannot have a Location or a Component")
                .at(variable)?;
        }
    }
    require(
        blocks <= 1,
        "it may list only one struct of built-ins among its inputs, and one among its outputs",
    )
}

fn check_mesh_output(
    cx: &Context<'_>,
    entry: &Entry,
    variable: Id,
    built_in: B,
    decorations: &Decorations,
) -> Check {
    let length_vuid = if let Some([decorated, own, of_block]) = per_primitive(built_in) {
        if !decorations.has(D::PerPrimitiveEXT) && !cx.decorations(variable).has(D::PerPrimitiveEXT) {
            return broken(built_in, decorated, "must be decorated PerPrimitiveEXT in a mesh shader");
        }
        if cx.decorations(variable).built_in.is_some() { own } else { of_block }
    } else if let Some((mode, [paired, length])) = topology(built_in) {
        if cx.entry_points.mode(entry.function, mode).is_none() {
            return broken(built_in, paired, format_args!("needs the execution mode {mode}"));
        }
        length
    } else {
        return Ok(());
    };
    let primitives = cx.entry_points.mode_value(cx.module, entry.function, Mode::OutputPrimitivesEXT);
    match primitives.zip(cx.module.part_count(cx.data_type(variable).id)) {
        Some((primitives, length)) if u64::from(primitives) != length => broken(
            built_in,
            length_vuid,
            format_args!("has {length} elements, and OutputPrimitivesEXT is {primitives}"),
        ),
        _ => Ok(()),
    }
}

/// For a variable that the entry point's code names.
pub(super) fn check_use(cx: &Context<'_>, entry: &Entry, variable: Id) -> Check {
    let class = cx.module.inst(variable).storage_class();
    for (built_in, ty, decorations) in
        built_ins_of(cx, variable).filter(|_| cx.is_vulkan() && entry.stage != 0)
    {
        let Some(row) = row(built_in) else { continue };
        if entry.stage & (row.inputs | row.outputs) == 0 {
            let allowed = names(row.inputs | row.outputs);
            return broken(built_in, row.vuids[0], format_args!("is only for the execution model {allowed}"));
        }
        check_class(Some(class), built_in, &row)?;
        if entry.stage & if class == S::Input { row.inputs } else { row.outputs } == 0 {
            return broken(
                built_in,
                row.vuids[1],
                format_args!("cannot be an {class} of {}", names(entry.stage)),
            );
        }
        let has_several = per_primitive(built_in).is_none() || entry.stage & MESH != 0;
        let is_arrayed = has_several
            && cx.decorations(variable).built_in.is_some()
            && row.ty.admits(cx, cx.without_array(ty));
        if may_be_arrayed(built_in) && !is_arrayed {
            check_type(cx, ty, built_in, &row)?;
        }
        if entry.stage == MESH_EXT {
            check_mesh_output(cx, entry, variable, built_in, decorations)?;
        }
        let is_early = entry.stage & (VERTEX | EVALUATION) != 0;
        match built_in {
            B::Layer if is_early => {
                cx.need(&[C::ShaderViewportIndexLayerEXT, C::ShaderLayer], "Layer in this stage")?
            }
            B::ViewportIndex if is_early => cx.need(
                &[C::ShaderViewportIndexLayerEXT, C::ShaderViewportIndex],
                "ViewportIndex in this stage",
            )?,
            B::FragDepth if cx.entry_points.mode(entry.function, Mode::DepthReplacing).is_none() => {
                return broken(built_in, 4216, "needs the execution mode DepthReplacing");
            }
            _ => {}
        }
    }
    Ok(())
}
