//! New types and constants are made at the end, also when an older global comes to use them.

use rustc_hash::FxHashMap;
use spvforge_abi::{Id, Position, flag, place, section};
use spvforge_grammar::{Op, Operand, Operands};

use crate::module::{Edit, Module};

impl Module {
    /// Moves each global that is used before its definition to just before that use. They must have been in order
    /// when the module had this [`clock`](Self::clock) and this [`id_bound`](Self::id_bound).
    pub fn put_definitions_first(&mut self, clock: u64, id_bound: u32) -> Edit<()> {
        // One that was added at the end follows all that it can name.
        let is_amid = |id: Id| {
            self.parent(id) == section::GLOBALS && self.next(id).some().is_some_and(|next| next < id)
        };
        if self.globals_clock <= clock && !(id_bound..self.id_bound()).map(Id).any(is_amid) {
            return Ok(());
        }
        let globals: Vec<Id> = self.children(section::GLOBALS).collect();
        let forward = globals.iter().filter(|&&id| self.op(id) == Op::TypeForwardPointer);
        let forward: FxHashMap<Id, Id> =
            forward.filter_map(|&id| Some((self.inst(id).get(Operand::PointerType)?, id))).collect();
        let (mut is_seen, mut pending) = (vec![false; self.id_bound() as usize], Vec::new());
        for user in globals {
            // Nearly all are in order.
            if self
                .args(user)
                .iter()
                .chain([&self.ty(user)])
                .all(|&used| used.is_none() || is_seen[used.index()])
            {
                is_seen[user.index()] = true;
                continue;
            }
            pending.push((user, false));
            while let Some((id, is_expanded)) = pending.pop() {
                if is_expanded {
                    self.move_to(id, Position { place: place::BEFORE, anchor: user })?;
                } else if !std::mem::replace(&mut is_seen[id.index()], true) {
                    pending.extend((id != user).then_some((id, true)));
                    let awaited = self.awaited(id, &forward).filter(|used| !is_seen[used.index()]);
                    pending.extend(awaited.rev().map(|used| (used, false)));
                }
            }
        }
        Ok(())
    }

    /// What must precede a global. `forward` has the `OpTypeForwardPointer` of each pointer type with one.
    fn awaited(&self, user: Id, forward: &FxHashMap<Id, Id>) -> impl DoubleEndedIterator<Item = Id> {
        let inst = self.inst(user);
        let looks_ahead = matches!(inst.op, Op::TypeForwardPointer | Op::ExtInstWithForwardRefsKHR);
        let args = if looks_ahead || self.has(user, flag::OPAQUE) { &[] } else { inst.args };
        let declaration = move |&id: &Id| *forward.get(&id).filter(|_| inst.op.is_type()).unwrap_or(&id);
        // Debug information may look ahead to more of its kind.
        let is_movable =
            |&id: &Id| self.parent(id) == section::GLOBALS && !self.has(id, flag::DEBUG | flag::OPAQUE);
        args.iter().map(declaration).chain([inst.ty]).filter(is_movable)
    }
}
