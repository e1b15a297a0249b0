//! A lane that an offset leaves alone. Finite differences then share all that depends on the other lanes.

use spvforge_plugin_api::prelude::*;

use crate::catalogue::Search;
use crate::editor::Editor;

pub const RULE: Search = Search {
    name: "zero-lane",
    identity: "(v + (c, 0)).y → v.y",
    help: "Also for a difference.",
    needs: Permissions::NoSignedZeros,
    tags: 0,
};

pub fn rewrite(editor: &mut Editor<'_>, extract: Id) -> Option<()> {
    let module = &*editor.module;
    let (sum, lane) =
        (module.inst(module.inst(extract).composite()), *module.inst(extract).literal_indexes().first()?);
    let is_zero = |offset: Id| {
        module
            .lanes(offset)
            .is_some_and(|lanes| lanes.get(lane as usize).is_some_and(|lane| lane.float() == 0.0))
    };
    let vector = match (sum.op, sum.args) {
        (Op::FAdd | Op::FSub, &[vector, offset]) | (Op::FAdd, &[offset, vector]) if is_zero(offset) => vector,
        _ => return None,
    };
    let evidence = editor.policy.permit(module, &[sum.id], RULE.needs)?;
    (editor.is_on(&RULE) && !evidence.controls.flushes_denormals).then_some(())?;
    editor.report(&RULE, RULE.needs, sum.id);
    let first_new = module.id_bound();
    let value = editor.module.before(extract).extract(vector, &[lane]);
    editor.replace(extract, value, first_new);
    Some(())
}
