//! Kernels that start kernels. clang gives a block as its kernel and its literal, which begins with its size and alignment.

use anyhow::{Context, Result, bail};
use spvforge_plugin_api::grammar::{Op, StorageClass};

use super::{Call, MISMATCH, expect, instruction};
use crate::spirv::{Ty, Val, Writer};

const QUERIES: [(&str, Op); 4] = [
    ("__get_kernel_work_group_size_impl", Op::GetKernelWorkGroupSize),
    ("__get_kernel_preferred_work_group_size_multiple_impl", Op::GetKernelPreferredWorkGroupSizeMultiple),
    ("__get_kernel_max_sub_group_size_for_ndrange_impl", Op::GetKernelNDrangeMaxSubGroupSize),
    ("__get_kernel_sub_group_count_for_ndrange_impl", Op::GetKernelNDrangeSubGroupCount),
];
/// With whether it takes events, and whether sizes of local memory.
const STARTS: [(&str, bool, bool); 4] = [
    ("__enqueue_kernel_basic", false, false),
    ("__enqueue_kernel_basic_events", true, false),
    ("__enqueue_kernel_varargs", false, true),
    ("__enqueue_kernel_events_varargs", true, true),
];
/// More than any device takes arguments.
const MAX_LOCAL_SIZES: u64 = 1024;

pub fn has_plain(name: &str) -> bool {
    QUERIES.iter().any(|row| row.0 == name) || STARTS.iter().any(|row| row.0 == name)
}

/// Of `ndrange_2D` and its siblings.
pub fn dimensions_named(name: &str) -> Option<u32> {
    ["ndrange_1D", "ndrange_2D", "ndrange_3D"].iter().zip(1..).find(|row| *row.0 == name).map(|row| row.1)
}

pub(super) fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let (w, arguments) = (call.w, &call.arguments[..]);
    let (op, values) = if let Some(dimensions) = dimensions_named(call.name) {
        (Op::BuildNDRange, range_sizes(w, dimensions, arguments)?)
    } else if let Some(&(_, op)) = QUERIES.iter().find(|row| row.0 == call.name) {
        let &[ref range @ .., kernel, literal] = arguments else { bail!(MISMATCH) };
        let range = range.first().map(|&given| range_of(w, given)).transpose()?;
        (op, range.into_iter().chain(block(w, kernel, literal)?).collect())
    } else if let Some(&(_, has_events, has_sizes)) = STARTS.iter().find(|row| row.0 == call.name) {
        (Op::EnqueueKernel, start(w, arguments, has_events, has_sizes)?)
    } else {
        return Ok(None);
    };
    instruction::core(w, op, call.result, values).map(Some)
}

/// The global size, the local size and the offset. Zeros stand for those that are not given.
fn range_sizes(w: &Writer, dimensions: u32, arguments: &[Val]) -> Result<Vec<Val>> {
    let ty = if dimensions == 1 { w.size_type() } else { Ty::array(w.size_type(), dimensions) };
    let sizes = |&given: &Val| if dimensions == 1 { Ok(given) } else { w.load(ty, given, &[]) };
    Ok(match arguments.iter().map(sizes).collect::<Result<Vec<_>>>()?[..] {
        [global] => vec![global, w.zero(ty), w.zero(ty)],
        [global, local] => vec![global, local, w.zero(ty)],
        [offset, global, local] => vec![global, local, offset],
        _ => bail!(MISMATCH),
    })
}

fn range_of(w: &Writer, given: Val) -> Result<Val> {
    match given.ty {
        Ty::Struct(_) => Ok(given),
        // It stays in memory, since llvm-spirv 15 can read an `OpBuildNDRange` only if that is stored.
        Ty::Pointer(_, &range @ Ty::Struct(_)) => w.load(range, given, &w.access(range, 0, true)),
        other => bail!("{other} is used as an `ndrange_t`"),
    }
}

fn block(w: &Writer, kernel: Val, literal: Val) -> Result<[Val; 4]> {
    let word = |index: i64| w.load(Ty::INT, w.offset(literal, index * 4, true)?, &[]);
    Ok([kernel, w.coerce(literal, Ty::pointer(StorageClass::Generic, Ty::BYTE))?, word(0)?, word(1)?])
}

fn start(w: &Writer, arguments: &[Val], has_events: bool, has_sizes: bool) -> Result<Vec<Val>> {
    expect(arguments.len() == 5 + 3 * usize::from(has_events) + 2 * usize::from(has_sizes))?;
    let none = w.zero(Ty::pointer(StorageClass::Generic, Ty::DEVICE_EVENT));
    let (events, rest) = match has_events {
        true => (arguments[3..6].to_vec(), &arguments[6..]),
        false => (vec![w.int(0), none, none], &arguments[3..]),
    };
    // The range is loaded last, or its volatile load would keep the others from becoming constants.
    let mut values = [&events[..], &block(w, rest[0], rest[1])?].concat();
    if let &[_, _, count, sizes] = rest {
        let count = count.literal().filter(|&count| count <= MAX_LOCAL_SIZES);
        for index in 0..count.context("the number of its local sizes must be a small constant")? {
            let place = w.offset(sizes, (index * w.size_of(w.size_type())) as i64, true)?;
            values.push(w.resize(Ty::INT, w.load(w.size_type(), place, &[])?, false));
        }
    }
    Ok([&[arguments[0], arguments[1], range_of(w, arguments[2])?], &values[..]].concat())
}
