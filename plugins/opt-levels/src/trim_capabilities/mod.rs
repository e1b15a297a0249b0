//! Removes capabilities that nothing needs. The grammar lists only some of what needs one, so only those whose
//! every requirement is checked here can go.

mod requirements;

use rustc_hash::FxHashSet;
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
];

/// Extensions that add nothing but these capabilities and what they enable.
const EXTENSIONS: [(&str, &[Capability]); 5] = [
    ("SPV_KHR_8bit_storage", requirements::STORAGE_8),
    ("SPV_KHR_16bit_storage", requirements::STORAGE_16),
    ("SPV_KHR_integer_dot_product", requirements::DOT_PRODUCT),
    ("SPV_KHR_shader_draw_parameters", &[C::DrawParameters]),
    ("SPV_EXT_descriptor_indexing", requirements::DESCRIPTOR_INDEXING),
];

/// Removes the capabilities that the module provably does not need, and the extensions that only they needed.
#[pass(preserves = ControlFlow)]
pub fn trim_capabilities(module: &mut Module) -> Result<()> {
    let is_known =
        |inst: Inst<'_>| inst.op == Op::Capability && Capability(inst.literals[0]).name().is_some();
    if opaque::is_present(module) || !module.insts(section::CAPABILITIES).all(is_known) {
        return Ok(());
    }
    let Some(wanted) = requirements::find(module) else { return Ok(()) };
    remove_repeats(module, section::CAPABILITIES);
    remove_repeats(module, section::EXTENSIONS);

    let is_checked =
        |capability: &C| LISTED_BY_GRAMMAR.contains(capability) || requirements::covers(capability);
    let mut declared: Vec<(Id, Capability)> =
        module.insts(section::CAPABILITIES).map(|inst| (inst.id, Capability(inst.literals[0]))).collect();
    // One that is wanted stays even if another implies it: programs look for it by name.
    let candidates: Vec<(Id, Capability)> =
        declared.iter().copied().filter(|found| is_checked(&found.1) && !wanted.contains(&found.1)).collect();
    for (id, capability) in candidates {
        let others = with_implied(declared.iter().filter(|other| other.0 != id).map(|other| other.1));
        if with_implied([capability])
            .difference(&others)
            .all(|lost| is_checked(lost) && !wanted.contains(lost))
        {
            declared.retain(|other| other.0 != id);
            module.remove(id);
        }
    }

    for id in module.children(section::EXTENSIONS) {
        let name = module.text(id).filter(|_| module.op(id) == Op::Extension).unwrap_or_default();
        let is_idle = |capabilities: &[C]| !capabilities.iter().any(|&one| module.has_capability(one));
        if EXTENSIONS.iter().any(|&(known, capabilities)| known == name && is_idle(capabilities)) {
            module.remove(id);
        }
    }
    Ok(())
}

fn remove_repeats(module: &mut Module, section: Id) {
    let mut seen = FxHashSet::default();
    let is_repeat =
        |inst: &Inst<'_>| inst.args.is_empty() && !seen.insert(Literals::from_slice(inst.literals));
    let repeats: Vec<Id> = module.insts(section).filter(is_repeat).map(|inst| inst.id).collect();
    repeats.into_iter().for_each(|id| module.remove(id));
}

fn with_implied(capabilities: impl IntoIterator<Item = Capability>) -> Capabilities {
    let (mut all, mut pending) = (Capabilities::default(), Vec::from_iter(capabilities));
    while let Some(capability) = pending.pop() {
        if all.insert(capability) {
            pending.extend(capability.implies());
        }
    }
    all
}
