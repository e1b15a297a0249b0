//! Analyses. The module builds each on first use, and its edits keep it current or drop it.
//!
//! | Analysis | After an edit |
//! |---|---|
//! | def-use; an instruction's block and function; types and constants; decorations and names; effects | kept current |
//! | CFG, dominators, structured constructs | dropped for one function, when its blocks, edges or merges change |
//! | features | dropped when a capability is added or removed |

mod cfg;
mod def_use;
mod dominators;
mod features;
mod structure;

use std::sync::Arc;

use spvforge_abi::{Dominance, Id, Nesting};

use crate::Module;
pub use cfg::Cfg;
pub(crate) use def_use::DefUse;
pub use dominators::dominates;
pub(crate) use features::Features;

#[derive(Clone, Default)]
pub(crate) struct FunctionAnalyses {
    pub changed_at: u64,
    cfg: Option<Arc<Cfg>>,
    dominators: Option<Arc<[Dominance]>>,
    structure: Option<Arc<[Nesting]>>,
}

impl FunctionAnalyses {
    #[inline]
    pub fn drop_control_flow(&mut self) {
        if self.cfg.is_some() {
            *self = Self { changed_at: self.changed_at, ..Self::default() };
        }
    }
}

impl Module {
    fn analyses(&mut self, function: Id) -> &mut FunctionAnalyses {
        let slot = self.node(function).slot as usize;
        &mut self.functions[slot]
    }

    /// Takes time in proportion to the function's blocks and edges.
    pub fn cfg(&mut self, function: Id) -> Arc<Cfg> {
        if let Some(cfg) = &self.analyses(function).cfg {
            return cfg.clone();
        }
        let cfg = Arc::new(Cfg::build(self, function));
        self.analyses(function).cfg.insert(cfg).clone()
    }

    /// One entry for each block of the CFG, in `O(edges * log(blocks))`.
    pub fn dominators(&mut self, function: Id) -> Arc<[Dominance]> {
        let cfg = self.cfg(function);
        self.analyses(function).dominators.get_or_insert_with(|| dominators::build(&cfg).into()).clone()
    }

    /// One entry for each block of the CFG, in linear time.
    pub fn structure(&mut self, function: Id) -> Arc<[Nesting]> {
        let cfg = self.cfg(function);
        if let Some(structure) = &self.analyses(function).structure {
            return structure.clone();
        }
        let structure = structure::build(self, &cfg).into();
        self.analyses(function).structure.insert(structure).clone()
    }
}
