//! The overloads that OpenCL C has. Any other function of a builtin's name is the user's own.
//!
//! Only the mangled name can tell: `min(int, uint)` and `min(int, int)` have one type in LLVM.

use spvforge_plugin_api::grammar::OpenCl;

use super::conversions::{split_lanes, split_rounding, type_named};
use super::{bits, enqueue, groups, math, relations, table, work_items};
use crate::mangling::{Base, Parameter};

type List<'a> = &'a [Parameter<'a>];

const INT: Base<'_> = Base::Signed(32);

/// `encoded` is the list as it is mangled. `None` if no family translates the name.
pub fn exists(name: &str, encoded: &str, list: List<'_>) -> Option<bool> {
    let known = table::has_overload(name, list).or_else(|| bits::has_overload(name, list));
    if let Some(exists) = known.or_else(|| groups::has_overload(name, list)) {
        return Some(exists);
    }
    if enqueue::dimensions_named(name).is_some() {
        return Some(
            (1..=3).contains(&list.len()) && list.iter().all(|&one| is_size(pointee(one).unwrap_or(one))),
        );
    }
    if math::is_builtin(name) {
        return Some(
            list.first().is_some_and(|&first| of_integers(name, first, list) || of_floats(name, list)),
        );
    }
    if relations::is_builtin(name) {
        return Some(of_relations(name, list));
    }
    if let Some(name) = name.strip_prefix("atomic_").filter(|&name| name != "work_item_fence") {
        return Some(of_atomics(name, 32, encoded, list));
    }
    if let Some(name) = name.strip_prefix("atom_") {
        return Some(of_atomics(name, 64, encoded, list));
    }
    if let Some(name) = name.strip_prefix("convert_") {
        let name = split_rounding(name).0;
        let (ty, _) = type_named(name.strip_suffix("_sat").unwrap_or(name))?;
        return Some(matches!(*list, [value] if width(value) != 0 && value.lanes == ty.lanes()));
    }
    if ["read_image", "write_image", "get_image_"].iter().any(|start| name.starts_with(start)) {
        let is_image = |first: &Parameter<'_>| is_named(*first, "ocl_image") && first.indirection == 0;
        return Some(list.first().is_some_and(is_image) && list.iter().all(|&one| is_opencls(one)));
    }
    of_work_items(name, list).or_else(|| of_vectors(name, list))
}

/// Of a number that is passed by value; 0 for anything else.
fn width(parameter: Parameter<'_>) -> u32 {
    match (parameter.base, parameter.indirection) {
        (Base::Signed(width) | Base::Unsigned(width) | Base::Float(width), 0) => width,
        _ => 0,
    }
}

fn is_float(parameter: Parameter<'_>) -> bool {
    matches!(parameter.base, Base::Float(_)) && parameter.indirection == 0
}

fn is_integer(parameter: Parameter<'_>) -> bool {
    width(parameter) != 0 && !is_float(parameter)
}

fn is_size(parameter: Parameter<'_>) -> bool {
    matches!(parameter, Parameter { base: Base::Unsigned(32 | 64), lanes: 1, indirection: 0 })
}

fn is_named(parameter: Parameter<'_>, start: &str) -> bool {
    matches!(parameter.base, Base::Named(name) if name.starts_with(start))
}

fn is_opencls(parameter: Parameter<'_>) -> bool {
    !is_named(parameter, "")
        || ["ocl_", "memory_order", "memory_scope"].iter().any(|start| is_named(parameter, start))
}

fn scalar(parameter: Parameter<'_>) -> Parameter<'_> {
    Parameter { lanes: 1, ..parameter }
}

fn pointer(parameter: Parameter<'_>) -> Parameter<'_> {
    Parameter { indirection: parameter.indirection + 1, ..parameter }
}

fn pointee(parameter: Parameter<'_>) -> Option<Parameter<'_>> {
    (parameter.indirection == 1).then_some(Parameter { indirection: 0, ..parameter })
}

fn of_integers(name: &str, t: Parameter<'_>, list: List<'_>) -> bool {
    is_integer(t)
        && match name {
            "abs" | "clz" | "ctz" | "popcount" => list == [t],
            "abs_diff" | "add_sat" | "sub_sat" | "hadd" | "rhadd" | "mul_hi" | "rotate" => list == [t, t],
            "mad_hi" | "mad_sat" => list == [t, t, t],
            "max" | "min" => list == [t, t] || list == [t, scalar(t)],
            "clamp" => list == [t, t, t] || list == [t, scalar(t), scalar(t)],

            "mul24" => width(t) == 32 && list == [t, t],
            "mad24" => width(t) == 32 && list == [t, t, t],
            "upsample" => width(t) < 64 && list == [t, Parameter { base: Base::Unsigned(width(t)), ..t }],
            _ => false,
        }
}

fn of_floats(name: &str, list: List<'_>) -> bool {
    use OpenCl as F;
    let (first, last) = (list[0], list[list.len() - 1]);
    let Some(function) = math::float_function(name) else {
        return name == "dot" && is_float(first) && first.lanes <= 4 && list == [first, first];
    };
    let t = if matches!(function, F::step | F::smoothstep) { last } else { first };
    let (s, ints) = (scalar(t), Parameter { base: INT, ..t });
    let is_uniform = list.len() == math::arity(function) && list.iter().all(|&one| one == t);
    let is_single =
        !["half_", "native_", "fast_"].iter().any(|start| name.starts_with(start)) || width(t) == 32;
    match function {
        F::nan => list == [t] && width(t) > 8 && t.base == Base::Unsigned(width(t)),
        _ if !is_float(t) || !is_single => false,
        F::fmax | F::fmin | F::fmax_common | F::fmin_common => is_uniform || list == [t, s],
        F::fclamp => is_uniform || list == [t, s, s],
        F::mix => is_uniform || list == [t, t, s],
        F::step => is_uniform || list == [s, t],
        F::smoothstep => is_uniform || list == [s, s, t],
        F::ldexp => list == [t, ints] || list == [t, scalar(ints)],
        F::pown | F::rootn => list == [t, ints],
        F::fract | F::modf | F::sincos => list == [t, pointer(t)],
        F::frexp | F::lgamma_r => list == [t, pointer(ints)],
        F::remquo => list == [t, t, pointer(ints)],
        F::cross => is_uniform && matches!(t.lanes, 3 | 4),
        // The geometric functions come last.
        _ => is_uniform && (function < F::cross || t.lanes <= 4),
    }
}

fn of_relations(name: &str, list: List<'_>) -> bool {
    match (name, list) {
        ("any" | "all", &[t]) => t.base == Base::Signed(width(t)),
        ("bitselect", &[t, ..]) => width(t) != 0 && list == [t, t, t],
        ("select", &[t, other, mask]) => {
            t == other && is_integer(mask) && (width(mask), mask.lanes) == (width(t), t.lanes)
        }
        (_, &[t, ..]) => {
            relations::test_named(name).is_some_and(|op| op.operands().len() == list.len())
                && is_float(t)
                && list.iter().all(|&one| one == t)
        }
        _ => false,
    }
}

/// `widest` bounds the integers of OpenCL C 1.x's functions.
fn of_atomics(name: &str, widest: u32, encoded: &str, list: List<'_>) -> bool {
    let Some(t) = list.first().copied().and_then(pointee).filter(|t| t.lanes == 1) else { return false };
    let count = match name {
        "inc" | "dec" => 0,
        "add" | "sub" | "and" | "or" | "xor" | "min" | "max" | "xchg" => 1,
        "cmpxchg" => 2,
        _ => return encoded.contains("U7_Atomic") && list.iter().all(|&one| is_opencls(one)),
    };
    let has_type =
        is_integer(t) && (32..=widest).contains(&width(t)) || name == "xchg" && t.base == Base::Float(32);
    has_type && list[1..] == [t, t][..count]
}

/// Their positions, barriers and what they do together. Front ends differ in the signs of flags and indices.
fn of_work_items(name: &str, list: List<'_>) -> Option<bool> {
    let is_word = |one: &Parameter<'_>| {
        one.lanes == 1
            && (is_integer(*one) && width(*one) == 32 || is_named(*one, "memory_") && one.indirection == 0)
    };
    let words = |counts: &[usize]| counts.contains(&list.len()) && list.iter().all(is_word);
    let collective = groups::scope_named(name).map(|(_, rest)| rest);
    Some(match (name, collective) {
        ("barrier" | "mem_fence" | "read_mem_fence" | "write_mem_fence", _) => words(&[1]),
        ("atomic_work_item_fence", _) => words(&[3]),
        ("get_fence", _) => matches!(list, [Parameter { base: Base::Void, indirection: 1, .. }]),
        (_, Some("barrier")) => words(&[1, 2]),
        (_, Some("all" | "any")) => matches!(*list, [only] if is_word(&only) && only.base == INT),
        (_, Some("broadcast")) => {
            // Only sub-groups broadcast vectors.
            let is_value = |t: Parameter<'_>| width(t) != 0 && (t.lanes == 1 || !name.starts_with("work"));
            matches!(*list, [t, ref id @ ..] if is_value(t) && !id.is_empty() && id.iter().all(|&one| is_size(one)))
        }

        ("async_work_group_copy" | "async_work_group_strided_copy" | "wait_group_events", _) => {
            list.last().is_some_and(|&last| is_named(last, "ocl_event"))
                && list.iter().all(|&one| is_opencls(one))
        }
        _ => words(&[work_items::beyond(work_items::built_in_named(name)?).is_some().into()]),
    })
}

fn of_vectors(name: &str, list: List<'_>) -> Option<bool> {
    let (name, lanes) = split_lanes(split_rounding(name).0)?;
    let element = |one| pointee(one).filter(|&held| width(held) != 0 && held.lanes == 1);
    let holds_halves = |one| element(one).is_some_and(|held| held.base == Base::Float(16));
    Some(match (name, list) {
        ("vload", &[offset, place]) => is_size(offset) && element(place).is_some(),
        ("vload_half" | "vloada_half", &[offset, place]) => is_size(offset) && holds_halves(place),
        ("vstore", &[t, offset, place]) => {
            t.lanes == lanes && is_size(offset) && element(place) == Some(scalar(t))
        }
        ("vstore_half" | "vstorea_half", &[t, offset, place]) => {
            is_float(t) && width(t) > 16 && t.lanes == lanes && is_size(offset) && holds_halves(place)
        }
        ("prefetch", &[place, count]) => {
            pointee(place).is_some_and(|held| width(held) != 0) && is_size(count)
        }
        ("shuffle", &[t, .., mask]) => {
            let is_even = |one: Parameter<'_>| width(one) != 0 && one.lanes.is_multiple_of(2);
            is_even(t)
                && is_even(mask)
                && mask.base == Base::Unsigned(width(t))
                && [t, t].get(..lanes as usize) == Some(&list[..list.len() - 1])
        }
        ("vload" | "vload_half" | "vloada_half" | "vstore" | "vstore_half" | "vstorea_half", _) => false,
        ("prefetch" | "shuffle", _) => false,
        _ => return None,
    })
}
