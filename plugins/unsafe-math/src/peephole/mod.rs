//! The rewrites that leave control flow alone: the identities in `rules`, and the `searches`.

mod rules;
mod searches;

use std::sync::LazyLock;

use spvforge_plugin_api::grammar::OpClass;
use spvforge_plugin_api::permissions::Policy;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::RuleSet;

use self::searches::{collect_factors, collect_terms, phi_zero, reassoc_mul_add, reciprocals, round_count, share_factor, zero_lane};
use crate::catalogue::Chapter;
use crate::editor::{Editor, edit_functions};
use crate::switches::Switches;

/// Rules do not undo each other. This bounds the work if some were to.
const MAX_VISITS_FOR_EACH_INSTRUCTION: usize = 11;

pub const CHAPTER: Chapter = Chapter {
    pass: "peephole",
    patterns: &[
        rules::identities::RULES,
        rules::products::RULES,
        rules::quotients::RULES,
        rules::comparisons::RULES,
        rules::selections::RULES,
        rules::powers::RULES,
        rules::geometry::RULES,
    ],
    searches: &[
        &collect_factors::RULE,
        &collect_terms::RULE,
        &phi_zero::RULE,
        &reassoc_mul_add::RULE,
        &reciprocals::RULE,
        &round_count::RULE,
        &share_factor::RULE,
        &zero_lane::RULE,
    ],
};

/// The identities, which are tried before `share-factor`, and the rest.
static RULES: LazyLock<[RuleSet; 2]> = LazyLock::new(|| {
    let (identities, rest) = CHAPTER.patterns.split_at(1);
    [identities, rest].map(|topics| RuleSet::new(topics.iter().copied().flatten()))
});

/// Applies the identities of real numbers that the permissions allow.
#[pass(preserves = ControlFlow)]
pub fn peephole(
    module: &mut Module,
    /// What may be assumed where the module says nothing.
    #[option(default = vec!["api".to_owned()], choices = Policy::choices())]
    permissions: Vec<String>,
    /// Rules to turn on.
    #[option(choices = CHAPTER.choices())]
    enable: Vec<String>,
    /// Rules to turn off.
    #[option(choices = CHAPTER.choices())]
    disable: Vec<String>,
    /// Whether to apply the rules that reorder. `auto` spares vertex shaders, and compute shaders that preserve
    /// denormal doubles.
    #[option(default = "auto", choices = ["auto", "on", "off"])]
    reorder: String,
) -> Result<()> {
    let switches = Switches::new(&enable, &disable, (reorder != "auto").then(|| reorder == "on"));
    let mut visited = IdSet::default();
    edit_functions(module, &permissions, switches, |editor| {
        visited.clear();
        let remaining = sweep(editor, &mut visited);
        // These two hide from the other rules what those look for.
        reciprocals::share(editor, &remaining);
        for &inst in &remaining {
            reassoc_mul_add::rewrite(editor, inst);
        }
    });
    Ok(())
}

fn may_match(module: &Module, inst: &Inst<'_>) -> bool {
    let is_float = |ty: Id| module.numeric(ty).is_some_and(|numeric| numeric.kind == Kind::Float);
    match inst.op {
        Op::Phi | Op::Select | Op::Bitcast | Op::ExtInst => is_float(inst.ty),
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::Dot => true,
        Op::ConvertFToS | Op::ConvertFToU => true,
        Op::CompositeExtract => matches!(module.op(inst.args[0]), Op::FAdd | Op::FSub),
        op => op.class() == OpClass::RelationalAndLogical && inst.args.first().is_some_and(|&first| is_float(module.ty(first))),
    }
}

/// Visits operands before their users, and again whatever an edit stirs up. Returns the instructions that are left.
fn sweep(editor: &mut Editor<'_>, visited: &mut IdSet) -> Vec<Id> {
    let mut insts = editor.instructions(|inst| may_match(editor.module, inst));
    let (first_new, mut visits_left) = (editor.module.id_bound(), insts.len() * MAX_VISITS_FOR_EACH_INSTRUCTION);
    for &inst in &insts {
        visited.insert(inst);
        visit(editor, inst);
        while let Some(inst) = editor.stirred.pop() {
            let is_due = visited.contains(inst) || inst.0 >= first_new && may_match(editor.module, &editor.module.inst(inst));
            if is_due && visits_left > 0 {
                visits_left -= 1;
                visit(editor, inst);
            }
        }
    }
    insts.extend((first_new..editor.module.id_bound()).map(Id));
    insts.retain(|&inst| matches!(editor.module.op(inst), Op::FAdd | Op::FSub | Op::FDiv | Op::ExtInst));
    insts
}

fn visit(editor: &mut Editor<'_>, inst: Id) -> Option<()> {
    let [identities, rest] = &*RULES;
    let inst = editor.module.inst(inst);
    let (id, op) = (inst.id, inst.op);
    match op {
        _ if inst.has(flag::REMOVED) => None,
        Op::CompositeExtract => zero_lane::rewrite(editor, id),
        Op::Phi => phi_zero::rewrite(editor, id),
        Op::ConvertFToS | Op::ConvertFToU => round_count::rewrite(editor, id),
        _ => editor
            .apply(identities, id)
            .or_else(|| fold(editor, id))
            .or_else(|| share_factor::rewrite(editor, id))
            .or_else(|| editor.apply(rest, id))
            .or_else(|| collect_factors::rewrite(editor, id))
            .or_else(|| collect_terms::rewrite(editor, id)),
    }
}

/// A rule can leave its users with nothing but constants. They fold as they would in any level.
fn fold(editor: &mut Editor<'_>, inst: Id) -> Option<()> {
    let module = &mut *editor.module;
    let view = module.inst(inst);
    let args = (view.is_pure() && module.is_constant(*view.args.last()?)).then(|| Args::from_slice(view.args))?;
    let constant = module.fold_with(inst, &args)?;
    let first_new = module.id_bound();
    editor.replace(inst, constant, first_new);
    Some(())
}
