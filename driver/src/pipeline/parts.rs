//! The steps that a setting or the kind of input brings along. They are the files of `config/parts`.

use std::path::PathBuf;

use super::draft::{self, Assignment, Draft, PassRef};
use super::file::{self, Contents};
use super::source::{PARTS, Source};
use super::{Device, Tuning};
use crate::{ConfigError, Plugins};

#[derive(Clone, Copy)]
pub(super) enum Part {
    Import,
    UnsafeMath,
    Family,
}

impl Part {
    const ALL: [Self; 3] = [Self::Import, Self::UnsafeMath, Self::Family];

    fn name(self) -> &'static str {
        ["import", "unsafe-math", "family"][self as usize]
    }

    /// Whether the part exists to run this pass's plugin, and does not merely clean up with it.
    fn is_home_of(self, pass: &PassRef) -> bool {
        let plugins: [&[&str]; 3] = [&["llvm-import", "metadata"], &["unsafe-math"], &["io-expansion"]];
        plugins[self as usize].contains(&pass.plugin.name.as_str())
    }

    /// Whether the pass is the part's own, or one that a vendor may have put there.
    pub fn concerns(self, pass: &PassRef) -> bool {
        self.is_home_of(pass) || !pass.plugin.is_stock
    }
}

/// The parts as the pipeline files have edited them so far. Each is read when first needed, because that
/// loads its plugins.
pub(super) struct Parts<'a> {
    pub plugins: &'a Plugins,
    device: Option<Device>,
    steps: [Option<Vec<Draft>>; 3],
    /// The files' `[options]`, which a part gets last, so that they win over a family's.
    shared: Vec<(PassRef, Vec<Assignment>)>,
    /// Every file that has been read.
    pub files: Vec<PathBuf>,
}

impl<'a> Parts<'a> {
    pub fn new(plugins: &'a Plugins, tuning: &Tuning) -> Self {
        Self {
            plugins,
            device: tuning.device,
            steps: Default::default(),
            shared: Vec::new(),
            files: Vec::new(),
        }
    }

    /// The parts as no file has edited them.
    pub fn fresh(&self) -> Self {
        Self { steps: Default::default(), shared: Vec::new(), files: Vec::new(), ..*self }
    }

    pub fn note_read(&mut self, source: &Source) {
        self.files.extend(source.path.as_deref().map(PathBuf::from));
    }

    pub fn steps(&mut self, part: Part) -> Result<&mut Vec<Draft>, ConfigError> {
        if self.steps[part as usize].is_none() {
            // Stands in while the file is read, in case that mentions the part.
            self.set(part, Vec::new());
            let source = PARTS.named(self.plugins, part.name(), &[]).map_err(ConfigError::new)?;
            let outer_options = std::mem::take(&mut self.shared);
            let Contents { mut steps, .. } = file::read(self, &PARTS, &source, self.device)?;
            if matches!(part, Part::Family) {
                // What prepares for the lowering is the same at every level and for every device.
                let preparing = draft::passes(&mut steps).take_while(|step| !part.is_home_of(&step.pass));
                preparing.for_each(|step| step.is_fixed = step.pass.plugin.name == "opt-levels");
            }
            self.shared = outer_options;
            self.set(part, steps);
        }
        Ok(self.steps[part as usize].get_or_insert_default())
    }

    pub fn set(&mut self, part: Part, steps: Vec<Draft>) {
        self.steps[part as usize] = Some(steps);
    }

    pub fn is_read(&self, part: Part) -> bool {
        self.steps[part as usize].is_some()
    }

    /// Where else to look for a pass that the pipeline's own steps lack.
    pub fn concerned_with(
        &mut self,
        pass: &PassRef,
    ) -> Result<impl Iterator<Item = &mut Vec<Draft>>, ConfigError> {
        if let Some(home) = Part::ALL.into_iter().find(|part| part.is_home_of(pass)) {
            self.steps(home)?;
        }
        let parts = self.steps.iter_mut().zip(Part::ALL.map(|part| part.concerns(pass)));
        Ok(parts.filter_map(|(steps, is_concerned)| steps.as_mut().filter(|_| is_concerned)))
    }

    /// Keeps options for [`Self::take`]. Returns whether a part is there to run the pass.
    pub fn share(&mut self, pass: &PassRef, assignments: &[Assignment]) -> Result<bool, ConfigError> {
        self.shared.push((pass.clone(), assignments.to_vec()));
        Ok(self.concerned_with(pass)?.any(|steps| draft::passes(steps).any(|step| step.pass == *pass)))
    }

    pub fn take(&mut self, part: Part) -> Result<Vec<Draft>, ConfigError> {
        let mut steps = std::mem::take(self.steps(part)?);
        for step in draft::passes(&mut steps) {
            // An import is the same at every level.
            if !matches!(part, Part::Import) || part.concerns(&step.pass) {
                for (_, assignments) in
                    self.shared.iter().filter(|(pass, _)| *pass == step.pass).collect::<Vec<_>>()
                {
                    step.share(assignments);
                }
            }
        }
        Ok(steps)
    }
}
