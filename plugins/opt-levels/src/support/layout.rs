//! The sizes of a kernel's types, and what its constants hold.

use spvforge_plugin_api::Layout;
use spvforge_plugin_api::prelude::*;

/// Anything larger is better copied in memory than held as a value.
pub const MAX_VALUE_BYTES: u64 = 256;
const MAX_DEPTH: u32 = 6;
const MAX_MEMBERS: usize = 16;

#[derive(Clone, Copy)]
pub struct Measure {
    pub size: u64,
    pub alignment: u64,
    /// It has no padding.
    pub is_dense: bool,
}

/// `None` for a type that is decorated, holds a pointer, or is too involved to be worth the walk.
pub fn of(module: &Module, ty: Id) -> Option<Measure> {
    let (layout, is_dense) =
        module.has_physical_addressing().then(|| nested(module, ty, MAX_DEPTH, &mut 256))??;
    Some(Measure { size: layout.size, alignment: layout.alignment, is_dense })
}

/// Also whether it has no padding.
fn nested(module: &Module, ty: Id, depth: u32, steps_left: &mut u32) -> Option<(Layout, bool)> {
    *steps_left = steps_left.checked_sub(1)?;
    if let Some(numeric) = module.numeric(ty).filter(|numeric| numeric.kind != Kind::Bool) {
        return Some((Layout::vector((numeric.width / 8).into(), numeric.lanes), numeric.lanes != 3));
    }
    let (inst, depth) = (module.inst(ty), depth.checked_sub(1)?);
    match inst.op {
        _ if inst.has(flag::OTHER_DECORATION) => None,
        Op::TypeArray => {
            let (element, is_dense) = nested(module, inst.element_type(), depth, steps_left)?;
            let whole = element.array(module.part_count(ty)?.into());
            (whole.size < 1 << 32).then_some((whole, is_dense))
        }
        Op::TypeStruct if inst.args.len() <= MAX_MEMBERS => {
            let (mut whole, mut is_dense) = (Layout::EMPTY, true);
            for &member in inst.args {
                let ((member, has_no_gap), end) = (nested(module, member, depth, steps_left)?, whole.size);
                is_dense &= whole.add_member(member, None) == end && has_no_gap;
            }
            Some((whole.padded(), is_dense && whole.padded() == whole))
        }
        _ => None,
    }
}

/// The initializer of a kernel's constant that no linker can replace.
pub fn fixed_initializer(module: &Module, variable: &Inst<'_>) -> Option<Id> {
    let is_constant = variable.op == Op::Variable
        && variable.storage_class() == StorageClass::UniformConstant
        && !module.is_shader();
    let is_fixed = super::linkage::is_final(module, variable.id) && !module.is_volatile(variable.id);
    variable.get(Operand::Initializer).filter(|&value| is_constant && is_fixed && module.is_constant(value))
}

/// What a constant variable holds, read as `ty`. Zeros are zeros as any type.
pub fn constant_contents(module: &mut Module, pointer: Id, ty: Id) -> Option<Id> {
    let value = fixed_initializer(module, &module.inst(pointer))?;
    if module.ty(value) == ty {
        return Some(value);
    }
    let covers =
        module.op(value) == Op::ConstantNull && of(module, module.ty(value))?.size >= of(module, ty)?.size;
    covers.then(|| module.zero(ty))
}
