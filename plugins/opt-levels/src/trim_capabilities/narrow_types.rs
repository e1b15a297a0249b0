//! What types of 8 and 16 bits need. A shader that only loads, stores and converts them needs a capability for each
//! storage class that they lie in, and not the one for arithmetic.

use spvforge_plugin_api::capabilities::{self, STORAGE_8, STORAGE_16};
use spvforge_plugin_api::prelude::*;

use Capability as C;

/// A narrow scalar, its capability for arithmetic, and those for storage. The encodings of floats other than IEEE's
/// have capabilities of their own, which stay.
const SCALARS: [(Op, u32, Option<C>, &[C]); 4] = [
    (Op::TypeInt, 8, Some(C::Int8), STORAGE_8),
    (Op::TypeInt, 16, Some(C::Int16), STORAGE_16),
    (Op::TypeFloat, 16, Some(C::Float16), STORAGE_16),
    (Op::TypeFloat, 8, None, STORAGE_8),
];

/// One bit for each of [`SCALARS`].
type Scalars = u8;

#[derive(Default)]
pub(super) struct NarrowTypes {
    /// What each type holds, or for a pointer points to.
    held: IdMap<Scalars>,
    declared: Scalars,
    computed: Scalars,
    stored: Scalars,
    storage: Vec<C>,
}

impl NarrowTypes {
    pub fn find(module: &Module) -> Self {
        let mut found = Self::default();
        let types =
            || module.insts(section::GLOBALS).filter(|inst| inst.op.is_type() && inst.op.has_result());
        for ty in types().filter(|ty| ty.op != Op::TypePointer) {
            let own = SCALARS.iter().position(|row| row.0 == ty.op && ty.width() == row.1);
            let held = ty.args.iter().fold(own.map_or(0, |at| 1 << at), |held, &part| held | found.of(part));
            found.held.insert(ty.id, held);
            found.declared |= held;
        }
        // Last, because a struct does not hold what its pointers point to.
        let pointers: Vec<_> = types()
            .filter(|ty| ty.op == Op::TypePointer)
            .map(|ty| (ty.id, found.of(ty.pointee_type())))
            .collect();
        pointers.into_iter().for_each(|(pointer, held)| _ = found.held.insert(pointer, held));
        found
    }

    fn of(&self, ty: Id) -> Scalars {
        self.held.get(ty).copied().unwrap_or(0)
    }

    pub fn visit(&mut self, module: &Module, inst: &Inst<'_>) {
        let is_aggregate = |ty: Id| matches!(module.op(ty), Op::TypeStruct | Op::TypeArray);
        let is_storage_only = match inst.op {
            _ if inst.has(flag::DEBUG) => true,
            // An untyped pointer can lead anywhere, and a copy through one may be of single bytes.
            Op::TypeUntypedPointerKHR | Op::CopyMemorySized => {
                let copies_bytes = inst.op == Op::CopyMemorySized
                    && module.index(inst.size()).is_none_or(|size| !size.is_multiple_of(4));
                let rows =
                    SCALARS.iter().zip(0..).filter(|(_, at)| copies_bytes || self.declared & 1 << at != 0);
                self.storage.extend(rows.flat_map(|(row, _)| row.3));
                self.computed = self.declared;
                false
            }
            // Only its variable says whether a pointer into `Uniform` is one into a storage buffer.
            Op::TypePointer => {
                inst.storage_class() == StorageClass::Uniform
                    || self.store(module, inst.id, inst.storage_class())
            }
            Op::Variable => inst.initializer().is_none() && self.store(module, inst.ty, inst.storage_class()),
            Op::Load => !is_aggregate(inst.ty),
            Op::Store => !is_aggregate(module.ty(inst.object())),
            Op::AccessChain | Op::InBoundsAccessChain => {
                self.computed |=
                    inst.indexes().iter().fold(0, |held, &index| held | self.of(module.ty(index)));
                true
            }
            Op::TypeInt
            | Op::TypeFloat
            | Op::TypeVector
            | Op::TypeMatrix
            | Op::TypeArray
            | Op::TypeRuntimeArray => true,
            Op::TypeStruct | Op::TypeForwardPointer | Op::EntryPoint | Op::ArrayLength | Op::CopyObject => {
                true
            }
            Op::FConvert | Op::SConvert | Op::UConvert => true,
            _ => false,
        };
        if !is_storage_only {
            let of_operand = |&arg: &Id| self.of(if module.op(arg).is_type() { arg } else { module.ty(arg) });
            self.computed |= inst.args.iter().map(of_operand).fold(self.of(inst.ty), |all, held| all | held);
        }
    }

    /// Notes what it takes to keep the pointee in that class. False unless a storage capability of the module's allows it.
    fn store(&mut self, module: &Module, pointer: Id, class: StorageClass) -> bool {
        use StorageClass as S;
        let (held, mut is_allowed) = (self.of(pointer), true);
        for (row, at) in SCALARS.iter().zip(0..).filter(|(_, at)| held & 1 << at != 0) {
            let block = module.as_type(pointer).pointee().without_arrays().id;
            let is_buffer =
                class == S::Uniform && row.1 == 16 && module.has_decoration(block, Decoration::BufferBlock);
            let capability =
                capabilities::for_storage(row.1, if is_buffer { S::StorageBuffer } else { class })
                    .filter(|capability| row.3.contains(capability));
            self.storage.extend(capability);
            self.stored |= u8::from(capability.is_some()) << at;
            is_allowed &=
                class != S::ShaderRecordBufferKHR && capability.is_some_and(|it| module.has_capability(it));
        }
        is_allowed
    }

    pub fn wanted(mut self, module: &Module) -> Vec<C> {
        for (row, at) in SCALARS.iter().zip(0..).filter(|(_, at)| self.declared & 1 << at != 0) {
            let (is_computed, is_stored) = (self.computed & 1 << at != 0, self.stored & 1 << at != 0);
            self.storage.extend(row.2.filter(|_| is_computed || !is_stored || !module.is_shader()));
            // Something must allow the type itself.
            if !is_stored && !row.2.is_some_and(|it| module.has_capability(it)) {
                self.storage.extend(row.3);
            }
        }
        self.storage
    }
}
