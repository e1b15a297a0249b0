//! Where a work-item is, and how many there are.

use anyhow::Result;
use spvforge_plugin_api::grammar::{BuiltIn, Op};

use super::{Call, expect};
use crate::spirv::{Ty, Val};

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let scalar = |built_in, ty| call.arguments().map(|[]| call.w.load_built_in(built_in, ty));
    Ok(Some(match call.name {
        "get_global_id" => of_dimension(call, BuiltIn::GlobalInvocationId, 0)?,
        "get_local_id" => of_dimension(call, BuiltIn::LocalInvocationId, 0)?,
        "get_group_id" => of_dimension(call, BuiltIn::WorkgroupId, 0)?,
        "get_global_offset" => of_dimension(call, BuiltIn::GlobalOffset, 0)?,
        "get_global_size" => of_dimension(call, BuiltIn::GlobalSize, 1)?,
        "get_local_size" => of_dimension(call, BuiltIn::WorkgroupSize, 1)?,
        "get_enqueued_local_size" => of_dimension(call, BuiltIn::EnqueuedWorkgroupSize, 1)?,
        "get_num_groups" => of_dimension(call, BuiltIn::NumWorkgroups, 1)?,
        "get_global_linear_id" => scalar(BuiltIn::GlobalLinearId, call.w.size_type())?,
        "get_local_linear_id" => scalar(BuiltIn::LocalInvocationIndex, call.w.size_type())?,
        "get_work_dim" => scalar(BuiltIn::WorkDim, Ty::INT)?,
        "get_sub_group_size" => scalar(BuiltIn::SubgroupSize, Ty::INT)?,
        "get_max_sub_group_size" => scalar(BuiltIn::SubgroupMaxSize, Ty::INT)?,
        "get_num_sub_groups" => scalar(BuiltIn::NumSubgroups, Ty::INT)?,
        "get_enqueued_num_sub_groups" => scalar(BuiltIn::NumEnqueuedSubgroups, Ty::INT)?,
        "get_sub_group_id" => scalar(BuiltIn::SubgroupId, Ty::INT)?,
        "get_sub_group_local_id" => scalar(BuiltIn::SubgroupLocalInvocationId, Ty::INT)?,
        _ => return Ok(None),
    }))
}

/// `beyond` is the answer past the third dimension.
fn of_dimension(call: &Call<'_>, built_in: BuiltIn, beyond: u64) -> Result<Val> {
    let (w, [dimension]) = (call.w, call.arguments()?);
    expect(dimension.ty == Ty::INT)?;
    let (all, beyond) =
        (|| w.load_built_in(built_in, w.size_type().with_lanes(3)), || w.constant(w.size_type(), beyond));
    Ok(match dimension.literal() {
        Some(index @ 0..3) => w.lane(all(), index as u32),
        Some(_) => beyond(),
        None => {
            let all = all();
            let pick = |rest, index: u32| {
                w.select(w.compare_with(Op::IEqual, dimension, index.into()), w.lane(all, index), rest)
            };
            (0..3).fold(beyond(), pick)
        }
    })
}
