//! The variables that hold built-in inputs.

use spvforge_abi::{Id, section};
use spvforge_grammar::{BuiltIn, Decoration, Op, StorageClass};

use crate::Module;

/// Sorted by built-in, with the first variable of each.
pub(super) struct BuiltIns(pub Vec<(BuiltIn, Id)>);

impl BuiltIns {
    pub fn build(module: &Module) -> Self {
        let mut found: Vec<_> = (module.children(section::GLOBALS))
            .filter(|&id| module.op(id) == Op::Variable && module.storage_of(id) == Some(StorageClass::Input))
            .filter_map(|id| Some((BuiltIn(*module.decoration(id, Decoration::BuiltIn)?.first()?), id)))
            .collect();
        found.sort_by_key(|(built_in, _)| built_in.0);
        found.dedup_by_key(|(built_in, _)| built_in.0);
        Self(found)
    }

    pub fn find(&self, built_in: BuiltIn) -> Option<Id> {
        self.0.binary_search_by_key(&built_in.0, |(found, _)| found.0).ok().map(|at| self.0[at].1)
    }
}
