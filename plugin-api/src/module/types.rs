//! Questions about types, and finding or making them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spvforge_grammar::{Capability, Op, Operand, Operands, StorageClass, Types};

use crate::{Id, Inst, Kind, Module, Scalar};

/// Extensions allow vectors of any length, which passes treat as they do arrays.
const MAX_LANES: u32 = 16;

/// A scalar that [`Scalar`] can hold, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeric {
    /// Of each lane.
    pub kind: Kind,
    /// Of each lane, in bits.
    pub width: u32,
    /// True only for a signed integer type.
    pub is_signed: bool,
    /// 1 for a scalar.
    pub lanes: u32,
    /// The type of one lane.
    pub scalar: Id,
}

impl Numeric {
    /// A lane of this type with these bits.
    #[inline]
    pub fn lane(&self, bits: u64) -> Scalar {
        Scalar::new(self.kind, self.width, bits)
    }

    /// Whether they differ at most in signedness.
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, self.width, self.lanes) == (other.kind, other.width, other.lanes)
    }
}

impl Types for Module {
    type Id = Id;

    #[inline(always)]
    fn parts_of(&self, id: Id) -> (Op, &[Id], &[u32]) {
        self.inst(id).parts()
    }

    #[inline]
    fn integer(&self, constant: Id) -> Option<u64> {
        self.index(constant).map(u64::from)
    }
}

impl Module {
    /// `None` also for floats with another encoding than IEEE's, for odd widths, and for a vector of one lane or of more
    /// than 16.
    #[inline]
    pub fn numeric(&self, ty: Id) -> Option<Numeric> {
        let mut inst = self.inst(ty);
        let mut lanes = 1;
        if inst.op == Op::TypeVector && (2..=MAX_LANES).contains(&inst.component_count()) {
            lanes = inst.component_count();
            inst = self.inst(inst.component_type());
        }
        let (kind, width, is_signed) = match (inst.op, inst.literals) {
            (Op::TypeBool, _) => (Kind::Bool, 1, false),
            (Op::TypeInt, &[width @ (8 | 16 | 32 | 64), signedness]) => (Kind::Int, width, signedness != 0),
            (Op::TypeFloat, &[width @ (16 | 32 | 64)]) => (Kind::Float, width, false),
            _ => return None,
        };
        Some(Numeric { kind, width, is_signed, lanes, scalar: inst.id })
    }

    /// False for an 8- or 16-bit type that the module may only load, store and convert.
    #[inline]
    pub fn can_compute_with(&self, numeric: &Numeric) -> bool {
        match (numeric.kind, numeric.width) {
            (Kind::Int, 8) => self.has_capability(Capability::Int8),
            (Kind::Int, 16) => self.has_capability(Capability::Int16),
            (Kind::Float, 16) => self.has_capability(Capability::Float16),
            _ => true,
        }
    }

    /// Whether values of the type may be undefined, meet in a phi, and live in a local variable. Images,
    /// logical pointers and storage-only types may not.
    pub fn is_plain_data(&self, ty: Id) -> bool {
        if let Some(numeric) = self.numeric(ty) {
            return self.can_compute_with(&numeric);
        }
        let is_odd = |inst: &Inst<'_>| match inst.op {
            Op::TypeStruct | Op::TypeArray | Op::TypeMatrix | Op::TypeEvent => false,
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT => false,
            Op::TypeVector => false,
            Op::TypePointer => {
                inst.storage_class() != StorageClass::PhysicalStorageBuffer && !self.has_physical_addressing()
            }
            _ => !self.numeric(inst.id).is_some_and(|numeric| self.can_compute_with(&numeric)),
        };
        !self.contains(ty, &self.memo.plain_data, is_odd)
    }

    /// Whether `test` holds for the type or any type inside it, short of pointers.
    pub(crate) fn contains(
        &self,
        ty: Id,
        known: &RefCell<FxHashMap<Id, bool>>,
        test: impl Fn(&Inst<'_>) -> bool,
    ) -> bool {
        let mut known = known.borrow_mut();
        if let Some(&answer) = known.get(&ty) {
            return answer;
        }
        let mut pending = vec![ty];
        while let Some(&top) = pending.last() {
            if known.contains_key(&top) {
                pending.pop();
                continue;
            }
            let inst = self.inst(top);
            let lane = inst.get(Operand::ComponentType).filter(|_| inst.op == Op::TypeVectorIdEXT);
            let parts = if lane.is_some() { lane.as_slice() } else { self.part_types(top) };
            let waiting = pending.len();
            pending.extend(parts.iter().filter(|part| !known.contains_key(part)));
            if pending.len() == waiting {
                let answer = test(&inst) || parts.iter().any(|part| known[part]);
                known.insert(top, answer);
            }
        }
        known[&ty]
    }

    /// What a pointer of the type points to. `None` for an untyped pointer.
    #[inline]
    pub fn pointee(&self, pointer_type: Id) -> Option<Id> {
        Types::pointee(self, pointer_type)
    }

    /// Where a pointer of the type, typed or not, points.
    #[inline]
    pub fn storage_class(&self, pointer_type: Id) -> Option<StorageClass> {
        Types::storage_class(self, pointer_type)
    }

    /// The indexes of an access chain that stays inside the object that its base points to.
    #[inline]
    pub fn inner_indexes<'m>(&self, chain: &Inst<'m>) -> Option<&'m [Id]> {
        let stays = || chain.get(Operand::Element).is_none_or(|element| self.index(element) == Some(0));
        (chain.op.is_access_chain() && stays()).then(|| chain.indexes())
    }

    /// What the pointer was derived from by chains, copies and casts, as far as a short walk finds.
    #[inline]
    pub fn pointer_root(&self, pointer: Id) -> Inst<'_> {
        let mut inst = self.inst(pointer);
        for _ in 0..16 {
            let Some(source) = inst.pointer_source() else { break };
            inst = self.inst(source);
        }
        inst
    }

    /// How many lanes, columns, elements or members it has. `None` if it is no composite, or if a
    /// specialization constant decides.
    #[inline]
    pub fn part_count(&self, ty: Id) -> Option<u32> {
        Types::part_count(self, ty).map(|count| count as u32)
    }

    /// The type of a composite's part. Only a struct needs the index.
    #[inline]
    pub fn part_type(&self, ty: Id, index: u32) -> Option<Id> {
        Types::part_type(self, ty, index.into())
    }

    /// The type that a path of indices reaches.
    pub fn type_at(&self, ty: Id, path: &[u32]) -> Option<Id> {
        path.iter().try_fold(ty, |ty, &index| self.part_type(ty, index))
    }

    /// Finds or makes `OpTypeVoid`.
    pub fn void_type(&mut self) -> Id {
        self.intern(Op::TypeVoid, Id::NONE, &[], &[])
    }

    /// Finds or makes `OpTypeBool`.
    pub fn bool_type(&mut self) -> Id {
        self.intern(Op::TypeBool, Id::NONE, &[], &[])
    }

    /// Finds or makes an integer type.
    pub fn int_type(&mut self, width: u32, is_signed: bool) -> Id {
        self.intern(Op::TypeInt, Id::NONE, &[], &[width, is_signed.into()])
    }

    /// Finds or makes an IEEE float type.
    pub fn float_type(&mut self, width: u32) -> Id {
        self.intern(Op::TypeFloat, Id::NONE, &[], &[width])
    }

    /// With one lane, the scalar itself.
    pub fn vector_type(&mut self, scalar: Id, lanes: u32) -> Id {
        if lanes == 1 { scalar } else { self.intern(Op::TypeVector, Id::NONE, &[scalar], &[lanes]) }
    }

    /// Finds or makes a pointer type.
    pub fn pointer_type(&mut self, storage: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, Id::NONE, &[pointee], &[storage.0])
    }
}
