//! Gives each pointer the storage class and pointee of what it was derived from. A value that passes through one
//! is converted between types that differ only in their layout.

use spvforge_plugin_api::prelude::*;

use super::code;
use super::handles::Handles;
use crate::support::{pointers, relayout};

/// How many instructions all conversions may make beyond the module's own number, whatever lengths it claims.
const MAX_GROWTH: u32 = 1 << 20;

pub(super) fn repair(module: &mut Module, handles: &Handles) -> Result<()> {
    let most = module.id_bound().saturating_mul(2).saturating_add(MAX_GROWTH);
    for id in code(module) {
        if module.id_bound() > most {
            return Err(Error::at(id, "the values to convert to another layout are too large together"));
        }
        let inst = module.inst(id).to_owned();
        let held = |pointer: Id| module.pointee(module.ty(pointer));
        match inst.op {
            op if op.is_access_chain() => retype_chain(module, &inst),
            Op::CopyObject if module.op(inst.ty) == Op::TypePointer || handles.holds(module, inst.ty) => {
                let source = module.inst(inst.operand());
                let hides_variable = module.pointee(inst.ty).is_some_and(|held| handles.holds(module, held));
                if (source.ty != inst.ty || hides_variable) && !inst.has(flag::OTHER_DECORATION) {
                    module.replace(id, source.id);
                } else {
                    module.update(id, inst.op, source.ty, &inst.args, &[]);
                }
            }
            Op::Load => {
                if let Some(actual) = held(inst.pointer()).filter(|&actual| actual != inst.ty) {
                    let loaded = module.before(id).emit(Op::Load, actual, &inst.args, &inst.literals);
                    let value = convert(module, handles, id, loaded, inst.ty)?;
                    module.replace(id, value);
                }
            }
            Op::Store => {
                if let Some(actual) =
                    held(inst.pointer()).filter(|&actual| actual != module.ty(inst.object()))
                {
                    let value = convert(module, handles, id, inst.object(), actual)?;
                    module.set(id, Operand::Object, value);
                }
            }
            Op::CopyMemory => {
                if let (Some(target), Some(source)) = (held(inst.target()), held(inst.source()))
                    && (target != source || handles.holds(module, target))
                {
                    expand_copy(module, handles, &inst, target)?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn retype_chain(module: &mut Module, chain: &OwnedInst) {
    let base = module.ty(chain.base());
    let Some(whole) = module.pointee(base) else { return };
    // Inside a type whose rules an extension sets, only the storage class can be wrong.
    let reached = module.as_type(whole).indexed_by(chain.indexes()).id.some().or(module.pointee(chain.ty));
    if let (Some(storage), Some(reached)) = (module.storage_class(base), reached)
        && (module.storage_class(chain.ty), module.pointee(chain.ty)) != (Some(storage), Some(reached))
    {
        let ty = module.pointer_type(storage, reached);
        module.update(chain.id, chain.op, ty, &chain.args, &[]);
    }
}

fn expand_copy(module: &mut Module, handles: &Handles, copy: &OwnedInst, target: Id) -> Result<()> {
    if !pointers::is_plain_copy(module, &module.inst(copy.id)) {
        return Err(Error::at(copy.id, "a copy with memory operands cannot become a load and a store"));
    }
    let [write, read] = MemoryOperands::of_copy(copy);
    let loaded = read.load(&mut module.before(copy.id), copy.source());
    let value = convert(module, handles, copy.id, loaded, target)?;
    module.update(copy.id, Op::Store, Id::NONE, &[copy.target(), value], &write.literals());
    Ok(())
}

fn convert(module: &mut Module, handles: &Handles, user: Id, value: Id, ty: Id) -> Result<Id> {
    let can_copy = !handles.holds(module, ty);
    relayout::convert(module, user, value, ty, can_copy)
}
