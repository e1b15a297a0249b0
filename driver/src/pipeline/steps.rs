//! Reads the steps of a pipeline file.

use toml::de::DeValue;

use super::draft::{Draft, PassRef};
use super::source::Source;
use super::values::{Item, kind_of};
use super::{Action, MAX_DEPTH, MAX_ROUNDS, Stages};
use crate::{ConfigError, Plugins, suggest};

/// The values of a step's `pass`, `options`, `repeat`, `steps` and `stages`.
pub(super) type StepFields<'t, 'i> = [Option<&'t Item<'i>>; 5];

pub(super) struct StepReader<'a> {
    pub plugins: &'a Plugins,
    pub source: &'a Source,
}

impl StepReader<'_> {
    /// `depth` is the number of groups around the list.
    pub fn list(&self, item: &Item<'_>, depth: usize) -> Result<Vec<Draft>, ConfigError> {
        self.source.array(item, "`steps`")?.iter().map(|step| self.step(step, depth)).collect()
    }

    pub fn pass(&self, item: &Item<'_>, what: &str) -> Result<PassRef, ConfigError> {
        PassRef::find(self.plugins, self.source.string(item, what)?, self.source, item.span())
    }

    pub fn step(&self, item: &Item<'_>, depth: usize) -> Result<Draft, ConfigError> {
        match item.get_ref() {
            DeValue::String(_) => self.table_step(item, [Some(item), None, None, None, None], depth),
            DeValue::Table(table) if table.contains_key("smallest") => {
                let [lists] = self.source.fields(table, ["smallest"])?;
                self.smallest(lists.unwrap_or(item), depth)
            }
            DeValue::Table(table) => {
                let fields = self.source.fields(table, ["pass", "options", "repeat", "steps", "stages"])?;
                self.table_step(item, fields, depth)
            }
            _ => {
                let message = format!("a step must be \"plugin/pass\" or a table, not {}", kind_of(item));
                Err(self.source.error(item.span(), message))
            }
        }
    }

    pub fn table_step(
        &self,
        table: &Item<'_>,
        fields: StepFields<'_, '_>,
        depth: usize,
    ) -> Result<Draft, ConfigError> {
        let [fields @ .., stages] = fields;
        let draft = match fields {
            [Some(pass), options, None, None] => {
                let pass = self.pass(pass, "`pass`")?;
                let own = options.map(|options| self.source.assignments(&pass, options)).transpose()?;
                Draft::pass(pass, own.unwrap_or_default())
            }
            [None, None, repeat, Some(steps)] => {
                if depth >= MAX_DEPTH {
                    let message = format!("groups nest deeper than the limit of {MAX_DEPTH}");
                    return Err(self.source.error(repeat.unwrap_or(steps).span(), message));
                }
                let rounds = repeat.map_or(Ok(1), |repeat| self.rounds(repeat))?;
                Draft::new(Action::Group { rounds, steps: self.list(steps, depth + 1)? })
            }
            _ => {
                let message =
                    "a step has either `pass` and perhaps `options`, or `steps` and perhaps `repeat`";
                return Err(self.source.error(table.span(), message));
            }
        };
        if draft.is_importer() && (depth > 0 || stages.is_some()) {
            let message = "an importer runs once and first, so it cannot be in a group or have `stages`";
            return Err(self.source.error(table.span(), message));
        }
        Ok(Draft { stages: stages.map_or(Ok(Stages::ALL), |stages| self.stages(stages))?, ..draft })
    }

    fn smallest(&self, item: &Item<'_>, depth: usize) -> Result<Draft, ConfigError> {
        let lists = self.source.array(item, "`smallest`")?;
        if lists.is_empty() || depth >= MAX_DEPTH {
            let message = format!("`smallest` needs a list of steps, and nests at most {MAX_DEPTH} deep");
            return Err(self.source.error(item.span(), message));
        }
        let lists = lists.iter().map(|list| self.list(list, depth + 1)).collect::<Result<_, _>>()?;
        Ok(Draft::new(Action::Smallest(lists)))
    }

    fn rounds(&self, repeat: &Item<'_>) -> Result<u32, ConfigError> {
        let rounds = u32::try_from(self.source.integer(repeat, "`repeat`")?).ok();
        rounds.filter(|rounds| (1..=MAX_ROUNDS).contains(rounds)).ok_or_else(|| {
            self.source.error(repeat.span(), format!("`repeat` must be from 1 to {MAX_ROUNDS}"))
        })
    }

    fn stages(&self, list: &Item<'_>) -> Result<Stages, ConfigError> {
        self.source.array(list, "`stages`")?.iter().try_fold(Stages::NONE, |stages, item| {
            let name = self.source.string(item, "a stage")?;
            Stages::named(name).map(|stage| stages.union(stage)).ok_or_else(|| {
                let hint = suggest::hint(name, Stages::ALL.names());
                self.source.error(item.span(), format!("unknown stage `{name}`; {hint}"))
            })
        })
    }
}
