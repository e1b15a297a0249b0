//! The flags that say what runs.
#![allow(rustdoc::broken_intra_doc_links, reason = "the comments of the fields are the help text")]

use std::path::PathBuf;

use clap::{ArgMatches, Args, ValueEnum};
use spvforge_ir::Numbering;

use super::{Recipe, ValidationFlags};
use crate::{Device, Extensions, PipelinePart, Settings, TargetEnv, Tuning};

// An optional value needs `=`, or its flag would swallow the file after it.
#[derive(Args)]
pub struct Runs {
    /// Optimise: -O0 to -O4, or -Os for size; -O alone is -O2
    #[arg(short = 'O')]
    level: Vec<String>,
    /// Run a stock pipeline, a drop's or your own
    #[arg(long, value_name = "NAME|FILE.toml")]
    pipeline: Vec<PathBuf>,
    /// Make the module legal for a GPU and clean it up, before any level runs
    #[arg(long)]
    legalize_hlsl: bool,
    /// Run one pass
    #[arg(long, value_name = "PLUGIN/PASS[:KEY=VALUE,...]")]
    pass: Vec<String>,
    /// Set these options wherever the pass runs
    #[arg(long, value_name = "PLUGIN/PASS:KEY=VALUE,...")]
    option: Vec<String>,
    /// Add the inexact float rewrites: all, those that the client API allows (api), or a list
    #[arg(long, value_name = "PERMISSIONS", overrides_with = "no_unsafe_math")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = Tuning::ALL_PERMISSIONS)]
    unsafe_math: Option<String>,
    /// Turn off a pipeline file's unsafe-math
    #[arg(long)]
    no_unsafe_math: bool,
    /// Lower memory and image access for this device family, last
    #[arg(long, value_name = "NAME|FILE.toml", overrides_with = "no_family")]
    family: Option<PathBuf>,
    /// Turn off a pipeline file's family
    #[arg(long)]
    no_family: bool,
    /// Use the pipelines' options for this kind of device [default: gpu]
    #[arg(long, value_name = "gpu|cpu")]
    device: Option<Device>,
    /// Make and take only modules for this environment, such as vulkan1.2
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Extensions that the output may start to use; +all allows any
    #[arg(long, value_name = "+NAME,-NAME,...", allow_hyphen_values = true)]
    spirv_ext: Vec<Extensions>,
    /// Look for plugins, pipelines and families here, before SPVFORGE_PLUGIN_PATH and the stock ones
    #[arg(long, value_name = "FOLDER")]
    plugin_dir: Vec<PathBuf>,
    /// Run only the first N passes
    #[arg(long, value_name = "N")]
    stop_after_step: Option<u64>,
    /// Renumber the ids even if nothing changed: without gaps, or by contents
    #[arg(long, value_name = "HOW")]
    ids: Option<Ids>,
    /// Fail if the output needs a higher id bound
    #[arg(long, value_name = "N", value_parser = parse_id_bound)]
    max_id_bound: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Ids {
    Compact,
    Canonical,
}

fn parse_id_bound(text: &str) -> Result<u32, std::num::ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
}

impl Runs {
    /// `matches` are those that it was read from.
    pub fn recipe(&self, matches: &ArgMatches, validation: &ValidationFlags) -> Recipe {
        let permissions = self.unsafe_math.as_ref().map(|list| list.split(',').map(String::from).collect());
        let mut tuning = Tuning {
            validation: validation.0.clone(),
            device: self.device,
            overrides: self.option.clone(),
            unsafe_math: permissions.or(self.no_unsafe_math.then(Vec::new)),
            family: self.family.clone().or(self.no_family.then(PathBuf::new)),
            target_env: self.target_env,
            extensions: Extensions::default(),
            link: false,
        };
        self.spirv_ext.iter().for_each(|list| tuning.extensions.extend(list));
        let ids = self.ids.map(|ids| match ids {
            Ids::Compact => Numbering::Compact,
            Ids::Canonical => Numbering::Canonical,
        });
        let settings = Settings {
            ids,
            max_id_bound: self.max_id_bound,
            last_step: self.stop_after_step,
            ..Settings::default()
        };
        Recipe {
            parts: pipeline_parts(self, matches),
            tuning,
            settings,
            plugin_folders: self.plugin_dir.clone(),
        }
    }
}

/// In the order of the command line, which only `matches` knows, but for legalisation.
fn pipeline_parts(runs: &Runs, matches: &ArgMatches) -> Vec<PipelinePart> {
    let places = |field| matches.indices_of(field).into_iter().flatten();
    let levels = places("level").zip(runs.level.iter().map(|level| PipelinePart::Stock(format!("O{level}"))));
    let pipelines = places("pipeline").zip(runs.pipeline.iter().map(PipelinePart::named));
    let passes = places("pass").zip(runs.pass.iter().cloned().map(PipelinePart::Pass));
    let mut parts: Vec<_> = levels.chain(pipelines).chain(passes).collect();
    parts.sort_by_key(|&(place, _)| place);
    if let Some(flag) = matches.index_of("legalize_hlsl").filter(|_| runs.legalize_hlsl) {
        // Other passes assume that the module is legal, but it may become so only through its constants.
        let first = parts.iter().take_while(|(place, part)| *place < flag && part.only_specializes()).count();
        parts.insert(first, (flag, PipelinePart::Stock("legalize-hlsl".to_owned())));
    }
    parts.into_iter().map(|(_, part)| part).collect()
}
