//! Memory that keeps its narrow types, or has them converted, is accessed one scalar or vector at a time.

use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::support::types::{Types, is_aggregate};
use crate::support::walk;
use crate::widen;

/// A device that can only store narrow types cannot hold an aggregate of them as a value.
pub fn split_native_accesses(module: &mut Module, family: &Family, types: &Types) -> Result<()> {
    let is_chosen = |inst: &Inst<'_>| {
        matches!(inst.op, Op::Load | Op::Store)
            && module.type_of(inst.pointer()).class().is_some_and(|class| !widen::follows_values(class))
            && types.target(module, inst.pointer()).holds & family.widened != 0
    };
    for access in walk::chosen(module, is_chosen) {
        let key = family.arithmetic_key(types.target(module, module.inst(access).pointer()).holds);
        split(module, types, access).map_err(|cause| family.refusal(access, key, cause))?;
    }
    Ok(())
}

pub fn split(module: &mut Module, types: &Types, access: Id) -> Result<(), &'static str> {
    let inst = module.inst(access).to_owned();
    let ty = module.type_of(inst.pointer()).pointee().id;
    if !is_aggregate(module, ty) {
        return Ok(());
    }
    types.allow_split(module, ty)?;
    let mut b = module.before(access);
    let stored = inst.get(Operand::Object);
    let loaded = access_parts(&mut b, inst.pointer(), MemoryOperands::of(&inst), stored);
    if stored.is_none() {
        module.replace(access, loaded)
    } else {
        module.remove(access)
    }
    Ok(())
}

/// Stores `stored`, or else returns what it loads.
fn access_parts(b: &mut Builder<'_>, pointer: Id, operands: MemoryOperands, stored: Option<Id>) -> Id {
    let (ty, class) =
        (b.type_of(pointer).pointee().id, b.type_of(pointer).class().unwrap_or(StorageClass::Function));
    if !is_aggregate(b, ty) {
        // What is no number is a buffer address.
        let lane_bytes = b.numeric(ty).map_or(8, |shape| shape.width / 8);
        let operands = operands.aligned(operands.alignment.map(|alignment| alignment.min(lane_bytes)));
        return match stored {
            Some(value) => operands.store(b, pointer, value),
            None => operands.load(b, pointer),
        };
    }
    let mut parts = Args::new();
    for index in 0..b.part_count(ty).unwrap_or(0) {
        let (part_type, constant) = (b.part_type(ty, index).unwrap_or_default(), b.uint(index));
        let pointer_type = b.pointer_type(class, part_type);
        let part = b.emit(Op::AccessChain, pointer_type, &[pointer, constant], &[]);
        let flags = b.inst(pointer).flags;
        b.inherit_decorations(part, flags & flag::NON_UNIFORM);
        let stored = stored.map(|value| b.extract(value, &[index]));
        parts.push(access_parts(b, part, operands, stored));
    }
    stored.unwrap_or_else(|| b.construct(ty, &parts))
}
