//! Intrinsics that rearrange lanes, or move only some of them to and from memory.

use anyhow::{Context, Result, ensure};
use spvforge_plugin_api::grammar::Op;

use super::Call;
use crate::spirv::{Routine, Ty, Val};

pub fn translate(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let (w, ty, name) = (call.w, call.result, name.trim_start_matches("experimental."));
    if let Some(name) = name.strip_prefix("masked.") {
        return masked(call, name);
    }
    let lanes = ty.lanes();
    let start = |place| call.argument(place)?.signed_literal().context("its index is no constant");
    let pick = |picks: Vec<u32>| {
        anyhow::Ok(w.shuffle(call.argument(0)?, call.argument(1).or(call.argument(0))?, &picks))
    };
    Ok(Some(match name {
        "stepvector" => {
            w.composite(ty, &(0..lanes).map(|lane| w.constant(ty.scalar(), lane.into())).collect::<Vec<_>>())
        }
        "vector.reverse" => pick((0..lanes).rev().collect())?,
        "vector.interleave2" => pick((0..lanes).map(|lane| lane / 2 + lane % 2 * (lanes / 2)).collect())?,
        "vector.splice" => {
            pick((start(2)?.rem_euclid(lanes.into()) as u32..).take(lanes as usize).collect())?
        }
        "vector.extract" => w.shuffle(
            call.argument(0)?,
            call.argument(0)?,
            &(start(1)? as u32..).take(lanes as usize).collect::<Vec<_>>(),
        ),
        "vector.insert" => {
            let (part, start) = (call.argument(1)?, start(2)? as u32);
            (0..part.ty.lanes())
                .fold(call.argument(0)?, |whole, lane| w.insert(whole, &[start + lane], w.lane(part, lane)))
        }
        _ => return Ok(None),
    }))
}

/// A lane that is off is not touched, since nothing need be there.
fn masked(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let (w, count) = (call.w, call.arguments.len());
    let (is_load, place) = match name {
        "load" | "gather" | "expandload" => (true, 0),
        "store" | "scatter" | "compressstore" => (false, 1),
        _ => return Ok(None),
    };
    let [data, mask] = if is_load { [count - 1, count - 2] } else { [0, count - 1] };
    let (width, data, mask) = (call.widths[data], call.argument(data)?, call.argument(mask)?);
    let ty = data.ty.scalar();
    ensure!(matches!(width, 0 | 8 | 16 | 32 | 64), "its lanes have an odd width");
    // From LLVM 22 on the alignment is an attribute.
    let stated = if count == 4 {
        call.argument(place + 1)?.literal().unwrap_or(1) as u32
    } else {
        (call.alignment)(place)
    };
    let alignment = stated.min(ty.width() / 8);
    let pointers = if matches!(name, "gather" | "scatter") { (call.pointers)(place)? } else { Vec::new() };
    let (mut result, mut next) = (data, w.int(0));
    for lane in 0..data.ty.lanes() {
        let is_on = w.lane(mask, lane);
        let pointer = match pointers.get(lane as usize) {
            Some(&pointer) => w.cast_pointer(pointer, ty)?,
            None => w.chain(w.cast_pointer(call.argument(place)?, ty)?, next, &[], ty, false)?,
        };
        let arguments = [w.op(Op::LogicalNot, Ty::BOOL, &[is_on]), pointer, w.lane(data, lane)];
        if is_load {
            let value =
                w.call_routine(Routine::LoadUnless { pointer: pointer.ty, ty, alignment }, &arguments);
            result = w.insert(result, &[lane], value);
        } else {
            result = w.call_routine(
                Routine::StoreUnless { pointer: pointer.writable()?.ty, ty, alignment },
                &arguments,
            );
        }
        next = match name {
            "expandload" | "compressstore" => w.binary(Op::IAdd, next, w.bool_to_number(Ty::INT, is_on, 1)),
            _ => w.int(lane + 1),
        };
    }
    Ok(Some(result))
}
