//! Types, constants and their like, found by their contents. The table is built on first use.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{DebugOp, ExtSet, Op};

use super::edit::{Edit, EditError};
use super::{Inst, Module, is_section};

const SECTIONS: [Id; 6] = [
    section::CAPABILITIES,
    section::EXTENSIONS,
    section::IMPORTS,
    section::SOURCES,
    section::GLOBALS,
    section::LOCATIONS,
];

#[inline]
fn hash(inst: Inst<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write_u64(u64::from(inst.op.0) << 32 | u64::from(inst.ty.0));
    inst.args.iter().for_each(|arg| hasher.write_u32(arg.0));
    inst.literals.iter().for_each(|&word| hasher.write_u32(word));
    hasher.finish()
}

impl Module {
    /// The section that holds such an instruction, if it can be shared.
    fn home_of(&self, inst: Inst<'_>) -> Option<Id> {
        Some(match inst.op {
            Op::Constant
            | Op::ConstantTrue
            | Op::ConstantFalse
            | Op::ConstantNull
            | Op::ConstantComposite
            | Op::ConstantSampler
            | Op::Undef => section::GLOBALS,
            Op::Capability => section::CAPABILITIES,
            Op::Extension => section::EXTENSIONS,
            Op::ExtInstImport => section::IMPORTS,
            Op::String => section::SOURCES,
            Op::Line => section::LOCATIONS,
            Op::ExtInst => {
                let (set, number) = (self.import_set(*inst.args.first()?), DebugOp(*inst.literals.first()?));
                match (set, number) {
                    (ExtSet::ShaderDebugInfo, DebugOp::DebugLine) => section::LOCATIONS,
                    (ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo | ExtSet::DebugInfo, _) => {
                        match number {
                            DebugOp::DebugScope => section::LOCATIONS,
                            DebugOp::DebugExpression => section::GLOBALS,
                            _ => return None,
                        }
                    }
                    _ => return None,
                }
            }
            op if op.is_type() && op.has_result() => section::GLOBALS,
            _ => return None,
        })
    }

    /// A decorated type or constant differs from its plain twin.
    fn is_shareable(&self, id: Id) -> bool {
        let decorated =
            flag::OTHER_DECORATION | flag::RELAXED_PRECISION | flag::NON_UNIFORM | flag::NO_CONTRACTION;
        self.home_of(self.inst(id)) == Some(self.parent(id)) && !self.has(id, decorated)
    }

    /// Of equal instructions the first stays in the table, since it precedes every use of the others.
    fn add_to(&self, table: &mut HashTable<Id>, id: Id) {
        let inst = self.inst(id);
        table
            .entry(hash(inst), |&other| self.inst(other) == inst, |&other| hash(self.inst(other)))
            .or_insert(id);
    }

    #[inline]
    pub(super) fn remember_interned(&mut self, id: Id) {
        if is_section(self.parent(id))
            && self.is_shareable(id)
            && let Some(mut table) = self.interned.take()
        {
            self.add_to(&mut table, id);
            self.interned = Some(table);
        }
    }

    /// Must come before any change to the instruction's contents.
    #[inline]
    pub(super) fn forget_interned(&mut self, id: Id) {
        if is_section(self.parent(id)) && self.interned.is_some() && self.is_shareable(id) {
            let hash = hash(self.inst(id));
            if let Some(Ok(entry)) =
                self.interned.as_mut().map(|table| table.find_entry(hash, |&other| other == id))
            {
                entry.remove();
            }
        }
    }

    /// Finds the undecorated instruction with these contents, or adds it to its section.
    pub fn intern(&mut self, inst: Inst<'_>) -> Edit<Id> {
        if self.interned.is_none() {
            let mut table = HashTable::with_capacity(self.children(section::GLOBALS).count() + 16);
            for id in SECTIONS.into_iter().flat_map(|section| self.children(section)) {
                if self.is_shareable(id) {
                    self.add_to(&mut table, id);
                }
            }
            self.interned = Some(table);
        }
        let table = self.interned.as_ref();
        if let Some(&id) = table.and_then(|table| table.find(hash(inst), |&other| self.inst(other) == inst)) {
            return Ok(id);
        }
        self.check_contents(inst)?;
        let home = self.home_of(inst).ok_or(EditError::NotInternable(inst.op))?;
        // A string must precede the `OpSource` that names it.
        let previous = if inst.op == Op::String { Id::NONE } else { self.last_child(home) };
        Ok(self.create(inst, home, previous))
    }
}
