//! Finds the passes of a pipeline file's steps.

use std::ops::Range;

use toml::Spanned;

use super::document::{Text, TextOr};
use super::draft::{Draft, PassRef};
use super::points;
use super::source::Source;
use super::syntax::{Step, StepTable};
use super::{Action, MAX_DEPTH, MAX_ROUNDS, Stages};
use crate::{ConfigError, Plugins, suggest};

pub(super) struct StepReader<'a> {
    pub plugins: &'a Plugins,
    pub source: &'a Source,
}

impl StepReader<'_> {
    /// `depth` is the number of groups around the list.
    pub fn list(&self, steps: &[Step], depth: usize) -> Result<Vec<Draft>, ConfigError> {
        steps.iter().map(|step| self.step(step, depth)).collect()
    }

    pub fn pass(&self, label: &Text) -> Result<PassRef, ConfigError> {
        PassRef::find(self.plugins, label.get_ref(), self.source, label.span())
    }

    pub fn step(&self, step: &Step, depth: usize) -> Result<Draft, ConfigError> {
        let table = match step.get_ref() {
            TextOr::Text(label) => {
                &StepTable { pass: Some(Text::new(step.span(), label.clone())), ..<_>::default() }
            }
            TextOr::Table(table) => table,
        };
        self.table_step(table, step.span(), depth)
    }

    pub fn table_step(
        &self,
        table: &StepTable,
        span: Range<usize>,
        depth: usize,
    ) -> Result<Draft, ConfigError> {
        let refuse = |message: &str| Err(self.source.error(span.clone(), message));
        let StepTable { pass, options, repeat, steps, stages, smallest, point } = table;
        match (point.as_ref().map(Text::get_ref), pass, options, repeat, steps, stages, smallest) {
            (None, ..) => {}
            (Some(name), ..) if points::OUTER.contains(&&**name) => {
                return refuse("every pipeline has that point already");
            }
            (Some(name), None, None, None, None, None, None) => return Ok(points::empty(name)),
            _ => return refuse("`point` takes no other key beside it"),
        }
        if depth >= MAX_DEPTH && pass.is_none() {
            return refuse(&format!("groups nest deeper than the limit of {MAX_DEPTH}"));
        }
        let draft = match (pass, options, repeat, steps, smallest) {
            (Some(label), _, None, None, None) => {
                let pass = self.pass(label)?;
                let own = options.as_ref().map(|options| self.source.assignments(&pass, options));
                Draft::pass(pass, own.transpose()?.unwrap_or_default())
            }
            (None, None, _, Some(steps), None) => {
                let rounds = repeat.as_ref().map_or(Ok(1), |repeat| self.rounds(repeat))?;
                Draft::new(Action::Group { rounds, steps: self.list(steps, depth + 1)? })
            }
            (None, None, None, None, Some(lists)) if !lists.is_empty() && stages.is_none() => {
                let lists = lists.iter().map(|list| self.list(list, depth + 1));
                Draft::new(Action::Smallest(lists.collect::<Result<_, _>>()?))
            }
            (.., Some(_)) => return refuse("`smallest` needs a list of steps, and no other key beside it"),
            _ => {
                return refuse(
                    "a step has either `pass` and perhaps `options`, or `steps` and perhaps `repeat`",
                );
            }
        };
        if draft.is_importer() && (depth > 0 || stages.is_some()) {
            return refuse("an importer runs once and first, so it cannot be in a group or have `stages`");
        }
        Ok(Draft { stages: stages.as_ref().map_or(Ok(Stages::ALL), |names| self.stages(names))?, ..draft })
    }

    fn rounds(&self, repeat: &Spanned<i64>) -> Result<u32, ConfigError> {
        let rounds = u32::try_from(*repeat.get_ref()).ok();
        rounds.filter(|rounds| (1..=MAX_ROUNDS).contains(rounds)).ok_or_else(|| {
            self.source.error(repeat.span(), format!("`repeat` must be from 1 to {MAX_ROUNDS}"))
        })
    }

    fn stages(&self, names: &[Text]) -> Result<Stages, ConfigError> {
        names.iter().try_fold(Stages::NONE, |stages, text| {
            let name = text.get_ref();
            Stages::named(name).map(|stage| stages.union(stage)).ok_or_else(|| {
                let hint = suggest::hint(name, Stages::ALL.names());
                self.source.error(text.span(), format!("unknown stage `{name}`; {hint}"))
            })
        })
    }
}
