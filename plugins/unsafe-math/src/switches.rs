//! Which rules are on: by the user's lists, by the reorder switch and by stage.

use spvforge_plugin_api::grammar::ExecutionModel as Stage;
use spvforge_plugin_api::permissions::FunctionPolicy;

use crate::catalogue::tag;

#[derive(Clone, Copy)]
pub struct Switches<'a> {
    enable: &'a [String],
    disable: &'a [String],
    /// `None` leaves it to the stage.
    reorders: Option<bool>,
    /// A rule with any of these tags is off.
    excluded: u32,
}

impl<'a> Switches<'a> {
    pub fn new(enable: &'a [String], disable: &'a [String], reorders: Option<bool>) -> Self {
        Self { enable, disable, reorders, excluded: 0 }
    }

    pub fn always_reorders(&self) -> bool {
        self.reorders == Some(true)
    }

    pub fn within(self, policy: &FunctionPolicy<'_>) -> Self {
        // Positions must agree between passes, and code that asks for denormal doubles cares for its digits.
        let is_delicate = policy.may_run_in(Stage::Vertex)
            || policy.may_run_in(Stage::GLCompute) && policy.controls(64).preserves_denormals;
        let exclusions = [
            (tag::REORDERS, !self.reorders.unwrap_or(!is_delicate)),
            (tag::NOT_IN_VERTEX, policy.may_run_in(Stage::Vertex)),
            (tag::NOT_IN_EVALUATION, policy.may_run_in(Stage::TessellationEvaluation)),
            (tag::NOT_IN_FRAGMENT, policy.may_run_in(Stage::Fragment)),
            (tag::NOT_IN_COMPUTE, policy.may_run_in(Stage::GLCompute)),
            (tag::ONLY_IN_FRAGMENT_OR_COMPUTE, !policy.runs_only_in(&[Stage::Fragment, Stage::GLCompute])),
        ];
        let excluded =
            exclusions.into_iter().filter(|&(_, applies)| applies).fold(0, |tags, (tag, _)| tags | tag);
        Self { excluded, ..self }
    }

    /// A rule's own name outranks `all`, and otherwise `disable` outranks `enable`.
    pub fn is_on(&self, name: &str, tags: u32) -> bool {
        if self.enable.is_empty() && self.disable.is_empty() {
            return tags & (self.excluded | tag::OFF_BY_DEFAULT) == 0;
        }
        let verdict = |name: &str| {
            let has = |list: &[String]| list.iter().any(|item| item == name);
            if has(self.disable) { Some(false) } else { has(self.enable).then_some(true) }
        };
        tags & self.excluded == 0
            && verdict(name).or_else(|| verdict("all")).unwrap_or(tags & tag::OFF_BY_DEFAULT == 0)
    }
}
