//! `[[insert]]`, `[[replace]]` and `[[remove]]`.

use std::collections::BTreeSet;

use toml::de::DeValue;

use super::draft::{self, Draft, PassRef};
use super::parts::Parts;
use super::steps::{StepFields, StepReader};
use super::values::Item;
use super::{Action, MAX_STEPS};
use crate::{ConfigError, suggest};

/// The values of a file's `insert`, `replace` and `remove`.
pub(super) type EditLists<'t, 'i> = [Option<&'t Item<'i>>; 3];

enum Change<'t, 'i> {
    Insert { is_after: bool, step: StepFields<'t, 'i> },
    Replace(&'t Item<'i>),
    Remove,
}

struct Edit<'t, 'i> {
    table: &'t Item<'i>,
    anchor: &'t Item<'i>,
    occurrence: Option<&'t Item<'i>>,
    change: Change<'t, 'i>,
}

/// Makes the edits in the order in which they are written.
pub(super) fn apply(
    reader: &StepReader<'_>,
    lists: EditLists<'_, '_>,
    steps: &mut Vec<Draft>,
    parts: &mut Parts<'_>,
) -> Result<(), ConfigError> {
    let mut edits = Vec::new();
    for (list, key) in lists.into_iter().zip(["insert", "replace", "remove"]) {
        let Some(list) = list else { continue };
        for table in reader.source.array(list, &format!("`{key}`, written `[[{key}]]`,"))? {
            edits.push(Edit::read(reader, key, table)?);
        }
    }
    edits.sort_by_key(|edit| edit.table.span().start);
    for edit in edits {
        let anchor = reader.pass(edit.anchor, "the pass to edit")?;
        let runs_anchor = |steps: &mut [Draft]| draft::passes(steps).any(|step| step.pass == anchor);
        if runs_anchor(steps) {
            edit.apply(reader, &anchor, steps)?;
        } else if let Some(part) =
            parts.concerned_with(&anchor)?.find_map(|part| runs_anchor(part).then_some(part))
        {
            edit.apply(reader, &anchor, part)?;
        } else {
            return Err(reader.source.error(edit.anchor.span(), not_in_pipeline(&anchor, steps)));
        }
    }
    Ok(())
}

impl<'t, 'i> Edit<'t, 'i> {
    fn read(reader: &StepReader<'_>, key: &str, table: &'t Item<'i>) -> Result<Self, ConfigError> {
        if key == "remove" && table.get_ref().is_str() {
            return Ok(Self { table, anchor: table, occurrence: None, change: Change::Remove });
        }
        let source = reader.source;
        let fields = source.table(table, &format!("an item of `{key}`"))?;
        let needs = |what: &str| Err(source.error(table.span(), what));
        let (anchor, occurrence, change) = match key {
            "insert" => {
                let keys = ["before", "after", "occurrence", "pass", "options", "repeat", "steps", "stages"];
                let [before, after, occurrence, step @ ..] = source.fields(fields, keys)?;
                let Some(anchor) = before.xor(after) else {
                    return needs("an insertion has either `before` or `after`");
                };
                (anchor, occurrence, Change::Insert { is_after: after.is_some(), step })
            }
            "replace" => match source.fields(fields, ["pass", "with", "occurrence"])? {
                [Some(anchor), Some(with), occurrence] => (anchor, occurrence, Change::Replace(with)),
                _ => return needs("a replacement has `pass` and `with`"),
            },
            _ => match source.fields(fields, ["pass", "occurrence"])? {
                [Some(anchor), occurrence] => (anchor, occurrence, Change::Remove),
                _ => return needs("a removal has `pass`"),
            },
        };
        Ok(Self { table, anchor, occurrence, change })
    }

    fn apply(
        &self,
        reader: &StepReader<'_>,
        anchor: &PassRef,
        steps: &mut Vec<Draft>,
    ) -> Result<(), ConfigError> {
        drop_rivals(steps);
        let paths = occurrences(steps, anchor);
        if paths.is_empty() {
            return Err(reader.source.error(self.anchor.span(), not_in_pipeline(anchor, steps)));
        }
        let mut size = size(steps);
        // Backwards, so that no change moves a step that is still to come.
        for path in paths[self.chosen(reader, paths.len())?].iter().rev() {
            let Some((list, index)) = follow(steps, path) else { continue };
            let depth = path.len() - 1;
            let (new, replaced) = match self.change {
                Change::Insert { is_after: false, step } => {
                    (reader.table_step(self.table, step, depth)?, index..index)
                }
                Change::Insert { is_after: true, step } => {
                    let is_follower = |step: &&Draft| step.follows.as_ref() == Some(anchor);
                    let end = index + 1 + list[index + 1..].iter().take_while(is_follower).count();
                    let new = reader.table_step(self.table, step, depth)?;
                    (Draft { follows: Some(anchor.clone()), ..new }, end..end)
                }
                Change::Replace(with) => {
                    let new = reader.step(with, depth)?;
                    (Draft { stages: new.stages.intersection(list[index].stages), ..new }, index..index + 1)
                }
                Change::Remove => {
                    list.remove(index);
                    continue;
                }
            };
            size += self::size(std::slice::from_ref(&new));
            if size > MAX_STEPS {
                let message = format!("the pipeline grows past the limit of {MAX_STEPS} steps");
                return Err(reader.source.error(self.table.span(), message));
            }
            list.splice(replaced, [new]);
        }
        Ok(())
    }

    /// Which of `count` occurrences it is about.
    fn chosen(&self, reader: &StepReader<'_>, count: usize) -> Result<std::ops::Range<usize>, ConfigError> {
        let Some(item) = self.occurrence else {
            return Ok(if matches!(self.change, Change::Insert { .. }) { 0..1 } else { 0..count });
        };
        let number = match item.get_ref() {
            DeValue::String(word) if word == "all" => return Ok(0..count),
            DeValue::String(word) if word == "first" => 1,
            DeValue::String(word) if word == "last" => count,
            _ => reader.source.integer(item, "").map_or(0, |number| number.try_into().unwrap_or(0)),
        };
        if (1..=count).contains(&number) {
            return Ok(number - 1..number);
        }
        let message =
            format!("`occurrence` must be \"first\", \"last\", \"all\" or a number from 1 to {count}");
        Err(reader.source.error(item.span(), message))
    }
}

/// Counts groups too.
pub(super) fn size(steps: &[Draft]) -> usize {
    let inner = |step: &Draft| match &step.action {
        Action::Pass(_) => 0,
        Action::Group { steps, .. } => size(steps),
        Action::Smallest(lists) => lists.iter().map(|steps| 1 + size(steps)).sum(),
    };
    steps.len() + steps.iter().map(inner).sum::<usize>()
}

/// A rival's result would lack the edit, so only the first list of each choice stays.
fn drop_rivals(steps: &mut Vec<Draft>) {
    for mut step in std::mem::take(steps) {
        match step.action {
            Action::Pass(_) => steps.push(step),
            Action::Group { steps: ref mut inner, .. } => {
                drop_rivals(inner);
                steps.push(step);
            }
            Action::Smallest(mut lists) => {
                drop_rivals(&mut lists[0]);
                steps.append(&mut lists[0]);
            }
        }
    }
}

/// For each step that runs `anchor`: its place in each list on the way to it.
fn occurrences(steps: &[Draft], anchor: &PassRef) -> Vec<Vec<usize>> {
    let mut paths = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        match &step.action {
            Action::Pass(draft) => paths.extend((draft.pass == *anchor).then(|| vec![index])),
            Action::Group { steps, .. } => {
                paths.extend(occurrences(steps, anchor).iter().map(|rest| [&[index], &rest[..]].concat()));
            }
            Action::Smallest(_) => {}
        }
    }
    paths
}

fn follow<'a>(steps: &'a mut Vec<Draft>, path: &[usize]) -> Option<(&'a mut Vec<Draft>, usize)> {
    let (&index, groups) = path.split_last()?;
    let list = groups.iter().try_fold(steps, |list, &group| match &mut list[group].action {
        Action::Group { steps, .. } => Some(steps),
        _ => None,
    })?;
    Some((list, index))
}

fn not_in_pipeline(pass: &PassRef, steps: &mut [Draft]) -> String {
    let labels: BTreeSet<String> = draft::passes(steps).map(|step| step.pass.label()).collect();
    let present =
        if labels.is_empty() { "nothing".into() } else { suggest::list(labels.iter().map(String::as_str)) };
    format!("no step runs `{}`\nthe pipeline runs {present}", pass.label())
}
