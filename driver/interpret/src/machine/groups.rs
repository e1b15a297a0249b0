//! Derivatives, barriers and the operations of subgroups and work-groups.

use spvforge_ir::grammar::{GroupOperation, Op};

use super::Machine;
use crate::cell::{Cell, Scalar, VARYING};
use crate::compute::{Lanewise, Span};
use crate::fault::{Hazard, Lane};
use crate::program::steps::Group;

const QUAD: Lane = 4;

/// The active invocations, group by group.
pub(super) fn groups_of(lanes: &[Lane], size: Lane) -> impl Iterator<Item = &[Lane]> {
    lanes.chunk_by(move |a, b| a / size == b / size)
}

impl Machine<'_, '_> {
    pub(super) fn derivative(
        &mut self,
        axis: Lane,
        is_coarse: bool,
        subtract: &Lanewise,
        result: Span,
        value: Span,
        lanes: &[Lane],
    ) {
        for quad in groups_of(lanes, QUAD) {
            for &lane in quad {
                let near = if is_coarse { quad[0] } else { lane & !axis };
                for (component, at) in result.of(lane).enumerate() {
                    self.cells[at] = if quad.len() == QUAD.into() {
                        let [far, near] =
                            [near | axis, near].map(|lane| self.cells[value.at(lane, component)]);
                        self.arithmetic.combine(subtract, far, near)
                    } else {
                        Cell::UNDEFINED
                    };
                }
            }
        }
    }

    pub(super) fn barrier(&mut self, is_for_subgroup: bool, lanes: &[Lane]) {
        if !is_for_subgroup && lanes.len() != self.lane_count() {
            self.hazard(Hazard::Barrier);
        }
        self.memory.races.barrier(lanes, is_for_subgroup);
    }

    pub(super) fn group_operation(&mut self, group: &Group, result: Span, args: &[Span], lanes: &[Lane]) {
        let cluster = args.get(1).map(|&size| self.get(size, lanes[0]).bits.clamp(1, 1024) as Lane);
        let size = match (group.op, group.operation) {
            (Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR, _) => QUAD,
            (_, GroupOperation::ClusteredReduce) => cluster.unwrap_or(1).min(self.task.launch.subgroup_size),
            _ if group.is_for_workgroup => self.lane_count() as Lane,
            _ => self.task.launch.subgroup_size,
        };
        if group.is_for_workgroup && lanes.len() != self.lane_count() {
            self.hazard(Hazard::Barrier);
        }
        for members in groups_of(lanes, size) {
            if let Some((combine, identity)) = &group.combine {
                (0..args[0].len).for_each(|component| {
                    self.join(group, (combine, *identity), result, args[0], component, members)
                });
                continue;
            }
            for &lane in members {
                for (component, at) in result.of(lane).enumerate() {
                    self.cells[at] = self
                        .of_members(group, args, (lane, component), members, size)
                        .unwrap_or(Cell::UNDEFINED);
                }
            }
        }
    }

    /// A reduction, a scan or a vote.
    fn join(
        &mut self,
        group: &Group,
        (combine, identity): (&Lanewise, Cell),
        result: Span,
        value: Span,
        component: usize,
        members: &[Lane],
    ) {
        let asks_equality = matches!(group.op, Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR);
        // Its result has one component for all of the value's.
        let mut sum = (asks_equality && component > 0).then(|| self.get(result, members[0]));
        for &lane in members {
            let (before, own) = (sum, self.cells[value.at(lane, component)]);
            sum = Some(match before {
                _ if asks_equality => {
                    let is_equal =
                        self.arithmetic.combine(combine, self.cells[value.at(members[0], component)], own);
                    let before = before.unwrap_or(identity);
                    before
                        .known()
                        .zip(is_equal.known())
                        .map_or(Cell::UNDEFINED, |(a, b)| Cell::new(a & b, VARYING))
                }
                Some(before) => self.arithmetic.combine(combine, before, own),
                None => own,
            });
            let so_far = if group.operation == GroupOperation::ExclusiveScan { before } else { sum };
            self.cells[result.at(lane, component)] = so_far.unwrap_or(identity);
        }
        if matches!(group.operation, GroupOperation::Reduce | GroupOperation::ClusteredReduce) {
            members.iter().for_each(|&lane| self.cells[result.at(lane, component)] = sum.unwrap_or(identity));
        }
    }

    /// One cell of a ballot, or of what is taken from another invocation. `None` if it is undefined.
    fn of_members(
        &self,
        group: &Group,
        args: &[Span],
        (lane, component): (Lane, usize),
        members: &[Lane],
        size: Lane,
    ) -> Option<Cell> {
        let (own, size) = (u64::from(lane % size), u64::from(size));
        let operand = |at: usize, component| self.cells[args.get(at)?.at(lane, component)].known();
        let ballot = || Some(operand(0, 0)? & Scalar::int(size.min(32) as u8).mask());
        let number = |bits: u64| Some(Cell::new(bits, VARYING));
        let source = match group.op {
            Op::GroupNonUniformElect => return number((lane == members[0]).into()),
            Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => {
                let mut voters =
                    members.iter().filter(|&&voter| u64::from(voter) % size / 32 == component as u64);
                let vote = |bits: u64, &voter: &Lane| {
                    Some(bits | self.get(args[0], voter).known()? << (u64::from(voter) % size % 32))
                };
                return number(voters.try_fold(0, vote)?);
            }
            Op::GroupNonUniformInverseBallot => return number(ballot()? >> (own % 32) & 1),
            Op::GroupNonUniformBallotBitExtract => {
                return number(ballot()? >> operand(1, 0).filter(|&at| at < size.min(32))? & 1);
            }
            Op::GroupNonUniformBallotBitCount => {
                let end = match group.operation {
                    GroupOperation::InclusiveScan => own + 1,
                    GroupOperation::ExclusiveScan => own,
                    _ => size,
                };
                return number((ballot()? & ((1 << end.min(32)) - 1)).count_ones().into());
            }
            Op::GroupNonUniformBallotFindLSB => {
                return number(ballot().filter(|&bits| bits != 0)?.trailing_zeros().into());
            }
            Op::GroupNonUniformBallotFindMSB => return number(ballot()?.checked_ilog2()?.into()),
            Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => {
                u64::from(members[0]) % size
            }
            Op::GroupNonUniformShuffleXor | Op::SubgroupShuffleXorINTEL => own ^ operand(1, 0)?,
            Op::GroupNonUniformShuffleUp => own.checked_sub(operand(1, 0)?)?,
            Op::GroupNonUniformShuffleDown => own.checked_add(operand(1, 0)?)?,
            Op::GroupNonUniformQuadBroadcast => own & !3 | operand(1, 0).filter(|&at| at < 4)?,
            Op::GroupNonUniformQuadSwap => own ^ (operand(1, 0)? % 3 + 1),
            Op::GroupNonUniformRotateKHR => {
                let cluster = operand(2, 0).unwrap_or(size).clamp(1, size);
                own - own % cluster + own.wrapping_add(operand(1, 0)?) % cluster
            }
            Op::GroupBroadcast => {
                let mut axes =
                    self.task.launch.group_size.into_iter().enumerate().take(args.get(1)?.len).rev();
                axes.try_fold(0_u64, |index, (axis, length)| {
                    index.checked_mul(length.into())?.checked_add(operand(1, axis)?)
                })?
            }
            _ => operand(1, 0)?,
        };
        let source = (source < size).then(|| (u64::from(lane) - own + source) as Lane)?;
        members.binary_search(&source).ok().map(|_| self.cells[args[0].at(source, component)])
    }
}
