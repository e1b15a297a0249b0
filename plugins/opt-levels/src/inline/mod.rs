//! Inlining.
//!
//! Calls are expanded from the top down, into the functions that will remain and no others. So the work is in
//! proportion to the result, however deep the calls go.

mod debug_scopes;
mod expand;
mod policy;
pub mod single_return;

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::simplify_cfg;
use crate::support::debug_budget::DebugBudget;
use expand::{Callee, Site};
use policy::Policy;

/// Replaces calls by the bodies of their functions. Exported functions stay, and so do recursive calls.
#[pass]
pub fn inline(
    module: &mut Module,
    /// How much a call may grow, at 5 for each instruction. A function is also inlined if the module shrinks.
    #[option(default = u32::MAX)]
    threshold: u32,
    /// Inline even what is marked `DontInline`.
    force: bool,
    /// How many instructions inlining may add to the module. Past that, calls stay.
    #[option(default = 1_000_000)]
    budget: u32,
    /// Inline only the functions that take or return an image or a sampler, also inside an aggregate or by pointer.
    only_opaque: bool,
    /// How many instructions the copies of one function may have together, if many entry points or exports share it.
    #[option(default = 100_000)]
    max_shared: u32,
) -> Result<()> {
    if module.insts(section::FUNCTIONS).nth(1).is_none() {
        return Ok(());
    }
    let graph = module.call_graph();
    if graph.bottom_up().iter().all(|&function| graph.callees(function).is_empty()) {
        return Ok(());
    }
    let policy = Policy::new(module, &graph, threshold, force, only_opaque, max_shared);
    let mut inliner = Inliner {
        policy,
        budget: Budget::new("inline-budget", budget.into(), "calls stay"),
        debug_budget: DebugBudget::default(),
        callees: FxHashMap::default(),
        queued: IdSet::default(),
        remaining: Vec::new(),
    };
    // The last is taken first: a root that another calls is then finished before it is copied.
    graph
        .bottom_up()
        .iter()
        .rev()
        .filter(|&&function| graph.is_root(function))
        .for_each(|&root| inliner.keep(root));
    while let Some(function) = inliner.remaining.pop() {
        if module.has(function, flag::FROZEN) {
            graph.callees(function).iter().for_each(|&callee| inliner.keep(callee));
        } else if !graph.callees(function).is_empty() {
            inliner.expand_calls(module, function);
        }
    }
    Ok(())
}

struct Inliner {
    policy: Policy,
    budget: Budget,
    debug_budget: DebugBudget,
    /// `None` for one that turns out not to be inlinable.
    callees: FxHashMap<Id, Option<Callee>>,
    queued: IdSet,
    remaining: Vec<Id>,
}

impl Inliner {
    fn keep(&mut self, function: Id) {
        if self.queued.insert(function) {
            self.remaining.push(function);
        }
    }

    fn expand_calls(&mut self, module: &mut Module, function: Id) {
        // The last call of a block goes first, so that each split moves only what the one before left.
        let mut sites = expand::call_sites(module, function);
        let mut has_split = false;
        while let Some(site) = sites.pop() {
            let target = module.inst(site.call).function();
            let cost = self.policy.cost(target).map(|cost| if site.is_paid_for { 0 } else { cost });
            if cost > Some(self.budget.left()) {
                self.budget.warn(module, site.call);
            }
            let callee = cost.filter(|&cost| cost <= self.budget.left()).and_then(|_| {
                self.callees.entry(target).or_insert_with(|| Callee::prepare(module, target)).as_mut()
            });
            match callee.filter(|callee| callee.fits(module, &site)) {
                Some(callee) => {
                    self.budget.spend(cost.unwrap_or(0));
                    callee.pay_for_records(module, &mut self.debug_budget);
                    has_split |= callee.has_control_flow();
                    sites.extend(
                        callee
                            .expand(module, function, &site)
                            .into_iter()
                            .map(|site| Site { is_paid_for: true, ..site }),
                    );
                }
                None => self.keep(target),
            }
        }
        self.callees.remove(&function);
        if has_split && module.is_shader() {
            // Dead ends that came along may not stay so in a continue construct.
            simplify_cfg::remove_unreachable(module, function, &module.cfg(function));
        }
        if has_split {
            module.localise_sampled_images(function);
        }
    }
}
