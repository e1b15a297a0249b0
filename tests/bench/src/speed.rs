//! `spvforge -O2` beside `spirv-opt -O`, on the same modules in the same run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use nix::sys::resource::UsageWho;
use spvforge::ir::grammar::Op;
use spvforge::{PipelinePart, Plugins, Settings, Specializer, Tuning, ir};

use crate::batch;
use crate::cost::{self, khronos, spvforge};
use crate::library;

const FREEZE_AND_FOLD: [&str; 2] = ["--freeze-spec-const", "--fold-spec-const-op-composite"];

/// Ours, and spirv-opt's.
type Figures = [f64; 2];

pub struct Row {
    pub measure: String,
    pub figures: Figures,
}

impl Row {
    pub fn new(measure: &str, figures: Figures) -> Self {
        Self { measure: measure.to_owned(), figures }
    }
}

struct Measured {
    path: PathBuf,
    bytes: u64,
    seconds: Figures,
    memory: Figures,
    specialising: Option<Figures>,
}

fn total(all: impl Iterator<Item = Figures>) -> Figures {
    all.fold([0.0; 2], |sum, figures| [0, 1].map(|tool| sum[tool] + figures[tool]))
}

fn geometric_mean(all: impl ExactSizeIterator<Item = Figures>) -> Figures {
    let count = all.len() as f64;
    total(all.map(|figures| figures.map(f64::ln))).map(|sum| (sum / count).exp())
}

pub fn files_below(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let files =
        walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| Ok(entry?.into_path()));
    let mut files = files.collect::<Result<Vec<PathBuf>>>()?;
    files.retain(|path| path.extension().is_some_and(|own| extensions.iter().any(|&one| own == one)));
    Ok(files)
}

pub fn compare(folder: &Path, scratch: &Path) -> Result<Vec<Row>> {
    let parts = [PipelinePart::Stock("O2".into())];
    let specializer = Specializer::resolve(&Plugins::new([]), &parts, &Tuning::default())?;
    let (mut modules, mut left_out) = (Vec::new(), 0);
    for path in files_below(folder, &["spv"])? {
        match measure(path, &scratch.join("out.spv"), &specializer)? {
            Some(module) => modules.push(module),
            None => left_out += 1,
        }
    }
    ensure!(!modules.is_empty(), "{} has no .spv file that spirv-opt takes", folder.display());
    println!("{} modules; {left_out} more are left out because spirv-opt fails on them.\n", modules.len());

    let paths: Vec<&Path> = modules.iter().map(|module| &*module.path).collect();
    let batch = batch::measure(&paths, scratch)?;

    let sum = total(modules.iter().map(|module| module.seconds));
    let largest = modules.iter().max_by_key(|module| module.bytes).expect("there are modules");
    let specialising: Vec<Figures> = modules.iter().filter_map(|module| module.specialising).collect();
    let milliseconds = |figures: Figures| figures.map(|seconds| seconds * 1e3);
    let mebibytes = |figures: Figures| figures.map(|kibibytes| kibibytes / 1024.0);
    let prefix = library::install(scratch)?;
    let mut rows = library::compare(&paths, &prefix)?;
    rows.extend([
        Row::new("One batch, against a process each (ms)", milliseconds([batch.cpu, sum[1]])),
        Row::new("A process each (ms)", milliseconds(sum)),
        Row::new(&format!("Largest module, {} kB (ms)", largest.bytes / 1000), milliseconds(largest.seconds)),
        Row::new("Its peak memory (MiB)", mebibytes(largest.memory)),
        Row::new(
            "Typical peak memory (MiB)",
            mebibytes(geometric_mean(modules.iter().map(|module| module.memory))),
        ),
    ]);
    if !specialising.is_empty() {
        let measure = format!("Specialising {} parsed modules (ms)", specialising.len());
        rows.push(Row::new(&measure, milliseconds(total(specialising.into_iter()))));
    }
    rows.extend(library::under_glslc(&prefix)?);
    println!("| Measure | spvforge | spirv-opt | Ratio |\n|---|--:|--:|--:|");
    for Row { measure, figures: [ours, theirs] } in &rows {
        let digits = if *ours < 10.0 { 2 } else { 1 };
        println!("| {measure} | {ours:.digits$} | {theirs:.digits$} | {:.3} |", ours / theirs);
    }
    println!("\n{batch}");
    Ok(rows)
}

/// None if spirv-opt fails.
fn measure(path: PathBuf, output: &Path, specializer: &Specializer) -> Result<Option<Measured>> {
    let on_module = |mut command: Command, flags: &[&str]| {
        command.args(flags).arg(&path).arg("-o").arg(output);
        command
    };
    let peer = |first: &[&str]| on_module(khronos("spirv-opt"), &[first, &["-O"]].concat());
    let (mut ours, mut theirs) = (on_module(spvforge(), &["-O2"]), peer(&[]));
    let Ok(their_time) = cost::seconds(&mut theirs) else { return Ok(None) };
    let seconds = [cost::seconds(&mut ours)?.cpu, their_time.cpu];
    let memory = [cost::peak_kibibytes(&ours)?, cost::peak_kibibytes(&theirs)?];

    let bytes = fs::read(&path)?;
    let module = ir::read(&ir::words_from_bytes(&bytes)?)?;
    let has_constants = module.children(ir::section::GLOBALS).any(|id| module.op(id) == Op::SpecConstant);
    let mut specialising = None;
    if has_constants && let Ok(theirs) = cost::seconds(&mut peer(&FREEZE_AND_FOLD)) {
        let specialise =
            || Ok(ir::write(&mut specializer.run(&module, &[], &Settings::default())?).map(drop)?);
        specialising = Some([cost::timed(UsageWho::RUSAGE_SELF, specialise)?.wall, theirs.cpu]);
    }
    Ok(Some(Measured { bytes: bytes.len() as u64, path, seconds, memory, specialising }))
}
