//! Translators whose expressions have scopes, such as naga, cannot use a pointer outside the construct that makes it.

use spvforge_abi::{Id, NO_BLOCK, Use, flag, section};
use spvforge_grammar::Capability;

use crate::module::{Edit, Module};

impl Module {
    /// Each block that uses an access chain from such a place gets a copy.
    pub(super) fn localise_chains(&mut self) -> Edit<()> {
        if !self.has_capability(Capability::Shader) {
            return Ok(());
        }
        for function in self.children(section::FUNCTIONS).collect::<Vec<_>>() {
            if self.has(function, flag::FROZEN) || self.blocks(function).nth(1).is_none() {
                continue;
            }
            let (cfg, nesting) = (self.cfg(function), self.structure(function));
            // Users first, as for handles.
            for (number, block) in cfg.blocks.iter().enumerate().rev().filter(|(_, block)| block.reachable) {
                let is_loop = block.continue_target != NO_BLOCK;
                let Some(scope) =
                    cfg.blocks.get(if is_loop { number } else { nesting[number].construct as usize })
                else {
                    continue;
                };
                let is_in_body =
                    scope.continue_target != NO_BLOCK && !is_loop && !nesting[number].in_continue;
                let end = if is_in_body { scope.continue_target } else { scope.merge };
                let is_outside =
                    |module: &Self, found: &Use| module.node(module.parent(found.user)).slot >= end;
                let chains: Vec<Id> =
                    self.children(block.label).filter(|&id| self.op(id).is_inner_chain()).collect();
                chains.into_iter().rev().try_for_each(|chain| self.localise(chain, is_outside))?;
            }
        }
        Ok(())
    }
}
