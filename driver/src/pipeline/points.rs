//! Named places in a pipeline. Until its steps are bound, a point is a group that holds what was inserted there.

use std::collections::BTreeSet;

use super::Action;
use super::draft::Draft;

/// Those that lie around the levels, so that no file has to mark them.
pub(super) const OUTER: [&str; 3] = ["start", "before-lowering", "end"];
/// Those that each stock level marks.
const INNER: [&str; 2] = ["after-inlining", "in-cleanup"];

pub(super) fn empty(name: &str) -> Draft {
    Draft { point: Some(name.into()), ..Draft::new(Action::Group { rounds: 1, steps: Vec::new() }) }
}

/// The steps of a file that only inserts, or of no level at all.
pub(super) fn bare_level() -> Vec<Draft> {
    INNER.map(empty).into()
}

/// Takes out the top-level points that `is_wanted`.
pub(super) fn take(steps: &mut Vec<Draft>, is_wanted: impl Fn(&str) -> bool) -> Vec<Draft> {
    steps.extract_if(.., |step| step.point.as_deref().is_some_and(&is_wanted)).collect()
}

/// Appends to each point of that name, and returns how many there are. A rival without one goes, because its
/// result would lack the steps.
pub(super) fn insert(steps: &mut [Draft], name: &str, new: &[Draft]) -> usize {
    let in_step = |step: &mut Draft| match &mut step.action {
        Action::Group { steps, .. } if step.point.as_deref() == Some(name) => {
            steps.extend_from_slice(new);
            1
        }
        Action::Group { steps, .. } => insert(steps, name, new),
        Action::Smallest(lists) => {
            let counts = Vec::from_iter(lists.iter_mut().map(|steps| insert(steps, name, new)));
            let (total, mut counts) = (counts.iter().sum(), counts.into_iter());
            lists.retain(|_| counts.next() != Some(0) || total == 0);
            total
        }
        Action::Pass(_) => 0,
    };
    steps.iter_mut().map(in_step).sum()
}

pub(super) fn missing(name: &str, steps: &[Draft]) -> String {
    let (mut names, mut lists) = (BTreeSet::from(OUTER), vec![steps]);
    while let Some(list) = lists.pop() {
        for step in list {
            names.extend(step.point.as_deref());
            match &step.action {
                Action::Group { steps, .. } => lists.push(steps),
                Action::Smallest(rivals) => lists.extend(rivals.iter().map(Vec::as_slice)),
                Action::Pass(_) => {}
            }
        }
    }
    format!("the pipeline has no point `{name}`; {}", crate::suggest::hint(name, names))
}

/// Puts each point's steps in its place.
pub(super) fn dissolve(steps: Vec<Draft>) -> Vec<Draft> {
    let dissolved = |step: Draft| match step.action {
        Action::Group { steps, .. } if step.point.is_some() => dissolve(steps),
        _ => vec![step],
    };
    steps.into_iter().flat_map(dissolved).collect()
}
