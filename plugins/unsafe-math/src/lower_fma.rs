//! Opens fused operations, so that the other rules see the product.

use spvforge_plugin_api::permissions::Policy;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::{Rule, RuleSet};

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
#[pass(preserves = ControlFlow)]
pub fn lower_fma(
    module: &mut Module,
    /// What may be assumed where the module says nothing.
    #[option(default = vec!["api".to_owned()], choices = Policy::choices())]
    permissions: Vec<String>,
    /// Rules to turn off.
    #[option(choices = CHAPTER.choices())]
    disable: Vec<String>,
) -> Result<()> {
    let rules = RuleSet::new(RULES);
    edit_functions(module, &permissions, Switches::new(&[], &disable, None), |editor| {
        let is_fused = |inst: &Inst<'_>| matches!(editor.module.math(inst), Some(Math::Fma | Math::Mad));
        for inst in editor.instructions(is_fused) {
            editor.apply(&rules, inst);
        }
    });
    Ok(())
}
