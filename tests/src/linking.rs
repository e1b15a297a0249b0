//! Stages that are optimised with `--link`, beside the same that are optimised apart.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::execute::{Picture, Scene};
use crate::{process, spvforge, tools};

pub struct Trial {
    scene: Result<Scene>,
    pub apart: Vec<PathBuf>,
    pub linked: Vec<PathBuf>,
}

impl Trial {
    /// Fails unless `spirv-val` accepts the linked stages.
    pub fn new(stages: &[PathBuf], flags: &[&str], folder: &Path) -> Result<Self> {
        let optimise = |name: &str, more: &[&str]| -> Result<Vec<PathBuf>> {
            process::run(
                spvforge().args(flags).args(more).args(stages).arg("--out-dir").arg(folder.join(name)),
            )?
            .success()?;
            Ok(stages.iter().filter_map(|stage| Some(folder.join(name).join(stage.file_name()?))).collect())
        };
        let (apart, linked) = (optimise("apart", &[])?, optimise("linked", &["--link", "--verify-each"])?);
        linked
            .iter()
            .try_for_each(|stage| tools::validate(stage, "vulkan1.4", &["--scalar-block-layout".into()]))?;
        Ok(Self { scene: Scene::of(stages), apart, linked })
    }

    /// The inner error says why even the stages that are apart cannot draw.
    pub fn pictures(self) -> Result<Result<[Picture; 2]>> {
        match self.scene.and_then(|scene| Ok((scene.draw(&self.apart)?, scene))) {
            Ok((apart, scene)) => Ok(Ok([apart, scene.draw(&self.linked)?])),
            Err(cause) => Ok(Err(cause)),
        }
    }

    /// In the functions of all stages, apart and linked.
    pub fn instructions(&self) -> Result<[usize; 2]> {
        self.total(0, |text| text.lines().skip_while(|line| !line.contains("= OpFunction ")).count())
    }

    /// The first locations of the outputs of all stages but the last, apart and linked.
    pub fn locations(&self) -> Result<[usize; 2]> {
        self.total(1, |text| {
            let words = || text.lines().map(|line| Vec::from_iter(line.split_whitespace()));
            let outputs = BTreeSet::from_iter(
                words()
                    .filter(|line| matches!(line[..], [_, _, "OpVariable", _, "Output"]))
                    .map(|line| line[0]),
            );
            let location = |line: Vec<_>| match line[..] {
                ["OpDecorate", target, "Location", location] if outputs.contains(target) => Some(location),
                _ => None,
            };
            BTreeSet::from_iter(words().filter_map(location)).len()
        })
    }

    fn total(&self, left_out: usize, count: impl Fn(&str) -> usize) -> Result<[usize; 2]> {
        let total = |stages: &[PathBuf]| -> Result<usize> {
            stages[..stages.len() - left_out].iter().map(|stage| Ok(count(&tools::disassemble(stage)?))).sum()
        };
        Ok([total(&self.apart)?, total(&self.linked)?])
    }
}
