//! An image or a sampler must be loaded, and combined, in the block that consumes it.

use spvforge_abi::{Id, Position, Use, flag, place, section};
use spvforge_grammar::{Op, Operands, StorageClass, Types};

use crate::module::{Edit, Module};

impl Module {
    /// Each other block that uses such a value gets a copy.
    pub(super) fn localise_handles(&mut self) -> Edit<()> {
        if !self.children(section::GLOBALS).any(|id| self.op(id).is_handle()) {
            return Ok(());
        }
        for function in self.children(section::FUNCTIONS).collect::<Vec<_>>() {
            if self.has(function, flag::FROZEN) {
                continue;
            }
            let combined: Vec<Id> =
                self.body(function).filter(|&id| self.op(id) == Op::SampledImage).collect();
            combined.into_iter().try_for_each(|image| self.pass_on_through_copy(image))?;
            if self.blocks(function).nth(1).is_none() {
                continue;
            }
            let cfg = self.cfg(function);
            let insts = cfg.blocks.iter().flat_map(|block| self.children(block.label));
            let handles: Vec<Id> = insts.filter(|&id| self.is_repeatable_handle(id)).collect();
            // Users first: their copies are new users of their operands, whose own copies then go before them.
            handles.into_iter().rev().try_for_each(|handle| self.localise(handle, |_, _| true))?;
        }
        Ok(())
    }

    /// Only an instruction on images, or a copy, may take the result of an `OpSampledImage`.
    fn pass_on_through_copy(&mut self, image: Id) -> Edit<()> {
        let mut uses: Vec<Use> = self.uses(image, false).collect();
        let passes_on = |found: &Use| {
            matches!(self.op(found.user), Op::FunctionCall | Op::ReturnValue | Op::Phi | Op::Select)
        };
        uses.retain(passes_on);
        if uses.is_empty() {
            return Ok(());
        }
        let copy = self.insert_copy(image, Position { place: place::AFTER, anchor: image })?;
        for note in self.notes_newest_first(image).collect::<Vec<_>>() {
            let note = self.copy_node(note);
            self.attach_note(note, copy);
        }
        uses.into_iter().try_for_each(|found| self.set_arg(found.user, found.index, copy))
    }

    fn is_repeatable_handle(&self, id: Id) -> bool {
        let is_repeatable = match self.op(id) {
            Op::SampledImage | Op::Image | Op::CopyObject => true,
            Op::Load => Types::storage_class(self, self.ty(self.inst(id).pointer()))
                .is_some_and(StorageClass::holds_handles),
            _ => false,
        };
        is_repeatable && self.op(self.ty(id)).is_handle()
    }

    /// Gives each other block a copy for the uses that `needs_copy` chooses.
    pub(super) fn localise(&mut self, handle: Id, needs_copy: impl Fn(&Self, &Use) -> bool) -> Edit<()> {
        let mut uses: Vec<Use> = self.uses(handle, false).collect();
        uses.retain(|found| {
            self.parent(found.user) != self.parent(handle)
                && self.op(found.user) != Op::Phi
                && needs_copy(self, found)
        });
        if uses.is_empty() {
            return Ok(());
        }
        let mut uses: Vec<(Id, Use)> =
            uses.into_iter().map(|found| (self.parent(found.user), found)).collect();
        uses.sort_by_key(|&(block, _)| block);
        for in_block in uses.chunk_by(|a, b| a.0 == b.0) {
            let is_code = |&id: &Id| self.op(id) != Op::Phi && !self.has(id, flag::DEBUG);
            let anchor = self.children(in_block[0].0).find(is_code).unwrap_or_default();
            let mut copies = Vec::new();
            self.duplicate(&[handle], &[], Position { place: place::BEFORE, anchor }, &mut copies)?;
            in_block.iter().try_for_each(|(_, found)| self.set_arg(found.user, found.index, copies[0].to))?;
        }
        if self.use_count(handle) == 0 { self.remove(handle) } else { Ok(()) }
    }
}
