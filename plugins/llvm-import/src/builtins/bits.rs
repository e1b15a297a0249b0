//! Bit fields and integer dot products. Without their extensions they are plain arithmetic.

use anyhow::{Result, bail};
use spvforge_plugin_api::grammar::{Capability, Op, OpenCl, PackedVectorFormat};

use super::{Call, MISMATCH, expect, instruction, table};
use crate::intrinsics;
use crate::mangling::Parameter;
use crate::spirv::{Kind, Ty, Val, Writer};
use crate::translate::Integer;

const FIELDS: [(&str, &str, Op); 4] = [
    ("bitfield_insert", "wwww", Op::BitFieldInsert),
    ("bitfield_extract_signed", "www", Op::BitFieldSExtract),
    ("bitfield_extract_unsigned", "www", Op::BitFieldUExtract),
    ("bit_reverse", "w", Op::BitReverse),
];

/// Of `dot_acc_sat_4x8packed_us_int`, say: whether it accumulates, and any signs of packed operands.
fn dot_named(name: &str) -> Option<(bool, Option<[bool; 2]>)> {
    let rest = name.strip_prefix("dot")?;
    let packing = rest.strip_prefix("_acc_sat");
    let signs = match packing.unwrap_or(rest) {
        "" => None,
        "_4x8packed_uu_uint" => Some([false, false]),
        "_4x8packed_ss_int" => Some([true, true]),
        "_4x8packed_us_int" => Some([false, true]),
        "_4x8packed_su_int" => Some([true, false]),
        _ => return None,
    };
    Some((packing.is_some(), signs))
}

/// `None` if the name is none of these, and for a `dot` of anything but vectors of integers.
pub fn has_overload(name: &str, list: &[Parameter<'_>]) -> Option<bool> {
    if let Some((_, letters, _)) = FIELDS.iter().find(|row| row.0 == name) {
        return Some(table::fits(letters, list));
    }
    let (accumulates, signs) = dot_named(name)?;
    let shape = |one: &Parameter<'_>| super::number_type(*one).map(|ty| (ty.lanes(), ty.width()));
    let fits = table::fits(if accumulates { "www" } else { "ww" }, list)
        && shape(&list[0]) == shape(&list[1])
        && matches!((signs, shape(&list[0])), (Some(_), Some((1, 32))) | (None, Some((4, 8) | (2, 16))));
    (fits || name != "dot").then_some(fits)
}

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    if !call.result.is(Kind::Int) {
        return Ok(None);
    }
    match (FIELDS.iter().find(|row| row.0 == call.name), dot_named(call.name)) {
        (Some(&(_, _, op)), _) if call.w.is_asked_for(Capability::BitInstructions) => {
            instruction::core(call.w, op, call.result, call.arguments.clone()).map(Some)
        }
        (Some(&(_, _, op)), _) => field(call.w, op, &call.arguments).map(Some),
        (_, Some((_, signs))) => dot(call, signs).map(Some),
        _ => Ok(None),
    }
}

fn field(w: &Writer, op: Op, arguments: &[Val]) -> Result<Val> {
    let &[base, ref inserted @ .., offset, count] = arguments else {
        return Ok(intrinsics::reversed(w, Integer::new(w, arguments[0], arguments[0].ty.width()), 1));
    };
    let (ty, last_bit) = (base.ty, u64::from(base.ty.width() - 1));
    let spread = |word| w.splat(w.resize(ty.scalar(), word, false), ty.lanes());
    let (offset, count) = (spread(offset), spread(count));
    // A count of zero, or an offset of the whole width, would shift too far. The field is empty then.
    let shift = |op, value, by| w.binary(op, value, w.binary_with(Op::BitwiseAnd, by, last_bit));
    let unless_empty = |value| w.select(w.is_nonzero(count), value, w.zero(ty));
    let spare = w.binary(Op::ISub, w.constant(ty, last_bit + 1), count);
    if let &[inserted] = inserted {
        let ones = unless_empty(shift(Op::ShiftRightLogical, w.constant(ty, u64::MAX), spare));
        let [mask, moved] = [ones, inserted].map(|value| shift(Op::ShiftLeftLogical, value, offset));
        return Ok(w.extended(OpenCl::bitselect, ty, &[base, moved, mask]));
    }
    let down = if op == Op::BitFieldSExtract { Op::ShiftRightArithmetic } else { Op::ShiftRightLogical };
    Ok(unless_empty(shift(down, shift(Op::ShiftLeftLogical, base, w.binary(Op::ISub, spare, offset)), spare)))
}

fn dot(call: &Call<'_>, packed_signs: Option<[bool; 2]>) -> Result<Val> {
    let (w, ty) = (call.w, call.result);
    let &[a, b, ref start @ ..] = &call.arguments[..] else { bail!(MISMATCH) };
    expect(ty == Ty::INT && start.iter().all(|one| one.ty == ty))?;
    let signs = packed_signs.unwrap_or([call.is_signed(0), call.is_signed(1)]);
    if w.is_asked_for(Capability::DotProduct) {
        let (ops, factors) = match signs {
            [true, true] => ([Op::SDot, Op::SDotAccSat], [a, b]),
            [false, false] => ([Op::UDot, Op::UDotAccSat], [a, b]),
            [true, false] => ([Op::SUDot, Op::SUDotAccSat], [a, b]),
            [false, true] => ([Op::SUDot, Op::SUDotAccSat], [b, a]),
        };
        let format = packed_signs.map(|_| w.int(PackedVectorFormat::PackedVectorFormat4x8Bit.0));
        return instruction::core(w, ops[start.len()], ty, [&factors, start, format.as_slice()].concat());
    }
    let [a, b] = [(a, signs[0]), (b, signs[1])].map(|(value, is_signed)| {
        let lanes = if packed_signs.is_some() { w.bitcast(Ty::BYTE.with_lanes(4), value) } else { value };
        w.resize(lanes.ty.of(ty), lanes, is_signed)
    });
    let sum = w.reduce(w.binary(Op::IMul, a, b), |x, y| w.binary(Op::IAdd, x, y));
    let add = if signs == [false; 2] { OpenCl::u_add_sat } else { OpenCl::s_add_sat };
    Ok(start.first().map_or(sum, |&start| w.extended(add, ty, &[sum, start])))
}
