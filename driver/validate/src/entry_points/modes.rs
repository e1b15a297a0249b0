//! Execution modes: which stages may have each, and which each stage must have.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_ir::grammar::{Capability, ExecutionMode as M, FPFastMathMode, Op, Operands};
use spvforge_ir::{Id, Inst, section};

use super::Entry;
use crate::Relaxation;
use crate::context::{Context, kind};
use crate::declarations::decorations::check_fast_math;
use crate::fault::{Blame, Check, fail, require};
use crate::show::alternatives;
use crate::stages::{self, *};

pub(super) const DERIVATIVE_GROUPS: [M; 2] = [M::DerivativeGroupQuadsKHR, M::DerivativeGroupLinearKHR];
pub(super) const INTERLOCKS: [M; 6] = [
    M::PixelInterlockOrderedEXT,
    M::PixelInterlockUnorderedEXT,
    M::SampleInterlockOrderedEXT,
    M::SampleInterlockUnorderedEXT,
    M::ShadingRateInterlockOrderedEXT,
    M::ShadingRateInterlockUnorderedEXT,
];
const SIZES: [M; 3] = [M::LocalSize, M::LocalSizeId, M::TileShadingRateQCOM];

/// Modes that exclude each other, and whether the stages need one of them.
const CHOICES: [(Stages, &[M], bool); 13] = [
    (FRAGMENT, &[M::OriginUpperLeft, M::OriginLowerLeft], true),
    (FRAGMENT, &[M::DepthGreater, M::DepthLess, M::DepthUnchanged], false),
    (FRAGMENT, &INTERLOCKS, false),
    (
        FRAGMENT,
        &[M::StencilRefUnchangedFrontAMD, M::StencilRefLessFrontAMD, M::StencilRefGreaterFrontAMD],
        false,
    ),
    (
        FRAGMENT,
        &[M::StencilRefUnchangedBackAMD, M::StencilRefLessBackAMD, M::StencilRefGreaterBackAMD],
        false,
    ),
    (TESSELLATION, &[M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd], false),
    (TESSELLATION, &[M::Triangles, M::Quads, M::Isolines], false),
    (TESSELLATION, &[M::VertexOrderCw, M::VertexOrderCcw], false),
    (
        GEOMETRY,
        &[M::InputPoints, M::InputLines, M::InputLinesAdjacency, M::Triangles, M::InputTrianglesAdjacency],
        true,
    ),
    (GEOMETRY, &[M::OutputPoints, M::OutputLineStrip, M::OutputTriangleStrip], true),
    (MESH_EXT, &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT], true),
    (MESH_EXT, &[M::OutputVertices], true),
    (MESH_EXT, &[M::OutputPrimitivesEXT], true),
];

fn stages_of(mode: M, is_vulkan: bool) -> Stages {
    match mode {
        M::Invocations | M::InputPoints | M::InputLines | M::InputLinesAdjacency => GEOMETRY,
        M::InputTrianglesAdjacency | M::OutputLineStrip | M::OutputTriangleStrip => GEOMETRY,
        M::OutputPoints => GEOMETRY | MESH,
        M::SpacingEqual | M::SpacingFractionalEven | M::SpacingFractionalOdd => TESSELLATION,
        M::VertexOrderCw | M::VertexOrderCcw | M::PointMode | M::Quads | M::Isolines => TESSELLATION,
        M::Triangles => GEOMETRY | TESSELLATION,
        M::OutputVertices => GEOMETRY | TESSELLATION | MESH,
        M::OutputLinesEXT | M::OutputTrianglesEXT | M::OutputPrimitivesEXT => MESH,
        M::PixelCenterInteger | M::OriginUpperLeft | M::OriginLowerLeft | M::EarlyFragmentTests => FRAGMENT,
        M::DepthReplacing | M::DepthGreater | M::DepthLess | M::DepthUnchanged => FRAGMENT,
        M::NonCoherentColorAttachmentReadEXT | M::NonCoherentDepthAttachmentReadEXT => FRAGMENT,
        M::NonCoherentStencilAttachmentReadEXT | M::PostDepthCoverage | M::StencilRefReplacingEXT => FRAGMENT,
        M::NonCoherentTileAttachmentReadQCOM if is_vulkan => FRAGMENT,
        M::EarlyAndLateFragmentTestsAMD | M::RequireFullQuadsKHR => FRAGMENT,
        _ if (M::StencilRefUnchangedFrontAMD..=M::StencilRefLessBackAMD).contains(&mode) => FRAGMENT,
        _ if INTERLOCKS.contains(&mode) => FRAGMENT,
        M::QuadDerivativesKHR => FRAGMENT | COMPUTE,
        M::TileShadingRateQCOM if is_vulkan => COMPUTE,
        M::LocalSizeHint | M::LocalSizeHintId | M::VecTypeHint | M::ContractionOff => KERNEL,
        M::LocalSize | M::LocalSizeId => KERNEL | WORKGROUPS,
        _ => stages::ALL,
    }
}

pub(super) fn check_each(cx: &Context<'_>) -> Check {
    let mut stages: FxHashMap<Id, Stages> = FxHashMap::default();
    cx.entry_points.iter().for_each(|entry| *stages.entry(entry.function).or_default() |= entry.stage);
    let are_all_known =
        cx.module.children(section::ENTRY_POINTS).all(|id| cx.module.op(id) == Op::EntryPoint);
    let mut seen = FxHashSet::default();
    for id in cx.module.children(section::EXECUTION_MODES) {
        let inst = cx.module.inst(id);
        if !matches!(inst.op, Op::ExecutionMode | Op::ExecutionModeId) {
            continue;
        }
        let (function, mode) = (inst.entry_point(), inst.execution_mode());
        require(stages.contains_key(&function) || !are_all_known, "its function is no entry point").at(id)?;
        let allowed = stages_of(mode, cx.is_vulkan());
        if stages.get(&function).is_some_and(|stages| stages & !allowed != 0) {
            return fail(format!("{mode} is only for the execution model {}", names(allowed))).at(id);
        }
        // The modes of floats are given once for each width or type.
        let subject = match mode {
            M::FPFastMathDefault => inst.args.get(1).map(|ty| ty.0),
            _ if (M::DenormPreserve..=M::RoundingModeRTZ).contains(&mode) => inst.literals.get(1).copied(),
            _ if (M::RoundingModeRTPINTEL..=M::FloatingPointModeIEEEINTEL).contains(&mode) => {
                inst.literals.get(1).copied()
            }
            _ => None,
        };
        let is_new = seen.insert((function, mode, subject)) || mode.name().is_none();
        require(is_new, "the entry point already has this mode")
            .and_then(|()| check_mode(cx, inst))
            .at(id)?;
    }
    Ok(())
}

fn check_mode(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (mode, ids) = (inst.execution_mode(), &inst.args[1..]);
    let Some(known) = M::KIND.enumerant(mode.0) else { return Ok(()) };
    require(
        known.parameters().iter().any(|parameter| parameter.kind.is_id()) == (inst.op == Op::ExecutionModeId),
        "OpExecutionModeId is for just those modes that take ids",
    )?;
    match (mode, ids) {
        (M::FPFastMathDefault, &[ty, flags]) => {
            require(cx.ty(ty).is_scalar(kind::FLOAT), "its target must be a float type")?;
            let Some(flags) = cx.integer(flags).filter(|_| cx.type_of(flags).is_int32()) else {
                return fail("its flags must be a 32-bit integer constant that cannot be specialized");
            };
            let flags = FPFastMathMode(flags as u32);
            let is_allowed = |bit: u32| FPFastMathMode(bit).name().is_some() && bit != FPFastMathMode::Fast.0;
            require(
                crate::operands::bits(flags.0).all(is_allowed),
                "its flags must be those of FPFastMathMode, but for Fast",
            )?;
            let rivals = [M::ContractionOff, M::SignedZeroInfNanPreserve];
            require(
                cx.entry_points.count(inst.entry_point(), &rivals) == 0,
                "it excludes the modes ContractionOff and SignedZeroInfNanPreserve",
            )?;
            return check_fast_math(flags);
        }
        (M::OriginLowerLeft, _) => {
            cx.vulkan(false, "OriginLowerLeft-04653", "the origin must be the upper left")?
        }
        (M::PixelCenterInteger, _) => {
            cx.vulkan(false, "PixelCenterInteger-04654", "Vulkan lacks this mode")?
        }
        (M::LocalSizeId, _) => cx.vulkan(
            cx.rules.allows(Relaxation::LocalSizeId),
            "",
            "LocalSizeId needs Vulkan 1.3, or --allow-localsizeid",
        )?,
        (M::TileShadingRateQCOM, _) => {
            let is_power = inst.literals.iter().skip(1).take(2).all(|rate| rate.count_ones() <= 1);
            cx.vulkan(is_power, "", "its rates in x and y must be powers of two")?
        }
        _ => {}
    }
    let is_constant = |&id: &Id| cx.is_constant(id) || cx.module.op(id) == Op::ConstantStringAMDX;
    require(ids.iter().all(is_constant), "its operands must be constants")
}

pub(super) fn check_entry(cx: &Context<'_>, entry: &Entry) -> Check {
    let (all, function) = (&cx.entry_points, entry.function);
    for (_, modes, is_needed) in CHOICES.into_iter().filter(|row| row.0 & entry.stage != 0) {
        match all.count(function, modes) {
            0 if is_needed => return fail(format!("it needs the execution mode {}", alternatives(modes))),
            0 | 1 => {}
            _ => return fail(format!("it may have only one of the execution modes {}", alternatives(modes))),
        }
    }
    if entry.stage == MESH_EXT {
        let is_positive = |mode| all.mode_value(cx.module, function, mode) != Some(0);
        cx.vulkan(is_positive(M::OutputVertices), "MeshEXT-07330", "OutputVertices must be at least 1")?;
        cx.vulkan(
            is_positive(M::OutputPrimitivesEXT),
            "MeshEXT-07331",
            "OutputPrimitivesEXT must be at least 1",
        )?;
    }
    if cx.has(Capability::TileShadingQCOM) {
        let is_tiled = entry.stage & (FRAGMENT | COMPUTE) != 0;
        cx.vulkan(
            is_tiled,
            "TileShadingQCOM-10686",
            "TileShadingQCOM is only for fragment and compute shaders",
        )?;
        let is_sized_twice =
            all.mode(function, M::TileShadingRateQCOM).is_some() && all.count(function, &SIZES) > 1;
        cx.vulkan(!is_sized_twice, "TileShadingRateQCOM-10692", "TileShadingRateQCOM excludes a local size")?;
    }
    if entry.stage & WORKGROUPS != 0 && all.count(function, &SIZES) == 0 {
        return cx.vulkan(
            cx.has_workgroup_size(),
            "None-10685",
            "it needs the execution mode LocalSize or LocalSizeId, or the built-in WorkgroupSize",
        );
    }
    // The built-in overrides the mode.
    local_size(cx, function)
        .filter(|_| !cx.has_workgroup_size())
        .map_or(Ok(()), |size| check_local_size(cx, function, size))
}

/// None if a specialization constant decides.
fn local_size(cx: &Context<'_>, function: Id) -> Option<[u64; 3]> {
    let mode =
        cx.entry_points.mode(function, M::LocalSize).or(cx.entry_points.mode(function, M::LocalSizeId))?;
    match (cx.module.args(mode), cx.module.literals(mode)) {
        (_, &[_, x, y, z]) => Some([x, y, z].map(u64::from)),
        (&[_, x, y, z], _) => Some([cx.integer(x)?, cx.integer(y)?, cx.integer(z)?]),
        _ => None,
    }
}

fn check_local_size(cx: &Context<'_>, function: Id, [x, y, z]: [u64; 3]) -> Check {
    require(x != 0 && y != 0 && z != 0, "its local size cannot be zero")?;
    let lacks = |mode| cx.entry_points.mode(function, mode).is_none();
    cx.everywhere(
        lacks(M::DerivativeGroupQuadsKHR) || x.is_multiple_of(2) && y.is_multiple_of(2),
        "DerivativeGroupQuadsKHR-10151",
        "with DerivativeGroupQuadsKHR its local size must be even in x and y",
    )?;
    cx.everywhere(
        lacks(M::DerivativeGroupLinearKHR) || x.wrapping_mul(y).wrapping_mul(z).is_multiple_of(4),
        "DerivativeGroupLinearKHR-10152",
        "with DerivativeGroupLinearKHR its invocations must be a multiple of four",
    )
}
