//! What types and constants declare, for any representation of a module.

use crate::{Op, Operands, StorageClass};

/// Questions about the types of a module.
pub trait Types {
    /// What names an instruction.
    type Id: Copy;

    /// An instruction's opcode, ids and literal words.
    fn parts_of(&self, id: Self::Id) -> (Op, &[Self::Id], &[u32]);

    /// The value of an integer constant, unless it is too large for an array's length.
    fn integer(&self, constant: Self::Id) -> Option<u64>;

    /// What a pointer of the type points to. `None` for an untyped pointer.
    #[inline]
    fn pointee(&self, pointer_type: Self::Id) -> Option<Self::Id> {
        let ty = self.parts_of(pointer_type);
        (ty.0 == Op::TypePointer).then(|| ty.pointee_type())
    }

    /// Where a pointer of the type, typed or not, points.
    #[inline]
    fn storage_class(&self, pointer_type: Self::Id) -> Option<StorageClass> {
        let ty = self.parts_of(pointer_type);
        ty.0.is_pointer().then(|| ty.storage_class())
    }

    /// How many lanes, columns, elements or members it has. `None` if it is no composite, or if a specialization
    /// constant decides.
    #[inline]
    fn part_count(&self, composite: Self::Id) -> Option<u64> {
        let ty = self.parts_of(composite);
        match ty.0 {
            Op::TypeVector => Some(ty.component_count().into()),
            Op::TypeMatrix => Some(ty.column_count().into()),
            Op::TypeStruct => Some(ty.member_types().len() as u64),
            Op::TypeArray => self.integer(ty.length()),
            _ => None,
        }
    }

    /// A struct's member types, or the one type that another composite repeats.
    #[inline]
    fn part_types(&self, composite: Self::Id) -> &[Self::Id] {
        match self.parts_of(composite) {
            (Op::TypeStruct, members, _) => members,
            (Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray, [part, ..], _) => {
                std::slice::from_ref(part)
            }
            _ => &[],
        }
    }

    /// What an array, or an array of arrays, holds; for any other type, itself.
    #[inline]
    fn without_arrays(&self, ty: Self::Id) -> Self::Id {
        let element =
            |&ty: &Self::Id| self.parts_of(ty).0.is_array().then(|| self.parts_of(ty).element_type());
        // SPIR-V allows no deeper nest, and a pass may have made a cycle.
        std::iter::successors(Some(ty), element).take(256).last().unwrap_or(ty)
    }

    /// The type of a composite's part. Only a struct needs the index.
    #[inline]
    fn part_type(&self, composite: Self::Id, index: u64) -> Option<Self::Id> {
        let at = if self.parts_of(composite).0 == Op::TypeStruct { usize::try_from(index).ok()? } else { 0 };
        self.part_types(composite).get(at).copied()
    }
}
