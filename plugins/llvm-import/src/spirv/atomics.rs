//! Atomic instructions.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{Capability, MemorySemantics, Op, StorageClass};

use super::{Kind, Routine, Ty, Val, Writer, extension};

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

/// What LLVM can do atomically, and SPIR-V cannot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    Nand,
    /// Goes to zero after the operand.
    Increment,
    /// Goes to the operand after zero, and from above it.
    Decrement,
}

impl Writer {
    /// The pointer as an atomic instruction on `ty` needs it.
    pub fn atomic_place(&self, pointer: Val, ty: Ty) -> Result<Val> {
        ensure!(ty.lanes() == 1 && ty.width() >= 32 || ty == Ty::float(16), "OpenCL has no atomics on {ty}");
        if ty.width() == 64 {
            self.require(Capability::Int64Atomics);
        }
        // Drivers have atomics on private memory only for generic pointers.
        let pointer = match pointer.writable()?.ty.storage() {
            Some(StorageClass::Function) => self.in_storage(pointer, StorageClass::Generic)?,
            _ => pointer,
        };
        self.repoint(pointer, ty)
    }

    /// The grammar lists the capabilities of all widths together.
    pub fn enable_float_atomic(&self, op: Op, ty: Ty) -> Result<()> {
        let kind = if op == Op::AtomicFAddEXT { "Add" } else { "MinMax" };
        let Some(capability) = Capability::from_name(&format!("AtomicFloat{}{kind}EXT", ty.width())) else {
            bail!("there is no {op} on {ty}")
        };
        self.enable_capability(capability)?;
        if op == Op::AtomicFAddEXT {
            // The extension for halves builds on this one.
            self.add_extension(extension::ATOMIC_FLOAT_ADD);
        }
        Ok(())
    }

    pub(super) fn updated(&self, update: Update, old: Val, operand: Val) -> Val {
        match update {
            Update::Nand => self.op(Op::Not, old.ty, &[self.binary(Op::BitwiseAnd, old, operand)]),
            Update::Increment => self.select(
                self.compare(Op::ULessThan, old, operand),
                self.binary_with(Op::IAdd, old, 1),
                self.zero(old.ty),
            ),
            Update::Decrement => {
                let less = self.binary_with(Op::ISub, old, 1);
                self.select(self.compare(Op::ULessThan, less, operand), less, operand)
            }
        }
    }
}

impl<'a> Atomic<'a> {
    /// As in OpenCL C, it orders the kind of memory that the place is in.
    pub fn new(w: &'a Writer, pointer: Val, ty: Ty, scope: Val, order: MemorySemantics) -> Result<Self> {
        let pointer = w.atomic_place(pointer, ty)?;
        let memory = match pointer.ty.storage() {
            Some(StorageClass::CrossWorkgroup) => MemorySemantics::CrossWorkgroupMemory,
            Some(StorageClass::Workgroup) => MemorySemantics::WorkgroupMemory,
            _ => SHARED_MEMORY,
        };
        Ok(Self { w, pointer, ty, scope, order, memory })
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
        let op = match op {
            Op::AtomicIAdd | Op::AtomicISub => Op::AtomicFAddEXT,
            Op::AtomicSMin => Op::AtomicFMinEXT,
            Op::AtomicSMax => Op::AtomicFMaxEXT,
            _ => bail!("there is no {op} on floats"),
        };
        self.w.enable_float_atomic(op, self.ty).map(|()| op)
    }

    /// Repeats an exchange until no one else has come between. Returns the old value.
    pub fn update(&self, update: Update, value: Val) -> Result<Val> {
        ensure!(self.ty.is(Kind::Int), "{} is used as an integer", self.ty);
        let Some(scope) = self.scope.literal() else { bail!("its scope is no constant") };
        let semantics = [self.order, for_reading(self.order)]
            .map(|order| self.semantics(order).literal().unwrap_or(0) as u32);
        let routine =
            Routine::Update { pointer: self.pointer.ty, ty: self.ty, update, scope: scope as u32, semantics };
        Ok(self.w.call_routine(routine, &[self.pointer, value]))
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
