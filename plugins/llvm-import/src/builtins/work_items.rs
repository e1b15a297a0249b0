//! Where a work-item is, and how many there are.

use anyhow::{Result, bail};
use spvforge_plugin_api::grammar::{BuiltIn, Op};

use super::{Call, MISMATCH};
use crate::spirv::{Ty, Val, Writer};

pub fn built_in_named(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "get_global_id" => BuiltIn::GlobalInvocationId,
        "get_local_id" => BuiltIn::LocalInvocationId,
        "get_group_id" => BuiltIn::WorkgroupId,
        "get_global_offset" => BuiltIn::GlobalOffset,
        "get_global_size" => BuiltIn::GlobalSize,
        "get_local_size" => BuiltIn::WorkgroupSize,
        "get_enqueued_local_size" => BuiltIn::EnqueuedWorkgroupSize,
        "get_num_groups" => BuiltIn::NumWorkgroups,
        "get_global_linear_id" => BuiltIn::GlobalLinearId,
        "get_local_linear_id" => BuiltIn::LocalInvocationIndex,
        "get_work_dim" => BuiltIn::WorkDim,
        "get_sub_group_size" => BuiltIn::SubgroupSize,
        "get_max_sub_group_size" => BuiltIn::SubgroupMaxSize,
        "get_num_sub_groups" => BuiltIn::NumSubgroups,
        "get_enqueued_num_sub_groups" => BuiltIn::NumEnqueuedSubgroups,
        "get_sub_group_id" => BuiltIn::SubgroupId,
        "get_sub_group_local_id" => BuiltIn::SubgroupLocalInvocationId,
        "get_sub_group_eq_mask" => BuiltIn::SubgroupEqMask,
        "get_sub_group_ge_mask" => BuiltIn::SubgroupGeMask,
        "get_sub_group_gt_mask" => BuiltIn::SubgroupGtMask,
        "get_sub_group_le_mask" => BuiltIn::SubgroupLeMask,
        "get_sub_group_lt_mask" => BuiltIn::SubgroupLtMask,
        _ => return None,
    })
}

/// The answer past the third dimension, for a built-in that has dimensions.
pub fn beyond(built_in: BuiltIn) -> Option<u64> {
    use BuiltIn as B;
    match built_in {
        B::GlobalInvocationId | B::LocalInvocationId | B::WorkgroupId | B::GlobalOffset => Some(0),
        B::GlobalSize | B::WorkgroupSize | B::EnqueuedWorkgroupSize | B::NumWorkgroups => Some(1),
        _ => None,
    }
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    built_in_named(call.name)
        .map(|one| read(call.w, one, call.arguments.first().copied(), call.result))
        .transpose()
}

/// The value is widened if the caller takes `size_t` for more than it is.
pub fn read(w: &Writer, built_in: BuiltIn, dimension: Option<Val>, result: Ty) -> Result<Val> {
    let load = || w.load_built_in(built_in, result);
    let value = match (dimension, beyond(built_in)) {
        (None, _) => load()?,
        (Some(dimension @ Val { ty: Ty::INT, .. }), Some(beyond)) => {
            let beyond = || w.constant(w.size_type(), beyond);
            match dimension.literal() {
                Some(index @ 0..3) => w.lane(load()?, index as u32),
                Some(_) => beyond(),
                None => {
                    let all = load()?;
                    let pick = |rest, index: u32| {
                        w.select(
                            w.compare_with(Op::IEqual, dimension, index.into()),
                            w.lane(all, index),
                            rest,
                        )
                    };
                    (0..3).fold(beyond(), pick)
                }
            }
        }
        _ => bail!(MISMATCH),
    };
    Ok(if value.ty == Ty::INT && result == Ty::int(64) { w.resize(result, value, false) } else { value })
}
