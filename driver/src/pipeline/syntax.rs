//! A pipeline file as it is written. Nothing here looks at a plugin or at another file.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::document::{Item, Table, TableOf, Text, TextOr};

pub(super) type Step = Spanned<TextOr<StepTable>>;
/// The options of each pass, by its label.
pub(super) type Options = BTreeMap<Text, Table>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct File {
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    #[serde(default)]
    pub requires: BTreeMap<Text, Text>,
    pub extends: Option<Text>,
    pub steps: Option<Vec<Step>>,
    pub import: Option<Vec<Step>>,
    #[serde(default)]
    pub insert: Vec<Spanned<TableOf<Insert>>>,
    #[serde(default)]
    pub replace: Vec<Spanned<TableOf<Replace>>>,
    #[serde(default)]
    pub remove: Vec<Spanned<TextOr<Remove>>>,
    #[serde(default)]
    pub options: Options,
    #[serde(default)]
    pub devices: BTreeMap<Text, Options>,
    pub device: Option<Text>,
    pub input: Option<Text>,
    pub rivals: Option<Spanned<Vec<TableOf<Rival>>>>,
    pub unsafe_math: Option<Item>,
    pub family: Option<Item>,
    pub spirv_ext: Option<Text>,
    pub target_env: Option<Text>,
    #[serde(default)]
    pub validation: Vec<Text>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StepTable {
    pub pass: Option<Text>,
    pub options: Option<Table>,
    pub repeat: Option<Spanned<i64>>,
    pub steps: Option<Vec<Step>>,
    pub stages: Option<Vec<Text>>,
    pub smallest: Option<Vec<Vec<Step>>>,
    pub point: Option<Text>,
}

/// It repeats the keys of a step, because `flatten` would lose their spans.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Insert {
    pub before: Option<Text>,
    pub after: Option<Text>,
    pub at: Option<Text>,
    pub occurrence: Option<Item>,
    pass: Option<Text>,
    options: Option<Table>,
    repeat: Option<Spanned<i64>>,
    steps: Option<Vec<Step>>,
    stages: Option<Vec<Text>>,
}

impl Insert {
    pub fn step(&self) -> StepTable {
        let Self { pass, options, repeat, steps, stages, .. } = self.clone();
        StepTable { pass, options, repeat, steps, stages, smallest: None, point: None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Replace {
    pub pass: Text,
    pub with: Step,
    pub occurrence: Option<Item>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Remove {
    pub pass: Text,
    pub occurrence: Option<Item>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rival {
    pub extends: Option<Text>,
    pub steps: Option<Vec<Step>>,
}
