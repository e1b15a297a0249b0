//! LLVM's own atomic instructions, which clang makes of the `__opencl_atomic` and `__sync` builtins.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{MemorySemantics, Op, Scope};

use super::Translator;
use super::integers::width_of;
use crate::llvm::{Opcode, Value};
use crate::spirv::{Atomic, SHARED_MEMORY, Ty, Update, Val};

impl Translator<'_> {
    pub(super) fn atomic(&self, instruction: Value) -> Result<Val> {
        let (w, opcode, text) = (self.w, instruction.opcode(), self.llvm.atomicity(instruction)?);
        let scope = w.int(scope(&text.scope)?.0);
        let order =
            |index: usize| text.orderings.get(index).map(|name| order(name)).context("it has no ordering");
        if opcode == Opcode::Fence {
            return Ok(w.effect(Op::MemoryBarrier, &[scope.id, w.int((order(0)? | SHARED_MEMORY).0).id]));
        }
        let (pointer, data) = match opcode {
            Opcode::Load => (instruction.operand(0), instruction),
            Opcode::Store => (instruction.operand(1), instruction.operand(0)),
            _ => (instruction.operand(0), instruction.operand(1)),
        };
        // A pointer is exchanged as its address.
        let ty = if data.ty().is_pointer() { w.size_type() } else { self.types.lower(data.ty())? };
        let as_data = |number| {
            if data.ty().is_pointer() {
                self.types.lower(data.ty()).map(|ty| w.op(Op::ConvertUToPtr, ty, &[number]))
            } else {
                Ok(number)
            }
        };
        anyhow::ensure!(width_of(data.ty()) <= 64, "there are no atomics above 64 bits");
        let atomic = Atomic::new(w, self.value(pointer)?, ty, scope, order(0)?)?.ordering_all_memory();
        let op = match (opcode, text.operation.as_str()) {
            (Opcode::Load, _) => return as_data(atomic.load()),
            (Opcode::Store, _) => return atomic.store(self.to_lane(data)?),
            (Opcode::CmpXchg, _) => {
                let expected = self.to_lane(data)?;
                let old =
                    atomic.compare_exchange(expected, self.to_lane(instruction.operand(2))?, order(1)?)?;
                let succeeded = w.bool_to_number(Ty::BYTE, w.compare(Op::IEqual, old, expected), 1);
                return Ok(w.construct(self.type_of(instruction)?, &[as_data(old)?, succeeded]));
            }
            (_, "xchg") => Op::AtomicExchange,
            (_, "add" | "fadd") => Op::AtomicIAdd,
            (_, "sub" | "fsub") => Op::AtomicISub,
            (_, "and") => Op::AtomicAnd,
            (_, "or") => Op::AtomicOr,
            (_, "xor") => Op::AtomicXor,
            (_, "max" | "fmax") => Op::AtomicSMax,
            (_, "min" | "fmin") => Op::AtomicSMin,
            (_, "umax") => Op::AtomicUMax,
            (_, "umin") => Op::AtomicUMin,
            (_, "nand") => return atomic.update(Update::Nand, self.value(data)?),
            (_, "uinc_wrap") => return atomic.update(Update::Increment, self.value(data)?),
            (_, "udec_wrap") => return atomic.update(Update::Decrement, self.value(data)?),
            (_, other) => bail!("SPIR-V has no atomic `{other}`"),
        };
        as_data(atomic.modify(op, self.to_lane(data)?)?)
    }
}

fn scope(name: &str) -> Result<Scope> {
    Ok(match name {
        "" | "all_svm_devices" => Scope::CrossDevice,
        "device" | "agent" => Scope::Device,
        "workgroup" | "work_group" => Scope::Workgroup,
        "subgroup" | "sub_group" | "wavefront" => Scope::Subgroup,
        "singlethread" | "work_item" => Scope::Invocation,
        _ => bail!("the scope `{name}` is none of OpenCL's"),
    })
}

fn order(name: &str) -> MemorySemantics {
    match name {
        "acquire" => MemorySemantics::Acquire,
        "release" => MemorySemantics::Release,
        "acq_rel" => MemorySemantics::AcquireRelease,
        "seq_cst" => MemorySemantics::SequentiallyConsistent,
        _ => MemorySemantics::Relaxed,
    }
}
