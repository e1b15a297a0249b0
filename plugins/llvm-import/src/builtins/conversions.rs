//! `convert_T`, with saturation and rounding.

use anyhow::Result;
use spvforge_plugin_api::grammar::{Decoration, FPRoundingMode, Op};

use super::{Call, expect};
use crate::spirv::{Kind, Ty, Val};

/// A type such as `uint4`, and whether it is signed.
pub fn type_named(name: &str) -> Option<(Ty, bool)> {
    let (base, lanes) = split_lanes(name)?;
    let scalar = match base {
        "char" | "uchar" => Ty::int(8),
        "short" | "ushort" => Ty::int(16),
        "int" | "uint" => Ty::int(32),
        "long" | "ulong" => Ty::int(64),
        "half" => Ty::float(16),
        "float" => Ty::float(32),
        "double" => Ty::float(64),
        _ => return None,
    };
    Some((scalar.with_lanes(lanes), !base.starts_with('u')))
}

/// Takes the number of lanes, which is 1 if there is none, off the end of a name.
pub fn split_lanes(name: &str) -> Option<(&str, u32)> {
    let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
    match &name[base.len()..] {
        "" => Some((base, 1)),
        lanes @ ("2" | "3" | "4" | "8" | "16") => Some((base, lanes.parse().ok()?)),
        _ => None,
    }
}

/// Takes any rounding mode off the end of a name.
pub fn split_rounding(name: &str) -> (&str, Option<FPRoundingMode>) {
    use FPRoundingMode as R;
    let modes = [("_rte", R::RTE), ("_rtz", R::RTZ), ("_rtp", R::RTP), ("_rtn", R::RTN)];
    let found = modes.into_iter().find_map(|(suffix, mode)| Some((name.strip_suffix(suffix)?, Some(mode))));
    found.unwrap_or((name, None))
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let Some((name, rounding)) = call.name.strip_prefix("convert_").map(split_rounding) else {
        return Ok(None);
    };
    let (name, saturates) = name.strip_suffix("_sat").map_or((name, false), |name| (name, true));
    let Some((ty, to_signed)) = type_named(name) else { return Ok(None) };
    let (w, [value], from_signed) = (call.w, call.arguments()?, call.is_signed(0));
    expect(value.ty.width() >= 8 && value.ty.lanes() == ty.lanes() && !(saturates && ty.is(Kind::Float)))?;
    let by_sign = |is_signed, signed, unsigned| if is_signed { signed } else { unsigned };
    let op = match (value.ty.is(Kind::Float), ty.is(Kind::Float)) {
        (true, true) if value.ty == ty => return Ok(Some(value)),
        (true, true) => Op::FConvert,
        (true, false) => by_sign(to_signed, Op::ConvertFToS, Op::ConvertFToU),
        (false, true) => by_sign(from_signed, Op::ConvertSToF, Op::ConvertUToF),
        _ if saturates && from_signed != to_signed => {
            return Ok(Some(w.op(
                by_sign(from_signed, Op::SatConvertSToU, Op::SatConvertUToS),
                ty,
                &[value],
            )));
        }
        _ if !saturates || ty.width() >= value.ty.width() => {
            return Ok(Some(w.resize(ty, value, from_signed)));
        }
        _ => by_sign(from_signed, Op::SConvert, Op::UConvert),
    };
    let result = w.op(op, ty, &[value]);
    if saturates {
        w.decorate(result.id, Decoration::SaturatedConversion, &[]);
    }
    if let Some(mode) = rounding.filter(|_| !matches!(op, Op::SConvert | Op::UConvert)) {
        w.decorate(result.id, Decoration::FPRoundingMode, &[mode.0]);
    }
    Ok(Some(result))
}
