//! Reads a pipeline file: what it extends, its steps, its edits, its options and then those of the device,
//! in that order.

use std::path::Path;

use toml::de::DeValue;

use super::draft::{self, Draft, PassRef};
use super::parts::{Part, Parts};
use super::permissions::Permissions;
use super::source::{FAMILIES, Kind, Source};
use super::steps::StepReader;
use super::values::Item;
use super::{Action, Device, FORMAT_VERSION, MAX_STEPS, PipelinePart, edits};
use crate::{ConfigError, Extensions, TargetEnv};

const KEYS: [&str; 16] = [
    "version",
    "extends",
    "steps",
    "import",
    "insert",
    "replace",
    "remove",
    "options",
    "devices",
    "device",
    "input",
    "rivals",
    "unsafe-math",
    "family",
    "spirv-ext",
    "target-env",
];

#[derive(Default)]
pub(super) struct Contents {
    pub steps: Vec<Draft>,
    pub takes_hlsl: bool,
    /// Whether it builds on a pipeline that was asked for by name and has steps.
    pub has_level: bool,
    pub device: Option<Device>,
    pub choices: Choices,
}

/// What holds for the whole pipeline. A later file's choice wins; `Some(None)` turns an earlier one off.
#[derive(Default)]
pub(super) struct Choices {
    pub unsafe_math: Option<Option<Permissions>>,
    pub family: Option<Option<Source>>,
    pub extensions: Extensions,
    pub target_env: Option<TargetEnv>,
}

impl Choices {
    pub fn override_with(&mut self, later: Self) {
        self.unsafe_math = later.unsafe_math.or(self.unsafe_math.take());
        self.family = later.family.or(self.family.take());
        self.extensions.extend(&later.extensions);
        self.target_env = later.target_env.or(self.target_env);
    }
}

/// `kind` is what the file may extend. A `device` wins over the file's own.
pub(super) fn read(
    parts: &mut Parts<'_>,
    kind: &Kind,
    source: &Source,
    device: Option<Device>,
) -> Result<Contents, ConfigError> {
    read_last(parts, kind, &[source], device)
}

/// Each file of `chain` extends the next.
fn read_last(
    parts: &mut Parts<'_>,
    kind: &Kind,
    chain: &[&Source],
    device: Option<Device>,
) -> Result<Contents, ConfigError> {
    let source = chain[chain.len() - 1];
    parts.note_read(source);
    let document = source.document(FORMAT_VERSION)?;
    let [
        _,
        extends,
        steps,
        import,
        insert,
        replace,
        remove,
        options,
        devices,
        own_device,
        input,
        rivals,
        choices @ ..,
    ] = source.fields(&document, KEYS)?;
    let reader = StepReader { plugins: parts.plugins, source };
    let device = device.or(own_device.map(|item| source.parsed(item, "`device`")).transpose()?);

    let mut contents = match extends {
        Some(extends) => read_extended(parts, kind, chain, extends, device)?,
        None if steps.is_some() => Contents { device, ..Contents::default() },
        None => {
            return Err(ConfigError::new(format!(
                "pipeline {} has neither `steps` nor `extends`",
                source.name
            )));
        }
    };
    if let Some(steps) = steps {
        contents.steps.extend(reader.list(steps, 0)?);
        check_size(source, &contents.steps)?;
    }
    if let Some(import) = import {
        parts.set(Part::Import, reader.list(import, 0)?);
    }
    edits::apply(&reader, [insert, replace, remove], &mut contents.steps, parts)?;
    if let Some(options) = options {
        share_options(&reader, options, "`options`", Some(&mut contents.steps), parts)?;
    }
    for (name, options) in
        devices.map(|item| source.table(item, "`devices`")).transpose()?.into_iter().flatten()
    {
        let named: Device = name.get_ref().parse().map_err(|error| source.error(name.span(), error))?;
        let steps = (named == contents.device.unwrap_or_default()).then_some(&mut contents.steps[..]);
        share_options(&reader, options, "a device's options", steps, parts)?;
    }
    if let Some(rivals) = rivals {
        if contents.steps.iter().any(Draft::is_importer) {
            return Err(
                source.error(rivals.span(), "an importer runs once and first, so it can have no rivals")
            );
        }
        let mut lists = vec![std::mem::take(&mut contents.steps)];
        for rival in source.array(rivals, "`rivals`, written `[[rivals]]`,")? {
            let [extends, steps] = source.fields(source.table(rival, "a rival")?, ["extends", "steps"])?;
            // Only its steps count, so it must leave the parts alone.
            let mut own_parts = parts.fresh();
            let extended =
                extends.map(|name| read_extended(&mut own_parts, kind, chain, name, contents.device));
            let mut list = extended.transpose()?.unwrap_or_default().steps;
            parts.files.append(&mut own_parts.files);
            list.extend(steps.map(|steps| reader.list(steps, 1)).transpose()?.unwrap_or_default());
            lists.push(list);
        }
        contents.steps = vec![Draft::new(Action::Smallest(lists))];
        check_size(source, &contents.steps)?;
    }
    if let Some(input) = input {
        contents.takes_hlsl = match source.string(input, "`input`")? {
            "hlsl" => true,
            "valid" => false,
            _ => return Err(source.error(input.span(), "`input` is `valid` or `hlsl`")),
        };
    }
    contents.choices.override_with(read_choices(&reader, choices)?);
    Ok(contents)
}

/// The pipeline that the last file of `chain` names at `item`.
fn read_extended(
    parts: &mut Parts<'_>,
    kind: &Kind,
    chain: &[&Source],
    item: &Item<'_>,
    device: Option<Device>,
) -> Result<Contents, ConfigError> {
    let source = chain[chain.len() - 1];
    let name = source.string(item, "`extends`")?;
    let parent =
        kind.find(parts.plugins, Path::new(name), chain).map_err(|cause| source.error(item.span(), cause))?;
    let mut contents = read_last(parts, kind, &[chain, &[&parent]].concat(), device)?;
    contents.has_level |=
        matches!(PipelinePart::named(name), PipelinePart::Stock(_)) && !contents.steps.is_empty();
    Ok(contents)
}

fn check_size(source: &Source, steps: &[Draft]) -> Result<(), ConfigError> {
    if edits::size(steps) > MAX_STEPS {
        let name = &source.name;
        return Err(ConfigError::new(format!(
            "pipeline {name} has more than the limit of {MAX_STEPS} steps"
        )));
    }
    Ok(())
}

fn read_choices(reader: &StepReader<'_>, fields: [Option<&Item<'_>>; 4]) -> Result<Choices, ConfigError> {
    let ([unsafe_math, family, extensions, target_env], source) = (fields, reader.source);
    let read_family = |item: &Item<'_>| match item.get_ref() {
        DeValue::Boolean(false) => Ok(None),
        _ => {
            let found = FAMILIES.find(reader.plugins, Path::new(source.string(item, "`family`")?), &[source]);
            found.map(Some).map_err(|cause| source.error(item.span(), cause))
        }
    };
    Ok(Choices {
        unsafe_math: unsafe_math.map(|item| Permissions::read(source, item)).transpose()?,
        family: family.map(read_family).transpose()?,
        extensions: extensions
            .map(|item| source.parsed(item, "`spirv-ext`"))
            .transpose()?
            .unwrap_or_default(),
        target_env: target_env.map(|item| source.parsed(item, "`target-env`")).transpose()?,
    })
}

/// Without `steps` the options are only checked, so that a typo shows on any device.
fn share_options(
    reader: &StepReader<'_>,
    options: &Item<'_>,
    what: &str,
    mut steps: Option<&mut [Draft]>,
    parts: &mut Parts<'_>,
) -> Result<(), ConfigError> {
    let source = reader.source;
    for (label, table) in source.table(options, what)? {
        let pass = PassRef::find(reader.plugins, label.get_ref(), source, label.span())?;
        let assignments = source.assignments(&pass, table)?;
        let Some(steps) = steps.as_deref_mut() else { continue };
        let mut is_used = parts.share(&pass, &assignments)? || assignments.is_empty();
        for step in draft::passes(steps).filter(|step| step.pass == pass) {
            is_used |= step.share(&assignments);
        }
        if !is_used {
            let cause = "these options have no effect: no step runs the pass without setting them itself";
            log::warn!("{}", source.error(label.span(), cause));
        }
    }
    Ok(())
}
