//! What the stages of a graphics pipeline need in order to draw, and the picture that lavapipe makes with them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::vulkan;
use crate::{process, spvforge, target_folder};

/// Of a picture, in pixels.
pub(super) const SIDE: u32 = 32;

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub descriptor: String,
    pub count: Option<u32>,
    #[serde(rename = "type")]
    pub ty: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Variable {
    #[serde(rename = "type")]
    pub ty: String,
    pub location: Option<u32>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Entry {
    pub name: String,
    pub stage: String,
    inputs: Vec<Variable>,
    outputs: Vec<Variable>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Interface {
    bindings: Vec<Descriptor>,
    entry_points: Vec<Entry>,
}

/// It is what `--interface` reports, so the validation layer judges that too.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Scene {
    pub(super) entries: Vec<Entry>,
    pub(super) descriptors: Vec<Descriptor>,
    /// One for each location.
    pub(super) attributes: Vec<Variable>,
    /// By location.
    pub(super) targets: Vec<Variable>,
}

pub struct Picture {
    words: Vec<u32>,
    /// The rules about shaders that the validation layer finds broken.
    pub complaints: BTreeSet<String>,
}

impl Scene {
    pub fn of(stages: &[PathBuf]) -> Result<Self> {
        let mut scene = Self::default();
        for stage in stages {
            let report = process::run(
                spvforge().args(["--interface", "--report", "-", "-o", "/dev/null"]).arg(stage),
            )?;
            let report: serde_json::Value = serde_json::from_str(&report.success()?)?;
            let Interface { bindings, entry_points } = serde_json::from_value(report["interface"].clone())?;
            bindings.into_iter().for_each(|descriptor| scene.bind(descriptor));
            let entry = entry_points.into_iter().next().context("there is no entry point")?;
            match entry.stage.as_str() {
                "Vertex" => scene.attributes = by_location(&entry.inputs),
                "Fragment" => scene.targets = by_location(&entry.outputs),
                _ => {}
            }
            scene.entries.push(entry);
        }
        ensure!(
            (0..).zip(&scene.targets).all(|(at, target)| target.location == Some(at)),
            "the outputs leave a gap"
        );
        Ok(scene)
    }

    fn bind(&mut self, new: Descriptor) {
        match self.descriptors.iter_mut().find(|old| (old.set, old.binding) == (new.set, new.binding)) {
            None => self.descriptors.push(new),
            Some(old) if old.descriptor == new.descriptor => {}
            // HLSL puts an image and its sampler at one binding.
            Some(old) => {
                old.ty = if old.descriptor == "sampler" { new.ty } else { old.ty.clone() };
                old.descriptor = "combined-image-sampler".into();
            }
        }
    }

    pub(super) fn has(&self, stage: &str) -> bool {
        self.entries.iter().any(|entry| entry.stage == stage)
    }

    /// `stages` are in the order of those that the scene was made for.
    pub fn draw(&self, stages: &[PathBuf]) -> Result<Picture> {
        let result = tempfile::NamedTempFile::new()?;
        let mut command = Command::new(target_folder().join("execute-spirv"));
        command.arg(result.path()).env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
        command.envs([("MESA_SHADER_CACHE_DISABLE", "true"), ("LP_NUM_THREADS", "0")]);
        let log = process::run_with_input(&mut command, &serde_json::to_vec(&(self, stages))?)?.success()?;
        let rules = log.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        let is_about_shaders =
            |rule: &&str| rule.starts_with("VUID-") && (rule.contains("Spirv") || rule.contains("Pipeline"));
        let words = serde_json::from_slice(&std::fs::read(result.path())?)?;
        Ok(Picture { words, complaints: rules.filter(is_about_shaders).map(String::from).collect() })
    }

    /// What `execute-spirv` does for [`draw`](Self::draw). The layer has standard output.
    pub fn draw_in_this_process(job: &str, result: &Path) -> Result<()> {
        let (scene, stages): (Self, Vec<PathBuf>) = serde_json::from_str(job)?;
        let words = vulkan::draw::run(&vulkan::Gpu::open()?, &scene, &stages)?;
        Ok(std::fs::write(result, serde_json::to_vec(&words)?)?)
    }
}

/// A matrix or an array takes several.
fn by_location(variables: &[Variable]) -> Vec<Variable> {
    let spread = |variable: &Variable| {
        let (core, length) = variable.ty.split_once('[').unwrap_or((&variable.ty, "1]"));
        let number = |text: &str| text.trim_end_matches(']').parse::<u32>().unwrap_or(1);
        let count = core.split('x').nth(2).map_or(1, number) * number(length);
        let locations = variable.location.into_iter().flat_map(move |first| first..first + count);
        Vec::from_iter(locations.map(|location| Variable { location: Some(location), ..variable.clone() }))
    };
    let mut all = Vec::from_iter(variables.iter().flat_map(spread));
    all.sort_by_key(|variable| variable.location);
    all.dedup_by_key(|variable| variable.location);
    all
}

impl Picture {
    /// How many different colours it has, the background among them.
    pub fn colours(&self) -> usize {
        BTreeSet::from_iter(self.words.chunks(4)).len()
    }

    /// How many channels differ. A constant that is no longer interpolated may move by its last bits.
    pub fn differences(&self, other: &Self) -> usize {
        let differ = |&(&one, &other): &(&u32, &u32)| {
            let [x, y] = [one, other].map(f32::from_bits);
            let is_near =
                x.is_normal() && (x - y).abs() <= 1e-5 * x.abs().max(1.0) || x.is_nan() && y.is_nan();
            one != other && !is_near
        };
        self.words.iter().zip(&other.words).filter(differ).count()
    }
}
