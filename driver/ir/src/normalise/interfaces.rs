//! An entry point lists the inputs and outputs that it uses, and from SPIR-V 1.4 on every global variable.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{Op, Operands, StorageClass};

use crate::module::{Edit, Inst, Module};

const VERSION_1_4: u32 = 0x0001_0400;

impl Module {
    /// Only adds: what an entry point lists and does not use may matter to the next stage.
    pub(super) fn complete_interfaces(&mut self) -> Edit<()> {
        let listable: FxHashSet<Id> =
            self.children(section::GLOBALS).filter(|&id| self.is_listable(id)).collect();
        let mut references = FxHashMap::default();
        for entry in self.children(section::ENTRY_POINTS).collect::<Vec<_>>() {
            if self.op(entry) != Op::EntryPoint {
                continue;
            }
            let mut args = self.args(entry).to_vec();
            let mut seen: FxHashSet<Id> = args.iter().copied().collect();
            if listable.iter().all(|variable| seen.contains(variable)) {
                continue;
            }
            let mut pending = vec![self.inst(entry).entry_point()];
            while let Some(global) = pending.pop() {
                for &next in &*references.entry(global).or_insert_with(|| self.referred_to(global)) {
                    if seen.insert(next) {
                        pending.push(next);
                        args.extend(listable.get(&next));
                    }
                }
            }
            let literals = self.literals(entry).to_vec();
            self.update(entry, Inst { op: Op::EntryPoint, ty: Id::NONE, args: &args, literals: &literals })?;
        }
        Ok(())
    }

    fn is_listable(&self, id: Id) -> bool {
        self.op(id).is_variable()
            && (self.version() >= VERSION_1_4
                || matches!(self.inst(id).storage_class(), StorageClass::Input | StorageClass::Output))
    }

    /// The functions, variables and constants that one of those names, short of what can lead to no variable.
    fn referred_to(&self, global: Id) -> Vec<Id> {
        let users = self.body(global).chain([global]).filter(|&id| !self.has(id, flag::WEAK | flag::OPAQUE));
        let mut seen = FxHashSet::default();
        let may_lead_on = |&id: &Id| {
            let may = match self.op(id) {
                Op::Variable | Op::UntypedVariableKHR => self.parent(id) == section::GLOBALS,
                op => matches!(op, Op::Function | Op::SpecConstantOp | Op::SpecConstantComposite),
            };
            may && seen.insert(id)
        };
        users.flat_map(|id| self.args(id)).copied().filter(may_lead_on).collect()
    }
}
