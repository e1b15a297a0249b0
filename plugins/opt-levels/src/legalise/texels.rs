//! `OpImageTexelPointer` takes a pointer to its image, which keeps a local image in memory.

use spvforge_plugin_api::prelude::*;

use super::code;
use super::handles::loads_from;
use super::sole_source::is_only_read;

/// Each such pointer is first replaced by a variable of its own, written just before. That frees the local image to be
/// traced like any other.
#[derive(Default)]
pub(super) struct Texels {
    staged: IdSet,
}

impl Texels {
    pub fn stage(&mut self, module: &mut Module) {
        for id in texel_pointers(module) {
            let image = module.inst(id).image();
            let is_local =
                matches!(module.type_of(image).class(), Some(StorageClass::Function | StorageClass::Private));
            let root = module.pointer_root(image);
            // Any other root has the wrong type, which is yet to be repaired.
            if !is_local
                || root.op != Op::Variable
                || self.staged.contains(image)
                || is_only_read(module, root.id)
            {
                continue;
            }
            let (name, function) = (module.name(root.id), module.function_of(id).unwrap_or_default());
            let variable = module.add_variable(function, module.type_of(image).pointee().id, None);
            name.into_iter().for_each(|name| module.set_name(variable, &name));
            let mut b = module.before(id);
            let value = b.load(image);
            b.store(variable, value);
            module.set(id, Operand::Image, variable);
            self.staged.insert(variable);
        }
    }

    pub fn resolve(&self, module: &mut Module) {
        for id in texel_pointers(module) {
            let inst = module.inst(id);
            let store = module.inst(inst.previous);
            if !self.staged.contains(inst.image()) || store.op != Op::Store || store.pointer() != inst.image()
            {
                continue;
            }
            let value = module.inst(store.object());
            if loads_from(module, &value, StorageClass::UniformConstant) {
                let (store, descriptor, flags) = (store.id, value.pointer(), value.flags);
                module.set(id, Operand::Image, descriptor);
                module.inherit_decorations(id, flags & flag::NON_UNIFORM);
                module.remove(store);
            }
        }
    }
}

fn texel_pointers(module: &Module) -> impl Iterator<Item = Id> + use<> {
    let mut all = code(module);
    all.retain(|&id| module.op(id) == Op::ImageTexelPointer);
    all.into_iter()
}
