//! Branches around costly code whose result is about to be multiplied by zero.
//!
//! A [trigger](triggers) is a value that is often zero. The [plan](plan) works out what is then [zero](zeros)
//! too, and what is no longer needed. If that is enough, the block is [split](split).

mod plan;
mod split;
mod triggers;
mod undefined;
mod zeros;

use spvforge_plugin_api::permissions::Policy;
use spvforge_plugin_api::prelude::*;

use self::plan::Plan;
use self::triggers::Finder;
use crate::catalogue::Chapter;
use crate::editor::{Editor, edit_functions};
use crate::switches::Switches;

/// How many early-outs may lie inside one another.
const MAX_NESTING: u32 = 4;

pub const CHAPTER: Chapter = Chapter { pass: "early-out", patterns: &[], searches: triggers::RULES };

/// Skips the rest of a product, behind a branch, when a factor that is often zero is zero.
#[pass(inexact)]
pub fn early_out(
    module: &mut Module,
    /// What may be assumed where the module says nothing.
    #[option(default = vec!["api".to_owned()], choices = Policy::choices())]
    permissions: Vec<String>,
    /// Triggers to turn on, after `disable` has turned off all.
    #[option(choices = CHAPTER.choices())]
    enable: Vec<String>,
    /// Triggers to turn off.
    #[option(choices = CHAPTER.choices())]
    disable: Vec<String>,
) -> Result<()> {
    edit_functions(
        module,
        module.changed_functions(),
        &permissions,
        Switches::new(&enable, &disable, None),
        |editor| {
            if !triggers::RULES.iter().any(|rule| editor.is_on(rule)) {
                return;
            }
            let cfg = editor.module.cfg(editor.function);
            let finder = Finder::new(editor);
            let mut pending: Vec<(Id, u32)> =
                cfg.reachable().rev().map(|block| (cfg.label(block), 1)).collect();
            let mut has_split = false;
            while let Some((block, nesting)) = pending.pop() {
                let plans = plans_for(editor, &finder, block);
                has_split |= !plans.is_empty();
                // From the last, so that no instruction moves to a new block twice.
                for plan in plans.iter().rev() {
                    editor.report(plan.trigger.rule, plan.trigger.rule.needs, plan.trigger.position);
                    let costly_arm = split::apply(editor, plan);
                    pending.extend((nesting < MAX_NESTING).then_some((costly_arm, nesting + 1)));
                }
            }
            if has_split {
                editor.module.localise_sampled_images(editor.function);
            }
        },
    );
    Ok(())
}

/// In order, and apart from one another.
fn plans_for(editor: &Editor<'_>, finder: &Finder, block: Id) -> Vec<Plan> {
    let (mut plans, mut covered_until) = (Vec::new(), None);
    let alpha = finder.alpha_factor(editor, block);
    for inst in editor.module.insts(block) {
        if covered_until.is_some() {
            covered_until = covered_until.filter(|&last| last != inst.id);
        } else if let Some(plan) = triggers::at(editor, &inst, alpha)
            .and_then(|trigger| Plan::new(editor, trigger))
            .filter(|_| finder.is_defined(editor, inst.id))
        {
            covered_until = Some(plan.last);
            plans.push(plan);
        }
    }
    plans
}
