//! Loads, stores and shuffles of vectors.

use anyhow::Result;
use spvforge_plugin_api::grammar::{FPRoundingMode, OpenCl, StorageClass};

use super::conversions::{split_lanes, split_rounding};
use super::{Call, expect};
use crate::spirv::{Kind, Ty, Val};

const HALF: Ty = Ty::float(16);

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    use OpenCl as F;
    let (name, rounding) = split_rounding(call.name);
    let Some((name, lanes)) = split_lanes(name) else { return Ok(None) };
    let function = match (name, lanes, rounding) {
        ("shuffle", 1 | 2, None) => return shuffle(call, lanes as usize).map(Some),
        ("prefetch", 1, None) => return prefetch(call).map(Some),
        ("vload", 2.., None) => F::vloadn,
        ("vload_half" | "vloada_half", 1, None) => F::vload_half,
        ("vload_half", _, None) => F::vload_halfn,
        ("vloada_half", _, None) => F::vloada_halfn,
        ("vstore", 2.., None) => F::vstoren,
        ("vstore_half" | "vstorea_half", 1, None) => F::vstore_half,
        ("vstore_half" | "vstorea_half", 1, _) => F::vstore_half_r,
        ("vstore_half", _, None) => F::vstore_halfn,
        ("vstore_half", _, _) => F::vstore_halfn_r,
        ("vstorea_half", _, None) => F::vstorea_halfn,
        ("vstorea_half", _, _) => F::vstorea_halfn_r,
        _ => return Ok(None),
    };
    if name.starts_with("vload") {
        load(call, function, lanes)
    } else {
        store(call, function, lanes, rounding)
    }
    .map(Some)
}

/// Whether `ty` is what the function moves to or from elements of the type `held`.
fn fits(call: &Call<'_>, ty: Ty, lanes: u32, held: Ty) -> bool {
    let converts = held == HALF && ty.is(Kind::Float) && ty.width() > 16;
    ty.lanes() == lanes && if call.name.contains("_half") { converts } else { ty.scalar() == held }
}

fn load(call: &Call<'_>, function: OpenCl, lanes: u32) -> Result<Val> {
    let [offset, _] = call.arguments()?;
    expect(fits(call, call.result, lanes, call.pointee(1)?))?;
    let count = (lanes > 1).then_some(lanes);
    Ok(call.w.extended_with(function, call.result, &[call.size(offset)?, call.pointer(1)?], count.as_slice()))
}

fn store(call: &Call<'_>, function: OpenCl, lanes: u32, rounding: Option<FPRoundingMode>) -> Result<Val> {
    let [data, offset, _] = call.arguments()?;
    expect(fits(call, data.ty, lanes, call.pointee(2)?))?;
    let operands = [data, call.size(offset)?, call.pointer(2)?.writable()?];
    Ok(call.w.extended_with(function, Ty::Void, &operands, rounding.map(|mode| mode.0).as_slice()))
}

fn shuffle(call: &Call<'_>, sources: usize) -> Result<Val> {
    expect(call.arguments.len() == sources + 1)?;
    let (first, last, mask) =
        (call.arguments[0].ty, call.arguments[sources - 1].ty, call.arguments[sources].ty);
    let has_even_lanes = |ty: Ty| ty.lanes().is_multiple_of(2);
    expect(
        first == last
            && has_even_lanes(first)
            && has_even_lanes(mask)
            && mask.scalar() == Ty::int(first.width()),
    )?;
    let function = if sources == 1 { OpenCl::shuffle } else { OpenCl::shuffle2 };
    Ok(call.w.extended(function, mask.of(first), &call.arguments))
}

fn prefetch(call: &Call<'_>) -> Result<Val> {
    let [pointer, count] = call.arguments()?;
    expect(pointer.ty.storage() == Some(StorageClass::CrossWorkgroup))?;
    Ok(call.w.extended(OpenCl::prefetch, Ty::Void, &[call.pointer(0)?, call.size(count)?]))
}
