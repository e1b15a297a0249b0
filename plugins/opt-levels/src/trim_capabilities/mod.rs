//! Removes capabilities that nothing needs. The grammar lists only some of what needs one, so only those whose
//! every requirement is checked here can go.

mod narrow_types;
mod requirements;

use rustc_hash::FxHashSet;
use spvforge_plugin_api::capabilities::{DESCRIPTOR_INDEXING, STORAGE_8, STORAGE_16};
use spvforge_plugin_api::grammar::AddressingModel;
use spvforge_plugin_api::prelude::*;

use crate::support::opaque;
use Capability as C;

type Capabilities = FxHashSet<Capability>;

/// The grammar names every instruction and operand that needs one of these.
const LISTED_BY_GRAMMAR: &[Capability] = &[
    C::Matrix,
    C::ClipDistance,
    C::CullDistance,
    C::DerivativeControl,
    C::DrawParameters,
    C::ImageQuery,
    C::InterpolationFunction,
    C::MinLod,
    C::SparseResidency,
    C::ShaderNonUniform,
    C::GroupNonUniformVote,
    C::GroupNonUniformArithmetic,
    C::GroupNonUniformBallot,
    C::GroupNonUniformShuffle,
    C::GroupNonUniformShuffleRelative,
    C::GroupNonUniformClustered,
    C::GroupNonUniformQuad,
    C::GroupNonUniformPartitionedEXT,
    C::Groups,
    C::QuadControlKHR,
    C::Geometry,
    C::Tessellation,
    C::ShaderClockKHR,
    C::DemoteToHelperInvocation,
    C::ComputeDerivativeGroupLinearKHR,
    C::ComputeDerivativeGroupQuadsKHR,
    C::FragmentShaderPixelInterlockEXT,
    C::FragmentShaderSampleInterlockEXT,
    C::FragmentShaderShadingRateInterlockEXT,
];

/// A capability that is there only to imply one of these gives way to it. They need no other extension or version.
const STAND_INS: &[Capability] =
    &[C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess, C::GroupNonUniform];

/// Extensions that add nothing but these capabilities and what they enable.
const EXTENSIONS: &[(&str, &[Capability])] = &[
    ("SPV_KHR_8bit_storage", STORAGE_8),
    ("SPV_KHR_16bit_storage", STORAGE_16),
    ("SPV_KHR_physical_storage_buffer", &[C::PhysicalStorageBufferAddresses]),
    ("SPV_EXT_physical_storage_buffer", &[C::PhysicalStorageBufferAddresses]),
    ("SPV_KHR_ray_query", &[C::RayQueryKHR, C::RayQueryProvisionalKHR, C::RayTraversalPrimitiveCullingKHR]),
    (
        "SPV_KHR_ray_tracing",
        &[C::RayTracingKHR, C::RayTracingProvisionalKHR, C::RayTraversalPrimitiveCullingKHR],
    ),
    ("SPV_KHR_shader_clock", &[C::ShaderClockKHR]),
    ("SPV_KHR_quad_control", &[C::QuadControlKHR]),
    ("SPV_EXT_demote_to_helper_invocation", &[C::DemoteToHelperInvocation]),
    ("SPV_NV_shader_subgroup_partitioned", &[C::GroupNonUniformPartitionedEXT]),
    (
        "SPV_KHR_compute_shader_derivatives",
        &[C::ComputeDerivativeGroupLinearKHR, C::ComputeDerivativeGroupQuadsKHR],
    ),
    (
        "SPV_NV_compute_shader_derivatives",
        &[C::ComputeDerivativeGroupLinearKHR, C::ComputeDerivativeGroupQuadsKHR],
    ),
    (
        "SPV_EXT_fragment_shader_interlock",
        &[
            C::FragmentShaderPixelInterlockEXT,
            C::FragmentShaderSampleInterlockEXT,
            C::FragmentShaderShadingRateInterlockEXT,
        ],
    ),
    ("SPV_KHR_integer_dot_product", requirements::DOT_PRODUCT),
    ("SPV_KHR_shader_draw_parameters", &[C::DrawParameters]),
    ("SPV_EXT_descriptor_indexing", DESCRIPTOR_INDEXING),
];

/// Removes the capabilities that the module provably does not need, and the extensions that only they needed.
#[pass(preserves = ControlFlow)]
pub fn trim_capabilities(module: &mut Module) -> Result<()> {
    let is_known = |inst: Inst<'_>| inst.op == Op::Capability && inst.capability().name().is_some();
    if opaque::is_present(module) || !module.insts(section::CAPABILITIES).all(is_known) {
        return Ok(());
    }
    let Some(wanted) = requirements::find(module) else { return Ok(()) };
    remove_repeats(module, section::CAPABILITIES);
    remove_repeats(module, section::EXTENSIONS);

    let is_checked =
        |capability: &C| LISTED_BY_GRAMMAR.contains(capability) || requirements::covers(capability);
    let mut declared: Vec<(Id, Capability)> =
        module.insts(section::CAPABILITIES).map(|inst| (inst.id, inst.capability())).collect();
    // One that is wanted stays even if another implies it: programs look for it by name.
    let candidates: Vec<(Id, Capability)> =
        declared.iter().copied().filter(|found| is_checked(&found.1) && !wanted.contains(&found.1)).collect();
    for (id, capability) in candidates {
        let others = C::with_implied(declared.iter().filter(|other| other.0 != id).map(|other| other.1));
        let implied = C::with_implied([capability]);
        let mut missed =
            implied.difference(&others).filter(|lost| !is_checked(lost) || wanted.contains(lost));
        match (missed.next(), missed.next()) {
            (None, _) => {}
            (Some(&implied), None) if STAND_INS.contains(&implied) => {
                declared.push((module.intern(Op::Capability, Id::NONE, &[], &[implied.0]), implied))
            }
            _ => continue,
        }
        declared.retain(|other| other.0 != id);
        module.remove(id);
    }
    if !module.has_capability(C::PhysicalStorageBufferAddresses) {
        make_addressing_logical(module);
    }

    module.remove_idle_extensions(EXTENSIONS);
    Ok(())
}

fn make_addressing_logical(module: &mut Module) {
    let is_physical = |inst: &Inst<'_>| {
        inst.op == Op::MemoryModel && inst.addressing_model() == AddressingModel::PhysicalStorageBuffer64
    };
    let model =
        module.insts(section::MEMORY_MODEL).find(is_physical).map(|inst| (inst.id, inst.memory_model().0));
    if let Some((id, memory)) = model {
        module.update(id, Op::MemoryModel, Id::NONE, &[], &[AddressingModel::Logical.0, memory]);
    }
}

fn remove_repeats(module: &mut Module, section: Id) {
    let mut seen = FxHashSet::default();
    let is_repeat =
        |inst: &Inst<'_>| inst.args.is_empty() && !seen.insert(Literals::from_slice(inst.literals));
    let repeats: Vec<Id> = module.insts(section).filter(is_repeat).map(|inst| inst.id).collect();
    repeats.into_iter().for_each(|id| module.remove(id));
}
