//! The builtins that are one instruction each, with the call's arguments as its last operands.

use anyhow::Result;
use spvforge_plugin_api::grammar::{GroupOperation, Op, Scope};

use super::{Call, instruction};
use crate::mangling::{Base, Parameter};
use crate::spirv::{VERSION_1_5, Val};

const SUB: u32 = Scope::Subgroup.0;
const WORK: u32 = Scope::Workgroup.0;
const DEVICE: u32 = Scope::Device.0;

/// The name; the parameters; the instruction; and the constants that come before the arguments.
///
/// A parameter is `n` for any number, `w` for an integer, `p` for a pointer and `h` for one of OpenCL's handles.
/// A name that ends in `*` may go on with a type and a number of lanes, as in `_us4`.
type Row = (&'static str, &'static str, Op, &'static [u32]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    // cl_khr_subgroup_non_uniform_vote
    ("sub_group_elect", "", Op::GroupNonUniformElect, &[SUB]),
    ("sub_group_non_uniform_all", "w", Op::GroupNonUniformAll, &[SUB]),
    ("sub_group_non_uniform_any", "w", Op::GroupNonUniformAny, &[SUB]),
    ("sub_group_non_uniform_all_equal", "n", Op::GroupNonUniformAllEqual, &[SUB]),
    // cl_khr_subgroup_ballot
    ("sub_group_non_uniform_broadcast", "nw", Op::GroupNonUniformBroadcast, &[SUB]),
    ("sub_group_broadcast_first", "n", Op::GroupNonUniformBroadcastFirst, &[SUB]),
    ("sub_group_ballot", "w", Op::GroupNonUniformBallot, &[SUB]),
    ("sub_group_inverse_ballot", "w", Op::GroupNonUniformInverseBallot, &[SUB]),
    ("sub_group_ballot_bit_extract", "ww", Op::GroupNonUniformBallotBitExtract, &[SUB]),
    ("sub_group_ballot_bit_count", "w", Op::GroupNonUniformBallotBitCount, &[SUB, GroupOperation::Reduce.0]),
    ("sub_group_ballot_inclusive_scan", "w", Op::GroupNonUniformBallotBitCount, &[SUB, GroupOperation::InclusiveScan.0]),
    ("sub_group_ballot_exclusive_scan", "w", Op::GroupNonUniformBallotBitCount, &[SUB, GroupOperation::ExclusiveScan.0]),
    ("sub_group_ballot_find_lsb", "w", Op::GroupNonUniformBallotFindLSB, &[SUB]),
    ("sub_group_ballot_find_msb", "w", Op::GroupNonUniformBallotFindMSB, &[SUB]),
    // cl_khr_subgroup_shuffle, cl_khr_subgroup_shuffle_relative and cl_khr_subgroup_rotate
    ("sub_group_shuffle", "nw", Op::GroupNonUniformShuffle, &[SUB]),
    ("sub_group_shuffle_xor", "nw", Op::GroupNonUniformShuffleXor, &[SUB]),
    ("sub_group_shuffle_up", "nw", Op::GroupNonUniformShuffleUp, &[SUB]),
    ("sub_group_shuffle_down", "nw", Op::GroupNonUniformShuffleDown, &[SUB]),
    ("sub_group_rotate", "nw", Op::GroupNonUniformRotateKHR, &[SUB]),
    ("sub_group_clustered_rotate", "nww", Op::GroupNonUniformRotateKHR, &[SUB]),
    // cl_intel_subgroups and its kin
    ("intel_sub_group_shuffle", "nw", Op::SubgroupShuffleINTEL, &[]),
    ("intel_sub_group_shuffle_xor", "nw", Op::SubgroupShuffleXorINTEL, &[]),
    ("intel_sub_group_shuffle_up", "nnw", Op::SubgroupShuffleUpINTEL, &[]),
    ("intel_sub_group_shuffle_down", "nnw", Op::SubgroupShuffleDownINTEL, &[]),
    ("intel_sub_group_block_read*", "p", Op::SubgroupBlockReadINTEL, &[]),
    ("intel_sub_group_block_read*", "hw", Op::SubgroupImageBlockReadINTEL, &[]),
    ("intel_sub_group_block_write*", "pw", Op::SubgroupBlockWriteINTEL, &[]),
    ("intel_sub_group_block_write*", "hww", Op::SubgroupImageBlockWriteINTEL, &[]),
    ("intel_sub_group_media_block_read*", "wwwh", Op::SubgroupImageMediaBlockReadINTEL, &[]),
    ("intel_sub_group_media_block_write*", "wwwwh", Op::SubgroupImageMediaBlockWriteINTEL, &[]),
    // cl_khr_kernel_clock
    ("clock_read_device", "", Op::ReadClockKHR, &[DEVICE]),
    ("clock_read_work_group", "", Op::ReadClockKHR, &[WORK]),
    ("clock_read_sub_group", "", Op::ReadClockKHR, &[SUB]),
    ("clock_read_hilo_device", "", Op::ReadClockKHR, &[DEVICE]),
    ("clock_read_hilo_work_group", "", Op::ReadClockKHR, &[WORK]),
    ("clock_read_hilo_sub_group", "", Op::ReadClockKHR, &[SUB]),
    // Pipes. clang calls all but the first by plain names.
    ("is_valid_reserve_id", "h", Op::IsValidReserveId, &[]),
    ("__read_pipe_2", "hpww", Op::ReadPipe, &[]),
    ("__write_pipe_2", "hpww", Op::WritePipe, &[]),
    ("__read_pipe_4", "hhwpww", Op::ReservedReadPipe, &[]),
    ("__write_pipe_4", "hhwpww", Op::ReservedWritePipe, &[]),
    ("__reserve_read_pipe", "hwww", Op::ReserveReadPipePackets, &[]),
    ("__reserve_write_pipe", "hwww", Op::ReserveWritePipePackets, &[]),
    ("__commit_read_pipe", "hhww", Op::CommitReadPipe, &[]),
    ("__commit_write_pipe", "hhww", Op::CommitWritePipe, &[]),
    ("__work_group_reserve_read_pipe", "hwww", Op::GroupReserveReadPipePackets, &[WORK]),
    ("__work_group_reserve_write_pipe", "hwww", Op::GroupReserveWritePipePackets, &[WORK]),
    ("__work_group_commit_read_pipe", "hhww", Op::GroupCommitReadPipe, &[WORK]),
    ("__work_group_commit_write_pipe", "hhww", Op::GroupCommitWritePipe, &[WORK]),
    ("__sub_group_reserve_read_pipe", "hwww", Op::GroupReserveReadPipePackets, &[SUB]),
    ("__sub_group_reserve_write_pipe", "hwww", Op::GroupReserveWritePipePackets, &[SUB]),
    ("__sub_group_commit_read_pipe", "hhww", Op::GroupCommitReadPipe, &[SUB]),
    ("__sub_group_commit_write_pipe", "hhww", Op::GroupCommitWritePipe, &[SUB]),
    ("__get_pipe_num_packets_ro", "hww", Op::GetNumPipePackets, &[]),
    ("__get_pipe_num_packets_wo", "hww", Op::GetNumPipePackets, &[]),
    ("__get_pipe_max_packets_ro", "hww", Op::GetMaxPipePackets, &[]),
    ("__get_pipe_max_packets_wo", "hww", Op::GetMaxPipePackets, &[]),
    // Queues and their events
    ("get_default_queue", "", Op::GetDefaultQueue, &[]),
    ("enqueue_marker", "hwpp", Op::EnqueueMarker, &[]),
    ("create_user_event", "", Op::CreateUserEvent, &[]),
    ("retain_event", "h", Op::RetainEvent, &[]),
    ("release_event", "h", Op::ReleaseEvent, &[]),
    ("is_valid_event", "h", Op::IsValidEvent, &[]),
    ("set_user_event_status", "hw", Op::SetUserEventStatus, &[]),
    ("capture_event_profiling_info", "hwp", Op::CaptureEventProfilingInfo, &[]),
];

fn rows_named(name: &str) -> impl Iterator<Item = &'static Row> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let stem = ["_uc", "_us", "_ui", "_ul"].iter().find_map(|ty| stem.strip_suffix(ty)).unwrap_or(stem);
    ROWS.iter().filter(move |row| row.0.strip_suffix('*').map_or(row.0 == name, |start| start == stem))
}

/// Whether the parameters are those that the letters stand for.
pub fn fits(letters: &str, list: &[Parameter<'_>]) -> bool {
    let is_meant = |(letter, parameter): (char, &Parameter<'_>)| match (parameter.base, parameter.indirection)
    {
        (_, 1..) => letter == 'p',
        (Base::Signed(_) | Base::Unsigned(_), _) => matches!(letter, 'n' | 'w'),
        (Base::Float(_), _) => letter == 'n',
        (Base::Named(name), _) => letter == 'h' && name.starts_with("ocl_"),
        _ => false,
    };
    letters.len() == list.len() && letters.chars().zip(list).all(is_meant)
}

/// `None` if no row has the name.
pub fn has_overload(name: &str, list: &[Parameter<'_>]) -> Option<bool> {
    rows_named(name).map(|row| fits(row.1, list)).reduce(|a, b| a || b)
}

pub fn has_plain(name: &str) -> bool {
    name.starts_with("__") && rows_named(name).next().is_some()
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let (w, mut arguments) = (call.w, call.arguments.clone());
    let Some(&(_, letters, mut op, constants)) =
        rows_named(call.name).find(|row| row.1.len() == arguments.len())
    else {
        return Ok(None);
    };
    // The image is the instruction's first operand.
    if letters.ends_with("wh") {
        arguments.rotate_right(1);
    }
    // Before SPIR-V 1.5 a broadcast takes only a constant.
    if op == Op::GroupNonUniformBroadcast && arguments[1].literal().is_none() && !w.try_version(VERSION_1_5) {
        op = Op::GroupNonUniformShuffle;
    }
    let values = constants.iter().map(|&constant| w.int(constant)).chain(arguments).collect();
    instruction::core(w, op, call.result, values).map(Some)
}
