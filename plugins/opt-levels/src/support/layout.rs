//! How OpenCL lays out a type in memory.

use spvforge_plugin_api::prelude::*;

/// Anything larger is better copied in memory than held as a value.
pub const MAX_VALUE_BYTES: u64 = 256;
const MAX_DEPTH: u32 = 6;
const MAX_MEMBERS: usize = 16;

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// It has no padding.
    pub is_dense: bool,
}

/// `None` for a type that is decorated, holds a pointer, or is too involved to be worth the walk.
pub fn of(module: &Module, ty: Id) -> Option<Layout> {
    module.has_physical_addressing().then(|| nested(module, ty, MAX_DEPTH, &mut 256)).flatten()
}

fn nested(module: &Module, ty: Id, depth: u32, steps_left: &mut u32) -> Option<Layout> {
    *steps_left = steps_left.checked_sub(1)?;
    if let Some(numeric) = module.numeric(ty).filter(|numeric| numeric.kind != Kind::Bool) {
        let size = u64::from(numeric.width / 8 * numeric.lanes.next_power_of_two());
        return Some(Layout { size, alignment: size, is_dense: numeric.lanes != 3 });
    }
    let (inst, depth) = (module.inst(ty), depth.checked_sub(1)?);
    match inst.op {
        _ if inst.has(flag::OTHER_DECORATION) => None,
        Op::TypeArray => {
            let element = nested(module, inst.args[0], depth, steps_left)?;
            Some(Layout {
                size: element
                    .size
                    .checked_mul(module.part_count(ty)?.into())
                    .filter(|&size| size < 1 << 32)?,
                ..element
            })
        }
        Op::TypeStruct if inst.args.len() <= MAX_MEMBERS => {
            let mut whole = Layout { size: 0, alignment: 1, is_dense: true };
            for &member in inst.args {
                let member = nested(module, member, depth, steps_left)?;
                whole.is_dense &= member.is_dense && whole.size.is_multiple_of(member.alignment);
                whole.size = whole.size.next_multiple_of(member.alignment) + member.size;
                whole.alignment = whole.alignment.max(member.alignment);
            }
            let size = whole.size.next_multiple_of(whole.alignment);
            Some(Layout { size, is_dense: whole.is_dense && size == whole.size, ..whole })
        }
        _ => None,
    }
}

/// The initializer of a kernel's constant that no linker can replace.
pub fn fixed_initializer(module: &Module, variable: &Inst<'_>) -> Option<Id> {
    let is_constant = variable.op == Op::Variable
        && variable.literals[0] == StorageClass::UniformConstant.0
        && !module.is_shader();
    let is_fixed = super::linkage::is_final(module, variable.id) && !module.is_volatile(variable.id);
    variable.args.first().copied().filter(|&value| is_constant && is_fixed && module.is_constant(value))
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
