//! Analyses. The module builds each on first use, and its edits keep it current or drop it.
//!
//! | Analysis | After an edit |
//! |---|---|
//! | def-use; an instruction's block and function; types and constants; decorations and names; effects | kept current |
//! | CFG, dominators, structured constructs | dropped for one function, when its blocks, edges or merges change |
//! | features | dropped when a capability is added or removed |

mod aliasing;
mod calls;
mod cfg;
mod def_use;
mod dominators;
mod features;
mod loops;
mod query;
mod structure;

use std::sync::Arc;

use spvforge_abi::{Dominance, Id, Nesting};

use crate::Module;
pub use aliasing::Aliasing;
pub use calls::CallGraph;
pub use cfg::Cfg;
pub(crate) use def_use::DefUse;
pub use dominators::dominates;
pub(crate) use features::Features;
pub use loops::Loops;

#[derive(Clone, Default)]
pub(crate) struct FunctionAnalyses {
    pub changed_at: u64,
    cfg: Option<Arc<Cfg>>,
    dominators: Option<Arc<[Dominance]>>,
    structure: Option<Arc<[Nesting]>>,
    loops: Option<Arc<Loops>>,
    aliasing: Stamped<Aliasing>,
}

#[derive(Clone, Default)]
pub(crate) struct ModuleAnalyses {
    calls: Stamped<CallGraph>,
}

/// A result with the module's clock when it was built. Edits then need only move clocks.
type Stamped<T> = Option<(u64, Arc<T>)>;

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

    /// The result in `slot`, built anew if it is older than `outdated_at`.
    fn cached<T>(
        &mut self,
        outdated_at: u64,
        slot: impl Fn(&mut Self) -> &mut Stamped<T>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> Arc<T> {
        if let Some((_, result)) = slot(self).as_ref().filter(|&&(built_at, _)| built_at >= outdated_at) {
            return result.clone();
        }
        let (result, now) = (Arc::new(build(self)), self.clock);
        *slot(self) = Some((now, result.clone()));
        result
    }

    /// The clock at the last edit to the function, or to a global that it may use.
    fn values_changed_at(&self, function: Id) -> u64 {
        self.changed_at(function).max(self.globals_clock)
    }

    /// The natural loops, in `O(edges * log(blocks))`.
    pub fn loops(&mut self, function: Id) -> Arc<Loops> {
        if let Some(loops) = &self.analyses(function).loops {
            return loops.clone();
        }
        let (cfg, dominators) = (self.cfg(function), self.dominators(function));
        let loops = Arc::new(Loops::build(self, &cfg, &dominators));
        self.analyses(function).loops.insert(loops).clone()
    }

    /// Takes `O(n * log(n))` in the functions and calls, whatever the size of their bodies.
    pub fn call_graph(&mut self) -> Arc<CallGraph> {
        self.cached(self.clock, |module| &mut module.analyses.calls, CallGraph::build)
    }

    /// Takes `O(n * log(n))` in the function's instructions.
    pub fn aliasing(&mut self, function: Id) -> Arc<Aliasing> {
        self.cached(
            self.values_changed_at(function),
            |module| &mut module.analyses(function).aliasing,
            |module| Aliasing::build(module, function),
        )
    }
}
