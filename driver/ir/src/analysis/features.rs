//! The capabilities that a module declares or implies.

use rustc_hash::FxHashSet;
use spvforge_abi::section;
use spvforge_grammar::{Capability, Op};

use crate::Module;

#[derive(Clone)]
pub(crate) struct Features {
    pub(super) capabilities: FxHashSet<Capability>,
}

impl Features {
    fn build(module: &Module) -> Self {
        let declared = module.children(section::CAPABILITIES).filter(|&id| module.op(id) == Op::Capability);
        let mut pending: Vec<Capability> =
            declared.filter_map(|id| module.literals(id).first().copied().map(Capability)).collect();
        let mut capabilities = FxHashSet::default();
        while let Some(capability) = pending.pop() {
            if capabilities.insert(capability) {
                pending.extend(capability.implies());
            }
        }
        Self { capabilities }
    }
}

impl Module {
    pub(super) fn features(&mut self) -> &Features {
        match self.features {
            Some(ref features) => features,
            None => {
                let features = Features::build(self);
                self.features.insert(features)
            }
        }
    }

    pub fn has_capability(&mut self, capability: Capability) -> bool {
        self.features().capabilities.contains(&capability)
    }
}
