//! The variables that an entry point lists and uses.

use rustc_hash::FxHashSet;
use spvforge_ir::Id;
use spvforge_ir::grammar::{Capability as C, Decoration as D, Operands, StorageClass as S};

use super::{Entry, built_ins, locations};
use crate::Api;
use crate::context::{Context, holds, kind};
use crate::fault::{Blame, Check, fail, fail_as, require};
use crate::stages::{FRAGMENT, MESH_EXT, VERTEX};

/// An entry point may have one variable of each of these at most.
const SINGLES: [(S, &str); 5] = [
    (S::PushConstant, "OpVariable-06673"),
    (S::IncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"),
    (S::HitAttributeKHR, "HitAttributeKHR-04702"),
    (S::IncomingCallableDataKHR, "IncomingCallableDataKHR-04706"),
    (S::TaskPayloadWorkgroupEXT, ""),
];
const INTERPOLATIONS: [D; 4] = [D::Flat, D::NoPerspective, D::Sample, D::Centroid];

pub(super) fn check(cx: &Context<'_>, entry: &Entry, used: &[Id]) -> Check {
    let class_of = |variable: Id| cx.module.inst(variable).storage_class();
    let is_passed = |variable: Id| matches!(class_of(variable), S::Input | S::Output);
    let (mut listed, mut variables) = (FxHashSet::default(), Vec::new());
    for &variable in cx.module.inst(entry.id).interface().iter().filter(|&&id| cx.is_variable(id)) {
        if cx.is_before(4) && !is_passed(variable) {
            return fail(format!(
                "before SPIR-V 1.4 it may list only inputs and outputs, not {}",
                cx.name(variable)
            ));
        } else if listed.insert(variable) {
            variables.push(variable);
        } else if !cx.is_before(4) {
            return fail(format!("it lists {} twice", cx.name(variable)));
        }
    }
    for &variable in used.iter().filter(|variable| !listed.contains(variable)) {
        if is_passed(variable) || !cx.is_before(4) {
            return fail(format!("it uses {} but does not list it", cx.name(variable)));
        }
    }
    let of_class = |class: S| variables.iter().copied().filter(move |&variable| class_of(variable) == class);
    for (class, vuid) in SINGLES.into_iter().filter(|row| cx.is_vulkan() || row.1.is_empty()) {
        if of_class(class).count() > 1 && !(class == S::PushConstant && cx.has(C::PushConstantBanksNV)) {
            return fail_as(vuid, format!("it may list only one {class} variable"));
        }
    }
    let pushed = used.iter().filter(|&&variable| class_of(variable) == S::PushConstant).count();
    cx.vulkan(
        pushed <= 1 || cx.has(C::PushConstantBanksNV),
        "OpEntryPoint-06674",
        "it may use only one PushConstant variable",
    )?;
    check_workgroup_blocks(cx, of_class(S::Workgroup))?;
    for &variable in variables
        .iter()
        .filter(|&&id| cx.decorations(id).has(D::PerPrimitiveEXT) && cx.has(C::MeshShadingEXT))
    {
        let fits = match entry.stage {
            FRAGMENT => class_of(variable) == S::Input,
            MESH_EXT => class_of(variable) == S::Output,
            _ => true,
        };
        require(fits, "PerPrimitiveEXT is for a mesh shader's outputs and a fragment shader's inputs")
            .at(variable)?;
    }
    for class in [S::Input, S::Output] {
        built_ins::check_interface(cx, class, of_class(class))?;
        of_class(class).try_for_each(|variable| check_passed(cx, entry, variable, class).at(variable))?;
        locations::check(cx, entry, class, of_class(class))?;
    }
    used.iter().try_for_each(|&variable| {
        let is_buffer = matches!(class_of(variable), S::Uniform | S::StorageBuffer)
            && cx.is_block(cx.data_type(variable).element);
        let is_bound = cx.rules.api != Api::OpenGl || !is_buffer || cx.decorations(variable).has(D::Binding);
        require(is_bound, "in OpenGL a buffer needs a Binding")
            .and_then(|()| built_ins::check_use(cx, entry, variable))
            .at(variable)
    })
}

fn check_workgroup_blocks(cx: &Context<'_>, variables: impl Iterator<Item = Id>) -> Check {
    let (blocks, others): (Vec<Id>, Vec<Id>) =
        variables.partition(|&id| cx.decorations(cx.data_type(id).id).has(D::Block));
    let is_untyped = |&id: &Id| cx.type_of(id).pointee.is_none() && cx.has(C::Shader);
    require(!others.iter().any(is_untyped), "an untyped Workgroup variable must be a block")?;
    if !blocks.is_empty() {
        cx.need(&[C::WorkgroupMemoryExplicitLayoutKHR], "a block in Workgroup memory")?;
    }
    if blocks.is_empty() || cx.has(C::UntypedPointersKHR) {
        return Ok(());
    }
    require(others.is_empty(), "its Workgroup variables must all be blocks if one is")?;
    require(
        blocks.len() < 2 || blocks.iter().all(|&id| cx.decorations(id).has(D::Aliased)),
        "several Workgroup blocks share their memory, and must each be decorated Aliased",
    )
}

/// For an input or an output.
fn check_passed(cx: &Context<'_>, entry: &Entry, variable: Id, class: S) -> Check {
    let (data, decorations, place) = (cx.data_type(variable), cx.decorations(variable), (entry.stage, class));
    let is_built_in = decorations.built_in.is_some();
    require(
        !data.holds(holds::BUILT_IN) || data.is_array() || cx.decorations(data.id).has(D::Block),
        "a struct of built-ins must be decorated Block",
    )?;
    require(
        place != (MESH_EXT, S::Output) || data.is_array() || is_built_in,
        "a mesh shader's outputs must be arrays",
    )?;
    if !cx.is_vulkan() {
        return Ok(());
    }
    cx.vulkan(!data.holds(holds::BUFFER_ADDRESS), "Input-09557", "an input or output cannot hold a pointer")?;
    if decorations.has_any(&INTERPOLATIONS) {
        cx.vulkan(
            place != (FRAGMENT, S::Output),
            "Flat-06201",
            "a fragment shader's outputs are not interpolated",
        )?;
        cx.vulkan(
            place != (VERTEX, S::Input),
            "Flat-06202",
            "a vertex shader's inputs are not interpolated",
        )?;
    }
    if decorations.has(D::PerVertexKHR) {
        cx.vulkan(
            entry.stage == FRAGMENT,
            "PerVertexKHR-06777",
            "PerVertexKHR is only for fragment shaders",
        )?;
        return cx.vulkan(
            data.is_array() || is_built_in,
            "Input-06778",
            "a PerVertexKHR input must be an array",
        );
    }
    cx.vulkan(
        place != (FRAGMENT, S::Input)
            || decorations.has(D::Flat)
            || !(data.is_of(kind::INT) || data.is_scalar(kind::FLOAT) && data.width == 64),
        "Flat-04744",
        "a fragment shader's input of integers or doubles must be decorated Flat",
    )
}
