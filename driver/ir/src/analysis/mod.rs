//! Analyses. The module builds each on first use, and its edits keep it current or drop it.
//!
//! | Analysis | After an edit |
//! |---|---|
//! | def-use; an instruction's block and function; types and constants; decorations and names; effects | kept current |
//! | CFG, dominators, post-dominators, structured constructs, loops | dropped for one function, when its blocks, edges or merges change |
//! | aliasing, evolution, register pressure, value numbers, uniformity | dropped for one function, when it or an existing global changes |
//! | built-ins | dropped when an existing global changes |
//! | call graph, stage inputs, debug information | dropped |
//! | features | dropped when a capability is added or removed |

mod aliasing;
mod built_ins;
mod calls;
mod cfg;
mod debug_info;
mod def_use;
mod dominators;
mod evolution;
mod features;
mod loops;
mod post_dominators;
mod pressure;
mod print;
mod query;
mod stage_inputs;
mod structure;
mod uniformity;
mod value_numbers;

use std::sync::Arc;

use spvforge_abi::{Dominance, Id, Nesting};
use spvforge_grammar::BuiltIn;

use crate::Module;
pub use aliasing::Aliasing;
use built_ins::BuiltIns;
pub use calls::CallGraph;
pub use cfg::Cfg;
pub(crate) use cfg::CfgScratch;
pub use debug_info::DebugInfo;
pub(crate) use def_use::DefUse;
pub use dominators::dominates;
pub use evolution::Evolution;
pub(crate) use features::Features;
pub use loops::Loops;
pub use post_dominators::PostDominators;
pub use pressure::RegisterPressure;
pub use print::{NAMES, print};
pub use stage_inputs::StageInputs;
pub use uniformity::{Among, Uniformity};
pub use value_numbers::ValueNumbers;

#[derive(Clone, Default)]
pub(crate) struct FunctionAnalyses {
    pub changed_at: u64,
    cfg: Option<Arc<Cfg>>,
    dominators: Option<Arc<[Dominance]>>,
    structure: Option<Arc<[Nesting]>>,
    loops: Option<Arc<Loops>>,
    post_dominators: Option<Arc<PostDominators>>,
    aliasing: Stamped<Aliasing>,
    evolution: Stamped<Evolution>,
    register_pressure: Stamped<RegisterPressure>,
    value_numbers: Stamped<ValueNumbers>,
    /// By scope: for when the parameters are divergent, and for when they are uniform.
    uniformity: [[Stamped<Uniformity>; 2]; 3],
}

#[derive(Clone, Default)]
pub(crate) struct ModuleAnalyses {
    calls: Stamped<CallGraph>,
    stage_inputs: Stamped<StageInputs>,
    debug_info: Stamped<DebugInfo>,
    built_ins: Stamped<BuiltIns>,
}

/// A result with the module's clock when it was built. Edits then need only move clocks.
type Stamped<T> = Option<(u64, Arc<T>)>;

impl FunctionAnalyses {
    #[inline]
    pub fn drop_control_flow(&mut self) {
        if self.cfg.is_some() {
            self.drop_all();
        }
    }

    #[cold]
    fn drop_all(&mut self) {
        *self = Self { changed_at: self.changed_at, ..Self::default() };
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
        if let Some(dominators) = &self.analyses(function).dominators {
            return dominators.clone();
        }
        let dominators = dominators::build(&*self.cfg(function)).into();
        self.analyses(function).dominators.insert(dominators).clone()
    }

    /// One entry for each block of the CFG, in linear time.
    pub fn structure(&mut self, function: Id) -> Arc<[Nesting]> {
        if let Some(structure) = &self.analyses(function).structure {
            return structure.clone();
        }
        let cfg = self.cfg(function);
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

    /// For an analysis that any edit to the function, or to a global that it may use, outdates.
    fn of_values<T>(
        &mut self,
        function: Id,
        slot: impl Fn(&mut FunctionAnalyses) -> &mut Stamped<T>,
        build: impl FnOnce(&mut Self, Id) -> T,
    ) -> Arc<T> {
        let outdated_at = self.changed_at(function).max(self.globals_clock);
        self.cached(outdated_at, |module| slot(module.analyses(function)), |module| build(module, function))
    }

    /// Takes `O(edges * log(blocks))`.
    pub fn post_dominators(&mut self, function: Id) -> Arc<PostDominators> {
        let cfg = self.cfg(function);
        self.analyses(function)
            .post_dominators
            .get_or_insert_with(|| PostDominators::build(&cfg).into())
            .clone()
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
        self.of_values(function, |analyses| &mut analyses.aliasing, Aliasing::build)
    }

    /// Takes `O(n * log(n))` in the function's instructions.
    pub fn evolution(&mut self, function: Id) -> Arc<Evolution> {
        self.of_values(function, |analyses| &mut analyses.evolution, Evolution::build)
    }

    /// Takes `O(n * log(n))` in the function's instructions.
    pub fn register_pressure(&mut self, function: Id) -> Arc<RegisterPressure> {
        self.of_values(function, |analyses| &mut analyses.register_pressure, RegisterPressure::build)
    }

    /// Takes `O(n * log(n))` in the function's instructions.
    pub fn value_numbers(&mut self, function: Id) -> Arc<ValueNumbers> {
        self.of_values(function, |analyses| &mut analyses.value_numbers, ValueNumbers::build)
    }

    /// Takes `O(n * log(n))` in the function's instructions.
    pub fn uniformity(&mut self, function: Id) -> Arc<Uniformity> {
        self.uniformity_among(function, Among::Workgroup)
    }

    /// The same for any scope.
    pub fn uniformity_among(&mut self, function: Id, among: Among) -> Arc<Uniformity> {
        // This depends on other functions, whose edits leave the cache alone.
        let is_launched = uniformity::is_only_launched(self, function);
        self.of_values(
            function,
            |analyses| &mut analyses.uniformity[among as usize][usize::from(is_launched)],
            |module, function| Uniformity::build(module, function, is_launched, among),
        )
    }

    /// For each entry point, takes `O(n * log(n))` in the calls and the uses of its inputs.
    pub fn stage_inputs(&mut self) -> Arc<StageInputs> {
        self.cached(self.clock, |module| &mut module.analyses.stage_inputs, StageInputs::build)
    }

    /// Takes `O(n * log(n))` in the debug instructions.
    pub fn debug_info(&mut self) -> Arc<DebugInfo> {
        self.cached(self.clock, |module| &mut module.analyses.debug_info, DebugInfo::build)
    }

    /// The first `Input` variable with that decoration. The first call walks the globals.
    pub fn built_in(&mut self, built_in: BuiltIn) -> Option<Id> {
        self.built_ins().find(built_in)
    }

    fn built_ins(&mut self) -> Arc<BuiltIns> {
        self.cached(
            self.globals_clock,
            |module| &mut module.analyses.built_ins,
            |module| BuiltIns::build(module),
        )
    }
}
