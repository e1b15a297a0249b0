//! `[[insert]]`, `[[replace]]` and `[[remove]]`.

use std::collections::BTreeSet;
use std::ops::Range;

use super::document::{Any, Item, TableOf, Text, TextOr};
use super::draft::{self, Draft, PassRef};
use super::source::Source;
use super::steps::StepReader;
use super::syntax::{File, Step, StepTable};
use super::{Action, MAX_STEPS, points};
use crate::{ConfigError, suggest};

enum Change<'f> {
    Insert { is_after: bool, step: StepTable },
    AtPoint(StepTable),
    Replace(&'f Step),
    Remove,
}

pub(super) struct Edit<'f> {
    span: Range<usize>,
    /// The pass or the point that it is about.
    pub anchor: Text,
    occurrence: Option<&'f Item>,
    change: Change<'f>,
}

impl<'f> Edit<'f> {
    /// In the order in which they are written.
    pub fn all(source: &Source, file: &'f File) -> Result<Vec<Self>, ConfigError> {
        let mut edits = Vec::new();
        let mut add = |span, anchor: &Text, occurrence: &'f Option<Item>, change| {
            edits.push(Self { span, anchor: anchor.clone(), occurrence: occurrence.as_ref(), change });
        };
        for table in &file.insert {
            let TableOf(insert) = table.get_ref();
            let (anchor, change) = match (&insert.before, &insert.after, &insert.at, &insert.occurrence) {
                (Some(pass), None, None, _) => {
                    (pass, Change::Insert { is_after: false, step: insert.step() })
                }
                (None, Some(pass), None, _) => (pass, Change::Insert { is_after: true, step: insert.step() }),
                (None, None, Some(point), None) => (point, Change::AtPoint(insert.step())),
                (None, None, Some(_), Some(item)) => {
                    return Err(
                        source.error(item.span(), "an insertion `at` a point goes to all its occurrences")
                    );
                }
                _ => {
                    return Err(source.error(
                        table.span(),
                        "an insertion has either `before` or `after` a pass, or `at` a point",
                    ));
                }
            };
            add(table.span(), anchor, &insert.occurrence, change);
        }
        for table in &file.replace {
            let TableOf(replace) = table.get_ref();
            add(table.span(), &replace.pass, &replace.occurrence, Change::Replace(&replace.with));
        }
        for item in &file.remove {
            match item.get_ref() {
                TextOr::Text(label) => {
                    add(item.span(), &Text::new(item.span(), label.clone()), &None, Change::Remove)
                }
                TextOr::Table(remove) => add(item.span(), &remove.pass, &remove.occurrence, Change::Remove),
            }
        }
        edits.sort_by_key(|edit| edit.span.start);
        Ok(edits)
    }

    /// Returns false if it is about a pass.
    pub fn apply_at_point(
        &self,
        reader: &StepReader<'_>,
        steps: &mut Vec<Draft>,
    ) -> Result<bool, ConfigError> {
        let (Change::AtPoint(step), name) = (&self.change, self.anchor.get_ref()) else { return Ok(false) };
        let new = [reader.table_step(step, self.span.clone(), 1)?];
        if points::OUTER.contains(&&**name) && points::insert(steps, name, &[]) == 0 {
            steps.insert(0, points::empty(name));
        }
        match points::insert(steps, name, &new) {
            0 => Err(reader.source.error(self.anchor.span(), points::missing(name, steps))),
            _ => Ok(true),
        }
    }

    pub fn apply(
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
            let (new, replaced) = match &self.change {
                Change::Insert { is_after: false, step } => {
                    (reader.table_step(step, self.span.clone(), depth)?, index..index)
                }
                Change::Insert { is_after: true, step } => {
                    let is_follower = |step: &&Draft| step.follows.as_ref() == Some(anchor);
                    let end = index + 1 + list[index + 1..].iter().take_while(is_follower).count();
                    let new = reader.table_step(step, self.span.clone(), depth)?;
                    (Draft { follows: Some(anchor.clone()), ..new }, end..end)
                }
                Change::Replace(with) => {
                    let new = reader.step(with, depth)?;
                    (Draft { stages: new.stages.intersection(list[index].stages), ..new }, index..index + 1)
                }
                Change::AtPoint(_) => continue,
                Change::Remove => {
                    list.remove(index);
                    continue;
                }
            };
            size += self::size(std::slice::from_ref(&new));
            if size > MAX_STEPS {
                let message = format!("the pipeline grows past the limit of {MAX_STEPS} steps");
                return Err(reader.source.error(self.span.clone(), message));
            }
            list.splice(replaced, [new]);
        }
        Ok(())
    }

    /// Which of `count` occurrences it is about.
    fn chosen(&self, reader: &StepReader<'_>, count: usize) -> Result<Range<usize>, ConfigError> {
        let Some(item) = self.occurrence else {
            return Ok(if matches!(self.change, Change::Insert { .. }) { 0..1 } else { 0..count });
        };
        let number = match item.get_ref() {
            Any::Text(word) if word == "all" => return Ok(0..count),
            Any::Text(word) if word == "first" => 1,
            Any::Text(word) if word == "last" => count,
            &Any::Integer(number) => number.try_into().unwrap_or(0),
            _ => 0,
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
