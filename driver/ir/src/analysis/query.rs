//! Small questions about types, constants and decorations that several analyses ask.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{AddressingModel, Decoration, Op, Operand, Operands, StorageClass, Types};

use crate::Module;

/// The low `width` bits as a signed number.
pub(super) fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

impl Module {
    /// None if there are too few.
    pub(super) fn arg(&self, id: Id, index: usize) -> Id {
        self.args(id).get(index).copied().unwrap_or_default()
    }

    /// None if the instruction lacks it, as one that a pass is still making may.
    pub(super) fn operand(&self, id: Id, name: Operand) -> Id {
        self.inst(id).get(name).unwrap_or_default()
    }

    /// The width of a scalar integer value, up to 64 bits.
    pub(super) fn integer_width(&self, value: Id) -> Option<u32> {
        let ty = self.inst(self.ty(value));
        (ty.op == Op::TypeInt).then(|| ty.width()).filter(|width| (1..=64).contains(width))
    }

    /// A scalar integer constant, read as signed. A specialization constant is none.
    pub(super) fn signed_constant(&self, value: Id) -> Option<i64> {
        Some(sign_extend(self.integer(value)?, self.integer_width(value)?))
    }

    pub(super) fn storage_of(&self, pointer: Id) -> Option<StorageClass> {
        self.storage_class(self.ty(pointer))
    }

    /// The type that a value points to; none for an untyped pointer.
    pub(super) fn pointee_of(&self, pointer: Id) -> Id {
        self.pointee(self.ty(pointer)).unwrap_or_default()
    }

    /// The type that an index reaches, also in a cooperative matrix or vector. Only a struct needs the index.
    pub(super) fn indexed_type(&self, composite: Id, index: Option<i64>) -> Id {
        let part = self.part_type(composite, index.map_or(u64::MAX, i64::cast_unsigned));
        part.unwrap_or_else(|| self.operand(composite, Operand::ComponentType))
    }

    /// How many parts a composite type has, if that is known now.
    pub(super) fn length(&self, composite: Id) -> Option<i64> {
        self.part_count(composite).and_then(|count| count.try_into().ok())
    }

    /// Computes something of a type from the same of its parts, which `combine` finds in the map.
    pub(super) fn fold_type<T: Copy + Default>(
        &self,
        ty: Id,
        known: &mut FxHashMap<Id, T>,
        mut combine: impl FnMut(Id, &FxHashMap<Id, T>) -> T,
    ) -> T {
        if let Some(&result) = known.get(&ty) {
            return result;
        }
        let mut pending = vec![(ty, false)];
        while let Some((ty, are_parts_done)) = pending.pop() {
            if are_parts_done {
                let result = combine(ty, known);
                known.insert(ty, result);
            } else if let Entry::Vacant(entry) = known.entry(ty) {
                entry.insert(T::default());
                pending.push((ty, true));
                pending.extend(self.part_types(ty).iter().map(|&part| (part, false)));
            }
        }
        known[&ty]
    }

    /// The width of an address, if every pointer is one.
    pub(super) fn address_width(&self) -> Option<u32> {
        let model = self.children(section::MEMORY_MODEL).find(|&id| self.op(id) == Op::MemoryModel)?;
        match self.inst(model).addressing_model() {
            AddressingModel::Physical32 => Some(32),
            AddressingModel::Physical64 => Some(64),
            _ => None,
        }
    }

    /// Whether the result is a function of the operands alone.
    pub(super) fn is_pure(&self, id: Id) -> bool {
        !self.has(id, flag::READS | flag::WRITES | flag::CONVERGENT | flag::DEBUG) && self.op(id) != Op::Undef
    }

    /// Each decoration of `id` itself, with its operands. Those that have a flag may be left out.
    pub(super) fn decorations(&self, id: Id) -> impl Iterator<Item = (Decoration, &[u32])> {
        self.notes_of_kind(id, Op::Decorate)
            .filter_map(|words| Some((Decoration(*words.first()?), &words[1..])))
    }

    /// Each decoration of a member, with the member first.
    pub(super) fn member_decorations(&self, id: Id) -> impl Iterator<Item = (u32, Decoration, &[u32])> {
        self.notes_of_kind(id, Op::MemberDecorate)
            .filter_map(|words| Some((*words.first()?, Decoration(*words.get(1)?), &words[2..])))
    }

    fn notes_of_kind(&self, id: Id, op: Op) -> impl Iterator<Item = &[u32]> {
        let target = if self.has(id, flag::OTHER_DECORATION) { id } else { Id::NONE };
        self.notes_newest_first(target)
            .filter(move |&note| self.op(note) == op)
            .map(|note| self.literals(note))
    }

    /// The words that follow the decoration, if the target has it.
    pub fn decoration(&self, id: Id, wanted: Decoration) -> Option<&[u32]> {
        self.decorations(id).find(|&(decoration, _)| decoration == wanted).map(|(_, operands)| operands)
    }

    pub(super) fn is_decorated(&self, id: Id, decoration: Decoration) -> bool {
        self.uses_decoration(decoration) && self.decoration(id, decoration).is_some()
    }
}
