//! Bounds the debug records that copying code makes. The budgets for code do not count them, since debug
//! information must not change the code.

use spvforge_plugin_api::grammar::DebugOp;
use spvforge_plugin_api::prelude::*;

const MAX_COPIED_RECORDS: usize = 1 << 18;

#[derive(Default)]
pub struct DebugBudget {
    spent: usize,
}

impl DebugBudget {
    /// False if that many are too many.
    pub fn spend(&mut self, records: usize) -> bool {
        let total = self.spent.saturating_add(records);
        (total <= MAX_COPIED_RECORDS).then(|| self.spent = total).is_some()
    }
}

/// What tells a debugger of variables' values.
pub fn value_records(module: &Module, blocks: &[Id]) -> Vec<Id> {
    let is_record = |inst: &Inst<'_>| {
        inst.has(flag::DEBUG)
            && matches!(DebugOp(inst.literals[0]), DebugOp::DebugValue | DebugOp::DebugDeclare)
    };
    blocks.iter().flat_map(|&block| module.insts(block)).filter(is_record).map(|inst| inst.id).collect()
}
