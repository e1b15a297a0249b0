//! Opens fused operations, so that the other rules see the product.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::permissions::Policy;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::RuleSet;

use crate::catalogue::Chapter;
use crate::editor::edit_functions;
use crate::switches::Switches;

const RULES: &[Rule] = rules! {
    /// GLSL's needs `contract`. OpenCL's `fma` is correctly rounded and needs `transform`; its `mad` promises
    /// nothing. `OpFmaKHR` stays.
    lower_fma {
        Fma(a, b, c) => FAdd(FMul(a, b), c) where module.is_shader(), needs Contract;
        Fma(a, b, c) => FAdd(FMul(a, b), c), needs Transform;
        Mad(a, b, c) => FAdd(FMul(a, b), c);
    }
};

pub const CHAPTER: Chapter = Chapter { pass: "lower-fma", patterns: &[RULES], searches: &[] };

/// Turns a fused multiply-add into a product and a sum.
#[pass(preserves = ControlFlow, inexact)]
pub fn lower_fma(
    module: &mut Module,
    /// What may be assumed where the module says nothing.
    #[option(default = vec!["api".to_owned()], choices = Policy::choices())]
    permissions: Vec<String>,
    /// Rules to turn off.
    #[option(choices = CHAPTER.choices())]
    disable: Vec<String>,
) -> Result<()> {
    // Asking the sets for their users spares most modules any walk through their code.
    let mut fused: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    for set in module.children(section::IMPORTS) {
        for inst in module.users(set) {
            if matches!(module.math(&inst), Some(Math::Fma | Math::Mad)) {
                fused.entry(module.parent(inst.parent)).or_default().push(inst.id);
            }
        }
    }
    let mut functions = module.changed_functions();
    functions.retain(|function| fused.contains_key(function));
    edit_functions(module, functions, &permissions, Switches::new(&[], &disable, None), |editor| {
        let (rules, mut insts) = (RuleSet::new(RULES), fused.remove(&editor.function).unwrap_or_default());
        insts.sort_unstable();
        for inst in insts {
            editor.apply(&rules, inst, |_| true);
        }
    });
    Ok(())
}
