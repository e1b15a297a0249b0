//! Non-semantic and debug instructions that validators accept where no pass could keep them right: in a function
//! but in no block, naming a block, or outside the functions while naming a value inside one. They mean nothing, and
//! are dropped.

use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{ExtSet, Op, Operands};

use super::Reader;
use crate::Module;
use crate::module::is_section;

/// Whether the instructions of the set may be dropped.
pub(super) fn only_annotates(set: ExtSet) -> bool {
    set.is_non_semantic() || matches!(set, ExtSet::DebugInfo | ExtSet::OpenClDebugInfo)
}

fn is_annotation(module: &Module, id: Id) -> bool {
    matches!(module.op(id), Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
        && only_annotates(module.import_set(module.inst(id).set()))
}

impl Reader<'_> {
    pub(super) fn drop_stray_annotations(&mut self) {
        let (module, mut strays) = (&mut self.module, std::mem::take(&mut self.strays));
        if !module.import_sets.iter().any(|set| only_annotates(set.built_in)) {
            return;
        }
        let is_local = |&arg: &Id| !is_section(module.parent(arg));
        let globals = module.children(section::GLOBALS).chain(module.children(section::TRAILER));
        strays
            .extend(globals.filter(|&id| is_annotation(module, id) && module.args(id).iter().any(is_local)));
        let blocks = module.children(section::FUNCTIONS).flat_map(|function| module.blocks(function));
        let names_block = |id: Id| module.args(id).iter().any(|&arg| module.op(arg) == Op::Label);
        let insts = blocks.flat_map(|block| module.children(block));
        strays.extend(insts.filter(|&id| is_annotation(module, id) && names_block(id)));
        while let Some(stray) = strays.pop() {
            let users: Vec<Id> = module.uses(stray, false).map(|found| found.user).collect();
            // The verifier reports any other user, and removing repairs those that are debug information.
            if !module.has(stray, flag::REMOVED) && module.remove(stray).is_ok() {
                strays.extend(users.into_iter().filter(|&user| is_annotation(module, user)));
            }
        }
        module.forget_edits();
    }
}
