//! Building composites and taking them apart.

use rustc_hash::FxHashSet;
use spvforge_ir::grammar::{Decoration, Op, Operand, Operands, Types};
use spvforge_ir::{Id, Inst};

use super::cooperative;
use crate::context::{Context, Decorations, Type};
use crate::fault::{Check, fail, require};

#[inline]
pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    match inst.op {
        Op::CompositeExtract | Op::CompositeInsert if inst.literals.is_empty() => fail("it needs an index"),
        Op::CompositeConstruct
            if inst.args.len() < 2 && cx.module.op(inst.ty) == Op::TypeVector && cx.ty(inst.ty).lanes > 1 =>
        {
            fail("a vector is constructed from at least two parts")
        }
        Op::CompositeConstructReplicateEXT => check_constituents(cx, inst),
        Op::CopyLogical => {
            let source = cx.module.ty(inst.operand());
            require(source != inst.ty, "its operand must have another type than its result")?;
            require(
                are_alike(cx, source, inst.ty, Likeness::Logical),
                "its types differ in more than decorations",
            )
        }
        Op::CompositeConstructCoopMatQCOM | Op::CompositeExtractCoopMatQCOM | Op::ExtractSubArrayQCOM => {
            cooperative::check(cx, inst)
        }
        _ if cx.must_recheck_types && !cx.is_before_legalisation() => check_in_full(cx, inst),
        _ => Ok(()),
    }
}

/// What the verifier checks only for the core's types.
pub(super) fn check_in_full(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let reached = || {
        let step = |ty: Id, &index: &u32| {
            part_of(cx, ty, index.into())
                .filter(|_| count_of(cx, ty).is_none_or(|count| u64::from(index) < count))
        };
        inst.literal_indexes().iter().try_fold(cx.module.ty(inst.composite()), step)
    };
    match inst.op {
        Op::CompositeExtract => {
            require(reached() == Some(inst.ty), "its indices do not reach a part of its type")
        }
        Op::CompositeInsert => {
            require(cx.module.ty(inst.composite()) == inst.ty, "its composite must be of its type")?;
            require(
                reached() == Some(cx.module.ty(inst.object())),
                "its indices do not reach a part of its object's type",
            )
        }
        Op::CompositeConstruct if cx.ty(inst.ty).is_vector() => {
            let (result, parts) = (cx.ty(inst.ty), || inst.args.iter().map(|&part| cx.type_of(part)));
            let is_lane = |part: &Type| {
                part_of(cx, inst.ty, 0)
                    == if part.is_vector() { part_of(cx, part.id, 0) } else { Some(part.id) }
            };
            require(parts().all(is_lane), "a part has the wrong type")?;
            let lanes = parts().fold(0, |sum: u32, part| sum.saturating_add(part.lanes));
            require(
                parts().any(|part| part.lanes == 0) || result.may_have_lanes(lanes),
                "it has the wrong number of components",
            )
        }
        Op::CompositeConstruct => check_constituents(cx, inst),
        Op::VectorShuffle => {
            let [result, a, b] = [cx.ty(inst.ty), cx.type_of(inst.vector1()), cx.type_of(inst.vector2())];
            let is_like = |ty: &Type| ty.is_vector() && ty.scalar == result.scalar;
            require(
                [result, a, b].into_iter().all(is_like),
                "it takes and gives vectors of one component type",
            )?;
            require(
                result.may_have_lanes(inst.components().len() as u32),
                "it has the wrong number of components",
            )?;
            let is_lane = |&index: &u32| index < a.lanes.saturating_add(b.lanes) || index == u32::MAX;
            require(
                a.lanes == 0 || b.lanes == 0 || inst.components().iter().all(is_lane),
                "an index is out of range",
            )
        }
        _ => Ok(()),
    }
}

/// As [`Types::part_type`], and for the composites of extensions too.
pub(super) fn part_of(cx: &Context<'_>, composite: Id, index: u64) -> Option<Id> {
    let inst = cx.module.inst(composite);
    cx.module
        .part_type(composite, index)
        .or(inst.get(Operand::ComponentType))
        .or(inst.get(Operand::PayloadType))
}

fn count_of(cx: &Context<'_>, composite: Id) -> Option<u64> {
    let ty = cx.ty(composite);
    if ty.is_vector() {
        Some(ty.lanes.into()).filter(|&lanes| lanes != 0)
    } else {
        cx.module.part_count(composite)
    }
}

/// The operands are exactly the parts, or the one part that is repeated.
pub(crate) fn check_constituents(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (ty, count) = (cx.ty(inst.ty), inst.args.len() as u64);
    if ty.op == Op::TypeTensorARM {
        return Ok(());
    }
    require(ty.op != Op::TypeRuntimeArray, "a runtime array cannot be constructed")?;
    let is_part = |at: u64, part: Id| part_of(cx, ty.id, at) == Some(cx.module.ty(part));
    if let Some(value) = inst.get(Operand::Value) {
        let kinds = if ty.op == Op::TypeStruct { cx.module.args(ty.id).len() as u64 } else { 1 };
        return require(
            (0..kinds).all(|at| is_part(at, value)),
            "its value must have the type of every part",
        );
    }
    let wanted = if ty.is_cooperative_matrix() { Some(1) } else { count_of(cx, ty.id) };
    require(wanted.is_none_or(|wanted| wanted == count), "it has the wrong number of parts")?;
    require(inst.args.iter().zip(0..).all(|(&part, at)| is_part(at, part)), "a part has the wrong type")
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    /// Arrays and structs of the same parts.
    Logical,
    /// Structs of the same parts, where no two offsets or strides disagree.
    Layout,
}

pub(super) fn are_alike(cx: &Context<'_>, a: Id, b: Id, likeness: Likeness) -> bool {
    let (mut pending, mut seen) = (vec![(a, b)], FxHashSet::default());
    let agree = |x: &Decorations, y: &Decorations| {
        x.offset.zip(y.offset).is_none_or(|(x, y)| x == y)
            && (x.matrix_stride == y.matrix_stride
                || !x.has(Decoration::MatrixStride)
                || !y.has(Decoration::MatrixStride))
    };
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let (x, y) = (cx.module.inst(a), cx.module.inst(b));
        let is_alike = x.op == y.op
            && match x.op {
                Op::TypeArray => {
                    let is_as_long = x.length() == y.length()
                        || cx
                            .integer(x.length())
                            .is_some_and(|length| cx.integer(y.length()) == Some(length));
                    likeness == Likeness::Logical && is_as_long
                }
                Op::TypeStruct => {
                    x.args.len() == y.args.len()
                        && (likeness == Likeness::Logical
                            || cx.members(a).zip(cx.members(b)).all(|(x, y)| agree(x.1, y.1)))
                }
                _ => false,
            };
        if !is_alike {
            return false;
        }
        pending.extend(cx.module.part_types(a).iter().copied().zip(cx.module.part_types(b).iter().copied()));
    }
    true
}
