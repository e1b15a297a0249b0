//! Where a work-item is, and how many there are.

use anyhow::Result;
use spvforge_plugin_api::grammar::{BuiltIn, Op};

use super::{Call, expect};
use crate::spirv::{Ty, Val};

/// With the answer past the third dimension, for a function that takes a dimension.
pub fn built_in_named(name: &str) -> Option<(BuiltIn, Option<u64>)> {
    Some(match name {
        "get_global_id" => (BuiltIn::GlobalInvocationId, Some(0)),
        "get_local_id" => (BuiltIn::LocalInvocationId, Some(0)),
        "get_group_id" => (BuiltIn::WorkgroupId, Some(0)),
        "get_global_offset" => (BuiltIn::GlobalOffset, Some(0)),
        "get_global_size" => (BuiltIn::GlobalSize, Some(1)),
        "get_local_size" => (BuiltIn::WorkgroupSize, Some(1)),
        "get_enqueued_local_size" => (BuiltIn::EnqueuedWorkgroupSize, Some(1)),
        "get_num_groups" => (BuiltIn::NumWorkgroups, Some(1)),
        "get_global_linear_id" => (BuiltIn::GlobalLinearId, None),
        "get_local_linear_id" => (BuiltIn::LocalInvocationIndex, None),
        "get_work_dim" => (BuiltIn::WorkDim, None),
        "get_sub_group_size" => (BuiltIn::SubgroupSize, None),
        "get_max_sub_group_size" => (BuiltIn::SubgroupMaxSize, None),
        "get_num_sub_groups" => (BuiltIn::NumSubgroups, None),
        "get_enqueued_num_sub_groups" => (BuiltIn::NumEnqueuedSubgroups, None),
        "get_sub_group_id" => (BuiltIn::SubgroupId, None),
        "get_sub_group_local_id" => (BuiltIn::SubgroupLocalInvocationId, None),
        _ => return None,
    })
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let read = |(built_in, beyond)| match beyond {
        Some(beyond) => of_dimension(call, built_in, beyond),
        None => call.arguments().and_then(|[]| call.w.load_built_in(built_in)),
    };
    built_in_named(call.name).map(read).transpose()
}

fn of_dimension(call: &Call<'_>, built_in: BuiltIn, beyond: u64) -> Result<Val> {
    let (w, [dimension]) = (call.w, call.arguments()?);
    expect(dimension.ty == Ty::INT)?;
    let beyond = || w.constant(w.size_type(), beyond);
    Ok(match dimension.literal() {
        Some(index @ 0..3) => w.lane(w.load_built_in(built_in)?, index as u32),
        Some(_) => beyond(),
        None => {
            let all = w.load_built_in(built_in)?;
            let pick = |rest, index: u32| {
                w.select(w.compare_with(Op::IEqual, dimension, index.into()), w.lane(all, index), rest)
            };
            (0..3).fold(beyond(), pick)
        }
    })
}
