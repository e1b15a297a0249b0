//! Steps that a file which extends theirs may still edit and set options of.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::source::{Source, Spot};
use super::{Action, MAX_PASS_RUNS, Stages, Step};
use crate::boundary::Invocation;
use crate::{ConfigError, OptionSpec, Plugin, Plugins, Value, suggest};

/// A pass that exists.
#[derive(Clone)]
pub(super) struct PassRef {
    pub plugin: Arc<Plugin>,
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
        source: &Source,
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

    pub fn is_importer(&self) -> bool {
        self.plugin.passes[self.index].is_importer
    }

    pub fn options(&self) -> &[OptionSpec] {
        &self.plugin.passes[self.index].options
    }

    /// The option's number and declaration.
    pub fn declared(&self, name: &str) -> Option<(usize, &OptionSpec)> {
        self.options().iter().enumerate().find(|(_, spec)| spec.name == name)
    }

    pub fn option(&self, name: &str) -> Result<(usize, &OptionSpec), String> {
        self.declared(name).ok_or_else(|| {
            let hint = suggest::hint(name, self.options().iter().map(|spec| spec.name.as_str()));
            format!("pass `{}` has no option `{name}`; {hint}", self.label())
        })
    }
}

#[derive(Clone)]
pub(super) struct Assignment {
    /// The option's number.
    pub option: usize,
    pub value: Value,
    pub spot: Spot,
}

#[derive(Clone)]
pub(super) struct PassDraft {
    pub pass: PassRef,
    /// From `[options]` tables; a later one wins.
    pub shared: Vec<Assignment>,
    /// From the step itself; these win over the shared ones.
    pub own: Vec<Assignment>,
    /// Whether a later pass relies on its options, so that only the file that has the step may set them.
    pub is_fixed: bool,
}

impl PassDraft {
    /// Returns whether any of them has an effect.
    pub fn share(&mut self, assignments: &[Assignment]) -> bool {
        if self.is_fixed {
            return false;
        }
        self.shared.retain(|old| assignments.iter().all(|new| new.option != old.option));
        self.shared.extend_from_slice(assignments);
        assignments.iter().any(|new| self.own.iter().all(|own| own.option != new.option))
    }
}

#[derive(Clone)]
pub(super) struct Draft {
    pub action: Action<PassDraft, Draft>,
    pub stages: Stages,
    /// The pass that an insertion put it after.
    pub follows: Option<PassRef>,
    /// Its name, if the group is a point.
    pub point: Option<Rc<str>>,
}

impl Draft {
    pub fn new(action: Action<PassDraft, Draft>) -> Self {
        Self { action, stages: Stages::ALL, follows: None, point: None }
    }

    pub fn pass(pass: PassRef, own: Vec<Assignment>) -> Self {
        Self::new(Action::Pass(PassDraft { pass, shared: Vec::new(), own, is_fixed: false }))
    }

    pub fn is_importer(&self) -> bool {
        matches!(&self.action, Action::Pass(draft) if draft.pass.is_importer())
    }
}

/// Visits the passes in the order in which they first run.
pub(super) fn passes(steps: &mut [Draft]) -> impl Iterator<Item = &mut PassDraft> {
    let mut lists = vec![steps.iter_mut()];
    std::iter::from_fn(move || {
        loop {
            match lists.last_mut()?.next().map(|step| &mut step.action) {
                Some(Action::Pass(pass)) => return Some(pass),
                Some(Action::Group { steps, .. }) => lists.push(steps.iter_mut()),
                Some(Action::Smallest(rivals)) => {
                    lists.extend(rivals.iter_mut().rev().map(|steps| steps.iter_mut()))
                }
                None => drop(lists.pop()),
            }
        }
    })
}

pub(super) fn finish(drafts: Vec<Draft>) -> Result<Vec<Step>, ConfigError> {
    if most_pass_runs(&drafts) > MAX_PASS_RUNS {
        return Err(ConfigError::new(format!(
            "the pipeline could run more than the limit of {MAX_PASS_RUNS} passes; lower a `repeat`"
        )));
    }
    bind(drafts, &mut Vec::new())
}

fn most_pass_runs(steps: &[Draft]) -> u64 {
    let runs = |step: &Draft| match &step.action {
        Action::Pass(_) => 1,
        Action::Group { rounds, steps } => most_pass_runs(steps).saturating_mul(u64::from(*rounds)),
        Action::Smallest(lists) => {
            lists.iter().map(|steps| most_pass_runs(steps)).fold(0, u64::saturating_add)
        }
    };
    steps.iter().map(runs).fold(0, u64::saturating_add)
}

/// An invocation's key is its place in the list.
type Known = Vec<(PassRef, Arc<Invocation>)>;

fn bind(drafts: Vec<Draft>, known: &mut Known) -> Result<Vec<Step>, ConfigError> {
    let bind_step = |draft: Draft| {
        let action = match draft.action {
            Action::Group { rounds, steps } => Action::Group { rounds, steps: bind(steps, known)? },
            Action::Smallest(lists) => {
                Action::Smallest(lists.into_iter().map(|steps| bind(steps, known)).collect::<Result<_, _>>()?)
            }
            Action::Pass(pass) => Action::Pass(bind_pass(pass, known)?),
        };
        Ok(Step { action, stages: draft.stages })
    };
    super::points::dissolve(drafts).into_iter().map(bind_step).collect()
}

fn bind_pass(draft: PassDraft, known: &mut Known) -> Result<Arc<Invocation>, ConfigError> {
    let PassDraft { pass, shared, own, .. } = draft;
    let mut values: Vec<Value> = pass.options().iter().map(|spec| spec.default.clone()).collect();
    for assignment in shared.iter().chain(&own) {
        values[assignment.option] = assignment.value.clone();
    }
    if let Some((_, same)) = known.iter().find(|(other, bound)| *other == pass && bound.values() == values) {
        return Ok(Arc::clone(same));
    }
    let invocation = Arc::new(Invocation::new(Arc::clone(&pass.plugin), pass.index, values, known.len()));
    if let Err((name, cause)) = invocation.check_options() {
        let setter = shared.iter().chain(&own).rfind(|setter| pass.options()[setter.option].name == name);
        return Err(setter.map_or_else(
            || ConfigError::new(format!("pass `{}` refuses its options: {cause}", pass.label())),
            |setter| setter.spot.error(&cause),
        ));
    }
    known.push((pass, Arc::clone(&invocation)));
    Ok(invocation)
}
