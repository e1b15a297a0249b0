//! For images that Vulkan binds only together with their sampler.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

use super::{core_of, refusal, slot, with_core};
use crate::support::parse_pair;

/// Makes the image at each of these bindings a combined image sampler, which takes the place of a sampler at the same binding.
#[pass(preserves = ControlFlow, changes_results)]
pub fn combine_samplers(
    module: &mut Module,
    /// Pairs of a set and a binding, as in "0:1 2:3".
    bindings: String,
) -> Result<()> {
    let parse = |pair: &str| {
        parse_pair(pair)
            .ok_or_else(|| Error::new(format!("`{pair}` is not of the form `set:binding`, as in `0:1`")))
    };
    let chosen: FxHashSet<(u32, u32)> = bindings.split_whitespace().map(parse).collect::<Result<_>>()?;
    let holding = |op: Op| -> Vec<Id> {
        let is_chosen = |&id: &Id| {
            slot(module, id).is_some_and(|slot| chosen.contains(&slot))
                && core_of(module, module.ty(id)).op == op
        };
        module.globals(Op::Variable).into_iter().filter(is_chosen).collect()
    };
    let (images, samplers) = (holding(Op::TypeImage), holding(Op::TypeSampler));
    let pictured: FxHashSet<_> = images.iter().map(|&image| slot(module, image)).collect();
    if let Some(&alone) = samplers.iter().find(|&&sampler| !pictured.contains(&slot(module, sampler))) {
        return Err(refusal(module, alone, alone, "is a sampler, and no image has its binding"));
    }
    images.into_iter().try_for_each(|image| combine(module, image))?;
    // One that also samples other images stays: Vulkan lets it read the sampler of the combined descriptor.
    for sampler in samplers {
        let loads = module.users(sampler).map(|user| user.id).collect::<Vec<_>>();
        module.remove_unused(&loads, |_, _| ());
        if module.use_count(sampler) == 0 {
            module.remove(sampler);
        }
    }
    Ok(())
}

fn combine(module: &mut Module, variable: Id) -> Result<()> {
    let image = core_of(module, module.ty(variable)).to_owned();
    if image.sampled() == 2 || matches!(image.dim(), Dim::Buffer | Dim::SubpassData) {
        return Err(refusal(module, variable, variable, "is no image that can be sampled"));
    }
    let combined = module.intern(Op::TypeSampledImage, Id::NONE, &[image.id], &[]);
    let mut pending = vec![variable];
    while let Some(pointer) = pending.pop() {
        let ty = with_core(module, module.ty(pointer), combined);
        module.set_type(pointer, ty);
        for Use { user, .. } in module.uses(pointer) {
            match module.op(user) {
                _ if !module.is_editable_code(user) => {
                    return Err(refusal(module, user, variable, "is used beside an unknown instruction"));
                }
                Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => pending.push(user),
                Op::Load if module.ty(user) == image.id => load_combined(module, user, combined),
                _ => return Err(refusal(module, user, variable, "is handed on; inline or legalise first")),
            }
        }
    }
    Ok(())
}

fn load_combined(module: &mut Module, load: Id, combined: Id) {
    let inst = module.inst(load).to_owned();
    let both = module.before(load).emit(Op::Load, combined, &inst.args, &inst.literals);
    module.update(load, Op::Image, inst.ty, &[both], &[]);
    let home = slot(module, module.pointer_root(inst.pointer()).id);
    let indexes =
        |pointer: Inst<'_>| if pointer.op.is_inner_chain() { pointer.indexes().to_vec() } else { Vec::new() };
    let is_own = |sampler: Inst<'_>| {
        let pointer = sampler.get(Operand::Pointer).filter(|_| sampler.op == Op::Load).unwrap_or_default();
        slot(module, module.pointer_root(pointer).id) == home
            && indexes(module.inst(pointer)) == indexes(module.inst(inst.pointer()))
    };
    let pairings = module.users(load).filter(|user| {
        user.op == Op::SampledImage && user.ty == combined && is_own(module.inst(user.sampler()))
    });
    for pairing in Vec::from_iter(pairings.map(|user| user.id)) {
        let sampler = module.inst(pairing).sampler();
        module.replace(pairing, both);
        module.remove_unused(&[sampler], |_, _| ());
    }
    if module.use_count(load) == 0 {
        module.remove(load);
    }
}
