//! Operands that an HLSL front end can only give their proper form once values have been traced.

use spvforge_plugin_api::grammar::{Glsl, ImageOperands, Interpolant};
use spvforge_plugin_api::prelude::*;

use super::code;
use super::handles::{loads_from, origin};

pub(super) fn repair(module: &mut Module) {
    for id in code(module) {
        let inst = module.inst(id);
        if let Some(offset) = offset(&inst) {
            let mask = inst.image_operands();
            if !mask.contains(ImageOperands::ConstOffset) && is_fixed(module, offset) && module.is_shader() {
                let (inst, swap) = (inst.to_owned(), ImageOperands::Offset | ImageOperands::ConstOffset);
                module.update(id, inst.op, inst.ty, &inst.args, &[mask.0 ^ swap.0]);
            }
        } else {
            repair_interpolant(module, id);
        }
    }
}

pub(super) fn repair_interpolant(module: &mut Module, id: Id) {
    let inst = module.inst(id);
    if is_interpolation(module, &inst)
        && inst.get(Interpolant).is_some_and(|value| module.type_of(value).op != Op::TypePointer)
    {
        interpolate_input(module, &inst.to_owned());
    }
}

/// Whether it may be a `ConstOffset`, as a specialization constant may.
pub(super) fn is_fixed(module: &Module, value: Id) -> bool {
    module.is_global(value) && module.op(value) != Op::Undef
}

/// The `ConstOffset` or `Offset` of an image access.
pub(super) fn offset(inst: &Inst<'_>) -> Option<Id> {
    inst.get(ImageOperands::ConstOffset).or(inst.get(ImageOperands::Offset))
}

pub(super) fn is_interpolation(module: &Module, inst: &Inst<'_>) -> bool {
    inst.op == Op::ExtInst
        && module.import_set(inst.set()) == ExtSet::Glsl
        && matches!(
            Glsl(inst.instruction()),
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset
        )
}

/// Each lane is interpolated on its own, so a swizzle can wait until afterwards.
fn interpolate_input(module: &mut Module, call: &OwnedInst) {
    let (mut whole, mut path) = origin(module, call.get(Interpolant).unwrap_or_default(), &[]);
    let source = module.inst(whole).to_owned();
    let is_swizzle =
        source.op == Op::VectorShuffle && source.vector1() == source.vector2() && path.is_empty();
    if is_swizzle {
        (whole, path) = origin(module, source.vector1(), &[]);
    }
    if !loads_from(module, &module.inst(whole), StorageClass::Input) {
        return;
    }
    let (input, mut call) = (module.inst(whole).pointer(), call.clone());
    let mut b = module.before(call.id);
    call.put(Interpolant, b.chain_to(input, &path));
    if is_swizzle {
        let all = b.emit(Op::ExtInst, b.ty(source.vector1()), &call.args, &call.literals);
        module.update(call.id, Op::VectorShuffle, call.ty, &[all, all], &source.literals);
    } else {
        module.set_args(call.id, &call.args);
    }
}
