//! The phis where a loop is left, which need a pair for each copy of each exit.

use spvforge_plugin_api::prelude::*;

pub struct ExitPhis(Vec<ExitPhi>);

struct ExitPhi {
    phi: Id,
    /// Its pairs for edges out of the loop.
    original: Args,
    /// Its other pairs, then those of each copy.
    rebuilt: Vec<Id>,
}

impl ExitPhis {
    /// A branch to `header` is no exit, whether or not it is among `blocks`.
    pub fn of(module: &Module, header: Id, blocks: &[Id]) -> Self {
        let mut inside = blocks.to_vec();
        inside.sort_unstable();
        let is_inside = |block: Id| inside.binary_search(&block).is_ok();
        let mut targets: Vec<Id> =
            blocks.iter().flat_map(|&block| module.terminator(block).targets()).copied().collect();
        targets.retain(|&target| target != header && !is_inside(target));
        targets.sort_unstable();
        targets.dedup();
        let describe = |phi: Id| {
            let pairs = |wanted: bool| {
                module
                    .inst(phi)
                    .incoming()
                    .filter(move |&(_, from)| is_inside(from) == wanted)
                    .flat_map(|(value, from)| [value, from])
            };
            ExitPhi { phi, original: pairs(true).collect(), rebuilt: pairs(false).collect() }
        };
        Self(targets.into_iter().flat_map(|target| module.phis(target)).map(describe).collect())
    }

    /// The most operand words that a phi would have with this many copies.
    pub fn widest(&self, copies: usize) -> usize {
        self.0.iter().map(|exit| exit.rebuilt.len() + copies * exit.original.len()).max().unwrap_or(0)
    }

    pub fn add_copy(&mut self, copy_of: impl Fn(Id) -> Id) {
        self.0.iter_mut().for_each(|exit| exit.rebuilt.extend(exit.original.iter().map(|&id| copy_of(id))));
    }

    /// The phis keep only the exits of the copies that were added.
    pub fn finish(self, module: &mut Module) {
        self.0.iter().for_each(|exit| module.set_args(exit.phi, &exit.rebuilt));
    }
}
