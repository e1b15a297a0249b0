//! Steps that a file which extends theirs may still add to and set options of.

use std::ops::Range;
use std::sync::Arc;

use super::source::Source;
use super::{MAX_PASS_RUNS, Step};
use crate::boundary::Invocation;
use crate::{ConfigError, OptionSpec, Plugin, Plugins, Value, suggest};

/// A pass that exists.
#[derive(Clone)]
pub(super) struct PassRef {
    plugin: Arc<Plugin>,
    index: usize,
}

impl PartialEq for PassRef {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.plugin, &other.plugin) && self.index == other.index
    }
}

impl PassRef {
    /// Finds `plugin/pass`, which `source` names at `span`.
    pub fn find(
        plugins: &Plugins,
        label: &str,
        source: &Source<'_>,
        span: Range<usize>,
    ) -> Result<Self, ConfigError> {
        let Some((plugin, pass)) = label.rsplit_once('/') else {
            let message = format!("`{label}` is not of the form `plugin/pass`, as in `opt-levels/inline`");
            return Err(source.error(span, message));
        };
        let plugin = plugins.load(plugin).map_err(|error| source.error(span.clone(), error))?;
        let names = || plugin.passes.iter().map(|pass| pass.name.as_str());
        let Some(index) = names().position(|name| name == pass) else {
            let hint = suggest::hint(pass, names());
            return Err(source.error(span, format!("plugin `{}` has no pass `{pass}`; {hint}", plugin.name)));
        };
        Ok(Self { plugin, index })
    }

    pub fn label(&self) -> String {
        format!("{}/{}", self.plugin.name, self.plugin.passes[self.index].name)
    }

    fn options(&self) -> &[OptionSpec] {
        &self.plugin.passes[self.index].options
    }

    /// The option's number and declaration.
    pub fn option(&self, name: &str) -> Result<(usize, &OptionSpec), String> {
        self.options().iter().enumerate().find(|(_, spec)| spec.name == name).ok_or_else(|| {
            let hint = suggest::hint(name, self.options().iter().map(|spec| spec.name.as_str()));
            format!("pass `{}` has no option `{name}`; {hint}", self.label())
        })
    }
}

/// Values, each with its option's number.
pub(super) type Assignments = Vec<(usize, Value)>;

pub(super) struct PassDraft {
    pub pass: PassRef,
    /// From `[options]` tables; a later one wins.
    pub shared: Assignments,
    /// From the step itself; these win over the shared ones.
    pub own: Assignments,
}

pub(super) enum Draft {
    Pass(PassDraft),
    Group { rounds: u32, steps: Vec<Draft> },
}

impl Draft {
    pub fn pass(pass: PassRef, own: Assignments) -> Self {
        Self::Pass(PassDraft { pass, shared: Vec::new(), own })
    }
}

/// Visits the passes in the order in which they first run.
pub(super) fn each_pass(steps: &mut [Draft], visit: &mut impl FnMut(&mut PassDraft)) {
    for step in steps {
        match step {
            Draft::Pass(pass) => visit(pass),
            Draft::Group { steps, .. } => each_pass(steps, visit),
        }
    }
}

/// The list that holds the first step of `anchor`, the step's place in it, and how deep that list is.
pub(super) fn locate<'a>(
    steps: &'a mut Vec<Draft>,
    anchor: &PassRef,
) -> Option<(&'a mut Vec<Draft>, usize, usize)> {
    fn holds(step: &Draft, anchor: &PassRef) -> bool {
        match step {
            Draft::Pass(draft) => draft.pass == *anchor,
            Draft::Group { steps, .. } => steps.iter().any(|step| holds(step, anchor)),
        }
    }
    let index = steps.iter().position(|step| holds(step, anchor))?;
    if matches!(steps[index], Draft::Pass(_)) {
        return Some((steps, index, 0));
    }
    let Draft::Group { steps: inner, .. } = &mut steps[index] else { return None };
    locate(inner, anchor).map(|(list, index, depth)| (list, index, depth + 1))
}

pub(super) fn finish(drafts: Vec<Draft>) -> Result<Vec<Step>, ConfigError> {
    if most_pass_runs(&drafts) > MAX_PASS_RUNS {
        return Err(ConfigError::new(format!(
            "the pipeline could run more than the limit of {MAX_PASS_RUNS} passes; lower a `repeat`"
        )));
    }
    Ok(bind(drafts, &mut Vec::new()))
}

fn most_pass_runs(steps: &[Draft]) -> u64 {
    let runs = |step: &Draft| match step {
        Draft::Pass(_) => 1,
        Draft::Group { rounds, steps } => most_pass_runs(steps).saturating_mul(u64::from(*rounds)),
    };
    steps.iter().map(runs).fold(0, u64::saturating_add)
}

/// An invocation's key is its place in `known`.
fn bind(drafts: Vec<Draft>, known: &mut Vec<(PassRef, Arc<Invocation>)>) -> Vec<Step> {
    let bind_step = |draft| match draft {
        Draft::Group { rounds, steps } => Step::Group { rounds, steps: bind(steps, known) },
        Draft::Pass(PassDraft { pass, shared, own }) => {
            let mut values: Vec<Value> = pass.options().iter().map(|spec| spec.default.clone()).collect();
            for (option, value) in shared.into_iter().chain(own) {
                values[option] = value;
            }
            let same = known.iter().position(|(other, bound)| *other == pass && bound.values() == values);
            let key = same.unwrap_or_else(|| {
                let invocation = Invocation::new(Arc::clone(&pass.plugin), pass.index, values, known.len());
                known.push((pass, Arc::new(invocation)));
                known.len() - 1
            });
            Step::Pass(Arc::clone(&known[key].1))
        }
    };
    drafts.into_iter().map(bind_step).collect()
}
