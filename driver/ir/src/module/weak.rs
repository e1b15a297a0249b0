//! Keeps entry points and debug information valid when something that they mention is removed.

use spvforge_abi::{Id, Use, section};
use spvforge_grammar::{DebugOp, Op, Operands};

use super::{Inst, Module};

impl Module {
    #[cold]
    pub(super) fn repair_weak_users(&mut self, mut orphaned: Vec<Id>) {
        while let Some(removed) = orphaned.pop() {
            let uses: Vec<Use> = self.uses(removed, true).collect();
            for Use { user, index } in uses {
                if !self.is_live(user) {
                    continue;
                }
                if self.op(user) == Op::EntryPoint {
                    self.drop_from_interface(user, index, removed);
                } else if self.parent(user) == section::GLOBALS {
                    self.replace_with_debug_none(user, removed);
                } else {
                    self.edited(user);
                    self.unlink(user);
                    self.destroy(user, &mut orphaned);
                }
            }
        }
    }

    /// An entry point without its function is left for the verifier to report.
    fn drop_from_interface(&mut self, entry_point: Id, index: u32, variable: Id) {
        let slot = self.node(entry_point).args_start + index;
        while index > 0 && self.args(entry_point).get(index as usize) == Some(&variable) {
            // The order of an interface means nothing, so the last one fills the gap.
            let last_slot = self.node(entry_point).arg_range().end - 1;
            let last = self.args[last_slot];
            self.write_arg(entry_point, slot, last);
            self.def_use().unlink(last_slot as u32, last, true);
            self.node_mut(entry_point).arg_count -= 1;
        }
    }

    fn replace_with_debug_none(&mut self, user: Id, removed: Id) {
        let set = self.inst(user).set();
        if set == removed {
            return;
        }
        if !self.is_live(self.debug_none) || self.inst(self.debug_none).set() != set {
            // Right after the void type it precedes all debug information.
            let (ty, literals) = (self.ty(user), [DebugOp::DebugInfoNone.0]);
            if !self.is_live(ty) || self.parent(ty) != section::GLOBALS {
                return;
            }
            self.debug_none = self.create(
                Inst { op: Op::ExtInst, ty, args: &[set], literals: &literals },
                section::GLOBALS,
                ty,
            );
        }
        for slot in self.node(user).arg_range() {
            if self.args[slot] == removed {
                self.write_arg(user, slot as u32, self.debug_none);
            }
        }
    }
}
