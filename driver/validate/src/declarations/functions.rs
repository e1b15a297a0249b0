//! Functions as a whole.

use spvforge_ir::Id;
use spvforge_ir::grammar::{Capability, Op};

use crate::context::{Context, decorations_of};
use crate::fault::{Check, require};

pub(crate) fn check(cx: &Context<'_>, function: Id) -> Check {
    let has_body = cx.module.op(cx.module.last_child(function)) == Op::Label;
    let is_imported = decorations_of(cx.module, function).is_imported;
    require(has_body || is_imported, "a function without a body must have the linkage type Import")?;
    require(
        !(has_body && is_imported) || cx.has(Capability::SpecConditionalINTEL),
        "an imported function cannot have a body",
    )
}
