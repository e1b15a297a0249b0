//! The rewrites that leave control flow alone: the identities in `rules`, and the `searches`.

mod rules;
mod searches;

use std::sync::LazyLock;

use spvforge_plugin_api::permissions::Policy;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::RuleSet;

use self::searches::{
    collect_factors, collect_terms, phi_zero, reassoc_mul_add, reciprocals, round_count, share_factor,
    zero_lane,
};
use crate::catalogue::{Chapter, tag};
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

/// What is on unless options say otherwise. The fewer there are, the quicker they are tried.
static USUAL_RULES: LazyLock<RuleSet> =
    LazyLock::new(|| RuleSet::new(CHAPTER.forms().filter(|form| form.tags & tag::OFF_BY_DEFAULT == 0)));
static ALL_RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::new(CHAPTER.forms()));

/// Applies the identities of real numbers that the permissions allow.
#[pass(preserves = ControlFlow, inexact)]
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
    /// denormal doubles, and computes no new value in half or relaxed precision.
    #[option(default = "auto", choices = ["auto", "on", "off"])]
    reorder: String,
) -> Result<()> {
    let switches = Switches::new(&enable, &disable, (reorder != "auto").then(|| reorder == "on"));
    let mut visited = IdSet::default();
    edit_functions(module, module.changed_functions(), &permissions, switches, |editor| {
        visited.clear();
        let remaining =
            sweep(editor, if enable.is_empty() { &USUAL_RULES } else { &ALL_RULES }, &mut visited);
        // These two hide from the other rules what those look for.
        reciprocals::share(editor, &remaining);
        for &inst in &remaining {
            reassoc_mul_add::rewrite(editor, inst);
        }
    });
    Ok(())
}

fn may_match(module: &Module, inst: &Inst<'_>) -> bool {
    match inst.op {
        Op::Phi | Op::Select | Op::Bitcast | Op::ExtInst => module.as_type(inst.ty).is_float(),
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::VectorTimesScalar | Op::Dot => true,
        Op::ConvertFToS | Op::ConvertFToU => true,
        Op::CompositeExtract => matches!(module.op(inst.composite()), Op::FAdd | Op::FSub),
        op => {
            op.class() == OpClass::RelationalAndLogical
                && inst.args.iter().any(|&operand| module.type_of(operand).is_float())
        }
    }
}

/// Visits operands before their users, and again whatever an edit stirs up. Returns the instructions that are left.
fn sweep(editor: &mut Editor<'_>, rules: &LazyLock<RuleSet>, visited: &mut IdSet) -> Vec<Id> {
    let mut insts = editor.instructions(|inst| may_match(editor.module, inst));
    let (first_new, mut visits_left) =
        (editor.module.id_bound(), insts.len() * MAX_VISITS_FOR_EACH_INSTRUCTION);
    for &inst in &insts {
        visited.insert(inst);
        visit(editor, rules, inst);
        while let Some(inst) = editor.stirred.pop() {
            let is_due = visited.contains(inst)
                || inst.0 >= first_new && may_match(editor.module, &editor.module.inst(inst));
            if is_due && visits_left > 0 {
                visits_left -= 1;
                visit(editor, rules, inst);
            }
        }
    }
    insts.extend((first_new..editor.module.id_bound()).map(Id));
    insts.retain(|&inst| matches!(editor.module.op(inst), Op::FAdd | Op::FSub | Op::FDiv | Op::ExtInst));
    insts
}

fn visit(editor: &mut Editor<'_>, rules: &RuleSet, id: Id) -> Option<()> {
    let module = &*editor.module;
    let inst = module.inst(id);
    match inst.op {
        _ if inst.has(flag::REMOVED) => return None,
        Op::CompositeExtract => return zero_lane::rewrite(editor, id),
        Op::Phi => return phi_zero::rewrite(editor, id),
        Op::ConvertFToS | Op::ConvertFToU => return round_count::rewrite(editor, id),
        _ => {}
    }
    let may_fold = inst.is_pure() && inst.args.last().is_some_and(|&last| module.is_constant(last));
    let Nesting { has_like, has_sum, has_product } = Nesting::of(module, id);
    if may_fold && fold(editor, id).is_some() {
        return Some(());
    }
    if let Some(lanes) = has_like.then(|| share_factor::find(editor, id)).flatten() {
        let is_identity =
            |rule: &Rule| rules::identities::RULES.iter().any(|identity| identity.name == rule.name);
        if editor.apply(rules, id, is_identity).or_else(|| share_factor::rewrite(editor, &lanes)).is_some() {
            return Some(());
        }
    }
    editor
        .apply(rules, id, |_| true)
        .or_else(|| has_product.then(|| collect_factors::rewrite(editor, id))?)
        .or_else(|| has_sum.then(|| collect_terms::rewrite(editor, id))?)
}

/// What an instruction forms with the operands that nothing else uses. Each search needs one of these.
#[derive(Default)]
struct Nesting {
    has_like: bool,
    has_sum: bool,
    has_product: bool,
}

impl Nesting {
    fn of(module: &Module, inst: Id) -> Self {
        let mut nesting = Self::default();
        let Some(outer) = module.operation(inst) else { return nesting };
        let (is_sum, is_product) = (collect_terms::is_node(module, &outer), collect_factors::is_node(&outer));
        for &operand in if is_sum || is_product { outer.operands() } else { &[] } {
            if let Some(inner) = module.operation(operand).filter(|_| module.use_count(operand) == 1) {
                nesting.has_like |= inner.head == outer.head;
                nesting.has_sum |= is_sum && collect_terms::is_node(module, &inner);
                nesting.has_product |= is_product && collect_factors::is_node(&inner);
            }
        }
        nesting
    }
}

/// A rule can leave its users with nothing but constants. They fold as they would in any level.
fn fold(editor: &mut Editor<'_>, inst: Id) -> Option<()> {
    let module = &mut *editor.module;
    let constant = module.fold_with(inst, &Args::from_slice(module.args(inst)))?;
    let first_new = module.id_bound();
    editor.replace(inst, constant, first_new);
    Some(())
}
