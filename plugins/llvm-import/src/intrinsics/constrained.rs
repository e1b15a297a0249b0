//! Float operations with a stated rounding. Kernels have no traps or status flags, so what they say of those is moot.

use anyhow::{Context, Result, bail, ensure};
use spvforge_plugin_api::grammar::{Decoration, FPRoundingMode, Op};

use super::{Call, floats};
use crate::spirv::Val;
use crate::translate::{COMPARISONS, Integer};

/// In the order of `COMPARISONS`.
const PREDICATES: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const ARITHMETIC: [(&str, Op); 5] =
    [("fadd", Op::FAdd), ("fsub", Op::FSub), ("fmul", Op::FMul), ("fdiv", Op::FDiv), ("frem", Op::FRem)];
/// SPIR-V gives a rounding only to conversions, so `metadata/apply` spells it out for these.
const DIRECTABLE: [&str; 6] = ["fadd", "fsub", "fmul", "fdiv", "sqrt", "fmuladd"];

pub fn translate(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let Some(name) =
        name.strip_prefix("experimental.constrained.").or((name == "fptrunc.round").then_some("fptrunc"))
    else {
        return Ok(None);
    };
    let (w, ty) = (call.w, call.result);
    let rounding = match call.modes.iter().find_map(|mode| mode.strip_prefix("round.")) {
        None | Some("dynamic") => None,
        Some("tonearest") => Some(FPRoundingMode::RTE),
        Some("towardzero") => Some(FPRoundingMode::RTZ),
        Some("upward") => Some(FPRoundingMode::RTP),
        Some("downward") => Some(FPRoundingMode::RTN),
        Some(other) => bail!("SPIR-V has no rounding `{other}`"),
    };
    let rounded = |op, value| {
        let result = w.op(op, ty, &[value]);
        rounding.into_iter().for_each(|mode| w.decorate(result.id, Decoration::FPRoundingMode, &[mode.0]));
        result
    };
    let pair = || anyhow::Ok([call.argument(0)?, call.argument(1)?].map(|value| w.computable(value)));
    Ok(Some(match name {
        "fptrunc" | "fpext" => rounded(Op::FConvert, call.argument(0)?),
        "sitofp" => rounded(Op::ConvertSToF, call.integer(0)?.signed()),
        "uitofp" => rounded(Op::ConvertUToF, call.integer(0)?.unsigned()),
        "fptosi" | "fptoui" => {
            let result = Integer::new(w, Val { ty, ..Val::VOID }, call.result_width);
            let op = if name == "fptosi" { Op::ConvertFToS } else { Op::ConvertFToU };
            result.narrowed(w.op(op, result.container(), &[call.argument(0)?]))
        }
        "fcmp" | "fcmps" => {
            let place = PREDICATES.iter().position(|&one| call.modes.first().is_some_and(|mode| mode == one));
            w.op(COMPARISONS[place.context("the predicate is unknown")?], ty, &pair()?)
        }
        _ => {
            let directed = rounding.filter(|&mode| mode != FPRoundingMode::RTE && name != "frem");
            ensure!(
                directed.is_none() || DIRECTABLE.contains(&name) && !ty.is_bfloat(),
                "it can only be rounded to nearest"
            );
            let result = match ARITHMETIC.into_iter().find(|row| row.0 == name) {
                Some((_, op)) => {
                    let [a, b] = pair()?;
                    Some(w.convert(Op::FConvert, ty, w.binary(op, a, b)))
                }
                None => floats::translate(call, name)?,
            };
            if let Some((result, mode)) = result.zip(directed) {
                w.decorate(result.id, Decoration::FPRoundingMode, &[mode.0]);
            }
            return Ok(result);
        }
    }))
}
