//! Pointers to the parts of what another pointer points to.

use rustc_hash::FxHashMap;
use spvforge_grammar::{Op, Operands};

use crate::{Args, Builder, Id, Literals, Module, flag};

impl Builder<'_> {
    /// An `OpAccessChain`; without indexes, the base itself.
    ///
    /// # Panics
    /// If the base is untyped, or the indexes lead to no part.
    pub fn chain(&mut self, base: Id, indexes: &[Id]) -> Id {
        if indexes.is_empty() {
            return base;
        }
        let pointer = self.type_of(base);
        let (class, part) = (pointer.storage_class(), pointer.pointee().indexed_by(indexes).id);
        let ty = self.pointer_type(class, part.some().expect("the indexes lead to no part"));
        self.emit(Op::AccessChain, ty, &[&[base], indexes].concat(), &[])
    }

    /// The same with constant indexes.
    pub fn chain_to(&mut self, base: Id, path: &[u32]) -> Id {
        let indexes: Args = path.iter().map(|&index| self.uint(index)).collect();
        self.chain(base, &indexes)
    }
}

impl Module {
    /// Loads each part that is extracted from a load, in that load's place. False, and nothing changes, if the load
    /// has memory operands or any other use.
    pub fn load_parts_instead(&mut self, load: Id) -> bool {
        let inst = self.inst(load).to_owned();
        let is_typed = self.pointee(self.ty(inst.pointer())) == Some(inst.ty);
        if !is_typed
            || inst.memory_access().0 != 0
            || self.users(load).any(|user| user.op != Op::CompositeExtract)
        {
            return false;
        }
        let flags = inst.flags | self.inst(inst.pointer()).flags & flag::NON_UNIFORM;
        let mut parts = FxHashMap::<Literals, Id>::default();
        for found in self.uses(load) {
            let path = Literals::from_slice(self.inst(found.user).literal_indexes());
            let part = *parts.entry(path).or_insert_with_key(|path| {
                let mut b = self.before(load).with_decorations(flags);
                let pointer = b.chain_to(inst.pointer(), path);
                b.load(pointer)
            });
            self.replace(found.user, part);
        }
        self.remove(load);
        true
    }
}
