//! Which functions an edit outside them concerns, so that a pass which skips unchanged ones looks at them again.

use rustc_hash::FxHashSet;
use spvforge_abi::{Id, section};

use super::Module;

impl Module {
    /// Records an edit to an instruction outside the functions, or to a whole section.
    pub(super) fn edited_global(&mut self, id: Id) {
        self.globals_clock = self.clock;
        let concerned = match self.parent(id).some().unwrap_or(id) {
            section::GLOBALS => id,
            section::CAPABILITIES | section::MEMORY_MODEL | section::EXECUTION_MODES => section::FUNCTIONS,
            _ => return,
        };
        self.edited_globals.push((concerned, self.clock));
    }

    /// Makes what the reader has edited count as the input. Use lists are built again from all that it adds.
    pub(crate) fn forget_edits(&mut self) {
        (self.clock, self.globals_clock, self.control_flow_clock, self.def_use) = (0, 0, 0, None);
        self.edited_globals.clear();
        self.functions.iter_mut().for_each(|function| function.changed_at = 0);
    }

    /// The clock at the last edit to the function or to anything that its meaning depends on: a global that it
    /// uses, also through others, a capability, a mode or the version.
    pub fn meaning_changed_at(&mut self, function: Id) -> u64 {
        if !self.edited_globals.is_empty() {
            self.mark_users_of_edited_globals();
        }
        self.changed_at(function)
    }

    /// The latest edit goes first, so each global is passed once.
    fn mark_users_of_edited_globals(&mut self) {
        let mut seen = FxHashSet::default();
        while let Some((id, clock)) = self.edited_globals.pop() {
            if !self.is_live(id) || !seen.insert(id) {
                continue;
            }
            // Nothing records which values have a type.
            if id == section::FUNCTIONS || self.op(id).is_type() {
                self.functions.iter_mut().for_each(|each| each.changed_at = each.changed_at.max(clock));
                return self.edited_globals.clear();
            }
            for found in self.uses(id, false).collect::<Vec<_>>() {
                match self.function_of(found.user) {
                    Some(function) => {
                        let slot = self.node(function).slot as usize;
                        self.functions[slot].changed_at = self.functions[slot].changed_at.max(clock);
                    }
                    None if self.parent(found.user) == section::EXECUTION_MODES => {
                        self.edited_globals.push((section::FUNCTIONS, clock))
                    }
                    None => self.edited_globals.push((found.user, clock)),
                }
            }
        }
    }
}
