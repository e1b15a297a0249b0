//! Makes steps of pipeline files: of each, what it extends, its steps, its edits, its options and then those of
//! the device, in that order.

use std::path::{Path, PathBuf};

use super::document::{Any, Item, TableOf, Text};
use super::draft::{self, Assignment, Draft, PassRef};
use super::edits::{self, Edit};
use super::part::Part;
use super::permissions::Permissions;
use super::source::{FAMILIES, Kind, PARTS, Source};
use super::steps::StepReader;
use super::syntax::{File, Options};
use super::{Action, Device, FORMAT_VERSION, MAX_STEPS, PipelinePart, Tuning, points, requirements};
use crate::{ConfigError, Extensions, Plugins, TargetEnv, Validation};

#[derive(Default)]
pub(super) struct Contents {
    pub steps: Vec<Draft>,
    pub takes_hlsl: bool,
    /// Whether it builds on a pipeline that was asked for by name and has steps.
    pub has_level: bool,
    /// Whether its points stand for those of the levels that it is given with.
    pub is_overlay: bool,
    pub device: Option<Device>,
    pub choices: Choices,
}

impl Contents {
    /// Whether it runs any, besides those that it inserts for the whole pipeline.
    pub fn has_passes(&mut self) -> bool {
        let is_own = |step: &&mut Draft| {
            step.point.as_deref().is_none_or(|name| !self.is_overlay && !points::OUTER.contains(&name))
        };
        self.steps
            .iter_mut()
            .filter(is_own)
            .any(|step| draft::passes(std::slice::from_mut(step)).next().is_some())
    }
}

/// What holds for the whole pipeline. A later file's choice wins; `Some(None)` turns an earlier one off.
#[derive(Default)]
pub(super) struct Choices {
    pub unsafe_math: Option<Option<Permissions>>,
    pub family: Option<Option<Source>>,
    pub extensions: Extensions,
    pub target_env: Option<TargetEnv>,
    pub validation: Validation,
}

impl Choices {
    pub fn override_with(&mut self, later: Self) {
        self.unsafe_math = later.unsafe_math.or(self.unsafe_math.take());
        self.family = later.family.or(self.family.take());
        self.extensions.extend(&later.extensions);
        self.target_env = later.target_env.or(self.target_env);
        self.validation.extend(&later.validation);
    }

    fn read(plugins: &Plugins, source: &Source, file: &File) -> Result<Self, ConfigError> {
        let read_family = |item: &Item| match item.get_ref() {
            Any::Bool(false) => Ok(None),
            _ => {
                let found = FAMILIES.find(plugins, Path::new(source.string(item, "`family`")?), &[source]);
                found.map(Some).map_err(|cause| source.error(item.span(), cause))
            }
        };
        let mut validation = Validation::default();
        for name in &file.validation {
            validation.set(name.get_ref()).map_err(|cause| source.error(name.span(), cause))?;
        }
        Ok(Self {
            validation,
            unsafe_math: file.unsafe_math.as_ref().map(|item| Permissions::read(source, item)).transpose()?,
            family: file.family.as_ref().map(read_family).transpose()?,
            extensions: file
                .spirv_ext
                .as_ref()
                .map_or(Ok(Extensions::default()), |text| source.parsed(text))?,
            target_env: file.target_env.as_ref().map(|text| source.parsed(text)).transpose()?,
        })
    }
}

pub(super) struct Resolver<'a> {
    pub plugins: &'a Plugins,
    device: Option<Device>,
    /// As the files have edited them so far. Each is read when first needed, because that loads its plugins.
    parts: [Option<Vec<Draft>>; Part::ALL.len()],
    /// The files' `[options]`, which a part gets last, so that they win over a family's.
    shared: Vec<(PassRef, Vec<Assignment>)>,
    /// Every file that has been read.
    pub files: Vec<PathBuf>,
}

impl<'a> Resolver<'a> {
    pub fn new(plugins: &'a Plugins, tuning: &Tuning) -> Self {
        Self {
            plugins,
            device: tuning.device,
            parts: Default::default(),
            shared: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Reads the last file of `chain`, in which each extends the next. `kind` is what they may extend. A `device`
    /// wins over the file's own.
    pub fn read(
        &mut self,
        kind: &Kind,
        chain: &[&Source],
        device: Option<Device>,
    ) -> Result<Contents, ConfigError> {
        let source = chain[chain.len() - 1];
        self.note_read(source);
        let file: File = source.parse(FORMAT_VERSION)?;
        requirements::check(self.plugins, source, &file.requires)?;
        let reader = StepReader { plugins: self.plugins, source };
        let device = device.or(file.device.as_ref().map(|text| source.parsed(text)).transpose()?);

        let mut contents = match &file.extends {
            Some(name) => self.read_extended(kind, chain, name, device)?,
            None if file.steps.is_some() => Contents { device, ..Contents::default() },
            None if !file.insert.is_empty() => {
                Contents { device, is_overlay: true, steps: points::bare_level(), ..Contents::default() }
            }
            None => {
                let name = &source.name;
                return Err(ConfigError::new(format!("pipeline {name} has neither `steps` nor `extends`")));
            }
        };
        contents.steps.extend(reader.list(file.steps.as_deref().unwrap_or_default(), 0)?);
        check_size(source, &contents.steps)?;
        if let Some(import) = &file.import {
            self.set(Part::Import, reader.list(import, 0)?);
        }
        for edit in Edit::all(source, &file)? {
            if !edit.apply_at_point(&reader, &mut contents.steps)? {
                self.edit(&reader, &edit, &mut contents.steps)?;
            }
            check_size(source, &contents.steps)?;
        }
        self.share_options(&reader, &file.options, Some(&mut contents.steps))?;
        for (name, options) in &file.devices {
            let applies = source.parsed::<Device>(name)? == contents.device.unwrap_or_default();
            self.share_options(&reader, options, applies.then_some(&mut contents.steps))?;
        }
        if let Some(rivals) = &file.rivals {
            if contents.steps.iter().any(Draft::is_importer) {
                return Err(
                    source.error(rivals.span(), "an importer runs once and first, so it can have no rivals")
                );
            }
            let outer = points::take(&mut contents.steps, |name| points::OUTER.contains(&name));
            let mut lists = vec![std::mem::take(&mut contents.steps)];
            for TableOf(rival) in rivals.get_ref() {
                // Only its steps count, so it must leave the parts alone.
                let mut own =
                    Self { parts: Default::default(), shared: Vec::new(), files: Vec::new(), ..*self };
                let extended =
                    rival.extends.as_ref().map(|name| own.read_extended(kind, chain, name, contents.device));
                let mut list = extended.transpose()?.unwrap_or_default().steps;
                self.files.append(&mut own.files);
                list.extend(reader.list(rival.steps.as_deref().unwrap_or_default(), 1)?);
                lists.push(list);
            }
            contents.steps = outer;
            contents.steps.push(Draft::new(Action::Smallest(lists)));
            check_size(source, &contents.steps)?;
        }
        if let Some(input) = &file.input {
            contents.takes_hlsl = match input.get_ref().as_str() {
                "hlsl" => true,
                "valid" => false,
                _ => return Err(source.error(input.span(), "`input` is `valid` or `hlsl`")),
            };
        }
        contents.choices.override_with(Choices::read(self.plugins, source, &file)?);
        Ok(contents)
    }

    /// The pipeline that the last file of `chain` names.
    fn read_extended(
        &mut self,
        kind: &Kind,
        chain: &[&Source],
        name: &Text,
        device: Option<Device>,
    ) -> Result<Contents, ConfigError> {
        let parent = kind.find(self.plugins, Path::new(name.get_ref()), chain);
        let parent = parent.map_err(|cause| chain[chain.len() - 1].error(name.span(), cause))?;
        let mut contents = self.read(kind, &[chain, &[&parent]].concat(), device)?;
        contents.has_level |=
            matches!(PipelinePart::named(name.get_ref()), PipelinePart::Stock(_)) && contents.has_passes();
        Ok(contents)
    }

    /// Edits `steps`, or a part if only that runs the pass.
    fn edit(
        &mut self,
        reader: &StepReader<'_>,
        edit: &Edit<'_>,
        steps: &mut Vec<Draft>,
    ) -> Result<(), ConfigError> {
        let anchor = reader.pass(&edit.anchor)?;
        let runs_anchor = |steps: &mut [Draft]| draft::passes(steps).any(|step| step.pass == anchor);
        if runs_anchor(steps) {
            return edit.apply(reader, &anchor, steps);
        }
        let part = self.concerned_with(&anchor)?.find_map(|part| runs_anchor(part).then_some(part));
        edit.apply(reader, &anchor, part.unwrap_or(steps))
    }

    /// Without `steps` the options are only checked, so that a typo shows on any device.
    fn share_options(
        &mut self,
        reader: &StepReader<'_>,
        options: &Options,
        mut steps: Option<&mut [Draft]>,
    ) -> Result<(), ConfigError> {
        for (label, table) in options {
            let pass = reader.pass(label)?;
            let assignments = reader.source.assignments(&pass, table)?;
            let Some(steps) = steps.as_deref_mut() else { continue };
            let mut is_used = self.share(&pass, &assignments)? || assignments.is_empty();
            for step in draft::passes(steps).filter(|step| step.pass == pass) {
                is_used |= step.share(&assignments);
            }
            if !is_used {
                let cause = "these options have no effect: no step runs the pass without setting them itself";
                log::warn!("{}", reader.source.error(label.span(), cause));
            }
        }
        Ok(())
    }

    pub fn note_read(&mut self, source: &Source) {
        self.files.extend(source.path.as_deref().map(PathBuf::from));
    }

    pub fn part(&mut self, part: Part) -> Result<&mut Vec<Draft>, ConfigError> {
        if self.parts[part as usize].is_none() {
            // Stands in while the file is read, in case that mentions the part.
            self.set(part, Vec::new());
            let source = PARTS.named(self.plugins, part.name(), &[]).map_err(ConfigError::new)?;
            let outer_options = std::mem::take(&mut self.shared);
            let Contents { mut steps, .. } = self.read(&PARTS, &[&source], self.device)?;
            if matches!(part, Part::Family) {
                // What prepares for the lowering is the same at every level and for every device.
                let preparing = draft::passes(&mut steps).take_while(|step| !part.is_home_of(&step.pass));
                preparing.for_each(|step| step.is_fixed = step.pass.plugin.name == "opt-levels");
            }
            self.shared = outer_options;
            self.set(part, steps);
        }
        Ok(self.parts[part as usize].get_or_insert_default())
    }

    fn set(&mut self, part: Part, steps: Vec<Draft>) {
        self.parts[part as usize] = Some(steps);
    }

    pub fn is_read(&self, part: Part) -> bool {
        self.parts[part as usize].is_some()
    }

    /// Where else to look for a pass that the pipeline's own steps lack.
    pub fn concerned_with(
        &mut self,
        pass: &PassRef,
    ) -> Result<impl Iterator<Item = &mut Vec<Draft>>, ConfigError> {
        if let Some(home) = Part::ALL.into_iter().find(|part| part.is_home_of(pass)) {
            self.part(home)?;
        }
        let parts = self.parts.iter_mut().zip(Part::ALL.map(|part| part.concerns(pass)));
        Ok(parts.filter_map(|(steps, is_concerned)| steps.as_mut().filter(|_| is_concerned)))
    }

    /// Keeps options for [`Self::take`]. Returns whether a part is there to run the pass.
    fn share(&mut self, pass: &PassRef, assignments: &[Assignment]) -> Result<bool, ConfigError> {
        self.shared.push((pass.clone(), assignments.to_vec()));
        Ok(self.concerned_with(pass)?.any(|steps| draft::passes(steps).any(|step| step.pass == *pass)))
    }

    pub fn take(&mut self, part: Part) -> Result<Vec<Draft>, ConfigError> {
        let mut steps = std::mem::take(self.part(part)?);
        for step in draft::passes(&mut steps) {
            // An import is the same at every level.
            if !matches!(part, Part::Import) || part.concerns(&step.pass) {
                for (pass, assignments) in &self.shared {
                    if *pass == step.pass {
                        step.share(assignments);
                    }
                }
            }
        }
        Ok(steps)
    }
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
