//! Types with 32-bit scalars in place of narrow ones.

use spvforge_plugin_api::prelude::*;

use super::types::{holds, part_types};
use super::walk;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Each narrow scalar is its bits in an unsigned integer, so a matrix is an array.
    Bits,
    /// Halves are floats, and integers are unsigned.
    Number,
    /// As a stage's neighbours see it: integers keep their signedness, and aggregates their decorations.
    Interface,
}

pub struct TypeMap {
    form: Form,
    /// The [`holds`] bits of the scalars to replace.
    narrow: u8,
    /// Whether a pointer into this storage class follows what it points to.
    follows: fn(StorageClass) -> bool,
    mapped: IdMap<Id>,
}

impl TypeMap {
    pub fn new(form: Form, narrow: u8, follows: fn(StorageClass) -> bool) -> Self {
        Self { form, narrow, follows, mapped: IdMap::default() }
    }

    /// The type itself if nothing in it is narrow.
    pub fn map(&mut self, module: &mut Module, ty: Id) -> Id {
        if let Some(&mapped) = self.mapped.get(ty) {
            return mapped;
        }
        let unmapped_parts = |ty| {
            self.parts(&module.inst(ty)).iter().copied().filter(|&part| !self.mapped.contains(part)).collect()
        };
        for part in walk::parts_first(ty, unmapped_parts) {
            let mapped = self.make(module, part);
            self.mapped.insert(part, mapped);
        }
        self.map(module, ty)
    }

    fn parts<'m>(&self, ty: &Inst<'m>) -> &'m [Id] {
        match ty.op {
            Op::TypeFunction => ty.args,
            Op::TypePointer if (self.follows)(ty.storage_class()) => ty.args,
            _ => part_types(ty),
        }
    }

    fn make(&self, module: &mut Module, ty: Id) -> Id {
        if let Some(scalar) = module.numeric(ty).filter(|numeric| numeric.lanes == 1) {
            return match (scalar.kind, self.form) {
                _ if holds::of_scalar(scalar.kind, scalar.width) & self.narrow == 0 => ty,
                (Kind::Float, Form::Number | Form::Interface) => module.float_type(32),
                _ => module.int_type(32, scalar.is_signed && self.form == Form::Interface),
            };
        }
        let old = module.inst(ty).to_owned();
        let mut args = old.args.clone();
        for part in &mut args[..self.parts(&module.inst(ty)).len()] {
            *part = self.mapped.get(*part).copied().unwrap_or(*part);
        }
        match old.op {
            _ if args == old.args => ty,
            Op::TypeMatrix if self.form == Form::Bits => {
                let columns = module.uint(old.column_count());
                module.intern(Op::TypeArray, Id::NONE, &[&args[..], &[columns]].concat(), &[])
            }
            Op::TypeStruct => self.make_struct(module, ty, &args),
            _ => module.intern(old.op, Id::NONE, &args, &old.literals),
        }
    }

    fn make_struct(&self, module: &mut Module, old: Id, members: &[Id]) -> Id {
        let new = module.add_global(Op::TypeStruct, Id::NONE, members, &[]);
        for note in module.notes(old) {
            let note = module.inst(note).to_owned();
            if self.form == Form::Interface || note.op.is_name() {
                module.add_note(new, note.op, &note.args, &note.literals);
            }
        }
        new
    }
}
