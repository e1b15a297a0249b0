//! From one instruction to the steps that run it.

mod composites;
mod device;
mod groups;
mod images;
mod memory;
mod numbers;

use spvforge_arithmetic::Function;
use spvforge_ir::grammar::{ExtSet, Glsl, Op, OpClass, OpenCl, Operands};
use spvforge_ir::{Id, Inst, OPAQUE_OP};

use super::Builder;
use super::steps::{Action, Slot, Slots};
use crate::compute::{Piece, Pure};
use crate::fault::Stop;

pub(super) const MISTYPED: Stop = Stop::Unsupported("operands of unexpected types");

type Done = Result<(), Stop>;

impl Builder<'_> {
    /// `inst` is what `id` does: for a specialization constant, its operation.
    pub(super) fn translate(&mut self, id: Id, inst: Inst<'_>) -> Done {
        self.current = id;
        match inst.op {
            Op::Nop | Op::MemoryBarrier | Op::LoopControlINTEL | Op::UntypedPrefetchKHR => Ok(()),
            Op::BeginInvocationInterlockEXT => self.finish(Action::Interlock { enters: true }, &[]),
            Op::EndInvocationInterlockEXT => self.finish(Action::Interlock { enters: false }, &[]),
            Op::Branch | Op::BranchConditional | Op::Switch => self.translate_branch(inst),
            Op::Return | Op::ReturnValue => self.finish(Action::Return, inst.args),
            Op::Kill | Op::TerminateInvocation => self.finish(Action::End { discards: true }, &[]),
            Op::Unreachable => Err(Stop::Undefined("reaches a block that is said to be unreachable")),
            Op::DemoteToHelperInvocation => self.finish(Action::Demote, &[]),
            Op::IsHelperInvocationEXT => self.finish(Action::IsHelper, &[]),
            Op::EmitVertex | Op::EmitStreamVertex => self.finish(Action::EmitVertex, inst.args),
            Op::AssumeTrueKHR => self.finish(Action::Assume, inst.args),
            Op::FunctionCall => match self.function_numbers.get(&inst.function()) {
                Some(&callee) => {
                    self.check_layouts_match(inst)?;
                    self.finish(Action::Call(callee), inst.arguments())
                }
                None => self.device(inst),
            },
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended(inst),
            OPAQUE_OP => self.undeclared(inst),
            op if op.is_terminator() || matches!(op, Op::IgnoreIntersectionNV | Op::TerminateRayNV) => {
                self.device(inst)?;
                self.finish(Action::End { discards: false }, &[])
            }
            op if op.class() == OpClass::Derivative => self.derivative(inst),
            _ => {
                let kinds = [Self::memory, Self::composite, Self::core_number, Self::image, Self::group];
                kinds
                    .into_iter()
                    .find_map(|kind| kind(self, inst).transpose())
                    .unwrap_or_else(|| self.device(inst))
            }
        }
    }

    fn extended(&mut self, inst: Inst<'_>) -> Done {
        let function = match self.module.import_set(inst.set()) {
            ExtSet::Glsl => Function::Glsl(Glsl(inst.instruction())),
            ExtSet::OpenCl => Function::OpenCl(OpenCl(inst.instruction())),
            set if set.is_non_semantic() && set != ExtSet::DebugPrintf => return Ok(()),
            _ => return self.device(inst),
        };
        let operands = inst.ext_operands();
        if matches!(
            function,
            Function::Glsl(
                Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset
            )
        ) {
            return self.interpolate(inst);
        }
        if self.extended_memory(function, inst)?.is_none() && self.number(function, operands)?.is_none() {
            self.device(inst)?;
        }
        Ok(())
    }

    fn slots_of(&mut self, values: &[Id]) -> Result<Slots, Stop> {
        values.iter().map(|&value| self.slot(value)).collect()
    }

    /// The step that gives the present instruction's result, if it has one.
    fn finish(&mut self, action: Action, operands: &[Id]) -> Done {
        let args = self.slots_of(operands)?;
        self.finish_with(action, &args)
    }

    fn finish_with(&mut self, action: Action, args: &[Slot]) -> Done {
        let result = self.slot(self.current)?;
        self.emit(action, result, args.iter().copied());
        Ok(())
    }

    /// A step on the way, which gives that many cells.
    fn inner(&mut self, action: Action, len: u32, args: &[Slot]) -> Result<Slot, Stop> {
        let result = self.temporary(len)?;
        self.emit(action, result, args.iter().copied());
        Ok(result)
    }

    /// Some of a value's cells.
    fn cut(&mut self, value: Slot, from: u32, len: u32) -> Result<Slot, Stop> {
        match from + len {
            end if end > value.len => Err(MISTYPED),
            _ if len == value.len => Ok(value),
            _ => self.inner(Action::Pure(Pure::Gather([Piece::new(0, from, len)].into())), len, &[value]),
        }
    }

    /// Makes the result of these values, one after the other.
    fn finish_joined(&mut self, parts: &[Slot]) -> Done {
        let pieces = parts.iter().enumerate().map(|(number, part)| Piece::new(number, 0, part.len));
        self.finish_gathered(pieces.collect(), parts)
    }

    fn finish_gathered(&mut self, pieces: Vec<Piece>, args: &[Slot]) -> Done {
        let is_inside =
            |piece: &Piece| piece.operand.is_none_or(|at| piece.from + piece.len <= args[at as usize].len);
        let len: u64 = pieces.iter().map(|piece| u64::from(piece.len)).sum();
        if len != self.slot(self.current)?.len.into() || !pieces.iter().all(is_inside) {
            return Err(MISTYPED);
        }
        self.finish_with(Action::Pure(Pure::Gather(pieces.into())), args)
    }
}
