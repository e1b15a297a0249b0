//! The value of `unsafe-math`, which the passes of that part get as an option and give a meaning.

use super::document::{Any, Item};
use super::draft::{self, Assignment, Draft};
use super::source::{Source, Spot};
use crate::{ConfigError, Value};

const OPTION: &str = "permissions";

pub(super) struct Permissions {
    names: Vec<(String, Spot)>,
    whole: Spot,
}

impl Permissions {
    /// What the bare flag and `true` stand for.
    pub const ALL: &str = "all";

    /// None for no names.
    pub fn from_flag(names: &[String]) -> Option<Self> {
        let source = Source::text("--unsafe-math", &names.join(","));
        let mut start = 0;
        let place = |name: &String| {
            start += name.len() + 1;
            (name.clone(), source.at(start - name.len() - 1..start - 1))
        };
        let names: Vec<_> = names.iter().map(place).collect();
        (!names.is_empty()).then(|| Self { names, whole: source.at(0..source.text.len()) })
    }

    /// None for `false` and for no names.
    pub fn read(source: &Source, item: &Item) -> Result<Option<Self>, ConfigError> {
        let whole = source.at(item.span());
        let name =
            |item: &Item| Ok((source.string(item, "a permission")?.to_owned(), source.at(item.span())));
        let names = match item.get_ref() {
            Any::Bool(is_on) => is_on.then(|| (Self::ALL.to_owned(), whole.clone())).into_iter().collect(),
            Any::Text(list) => list.split(',').map(|name| (name.trim().to_owned(), whole.clone())).collect(),
            Any::Array(items) => items.iter().map(name).collect::<Result<Vec<_>, ConfigError>>()?,
            _ => {
                let kind = item.get_ref().kind();
                return Err(
                    whole.error(format!("`unsafe-math` must be a boolean or permissions, not {kind}"))
                );
            }
        };
        Ok((!names.is_empty()).then_some(Self { names, whole }))
    }

    pub fn give_to(&self, steps: &mut [Draft]) -> Result<(), ConfigError> {
        for step in draft::passes(steps) {
            let Some((option, spec)) = step.pass.declared(OPTION) else { continue };
            if !matches!(spec.default, Value::TextList(_)) {
                continue;
            }
            for (name, spot) in &self.names {
                spec.check_choice(name).map_err(|cause| spot.error(cause))?;
            }
            let value = Value::TextList(self.names.iter().map(|(name, _)| name.clone()).collect());
            step.share(&[Assignment { option, value, spot: self.whole.clone() }]);
        }
        Ok(())
    }
}
