//! Neighbouring lanes of scalar code that all combine the same two values.

use smallvec::SmallVec;
use spvforge_plugin_api::prelude::*;

use super::commit;
use crate::catalogue::{Search, tag};
use crate::editor::Editor;
use crate::shapes::{call_of, is_number, is_product, lane_count, operands_of};

const MAX_LANES: usize = 4;
/// How far the next lane may be, in instructions.
const REACH: usize = 12;

pub const RULE: Search = Search {
    name: "share-factor",
    identity: "(xi * p) * q → xi * (p * q)",
    help: "For two to four neighbouring lanes `i`, also for sums and for `(xi * p) * (yi * q)`. The inner values are \
           used once. No multiply-add or square is broken up, and `p` is no reciprocal or exponential.",
    needs: Permissions::Reassociate,
    tags: tag::REORDERS,
};

/// One way to read an instruction as `(x o p) o q` or `(x o p) o (y o q)`.
#[derive(Clone, Copy)]
pub struct Lane {
    op: Op,
    shared: [Id; 2],
    x: Id,
    y: Option<Id>,
    /// The outer instruction, then the one or two inner ones.
    insts: [Id; 3],
}

/// The operands, unless they are equal or make a multiply-add.
fn plain_operands(module: &Module, value: Id, op: Op) -> Option<[Id; 2]> {
    let [a, b] = operands_of(module, value, op)?.map(|operand| module.unsplat(operand));
    (a != b && (op == Op::FMul || !is_product(module, a) && !is_product(module, b))).then_some([a, b])
}

fn readings(module: &Module, inst: Id, op: Op) -> SmallVec<[Lane; 4]> {
    let mut lanes = SmallVec::new();
    let Some([a, b]) = operands_of(module, inst, op) else { return lanes };
    let (block, is_plain) = (module.parent(inst), plain_operands(module, inst, op).is_some());
    // Each order of an inner instruction's operands in which the second could be shared.
    let splits = |inner: Id| {
        let operands = plain_operands(module, inner, op).filter(|_| module.is_used_once_in(inner, block));
        operands
            .into_iter()
            .flat_map(|[a, b]| [(a, b), (b, a)])
            .filter(|&(_, shared)| module.use_count(shared) > 1)
    };
    for (left, right) in [(a, b), (b, a)].into_iter().filter(|_| is_plain) {
        for (x, p) in splits(left) {
            let (left, q) = (module.unsplat(left), module.unsplat(right));
            let is_reciprocal = operands_of(module, p, Op::FDiv)
                .is_some_and(|[dividend, _]| is_number(module, dividend, 1.0));
            let is_special =
                op == Op::FMul && (is_reciprocal || call_of(module, p, &[Math::Exp, Math::Exp2]).is_some());
            if module.use_count(q) > 1 && !is_special {
                lanes.push(Lane { op, shared: [p, q], x, y: None, insts: [inst, left, left] });
            }
            lanes.extend(splits(right).map(|(y, shared)| Lane {
                op,
                shared: [p, shared],
                x,
                y: Some(y),
                insts: [inst, left, q],
            }));
        }
    }
    lanes
}

/// The readings of the instructions that closely follow `first` with the same operation.
fn neighbours(module: &Module, first: Id, op: Op) -> Vec<Lane> {
    let following = std::iter::successors(Some(module.inst(first)), |inst| {
        inst.next.some().map(|next| module.inst(next))
    });
    let near = following.skip(1).filter(|inst| !inst.has(flag::DEBUG)).take(REACH * (MAX_LANES - 1));
    let (own_op, ty) = (module.op(first), module.ty(first));
    near.filter(|inst| inst.op == own_op && inst.ty == ty)
        .flat_map(|inst| readings(module, inst.id, op))
        .collect()
}

/// The lanes that start at the instruction, if there are several.
pub fn find(editor: &Editor<'_>, inst: Id) -> Option<Vec<Lane>> {
    let module = &*editor.module;
    let op = match module.op(inst) {
        Op::FMul | Op::VectorTimesScalar => Op::FMul,
        Op::FAdd => Op::FAdd,
        _ => return None,
    };
    let own = Some(readings(module, inst, op)).filter(|own| !own.is_empty() && editor.is_on(&RULE))?;
    let others = neighbours(module, inst, op);
    own.into_iter().find_map(|first| {
        let mut lanes = vec![first];
        for &lane in
            others.iter().filter(|lane| lane.shared == first.shared && lane.y.is_some() == first.y.is_some())
        {
            // A lane that builds on another would be read from instructions that are about to go.
            let touches = |other: &Lane| {
                other.insts.iter().any(|id| lane.insts.contains(id) || *id == lane.x || Some(*id) == lane.y)
            };
            if lanes.len() < MAX_LANES && !lanes.iter().any(touches) {
                lanes.push(lane);
            }
        }
        (lanes.len() > 1).then_some(lanes)
    })
}

pub fn rewrite(editor: &mut Editor<'_>, lanes: &[Lane]) -> Option<()> {
    let (module, Lane { op, shared: [p, q], insts: [inst, ..], .. }) = (&*editor.module, lanes[0]);
    let insts: Vec<Id> = lanes.iter().flat_map(|lane| lane.insts).collect();
    let mut draft = editor.draft(&insts, RULE.needs)?;
    let ty = module.ty(if lane_count(module, p) > 1 { p } else { q });
    let (p, q) = (draft.value(module, p)?, draft.value(module, q)?);
    let shared = draft.binary(op, p, q)?;
    let shared = draft.build(editor.module, shared, ty, At::Before(inst), inst)?;
    for lane in lanes {
        let mut draft = editor.draft(&lane.insts, RULE.needs)?;
        let mut result = draft.value(editor.module, shared)?;
        for own in lane.y.into_iter().chain([lane.x]) {
            let own = draft.value(editor.module, own)?;
            result = draft.binary(op, own, result)?;
        }
        commit(editor, &RULE, RULE.needs, lane.insts[0], &draft, result);
    }
    Some(())
}
