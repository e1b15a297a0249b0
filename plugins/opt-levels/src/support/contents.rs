//! A list of the whole module, for passes that edit things of every kind.

use spvforge_plugin_api::prelude::*;

/// Every instruction but the notes, in order.
pub(crate) struct Contents {
    pub editable: Vec<Id>,
    /// Unknown instructions, and frozen functions with all that they hold.
    pub frozen: Vec<Id>,
}

impl Contents {
    pub fn of(module: &Module) -> Self {
        let (mut editable, mut frozen) = (Vec::new(), Vec::new());
        for inst in
            (section::CAPABILITIES.0..=section::LOCATIONS.0).flat_map(|section| module.insts(Id(section)))
        {
            let list = if inst.has(flag::FROZEN | flag::OPAQUE) { &mut frozen } else { &mut editable };
            list.push(inst.id);
            for child in module.insts(inst.id) {
                list.push(child.id);
                module.children_into(child.id, list);
            }
        }
        Self { editable, frozen }
    }

    /// Gives each result the type that its own was merged into, and removes those. No operand may name them any more.
    pub fn drop_merged_types(&self, module: &mut Module, merged: &IdMap<Id>) {
        for &id in &self.editable {
            if let Some(&ty) = merged.get(module.ty(id)) {
                module.set_type(id, ty);
            }
        }
        for &id in &self.editable {
            let inst = module.inst(id);
            if inst.op == Op::CopyLogical && inst.ty == module.ty(inst.operand()) {
                module.update(id, Op::CopyObject, inst.ty, &[inst.operand()], &[]);
            }
        }
        merged.iter().for_each(|(id, _)| module.remove(id));
    }
}
