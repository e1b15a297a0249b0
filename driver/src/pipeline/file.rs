//! Reads a pipeline file: what it extends, its steps, its insertions, its options and then those of
//! the device, in that order.

use std::path::{Path, PathBuf};

use toml::de::DeTable;

use super::draft::{self, Draft, PassRef};
use super::source::Source;
use super::steps::StepReader;
use super::values::Item;
use super::{Device, FORMAT_VERSION, PipelinePart};
use crate::{ConfigError, Plugins, suggest};

/// The most files in one chain of `extends`.
const MAX_CHAIN: usize = 32;

#[derive(Default)]
pub(super) struct Contents {
    pub steps: Vec<Draft>,
    pub takes_hlsl: bool,
}

pub(super) fn read(plugins: &Plugins, source: &Source<'_>, device: Device) -> Result<Contents, ConfigError> {
    read_in_chain(plugins, source, device, &[])
}

/// `children` are the files that extend this one, outermost first.
fn read_in_chain(
    plugins: &Plugins,
    source: &Source<'_>,
    device: Device,
    children: &[&Source<'_>],
) -> Result<Contents, ConfigError> {
    let document = DeTable::parse(&source.text).map_err(|error| {
        source.error(error.span().unwrap_or(0..0), format_args!("invalid TOML: {}", error.message()))
    })?;
    // Before the keys, because a newer format may have keys that this one lacks.
    if let Some(version) = document.get_ref().get("version") {
        check_version(source, version)?;
    }
    let [_, extends, own_steps, insertions, options, devices, input] = source.fields(
        document.get_ref(),
        ["version", "extends", "steps", "insert", "options", "devices", "input"],
    )?;
    let reader = StepReader { plugins, source };

    let Contents { mut steps, mut takes_hlsl } = match (extends, own_steps) {
        (Some(extends), _) => read_parent(plugins, source, extends, device, children)?,
        (None, Some(_)) => Contents::default(),
        (None, None) => {
            return Err(ConfigError::new(format!(
                "pipeline {} has neither `steps` nor `extends`",
                source.name
            )));
        }
    };
    if let Some(own_steps) = own_steps {
        steps.extend(reader.list(own_steps, 0)?);
    }
    if let Some(insertions) = insertions {
        let mut followed = Vec::new();
        for insertion in source.array(insertions, "`insert`, written `[[insert]]`,")? {
            insert(&reader, insertion, &mut steps, &mut followed)?;
        }
    }
    if let Some(options) = options {
        share_options(&reader, options, "`options`", Some(&mut steps))?;
    }
    if let Some(devices) = devices {
        for (name, options) in source.table(devices, "`devices`")? {
            let named: Device = name.get_ref().parse().map_err(|error| source.error(name.span(), error))?;
            share_options(&reader, options, "a device's options", (named == device).then_some(&mut steps))?;
        }
    }
    if let Some(input) = input {
        takes_hlsl = match source.string(input, "`input`")? {
            "hlsl" => true,
            "valid" => false,
            _ => return Err(source.error(input.span(), "`input` is `valid` or `hlsl`")),
        };
    }
    Ok(Contents { steps, takes_hlsl })
}

fn check_version(source: &Source<'_>, item: &Item<'_>) -> Result<(), ConfigError> {
    match source.integer(item, "`version`")? {
        version if version == i128::from(FORMAT_VERSION) => Ok(()),
        version => Err(source.error(
            item.span(),
            format!(
                "this is format version {version}, and spvforge {} reads only version {FORMAT_VERSION}",
                env!("CARGO_PKG_VERSION")
            ),
        )),
    }
}

fn read_parent(
    plugins: &Plugins,
    source: &Source<'_>,
    extends: &Item<'_>,
    device: Device,
    children: &[&Source<'_>],
) -> Result<Contents, ConfigError> {
    let at_value = |cause| source.error(extends.span(), cause);
    let name = source.string(extends, "`extends`")?;
    let parent = match PipelinePart::named(name) {
        PipelinePart::File(path) => {
            Source::file(&source.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(path))
        }
        _ => Source::stock(name),
    };
    let parent = parent.map_err(at_value)?;

    let chain: Vec<&Source<'_>> = children.iter().copied().chain([source]).collect();
    let identity = |source: &Source<'_>| {
        let real_path = source.path.as_ref().and_then(|path| path.canonicalize().ok());
        real_path.unwrap_or_else(|| PathBuf::from(&source.name))
    };
    let parent_identity = identity(&parent);
    if let Some(start) = chain.iter().position(|&earlier| identity(earlier) == parent_identity) {
        let names: String = chain[start..].iter().map(|source| format!("{} -> ", source.name)).collect();
        return Err(at_value(format!("`extends` forms a cycle: {names}{}", parent.name)));
    }
    if chain.len() >= MAX_CHAIN {
        return Err(at_value(format!("`extends` chains more than the limit of {MAX_CHAIN} pipelines")));
    }
    read_in_chain(plugins, &parent, device, &chain)
}

/// `followed` has an entry for each step that this file has put after a pass so far.
fn insert(
    reader: &StepReader<'_>,
    insertion: &Item<'_>,
    steps: &mut Vec<Draft>,
    followed: &mut Vec<PassRef>,
) -> Result<(), ConfigError> {
    let source = reader.source;
    let keys = ["before", "after", "pass", "options", "repeat", "steps"];
    let [before, after, step @ ..] = source.fields(source.table(insertion, "an insertion")?, keys)?;
    let (anchor_item, key) = match (before, after) {
        (Some(item), None) => (item, "`before`"),
        (None, Some(item)) => (item, "`after`"),
        _ => return Err(source.error(insertion.span(), "an insertion has either `before` or `after`")),
    };
    let anchor = reader.pass(anchor_item, key)?;
    let Some((list, mut index, depth)) = draft::locate(steps, &anchor) else {
        return Err(source.error(anchor_item.span(), not_in_pipeline(&anchor, steps)));
    };
    if after.is_some() {
        // Several insertions after one pass run in the order in which they are written.
        followed.push(anchor.clone());
        index += followed.iter().filter(|&pass| *pass == anchor).count();
    }
    list.insert(index.min(list.len()), reader.table_step(insertion, step, depth)?);
    Ok(())
}

fn not_in_pipeline(pass: &PassRef, steps: &mut [Draft]) -> String {
    let mut labels = std::collections::BTreeSet::new();
    draft::each_pass(steps, &mut |step| {
        labels.insert(step.pass.label());
    });
    let present =
        if labels.is_empty() { "nothing".into() } else { suggest::list(labels.iter().map(String::as_str)) };
    format!("no step runs `{}`\nthe pipeline runs {present}", pass.label())
}

/// Without `steps` the options are only checked, so that a typo shows on any device.
fn share_options(
    reader: &StepReader<'_>,
    options: &Item<'_>,
    what: &str,
    mut steps: Option<&mut [Draft]>,
) -> Result<(), ConfigError> {
    let source = reader.source;
    for (label, table) in source.table(options, what)? {
        let pass = PassRef::find(reader.plugins, label.get_ref(), source, label.span())?;
        let assignments = source.assignments(&pass, table)?;
        let Some(steps) = steps.as_deref_mut() else { continue };
        let mut is_used = assignments.is_empty();
        draft::each_pass(steps, &mut |step| {
            if step.pass == pass {
                let is_open = |option: &usize| step.own.iter().all(|(own, _)| own != option);
                is_used |= assignments.iter().any(|(option, _)| is_open(option));
                step.shared.extend(assignments.iter().cloned());
            }
        });
        if !is_used {
            let cause = "these options have no effect: no step runs the pass without setting them itself";
            log::warn!("{}", source.error(label.span(), cause));
        }
    }
    Ok(())
}
