//! Rounding a count, which is whole already.

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::Head;

use super::commit;
use crate::catalogue::Search;
use crate::editor::Editor;
use crate::shapes::{call_of, is_number, operands_of};

const MAX_PENDING: usize = 8;
/// Even a half holds this and 0.5 more exactly.
const MAX_LEAVES: usize = 1023;

pub const RULE: Search = Search {
    name: "round-count",
    identity: "int(Floor(s + 0.5)) → int(s)",
    help: "`s` is a sum of at most 1023 selects between 0 and 1.",
    needs: Permissions::NONE,
    tags: 0,
};

fn is_count(module: &Module, sum: Id) -> bool {
    let (mut pending, mut leaves) = (vec![sum], 0);
    let is_bit = |arm: Id| is_number(module, arm, 0.0) || is_number(module, arm, 1.0);
    while let Some(value) = pending.pop() {
        let Some(node) = module.operation(value) else { return false };
        match *node.operands() {
            // The deeper side waits, so a chain of either hand keeps few pending.
            [a, b] if node.is(Op::FAdd) && pending.len() + 2 <= MAX_PENDING => {
                pending.extend(if module.op(b) == Op::FAdd { [b, a] } else { [a, b] });
            }
            [_, a, b] if node.is(Op::Select) && is_bit(a) && is_bit(b) && leaves < MAX_LEAVES => leaves += 1,
            _ => return false,
        }
    }
    true
}

pub fn rewrite(editor: &mut Editor<'_>, conversion: Id) -> Option<()> {
    let module = &*editor.module;
    let floor = module.unsplat(module.inst(conversion).operand());
    let biased = module.unsplat(*call_of(module, floor, &[Math::Floor])?.first()?);
    let count = match operands_of(module, biased, Op::FAdd)? {
        [count, half] | [half, count] if is_number(module, half, 0.5) => count,
        _ => return None,
    };
    (editor.is_on(&RULE) && is_count(module, count)).then_some(())?;
    let mut draft = editor.draft(&[conversion, floor, biased], RULE.needs)?;
    let count = draft.value(module, count)?;
    let result = draft.apply(Head::Core(module.op(conversion)), &[count], 1)?;
    commit(editor, &RULE, RULE.needs, conversion, &draft, result)
}
