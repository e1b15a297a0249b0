//! Reads the steps of a pipeline file.

use toml::de::DeValue;

use super::draft::{Draft, PassRef};
use super::source::Source;
use super::values::{Item, kind_of};
use super::{MAX_DEPTH, MAX_ROUNDS};
use crate::{ConfigError, Plugins};

/// The values of a step's `pass`, `options`, `repeat` and `steps`.
pub(super) type StepFields<'t, 'i> = [Option<&'t Item<'i>>; 4];

pub(super) struct StepReader<'a> {
    pub plugins: &'a Plugins,
    pub source: &'a Source<'a>,
}

impl StepReader<'_> {
    /// `depth` is the number of groups around the list.
    pub fn list(&self, item: &Item<'_>, depth: usize) -> Result<Vec<Draft>, ConfigError> {
        self.source.array(item, "`steps`")?.iter().map(|step| self.step(step, depth)).collect()
    }

    pub fn pass(&self, item: &Item<'_>, what: &str) -> Result<PassRef, ConfigError> {
        PassRef::find(self.plugins, self.source.string(item, what)?, self.source, item.span())
    }

    fn step(&self, item: &Item<'_>, depth: usize) -> Result<Draft, ConfigError> {
        match item.get_ref() {
            DeValue::String(_) => Ok(Draft::pass(self.pass(item, "a step")?, Vec::new())),
            DeValue::Table(table) => {
                let fields = self.source.fields(table, ["pass", "options", "repeat", "steps"])?;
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
        match fields {
            [Some(pass), options, None, None] => {
                let pass = self.pass(pass, "`pass`")?;
                let own = options.map(|options| self.source.assignments(&pass, options)).transpose()?;
                Ok(Draft::pass(pass, own.unwrap_or_default()))
            }
            [None, None, Some(repeat), Some(steps)] => {
                if depth >= MAX_DEPTH {
                    let message = format!("groups nest deeper than the limit of {MAX_DEPTH}");
                    return Err(self.source.error(repeat.span(), message));
                }
                let rounds = u32::try_from(self.source.integer(repeat, "`repeat`")?).unwrap_or(0);
                if !(1..=MAX_ROUNDS).contains(&rounds) {
                    let message = format!("`repeat` must be from 1 to {MAX_ROUNDS}");
                    return Err(self.source.error(repeat.span(), message));
                }
                let list = self.list(steps, depth + 1)?;
                Ok(Draft::Group { rounds, steps: list })
            }
            _ => Err(self.source.error(
                table.span(),
                "a step has either `pass` and perhaps `options`, or both `repeat` and `steps`",
            )),
        }
    }
}
