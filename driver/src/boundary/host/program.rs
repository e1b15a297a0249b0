//! `program/1`.

use spvforge_abi::{ModuleRef, ProgramTable};
use spvforge_ir::Module;

use super::{Surroundings, Workpiece, serve};

/// Copies of the stages that are being linked.
#[derive(Default)]
pub(crate) struct Linked<'a> {
    /// Each with its clock when it was copied.
    stages: Vec<(Workpiece<'a>, u64)>,
    /// Of the module that has them now.
    pub position: usize,
}

impl<'a> Linked<'a> {
    /// The stages are first given in their order.
    pub fn update(&mut self, position: usize, module: &Module, surroundings: Surroundings<'a>) {
        let copy = (Workpiece::new(module.clone(), surroundings), module.clock());
        self.stages.splice(position..self.stages.len().min(position + 1), [copy]);
    }

    pub(super) fn is_untouched(&self) -> bool {
        self.stages.iter().all(|(stage, clock)| stage.module.clock() == *clock && stage.fault.is_none())
    }
}

table! {
    TABLE: ProgramTable;
    fn stage_count(work) -> u32, or 0 => Ok(work.linked.stages.len() as u32);
    fn position(work) -> u32, or 0 => Ok(work.linked.position as u32);
    fn stage(work, index: u32) -> ModuleRef, or ModuleRef(std::ptr::null_mut()) => {
        // No reference to the list is made, which would outdate the stages that were lent before.
        let stages = &mut work.linked.stages;
        let is_there = (index as usize) < stages.len();
        Ok(ModuleRef(if is_there { (&raw mut (*stages.as_mut_ptr().add(index as usize)).0).cast() } else { std::ptr::null_mut() }))
    };
}
