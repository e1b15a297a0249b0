//! Intrinsics on integers of any width up to 64.

use anyhow::Result;
use spvforge_plugin_api::grammar::{Op, OpenCl};

use super::Call;
use crate::spirv::{Ty, Val, Writer};
use crate::translate::Integer;

const CHECKED: [&str; 6] = ["sadd", "ssub", "smul", "uadd", "usub", "umul"];

pub fn translate(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let Ok(a) = call.integer(0) else { return Ok(None) };
    let (w, ty, is_signed) = (call.w, a.container(), name.starts_with('s'));
    let both = || anyhow::Ok([a.extended(is_signed), call.integer(1)?.extended(is_signed)]);
    let value = match name {
        "smin" | "smax" | "umin" | "umax" => w.extended(extreme(name), ty, &both()?),
        "abs" if call.argument(1)?.literal() == Some(1) && !call.is_frozen => {
            w.extended(OpenCl::s_abs, ty, &[a.signed()])
        }
        // The least value must stay as it is, and PoCL takes it that `s_abs` never meets it.
        "abs" => {
            let value = a.signed();
            w.extended(OpenCl::s_max, ty, &[value, w.op(Op::SNegate, ty, &[value])])
        }
        "ctpop" => w.op(Op::BitCount, ty, &[a.unsigned()]),
        "ctlz" => match (w.extended(OpenCl::clz, ty, &[a.unsigned()]), a.spare_bits()) {
            (zeros, 0) => zeros,
            (zeros, spare) => w.binary_with(Op::ISub, zeros, spare.into()),
        },
        "cttz" if a.spare_bits() == 0 => w.extended(OpenCl::ctz, ty, &[a.unsigned()]),
        "cttz" => w.extended(OpenCl::ctz, ty, &[w.binary_with(Op::BitwiseOr, a.unsigned(), !a.mask())]),
        "bswap" => reversed(w, a, 8),
        "bitreverse" => reversed(w, a, 1),
        "fshl" | "fshr" => funnel_shift(w, name == "fshl", [a, call.integer(1)?, call.integer(2)?]),
        "sadd.sat" | "ssub.sat" | "uadd.sat" | "usub.sat" => {
            let function = match (is_signed, name.contains("add")) {
                (true, true) => OpenCl::s_add_sat,
                (true, false) => OpenCl::s_sub_sat,
                (false, true) => OpenCl::u_add_sat,
                (false, false) => OpenCl::u_sub_sat,
            };
            let value = w.extended(function, ty, &both()?);
            return Ok(Some(if a.spare_bits() == 0 { value } else { clamped(w, a, value, is_signed) }));
        }
        "sshl.sat" | "ushl.sat" => {
            let (value, count) = (a.extended(is_signed), call.integer(1)?.unsigned());
            let shifted = a.masked(w.binary(Op::ShiftLeftLogical, value, count));
            let (back, limit) = match is_signed {
                true => {
                    let most = w.constant(ty, a.mask() >> 1);
                    let limit =
                        w.select(w.compare_with(Op::SLessThan, value, 0), w.op(Op::Not, ty, &[most]), most);
                    (w.binary(Op::ShiftRightArithmetic, a.sign_extended(shifted), count), limit)
                }
                false => (w.binary(Op::ShiftRightLogical, shifted, count), w.constant(ty, a.mask())),
            };
            w.select(w.compare(Op::IEqual, back, value), shifted, limit)
        }
        "scmp" | "ucmp" => {
            let ([x, y], result) =
                (both()?, Integer::new(w, Val { ty: call.result, ..Val::VOID }, call.result_width));
            let less = if is_signed { Op::SLessThan } else { Op::ULessThan };
            let otherwise = w.bool_to_number(call.result, w.compare(less, y, x), 1);
            return Ok(Some(w.select(
                w.compare(less, x, y),
                w.constant(call.result, result.mask()),
                otherwise,
            )));
        }
        _ if name.strip_suffix(".with.overflow").is_some_and(|name| CHECKED.contains(&name)) => {
            return Ok(Some(with_overflow(call, name, a, both()?)));
        }
        _ => return Ok(name.strip_prefix("vector.reduce.").and_then(|name| reduce(w, name, a))),
    };
    Ok(Some(a.narrowed(value)))
}

fn extreme(name: &str) -> OpenCl {
    match name {
        "smin" => OpenCl::s_min,
        "smax" => OpenCl::s_max,
        "umin" => OpenCl::u_min,
        _ => OpenCl::u_max,
    }
}

/// The value of `like`'s odd width that is nearest to `value`.
pub fn clamped(w: &Writer, like: Integer<'_>, value: Val, is_signed: bool) -> Val {
    let [greatest, most, least] = [like.mask(), like.mask() >> 1, !(like.mask() >> 1)];
    like.narrowed(match is_signed {
        true => w.extended(
            OpenCl::s_clamp,
            value.ty,
            &[value, w.constant(value.ty, least), w.constant(value.ty, most)],
        ),
        false => w.extended(OpenCl::u_min, value.ty, &[value, w.constant(value.ty, greatest)]),
    })
}

/// Reverses the order of groups of `unit` bits, by swapping neighbours of ever greater size.
pub fn reversed(w: &Writer, a: Integer<'_>, unit: u32) -> Val {
    let mut value = a.unsigned();
    for size in (unit.ilog2()..value.ty.width().ilog2()).map(|power| 1u64 << power) {
        let lower_halves = u64::MAX / ((1 << size) + 1);
        let up =
            w.binary_with(Op::ShiftLeftLogical, w.binary_with(Op::BitwiseAnd, value, lower_halves), size);
        let down =
            w.binary_with(Op::BitwiseAnd, w.binary_with(Op::ShiftRightLogical, value, size), lower_halves);
        value = w.binary(Op::BitwiseOr, up, down);
    }
    if a.spare_bits() == 0 {
        value
    } else {
        w.binary_with(Op::ShiftRightLogical, value, a.spare_bits().into())
    }
}

fn funnel_shift(w: &Writer, is_left: bool, operands: [Integer<'_>; 3]) -> Val {
    let (width, [high, low, count]) = (u64::from(operands[0].width), operands.map(Integer::unsigned));
    if high.id == low.id && operands[0].spare_bits() == 0 {
        let count = if is_left { count } else { w.op(Op::SNegate, count.ty, &[count]) };
        return w.extended(OpenCl::rotate, high.ty, &[high, count]);
    }
    let count = w.binary_with(Op::UMod, count, width);
    // The other operand moves in two steps, since a shift by the whole width is undefined.
    let rest = w.binary(Op::ISub, w.constant(count.ty, width - 1), count);
    let (up, down) = (Op::ShiftLeftLogical, Op::ShiftRightLogical);
    match is_left {
        true => w.binary(
            Op::BitwiseOr,
            w.binary(up, high, count),
            w.binary(down, w.binary_with(down, low, 1), rest),
        ),
        false => w.binary(
            Op::BitwiseOr,
            w.binary(up, w.binary_with(up, high, 1), rest),
            w.binary(down, low, count),
        ),
    }
}

fn with_overflow(call: &Call<'_>, name: &str, like: Integer<'_>, [a, b]: [Val; 2]) -> Val {
    let (w, is_signed) = (call.w, name.starts_with('s'));
    let op = match name.get(1..4) {
        Some("add") => Op::IAdd,
        Some("sub") => Op::ISub,
        _ => Op::IMul,
    };
    let full = w.binary(op, a, b);
    let differ = |x, y| w.binary(Op::BitwiseXor, x, y);
    let both_negative = |x, y| w.compare_with(Op::SLessThan, w.binary(Op::BitwiseAnd, x, y), 0);
    let mut overflows = match (op, is_signed) {
        (Op::IAdd, true) => both_negative(differ(a, full), differ(b, full)),
        (Op::ISub, true) => both_negative(differ(a, b), differ(a, full)),
        (Op::IAdd, false) => w.compare(Op::ULessThan, full, a),
        (Op::ISub, false) => w.compare(Op::ULessThan, a, b),
        (_, false) => w.is_nonzero(w.extended(OpenCl::u_mul_hi, a.ty, &[a, b])),
        (_, true) => {
            let signs = w.binary_with(Op::ShiftRightArithmetic, full, u64::from(a.ty.width() - 1));
            w.compare(Op::INotEqual, w.extended(OpenCl::s_mul_hi, a.ty, &[a, b]), signs)
        }
    };
    let value = like.masked(full);
    if like.spare_bits() != 0 {
        let kept = if is_signed { like.sign_extended(full) } else { value };
        overflows = w.binary(Op::LogicalOr, overflows, w.compare(Op::INotEqual, kept, full));
    }
    w.construct(call.result, &[value, w.bool_to_number(a.ty.of(Ty::BYTE), overflows, 1)])
}

fn reduce(w: &Writer, name: &str, vector: Integer<'_>) -> Option<Val> {
    let by = |op| w.reduce(vector.unsigned(), |a, b| w.binary(op, a, b));
    Some(vector.narrowed(match name {
        "add" => by(Op::IAdd),
        "mul" => by(Op::IMul),
        "and" => by(Op::BitwiseAnd),
        "or" => by(Op::BitwiseOr),
        "xor" => by(Op::BitwiseXor),
        "smin" | "smax" | "umin" | "umax" => {
            w.reduce(vector.extended(name.starts_with('s')), |a, b| w.extended(extreme(name), a.ty, &[a, b]))
        }
        _ => return None,
    }))
}
