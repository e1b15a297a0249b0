//! Operands that an HLSL front end can only give their proper form once values have been traced.

use spvforge_plugin_api::grammar::{ExtSet, Glsl, ImageOperands, OperandKind};
use spvforge_plugin_api::prelude::*;

use super::code;
use super::handles::{chain_to, loads_from, origin};

pub(super) fn repair(module: &mut Module) {
    for id in code(module) {
        let inst = module.inst(id);
        if let Some(offset) = offset(&inst) {
            let mask = ImageOperands(inst.literals[0]);
            if !mask.contains(ImageOperands::ConstOffset) && is_fixed(module, offset) && module.is_shader() {
                let mut inst = inst.to_owned();
                inst.literals[0] ^= (ImageOperands::Offset | ImageOperands::ConstOffset).0;
                module.update(id, inst.op, inst.ty, &inst.args, &inst.literals);
            }
        } else if is_interpolation(module, &inst) && module.op(module.ty(inst.args[1])) != Op::TypePointer {
            interpolate_input(module, &inst.to_owned());
        }
    }
}

/// Whether it may be a `ConstOffset`, as a specialization constant may.
pub(super) fn is_fixed(module: &Module, value: Id) -> bool {
    module.is_global(value) && module.op(value) != Op::Undef
}

/// The `ConstOffset` or `Offset` of an image access.
pub(super) fn offset(inst: &Inst<'_>) -> Option<Id> {
    let mask = ImageOperands(*inst.literals.first()?);
    let fixed = inst.op.operands().iter().position(|spec| spec.kind == OperandKind::ImageOperands)?;
    let earlier = [(ImageOperands::Bias, 1), (ImageOperands::Lod, 1), (ImageOperands::Grad, 2)];
    let skipped: usize = earlier.iter().filter(|&&(bit, _)| mask.contains(bit)).map(|(_, ids)| ids).sum();
    let has_offset = mask.contains(ImageOperands::Offset) || mask.contains(ImageOperands::ConstOffset);
    inst.args.get(fixed + skipped).copied().filter(|_| has_offset)
}

pub(super) fn is_interpolation(module: &Module, inst: &Inst<'_>) -> bool {
    inst.op == Op::ExtInst
        && module.import_set(inst.args[0]) == ExtSet::Glsl
        && matches!(
            Glsl(inst.literals[0]),
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset
        )
}

/// Each lane is interpolated on its own, so a swizzle can wait until afterwards.
fn interpolate_input(module: &mut Module, call: &OwnedInst) {
    let (mut whole, mut path) = origin(module, call.args[1], &[]);
    let source = module.inst(whole).to_owned();
    let is_swizzle = source.op == Op::VectorShuffle && source.args[0] == source.args[1] && path.is_empty();
    if is_swizzle {
        (whole, path) = origin(module, source.args[0], &[]);
    }
    if !loads_from(module, &module.inst(whole), StorageClass::Input) {
        return;
    }
    let (input, mut args) = (module.args(whole)[0], call.args.clone());
    let mut b = module.before(call.id);
    args[1] = chain_to(&mut b, input, &path);
    if is_swizzle {
        let all = b.emit(Op::ExtInst, b.ty(source.args[0]), &args, &call.literals);
        module.update(call.id, Op::VectorShuffle, call.ty, &[all, all], &source.literals);
    } else {
        module.set_args(call.id, &args);
    }
}
