//! Questions about types, and finding or making them.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spvforge_grammar::{Capability, Op, StorageClass};

use crate::{Id, Inst, Kind, Module, Scalar};

/// Extensions allow vectors of any length, which passes treat as they do arrays.
const MAX_LANES: u32 = 16;

/// A scalar that [`Scalar`] can hold, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numeric {
    pub kind: Kind,
    pub width: u32,
    pub is_signed: bool,
    /// 1 for a scalar.
    pub lanes: u32,
    /// The type of one lane.
    pub scalar: Id,
}

impl Numeric {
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

impl Module {
    /// `None` also for floats with another encoding than IEEE's, for odd widths, and for a vector of one lane or of more
    /// than 16.
    #[inline]
    pub fn numeric(&self, ty: Id) -> Option<Numeric> {
        let mut inst = self.inst(ty);
        let mut lanes = 1;
        if inst.op == Op::TypeVector && (2..=MAX_LANES).contains(&inst.literals[0]) {
            lanes = inst.literals[0];
            inst = self.inst(inst.args[0]);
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
                inst.literals[0] != StorageClass::PhysicalStorageBuffer.0 && !self.has_physical_addressing()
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
            let parts = match inst.op {
                Op::TypeStruct => inst.args,
                Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeMatrix
                | Op::TypeVector
                | Op::TypeVectorIdEXT => &inst.args[..1],
                _ => &[],
            };
            let waiting = pending.len();
            pending.extend(parts.iter().filter(|part| !known.contains_key(part)));
            if pending.len() == waiting {
                let answer = test(&inst) || parts.iter().any(|part| known[part]);
                known.insert(top, answer);
            }
        }
        known[&ty]
    }

    #[inline]
    pub fn pointee(&self, pointer_type: Id) -> Option<Id> {
        let inst = self.inst(pointer_type);
        (inst.op == Op::TypePointer).then(|| inst.args[0])
    }

    #[inline]
    pub fn storage_class(&self, pointer_type: Id) -> Option<StorageClass> {
        let inst = self.inst(pointer_type);
        matches!(inst.op, Op::TypePointer | Op::TypeUntypedPointerKHR).then(|| StorageClass(inst.literals[0]))
    }

    /// How many lanes, columns, elements or members it has. `None` if it is no composite, or if a
    /// specialization constant decides.
    #[inline]
    pub fn part_count(&self, ty: Id) -> Option<u32> {
        let inst = self.inst(ty);
        match inst.op {
            Op::TypeVector | Op::TypeMatrix => Some(inst.literals[0]),
            Op::TypeStruct => Some(inst.args.len() as u32),
            Op::TypeArray => self.index(inst.args[1]),
            _ => None,
        }
    }

    #[inline]
    pub fn part_type(&self, ty: Id, index: u32) -> Option<Id> {
        let inst = self.inst(ty);
        match inst.op {
            Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => Some(inst.args[0]),
            Op::TypeStruct => inst.args.get(index as usize).copied(),
            _ => None,
        }
    }

    /// The type that a path of indices reaches.
    pub fn type_at(&self, ty: Id, path: &[u32]) -> Option<Id> {
        path.iter().try_fold(ty, |ty, &index| self.part_type(ty, index))
    }

    pub fn void_type(&mut self) -> Id {
        self.intern(Op::TypeVoid, Id::NONE, &[], &[])
    }

    pub fn bool_type(&mut self) -> Id {
        self.intern(Op::TypeBool, Id::NONE, &[], &[])
    }

    pub fn int_type(&mut self, width: u32, is_signed: bool) -> Id {
        self.intern(Op::TypeInt, Id::NONE, &[], &[width, is_signed.into()])
    }

    pub fn float_type(&mut self, width: u32) -> Id {
        self.intern(Op::TypeFloat, Id::NONE, &[], &[width])
    }

    /// With one lane, the scalar itself.
    pub fn vector_type(&mut self, scalar: Id, lanes: u32) -> Id {
        if lanes == 1 { scalar } else { self.intern(Op::TypeVector, Id::NONE, &[scalar], &[lanes]) }
    }

    pub fn pointer_type(&mut self, storage: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, Id::NONE, &[pointee], &[storage.0])
    }
}
