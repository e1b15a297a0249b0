//! Bounds the debug records that copying code makes. The budgets for code do not count them, since debug
//! information must not change the code.

use spvforge_plugin_api::prelude::*;

const MAX_COPIED_RECORDS: u64 = 1 << 18;

pub struct DebugBudget(Budget);

impl Default for DebugBudget {
    fn default() -> Self {
        Self(Budget::new(
            "debug-values",
            MAX_COPIED_RECORDS,
            "copied code loses the debug values of its variables",
        ))
    }
}

impl DebugBudget {
    /// Pays for that many copies of the records. If it cannot, it removes them and returns false.
    pub fn copy_or_drop(&mut self, module: &mut Module, records: &[Id], copies: usize) -> bool {
        let is_covered = self.0.spend(records.len() as u64 * copies as u64);
        if !is_covered {
            self.0.warn(module, records[0]);
            records.iter().for_each(|&record| module.remove(record));
        }
        is_covered
    }
}

/// What tells a debugger of variables' values.
pub fn value_records(module: &Module, blocks: &[Id]) -> Vec<Id> {
    let is_record = |inst: &Inst<'_>| {
        inst.has(flag::DEBUG)
            && matches!(DebugOp(inst.instruction()), DebugOp::DebugValue | DebugOp::DebugDeclare)
    };
    blocks.iter().flat_map(|&block| module.insts(block)).filter(is_record).map(|inst| inst.id).collect()
}
