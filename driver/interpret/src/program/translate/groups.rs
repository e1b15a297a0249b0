//! Instructions in which invocations work together.

use spvforge_arithmetic::Function;
use spvforge_ir::Inst;
use spvforge_ir::grammar::{Glsl, GroupOperation, Op, Operand, Operands, Scope};

use super::numbers::{each, lanewise};
use super::{Done, MISTYPED};
use crate::cell::{Cell, Scalar};
use crate::compute::{IntegerOp, Lanewise, RealOp};
use crate::fault::Stop;
use crate::program::steps::{Action, Group, Slot};
use crate::program::{Builder, notes};

/// The bits of a lane's number that tell it from its neighbours in a quad.
pub(super) const AXES: [u16; 2] = [1, 2];

impl Builder<'_> {
    pub(super) fn difference(
        &mut self,
        value: Slot,
        scalar: Scalar,
        axis: u16,
        is_coarse: bool,
    ) -> Result<Slot, Stop> {
        let subtract =
            RealOp::binary(Op::FSub, scalar, notes::grants(self.module, self.current)).ok_or(MISTYPED)?;
        self.program.traits.takes_derivatives = true;
        self.inner(
            Action::Derivative { axis, is_coarse, subtract: Lanewise::Real(subtract).into() },
            value.len,
            &[value],
        )
    }

    pub(super) fn derivative(&mut self, inst: Inst<'_>) -> Done {
        let (scalar, value) = (self.scalar_of(inst.p())?, self.slot(inst.p())?);
        let is_coarse = matches!(inst.op, Op::DPdxCoarse | Op::DPdyCoarse | Op::FwidthCoarse);
        let axis = match inst.op {
            Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => AXES[0],
            Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => AXES[1],
            _ => {
                let mut sizes = [value; 2];
                for (size, axis) in sizes.iter_mut().zip(AXES) {
                    let difference = self.difference(value, scalar, axis, is_coarse)?;
                    *size = self.inner(
                        each(lanewise(Function::Glsl(Glsl::FAbs), 1, scalar)?),
                        value.len,
                        &[difference],
                    )?;
                }
                return self.finish_with(each(lanewise(Function::Core(Op::FAdd), 2, scalar)?), &sizes);
            }
        };
        let difference = self.difference(value, scalar, axis, is_coarse)?;
        self.finish_joined(&[difference])
    }

    pub(super) fn group(&mut self, inst: Inst<'_>) -> Result<Option<()>, Stop> {
        let scope = inst.get(Operand::Execution);
        let is_for_workgroup =
            scope.is_some_and(|scope| self.integer(scope) != Some(Scope::Subgroup.0.into()));
        let operands = &inst.args[usize::from(scope.is_some()).min(inst.args.len())..];
        let scalar = operands.first().ok_or(MISTYPED).and_then(|&value| self.scalar_of(value));
        let (mut operation, mut combine) = (GroupOperation::Reduce, None);
        match inst.op {
            Op::ControlBarrier | Op::GroupWaitEvents | Op::ControlBarrierWaitINTEL => {
                self.program.traits.has_barriers = true;
                return self.finish(Action::Barrier { is_for_subgroup: !is_for_workgroup }, &[]).map(Some);
            }
            Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => {
                let scalar = scalar?;
                let equal = match scalar.format() {
                    Some(_) => RealOp::new(
                        Function::Core(Op::FOrdEqual),
                        &[scalar; 2],
                        Scalar::BOOL,
                        Default::default(),
                    )
                    .map(Lanewise::Real),
                    None => IntegerOp::new(Function::Core(Op::IEqual), scalar, Scalar::BOOL)
                        .map(Lanewise::Integer),
                };
                combine = Some((equal.ok_or(MISTYPED)?, Cell::constant(1)));
            }
            Op::GroupNonUniformBallotBitCount => operation = inst.group_operation(),
            Op::GroupNonUniformElect
            | Op::GroupNonUniformBallot
            | Op::SubgroupBallotKHR
            | Op::GroupNonUniformInverseBallot
            | Op::GroupNonUniformBallotBitExtract
            | Op::GroupNonUniformBallotFindLSB
            | Op::GroupNonUniformBallotFindMSB
            | Op::GroupBroadcast
            | Op::GroupNonUniformBroadcast
            | Op::GroupNonUniformBroadcastFirst
            | Op::SubgroupFirstInvocationKHR
            | Op::SubgroupReadInvocationKHR
            | Op::GroupNonUniformShuffle
            | Op::GroupNonUniformShuffleXor
            | Op::GroupNonUniformShuffleUp
            | Op::GroupNonUniformShuffleDown
            | Op::SubgroupShuffleINTEL
            | Op::SubgroupShuffleXorINTEL
            | Op::GroupNonUniformRotateKHR
            | Op::GroupNonUniformQuadBroadcast
            | Op::GroupNonUniformQuadSwap => {}
            op => {
                let Some((function, identity)) = scalar.as_ref().ok().and_then(|&scalar| joining(op, scalar))
                else {
                    return Ok(None);
                };
                operation = inst.literals.first().map_or(operation, |&word| GroupOperation(word));
                if operation > GroupOperation::ClusteredReduce {
                    return Ok(None);
                }
                combine = Some((lanewise(function, 2, scalar?)?, Cell::constant(identity)));
            }
        }
        self.program.traits.has_group_operations = true;
        self.finish(
            Action::Group(Box::new(Group { op: inst.op, is_for_workgroup, operation, combine })),
            operands,
        )
        .map(Some)
    }
}

/// What a reduction or a vote does to two values, and its identity.
fn joining(op: Op, scalar: Scalar) -> Option<(Function, u64)> {
    let float = |value: f64| scalar.format().map(|format| format.encode(value));
    let (core, glsl, all) = (Function::Core, Function::Glsl, scalar.mask());
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupIAdd | Op::GroupIAddNonUniformAMD => (core(Op::IAdd), 0),
        Op::GroupNonUniformFAdd | Op::GroupFAdd | Op::GroupFAddNonUniformAMD => (core(Op::FAdd), 0),
        Op::GroupNonUniformIMul | Op::GroupIMulKHR => (core(Op::IMul), 1),
        Op::GroupNonUniformFMul | Op::GroupFMulKHR => (core(Op::FMul), float(1.0)?),
        Op::GroupNonUniformSMin | Op::GroupSMin | Op::GroupSMinNonUniformAMD => (glsl(Glsl::SMin), all >> 1),
        Op::GroupNonUniformUMin | Op::GroupUMin | Op::GroupUMinNonUniformAMD => (glsl(Glsl::UMin), all),
        Op::GroupNonUniformFMin | Op::GroupFMin | Op::GroupFMinNonUniformAMD => {
            (glsl(Glsl::NMin), float(f64::INFINITY)?)
        }
        Op::GroupNonUniformSMax | Op::GroupSMax | Op::GroupSMaxNonUniformAMD => {
            (glsl(Glsl::SMax), all ^ all >> 1)
        }
        Op::GroupNonUniformUMax | Op::GroupUMax | Op::GroupUMaxNonUniformAMD => (glsl(Glsl::UMax), 0),
        Op::GroupNonUniformFMax | Op::GroupFMax | Op::GroupFMaxNonUniformAMD => {
            (glsl(Glsl::NMax), float(f64::NEG_INFINITY)?)
        }
        Op::GroupNonUniformBitwiseAnd
        | Op::GroupNonUniformLogicalAnd
        | Op::GroupBitwiseAndKHR
        | Op::GroupLogicalAndKHR => (core(Op::BitwiseAnd), all),
        Op::GroupNonUniformAll | Op::GroupAll | Op::SubgroupAllKHR | Op::GroupNonUniformQuadAllKHR => {
            (core(Op::BitwiseAnd), all)
        }
        Op::GroupNonUniformBitwiseOr
        | Op::GroupNonUniformLogicalOr
        | Op::GroupBitwiseOrKHR
        | Op::GroupLogicalOrKHR => (core(Op::BitwiseOr), 0),
        Op::GroupNonUniformAny | Op::GroupAny | Op::SubgroupAnyKHR | Op::GroupNonUniformQuadAnyKHR => {
            (core(Op::BitwiseOr), 0)
        }
        Op::GroupNonUniformBitwiseXor
        | Op::GroupNonUniformLogicalXor
        | Op::GroupBitwiseXorKHR
        | Op::GroupLogicalXorKHR => (core(Op::BitwiseXor), 0),
        _ => return None,
    })
}
