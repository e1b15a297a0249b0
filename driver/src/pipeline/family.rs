//! Reads a family file. Its keys are options of the passes that lower for a family: `max_access` in `[global]`
//! is option `global-max-access`. So those passes say which keys there are.

use std::collections::BTreeSet;
use std::path::Path;

use super::document::{Any, Item, Table};
use super::draft::{self, Assignment, PassDraft};
use super::part::Part;
use super::resolver::Resolver;
use super::source::{FAMILIES, Source, Spot};
use crate::{ConfigError, Value, suggest};

const FORMAT_VERSION: i64 = 1;
const OWN_KEYS: [&str; 3] = ["version", "inherits", "name"];

pub(super) fn apply(resolver: &mut Resolver<'_>, source: &Source) -> Result<(), ConfigError> {
    apply_last(resolver, &[source])
}

/// Each file of `chain` inherits the next.
fn apply_last(resolver: &mut Resolver<'_>, chain: &[&Source]) -> Result<(), ConfigError> {
    let source = chain[chain.len() - 1];
    resolver.note_read(source);
    let mut document: Table = source.parse(FORMAT_VERSION)?;
    if document.is_empty() {
        return Err(ConfigError::new(format!("family {} is empty; the least is `version = 1`", source.name)));
    }
    let [_, inherits, name] = OWN_KEYS.map(|key| document.remove(key));
    if let Some(inherits) = inherits {
        let parent =
            FAMILIES.find(resolver.plugins, Path::new(source.string(&inherits, "`inherits`")?), chain);
        let parent = parent.map_err(|cause| source.error(inherits.span(), cause))?;
        apply_last(resolver, &[chain, &[&parent]].concat())?;
    }
    let passes = draft::passes(resolver.part(Part::Family)?).filter(|step| Part::Family.concerns(&step.pass));
    let mut reader = Reader { source, passes: passes.collect() };
    let stem = Path::new(&*source.name).file_stem().unwrap_or_default().to_string_lossy();
    reader.set_name(name.as_ref().map_or(Ok(&*stem), |name| source.string(name, "`name`"))?, source.at(0..0));
    reader.table(&document, "")
}

struct Reader<'a> {
    source: &'a Source,
    passes: Vec<&'a mut PassDraft>,
}

impl Reader<'_> {
    fn set_name(&mut self, name: &str, spot: Spot) {
        for step in &mut self.passes {
            let declared =
                step.pass.declared("name").filter(|(_, spec)| matches!(spec.default, Value::Text(_)));
            if let Some((option, _)) = declared {
                step.share(&[Assignment { option, value: Value::Text(name.to_owned()), spot: spot.clone() }]);
            }
        }
    }

    /// `path` is the dotted keys that lead to the table, each with its dot.
    fn table(&mut self, table: &Table, path: &str) -> Result<(), ConfigError> {
        for (key, item) in table {
            let dotted = format!("{path}{}", key.get_ref());
            let is_known = match item.get_ref() {
                Any::Table(inner) if !self.keys_under(&format!("{dotted}.")).is_empty() => {
                    self.table(inner, &format!("{dotted}.")).map(|()| true)?
                }
                _ => self.assign(&dotted, item)?,
            };
            if !is_known {
                return Err(self.source.error(key.span(), self.unknown(path, key.get_ref())));
            }
        }
        Ok(())
    }

    fn assign(&mut self, dotted: &str, item: &Item) -> Result<bool, ConfigError> {
        let mut is_known = false;
        for step in &mut self.passes {
            let Some((option, spec)) = step.pass.declared(&option_name(dotted)) else { continue };
            let value = self.source.option_value(&spec.renamed(dotted), item)?;
            step.share(&[Assignment { option, value, spot: self.source.at(item.span()) }]);
            is_known = true;
        }
        Ok(is_known)
    }

    fn keys_under(&self, path: &str) -> BTreeSet<String> {
        let (prefix, specs) = (option_name(path), self.passes.iter().flat_map(|step| step.pass.options()));
        specs.filter_map(|spec| Some(spec.name.strip_prefix(&prefix)?.replace('-', "_"))).collect()
    }

    fn unknown(&self, path: &str, key: &str) -> String {
        let mut keys = self.keys_under(path);
        if path.is_empty() {
            let tables = keys.iter().filter_map(|key| key.split('_').next());
            keys = tables.chain(OWN_KEYS).map(String::from).collect();
        }
        if keys.contains(key) {
            return format!("`{key}` must be a table, written `[{key}]`");
        }
        format!("unknown key `{path}{key}`; {}", suggest::hint(key, keys.iter().map(String::as_str)))
    }
}

fn option_name(dotted: &str) -> String {
    dotted.replace(['.', '_'], "-")
}
