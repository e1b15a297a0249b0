//! The capabilities that a module declares or implies.

use rustc_hash::FxHashSet;
use spvforge_abi::section;
use spvforge_grammar::{Capability, Op};

use crate::Module;

#[derive(Clone)]
pub(crate) struct Features {
    pub(super) capabilities: FxHashSet<Capability>,
}

impl Module {
    pub(super) fn features(&mut self) -> &Features {
        match self.features {
            Some(ref features) => features,
            None => {
                let declared =
                    self.children(section::CAPABILITIES).filter(|&id| self.op(id) == Op::Capability);
                let declared = declared.flat_map(|id| self.literals(id)).copied().map(Capability);
                let (mut capabilities, mut pending) = (FxHashSet::default(), Vec::from_iter(declared));
                while let Some(capability) = pending.pop() {
                    if capabilities.insert(capability) {
                        pending.extend(self.vocabulary.implied_by(capability));
                    }
                }
                self.features.insert(Features { capabilities })
            }
        }
    }

    pub fn has_capability(&mut self, capability: Capability) -> bool {
        self.features().capabilities.contains(&capability)
    }
}
