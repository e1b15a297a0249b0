//! A phi of zeros whose sign nothing minds.

use spvforge_plugin_api::prelude::*;

use crate::catalogue::Search;
use crate::editor::Editor;
use crate::shapes::is_number;

pub const RULE: Search = Search {
    name: "phi-zero",
    identity: "phi(0, -0) → 0",
    help: "Every user computes with it and grants `nsz`.",
    needs: Permissions::NoSignedZeros,
    tags: 0,
};

pub fn rewrite(editor: &mut Editor<'_>, phi: Id) -> Option<()> {
    let module = &*editor.module;
    let ignores_sign = |found: Use| {
        let user = module.inst(found.user);
        let computes = match user.op.class() {
            OpClass::Arithmetic => true,
            OpClass::RelationalAndLogical => !matches!(user.op, Op::Select | Op::SignBitSet),
            _ => module.math(&user).is_some_and(|function| function != Math::CopySign),
        };
        computes && editor.policy.permit(module, &[user.id], RULE.needs).is_some()
    };
    let fits = module.inst(phi).incoming().all(|(value, _)| is_number(module, value, 0.0))
        && editor.is_on(&RULE)
        && module.uses(phi).into_iter().all(ignores_sign);
    fits.then_some(())?;
    editor.report(&RULE, RULE.needs, phi);
    let zero = editor.module.zero(editor.module.ty(phi));
    editor.replace(phi, zero, editor.module.id_bound());
    Some(())
}
