//! Atomic instructions.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{Capability, MemorySemantics, Op, StorageClass};

use super::{Kind, Ty, Val, Writer, extension};

pub const SHARED_MEMORY: MemorySemantics =
    MemorySemantics(MemorySemantics::WorkgroupMemory.0 | MemorySemantics::CrossWorkgroupMemory.0);

/// A place in memory, with the scope and order of an access to it.
pub struct Atomic<'a> {
    w: &'a Writer,
    pointer: Val,
    ty: Ty,
    scope: Val,
    order: MemorySemantics,
    /// The kinds of memory that the order applies to.
    memory: MemorySemantics,
}

impl<'a> Atomic<'a> {
    /// As in OpenCL C, it orders the kind of memory that the place is in.
    pub fn new(w: &'a Writer, pointer: Val, ty: Ty, scope: Val, order: MemorySemantics) -> Result<Self> {
        ensure!(ty.lanes() == 1 && ty.width() >= 32, "OpenCL has no atomics on {ty}");
        if ty.width() == 64 {
            w.require(Capability::Int64Atomics);
        }
        // Drivers have atomics on private memory only for generic pointers.
        let pointer = match pointer.writable()?.ty.storage() {
            Some(StorageClass::Function) => w.in_storage(pointer, StorageClass::Generic)?,
            _ => pointer,
        };
        let memory = match pointer.ty.storage() {
            Some(StorageClass::CrossWorkgroup) => MemorySemantics::CrossWorkgroupMemory,
            Some(StorageClass::Workgroup) => MemorySemantics::WorkgroupMemory,
            _ => SHARED_MEMORY,
        };
        Ok(Self { w, pointer: w.repoint(pointer, ty)?, ty, scope, order, memory })
    }

    /// As in LLVM, whose orders know no address spaces.
    pub fn ordering_all_memory(self) -> Self {
        Self { memory: SHARED_MEMORY, ..self }
    }

    fn semantics(&self, order: MemorySemantics) -> Val {
        self.w.int(if order == MemorySemantics::Relaxed { order } else { order | self.memory }.0)
    }

    fn operands(&self, order: MemorySemantics) -> [u32; 3] {
        [self.pointer.id, self.scope.id, self.semantics(order).id]
    }

    /// An instruction that takes no value.
    pub fn apply(&self, op: Op, result: Ty) -> Val {
        self.w.emit(op, result, &self.operands(self.order))
    }

    pub fn load(&self) -> Val {
        self.w.emit(Op::AtomicLoad, self.ty, &self.operands(for_reading(self.order)))
    }

    pub fn store(&self, value: Val) -> Result<Val> {
        let value = self.w.coerce(value, self.ty)?;
        Ok(self
            .w
            .effect(Op::AtomicStore, &[&self.operands(for_writing(self.order))[..], &[value.id]].concat()))
    }

    pub fn clear_flag(&self) -> Val {
        self.w.effect(Op::AtomicFlagClear, &self.operands(for_writing(self.order)))
    }

    /// `op` is the one for signed integers even if the place holds a float.
    pub fn modify(&self, mut op: Op, value: Val) -> Result<Val> {
        let mut value = self.w.coerce(value, self.ty)?;
        if self.ty.is(Kind::Float) && op != Op::AtomicExchange {
            if op == Op::AtomicISub {
                value = self.w.op(Op::FNegate, self.ty, &[value]);
            }
            op = self.for_floats(op)?;
        }
        Ok(self.w.emit_around(op, self.ty, &self.operands(self.order), &[value], &[]))
    }

    fn for_floats(&self, op: Op) -> Result<Op> {
        use Capability as C;
        let adding = (extension::ATOMIC_FLOAT_ADD, [C::AtomicFloat32AddEXT, C::AtomicFloat64AddEXT]);
        let picking =
            (extension::ATOMIC_FLOAT_MIN_MAX, [C::AtomicFloat32MinMaxEXT, C::AtomicFloat64MinMaxEXT]);
        let (op, (name, capabilities)) = match op {
            Op::AtomicIAdd | Op::AtomicISub => (Op::AtomicFAddEXT, adding),
            Op::AtomicSMin => (Op::AtomicFMinEXT, picking),
            Op::AtomicSMax => (Op::AtomicFMaxEXT, picking),
            _ => bail!("there is no {op} on floats"),
        };
        ensure!(self.w.try_extension(name), "it needs `--spirv-ext +{name}`");
        self.w.require(capabilities[usize::from(self.ty.width() == 64)]);
        Ok(op)
    }

    /// Returns the old value.
    pub fn compare_exchange(&self, expected: Val, new: Val, on_failure: MemorySemantics) -> Result<Val> {
        use MemorySemantics as M;
        ensure!(self.ty.is(Kind::Int), "only integers can be compared and exchanged");
        // Success must be ordered at least as strongly as failure.
        let on_failure = for_reading(on_failure);
        let on_success = match (self.order, on_failure) {
            (_, M::SequentiallyConsistent) | (M::Relaxed, _) => on_failure,
            (M::Release, M::Acquire) => M::AcquireRelease,
            (order, _) => order,
        };
        let values =
            [self.semantics(on_failure), self.w.coerce(new, self.ty)?, self.w.coerce(expected, self.ty)?];
        Ok(self.w.emit_around(Op::AtomicCompareExchange, self.ty, &self.operands(on_success), &values, &[]))
    }
}

/// A read releases nothing, and SPIR-V forbids saying that it does.
fn for_reading(order: MemorySemantics) -> MemorySemantics {
    match order {
        MemorySemantics::Release => MemorySemantics::Relaxed,
        MemorySemantics::AcquireRelease => MemorySemantics::Acquire,
        other => other,
    }
}

fn for_writing(order: MemorySemantics) -> MemorySemantics {
    match order {
        MemorySemantics::Acquire => MemorySemantics::Relaxed,
        MemorySemantics::AcquireRelease => MemorySemantics::Release,
        other => other,
    }
}
