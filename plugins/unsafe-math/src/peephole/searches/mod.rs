//! The rules that look at more than a pattern can hold. Each looks at a bounded number of instructions.

pub mod collect_factors;
pub mod collect_terms;
pub mod phi_zero;
pub mod reassoc_mul_add;
pub mod reciprocals;
pub mod round_count;
pub mod share_factor;
pub mod zero_lane;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::{Draft, Operation, Part};

use crate::catalogue::Search;
use crate::editor::Editor;
use crate::shapes::sole_user;

/// The most instructions in a sum or product that is taken apart.
const MAX_TREE: usize = 24;

/// Puts the draft in the place of `inst`, and says so.
fn commit(
    editor: &mut Editor<'_>,
    rule: &Search,
    used: Permissions,
    inst: Id,
    draft: &Draft,
    root: Part,
) -> Option<()> {
    let first_new = editor.module.id_bound();
    let value = draft.build_for(editor.module, root, inst)?;
    editor.report(rule, used, inst);
    editor.replace(inst, value, first_new);
    Some(())
}

/// The operation behind an operand, if a tree in `block` may swallow it. A precise one is a leaf, so that the
/// rest of the tree can still be rewritten.
fn inner_node(editor: &Editor<'_>, value: Id, block: Id) -> Option<Operation> {
    let module = &*editor.module;
    let operation = module.operation(value)?;
    (module.is_used_once_in(value, block) && !module.has(operation.id, flag::NO_CONTRACTION))
        .then_some(operation)
}

/// Whether a larger tree will swallow the instruction, because its one user `is_node`.
fn is_inner(module: &Module, inst: Id, is_node: impl Fn(&Operation) -> bool) -> bool {
    let user = sole_user(module, inst).filter(|&user| {
        module.parent(user) == module.parent(inst) && !module.has(user, flag::NO_CONTRACTION)
    });
    user.and_then(|user| module.operation(user)).is_some_and(|user| is_node(&user))
}
