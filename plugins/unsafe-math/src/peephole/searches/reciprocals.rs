//! Divides once where a divisor serves several divisions, or every iteration of a loop.

use spvforge_plugin_api::prelude::*;

use super::commit;
use crate::catalogue::Search;
use crate::editor::Editor;
use crate::shapes::{is_number, operands_of};

/// A reciprocal leaves at most this many loops.
const MAX_DEPTH: usize = 16;

pub const RULE: Search = Search {
    name: "div-to-rcp",
    identity: "x / y → x * (1 / y)",
    help: "`y` is a constant, does not change in the loop, or divides twice in a block. Exact for a power of two. \
           Not for doubles.",
    needs: Permissions::Reciprocal,
    tags: 0,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Division {
    divisor: Id,
    /// The block for the reciprocal.
    home: Id,
    inst: Id,
}

/// `candidates` has all the function's divisions, in any order.
pub fn share(editor: &mut Editor<'_>, candidates: &[Id]) {
    let module = &*editor.module;
    let division = |&inst: &Id| {
        let [_, divisor] = operands_of(module, inst, Op::FDiv)?.map(|operand| module.unsplat(operand));
        let evidence = editor.policy.permit(module, &[inst], RULE.needs)?;
        (evidence.float.width < 64 && !evidence.has_narrow_range && !module.is_constant(divisor))
            .then(|| Division { divisor, home: module.parent(inst), inst })
    };
    let mut divisions: Vec<Division> = candidates.iter().filter_map(division).collect();
    if divisions.is_empty() || !editor.is_on(&RULE) {
        return;
    }
    let (cfg, loops) = (module.cfg(editor.function), module.loops(editor.function));
    let preheaders: Vec<_> = loops.iter().map(|natural| loops.preheader(natural, &cfg)).collect();
    for division in &mut divisions {
        let source = cfg.find(module.parent(division.divisor));
        let around = std::iter::successors(loops.innermost(cfg.block(division.home)), |&natural| {
            loops.parent(natural)
        });
        let left = around
            .take(MAX_DEPTH)
            .take_while(|&natural| source.is_none_or(|source| !loops.contains(natural, source)));
        division.home = left
            .filter_map(|natural| preheaders[natural.index()])
            .last()
            .map_or(division.home, |block| cfg.label(block));
    }
    divisions.sort_unstable();
    for group in divisions.chunk_by(|a, b| (a.divisor, a.home) == (b.divisor, b.home)) {
        share_one(editor, group);
    }
}

fn share_one(editor: &mut Editor<'_>, group: &[Division]) -> Option<()> {
    let (module, Division { home, inst: first, .. }) = (&*editor.module, group[0]);
    // An earlier group may have replaced the divisor, or taken away a division's last use.
    let insts: Vec<Id> =
        group.iter().map(|division| division.inst).filter(|&inst| !module.is_removed(inst)).collect();
    let [_, divisor] = operands_of(module, first, Op::FDiv)?.map(|operand| module.unsplat(operand));
    let is_reciprocal = |module: &Module, inst| {
        operands_of(module, inst, Op::FDiv).is_some_and(|[dividend, _]| is_number(module, dividend, 1.0))
    };
    let is_in_loop = insts.iter().any(|&inst| module.parent(inst) != home);
    if !is_in_loop && insts.len() < 2 || insts.iter().all(|&inst| is_reciprocal(module, inst)) {
        return None;
    }
    let at = match module.parent(divisor) == home {
        _ if insts.iter().all(|&inst| module.parent(inst) != home) => module.before_exit(home),
        true if module.op(divisor) != Op::Phi => At::After(divisor),
        _ => module.after_head(home),
    };
    let mut draft = editor.draft(&insts, RULE.needs)?;
    let (one, part) = (draft.number(1.0), draft.value(module, divisor)?);
    let (part, ty) = (draft.binary(Op::FDiv, one, part)?, module.ty(divisor));
    let reciprocal = draft.build(editor.module, part, ty, at, first)?;
    for inst in insts {
        let module = &*editor.module;
        let (Some([dividend, _]), Some(mut draft)) =
            (operands_of(module, inst, Op::FDiv), editor.draft(&[inst], RULE.needs))
        else {
            continue;
        };
        let mut result = draft.value(module, reciprocal)?;
        if !is_reciprocal(module, inst) {
            let dividend = draft.value(module, dividend)?;
            result = draft.binary(Op::FMul, dividend, result)?;
        }
        commit(editor, &RULE, RULE.needs, inst, &draft, result);
    }
    Some(())
}
