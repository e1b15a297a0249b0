//! Some operands may have any value at run time, but only certain ones as a constant. A pass may find another on a
//! path that is never taken, and it is then hidden behind a copy.

use spvforge_abi::{Id, Position, place, section};
use spvforge_grammar::{
    Capability, ExecutionMode, MemorySemantics as Semantics, Op, OpClass, Operand, OperandKind, Place, Scope,
};

use crate::module::{Edit, Module};

const ORDERS: u32 = Semantics::Acquire.0
    | Semantics::Release.0
    | Semantics::AcquireRelease.0
    | Semantics::SequentiallyConsistent.0;
const OF_VULKAN_MODEL: u32 =
    Semantics::OutputMemory.0 | Semantics::MakeAvailable.0 | Semantics::MakeVisible.0 | Semantics::Volatile.0;

impl Module {
    pub(super) fn hide_forbidden_constants(&mut self) -> Edit<()> {
        // A shader's scopes and semantics were constants to begin with.
        let is_kernel = !self.has_capability(Capability::Shader);
        if !is_kernel && !self.has_capability(Capability::MeshShadingEXT) {
            return Ok(());
        }
        let limits = [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT].map(|wanted| {
            let modes = self.children(section::EXECUTION_MODES).map(|mode| self.literals(mode));
            modes.filter(|mode| mode.first() == Some(&wanted.0)).filter_map(|mode| mode.get(1).copied()).min()
        });
        let is_forbidden = |&(user, index): &(Id, usize)| {
            let constant = self.inst(self.args(user)[index]);
            match (self.op(user), constant.op, constant.literals) {
                (Op::SetMeshOutputsEXT, Op::Constant, &[count, ..]) => {
                    limits[index].is_some_and(|limit| count > limit)
                }
                (op, Op::Constant, &[value, ..]) => is_kernel && is_bad_ordering(op, index, value),
                _ => false,
            }
        };
        let forbidden: Vec<(Id, usize)> = self
            .editable_code()
            .filter(|&id| {
                matches!(self.op(id).class(), OpClass::Atomic | OpClass::Barrier)
                    || self.op(id) == Op::SetMeshOutputsEXT
            })
            .flat_map(|user| (0..self.args(user).len()).map(move |index| (user, index)))
            .filter(is_forbidden)
            .collect();
        for (user, index) in forbidden {
            let copy =
                self.insert_copy(self.args(user)[index], Position { place: place::BEFORE, anchor: user })?;
            self.set_arg(user, index as u32, copy)?;
        }
        Ok(())
    }
}

/// Whether the argument is a scope or memory semantics that a kernel may not give the instruction.
fn is_bad_ordering(op: Op, index: usize, value: u32) -> bool {
    let ruled_out = match op {
        _ if op == Op::AtomicLoad || Operand::Unequal.index(op, &[]) == Some(index) => {
            Semantics::Release.0 | Semantics::AcquireRelease.0
        }
        Op::AtomicStore | Op::AtomicFlagClear => Semantics::Acquire.0 | Semantics::AcquireRelease.0,
        _ => 0,
    };
    match op.operands().get(index).map(|operand| operand.kind) {
        Some(OperandKind::IdScope) => value > Scope::Invocation.0,
        Some(OperandKind::IdMemorySemantics) => {
            (value & ORDERS).count_ones() > 1 || value & (ruled_out | OF_VULKAN_MODEL) != 0
        }
        _ => false,
    }
}
