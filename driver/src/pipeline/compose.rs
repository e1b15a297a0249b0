//! Puts a pipeline together: the parts given, then unsafe maths, linking, and the lowering for a family.

use std::sync::{Arc, OnceLock};

use super::draft::{self, Draft};
use super::import::{Import, Importers};
use super::part::Part;
use super::permissions::Permissions;
use super::resolver::{Choices, Resolver};
use super::source::{FAMILIES, PIPELINES, Source};
use super::{Action, Pipeline, PipelinePart, Tuning, family, pass_argument, points};
use crate::{ConfigError, Plugins, grammars};

/// What lowering needs first if no level has done it, and what any pass needs if types are wrong.
const LEGALISATION: &str = "gpu-O0";

struct Composer<'a> {
    resolver: Resolver<'a>,
    tuning: &'a Tuning,
    steps: Vec<Draft>,
    /// The points whose steps have yet to be put in their place.
    inserted: Vec<Draft>,
    takes_hlsl: bool,
    /// Whether a pass has come that wrong pointer types would mislead.
    trusts_types: bool,
    has_level: bool,
    choices: Choices,
}

pub(super) fn compose(
    plugins: &Plugins,
    given: &[PipelinePart],
    tuning: &Tuning,
) -> Result<Pipeline, ConfigError> {
    let (resolver, choices) = (Resolver::new(plugins, tuning), Choices::default());
    let mut composer = Composer {
        resolver,
        tuning,
        steps: Vec::new(),
        inserted: Vec::new(),
        takes_hlsl: false,
        trusts_types: false,
        has_level: false,
        choices,
    };
    given.iter().try_for_each(|part| composer.add(part))?;
    composer.choices.override_with(flags(plugins, tuning)?);
    composer.add_chosen_parts()?;
    let mut pipeline = composer.finish()?;
    if pipeline.validation.relaxes_types() && !pipeline.takes_hlsl && !pipeline.steps.is_empty() {
        let parts = [&[PipelinePart::Stock(LEGALISATION.to_owned())], given].concat();
        pipeline.legalising = Some(Box::new(compose(plugins, &parts, tuning)?));
    }
    Ok(pipeline)
}

fn flags(plugins: &Plugins, tuning: &Tuning) -> Result<Choices, ConfigError> {
    let find_family = |name: &std::path::PathBuf| match name.as_os_str().is_empty() {
        true => Ok(None),
        false => FAMILIES.find(plugins, name, &[]).map(Some).map_err(ConfigError::new),
    };
    Ok(Choices {
        unsafe_math: tuning.unsafe_math.as_deref().map(Permissions::from_flag),
        family: tuning.family.as_ref().map(find_family).transpose()?,
        extensions: tuning.extensions.clone(),
        target_env: tuning.target_env,
        validation: tuning.validation.clone(),
    })
}

impl Composer<'_> {
    fn add(&mut self, part: &PipelinePart) -> Result<(), ConfigError> {
        let source = match part {
            PipelinePart::Stock(name) => PIPELINES.named(self.resolver.plugins, name, &[]),
            PipelinePart::File(path) => PIPELINES.file(path),
            PipelinePart::Toml(text) => Ok(Source::text("<text>", text)),
            PipelinePart::Pass(argument) => {
                let (pass, own) = pass_argument::parse(self.resolver.plugins, "--pass", argument)?;
                self.steps.push(Draft::pass(pass, own));
                self.takes_hlsl |= part.repairs() && !self.trusts_types;
                self.trusts_types |= !part.only_specializes();
                return Ok(());
            }
        };
        let mut contents =
            self.resolver.read(&PIPELINES, &[&source.map_err(ConfigError::new)?], self.tuning.device)?;
        self.takes_hlsl |= contents.takes_hlsl && !self.trusts_types;
        self.trusts_types |= contents.has_passes();
        self.has_level |=
            contents.has_level || matches!(part, PipelinePart::Stock(_)) && contents.has_passes();
        self.inserted.extend(points::take(&mut contents.steps, |name| {
            contents.is_overlay || points::OUTER.contains(&name)
        }));
        self.steps.extend(contents.steps);
        self.choices.override_with(contents.choices);
        Ok(())
    }

    fn add_chosen_parts(&mut self) -> Result<(), ConfigError> {
        let (permissions, family) =
            (self.choices.unsafe_math.take().flatten(), self.choices.family.take().flatten());
        if family.is_some() && !self.has_level {
            self.add(&PipelinePart::Stock(LEGALISATION.to_owned()))?;
        }
        self.place_inner_points()?;
        if let Some(permissions) = permissions {
            let mut steps = self.resolver.take(Part::UnsafeMath)?;
            permissions.give_to(&mut steps)?;
            self.steps.extend(steps);
        }
        // A printed pipeline has them already.
        if self.tuning.link && !draft::passes(&mut self.steps).any(|step| Part::Link.is_home_of(&step.pass)) {
            self.steps.extend(self.resolver.take(Part::Link)?);
        }
        let [start, before_lowering, end] =
            points::OUTER.map(|wanted| points::take(&mut self.inserted, |name| name == wanted));
        self.steps.splice(..0, start);
        self.steps.extend(before_lowering);
        if let Some(family) = family {
            family::apply(&mut self.resolver, &family)?;
            self.steps.extend(self.resolver.take(Part::Family)?);
        }
        self.steps.extend(end);
        Ok(())
    }

    fn place_inner_points(&mut self) -> Result<(), ConfigError> {
        if self.steps.is_empty() {
            self.steps = points::bare_level();
        }
        for point in points::take(&mut self.inserted, |name| !points::OUTER.contains(&name)) {
            if let (Some(name), Action::Group { steps, .. }) = (point.point, point.action)
                && !steps.is_empty()
                && points::insert(&mut self.steps, &name, &steps) == 0
            {
                return Err(ConfigError::new(points::missing(&name, &self.steps)));
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Pipeline, ConfigError> {
        let Self { mut resolver, tuning, steps, takes_hlsl, choices, .. } = self;
        let parse = |argument: &String| pass_argument::parse(resolver.plugins, "--option", argument);
        let overrides = tuning.overrides.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        for (pass, _) in &overrides {
            drop(resolver.concerned_with(pass)?);
        }
        let (mut importers, mut steps): (Vec<Draft>, Vec<Draft>) =
            steps.into_iter().partition(Draft::is_importer);
        let changes_import = !importers.is_empty() || resolver.is_read(Part::Import);
        if changes_import {
            importers.extend(resolver.take(Part::Import)?);
        }
        for (pass, assignments) in &overrides {
            let in_import = draft::passes(&mut importers).filter(|_| Part::Import.concerns(pass));
            for step in
                draft::passes(&mut steps).chain(in_import).filter(|step| step.pass == *pass && !step.is_fixed)
            {
                step.own.extend_from_slice(assignments);
            }
        }
        let import = match changes_import {
            true => Import::Changed(Importers::new(importers, Vec::new())?),
            false => Import::Unchanged(resolver.plugins.clone(), Box::new(tuning.clone()), OnceLock::new()),
        };
        let Choices { extensions, target_env, validation, .. } = choices;
        let (steps, import) = (draft::finish(steps)?, Arc::new(import));
        let (vocabulary, grammar_files) = grammars::read(resolver.plugins)?;
        let (plugins, files) = (resolver.plugins.clone(), [resolver.files, grammar_files].concat());
        Ok(Pipeline {
            steps,
            import,
            takes_hlsl,
            extensions,
            target_env,
            validation,
            plugins,
            vocabulary,
            legalising: None,
            files,
        })
    }
}
