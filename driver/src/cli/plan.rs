//! Works out a batch's jobs, before anything is written.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use spvforge::OutputFormat;
use walkdir::WalkDir;

use super::job::Job;
use super::real_paths::RealPaths;

const MODULE_EXTENSIONS: [&str; 4] = ["spv", "spvasm", "ll", "bc"];

#[derive(Default)]
pub struct Plan {
    /// With the sizes of their inputs. In the order of the arguments, and by name within a folder.
    pub jobs: Vec<(Job, u64)>,
    /// What could not be listed. The rest of the batch runs all the same.
    pub faults: Vec<String>,
}

struct Planner<'a> {
    plan: Plan,
    out_dir: &'a Path,
    extension: &'static str,
    real: RealPaths,
    /// Each job's number, by the real path of its output.
    writers: HashMap<PathBuf, usize>,
    /// In the order of the jobs.
    real_inputs: Vec<PathBuf>,
}

pub fn make(inputs: &[PathBuf], out_dir: &Path, format: OutputFormat) -> Result<Plan, String> {
    if out_dir.exists() && !out_dir.is_dir() {
        return Err(format!("--out-dir {} is not a folder", out_dir.display()));
    }
    let mut planner = Planner {
        plan: Plan::default(),
        out_dir,
        extension: match format {
            OutputFormat::Text => "spvasm",
            OutputFormat::Graph => "dot",
            _ => "spv",
        },
        real: RealPaths::default(),
        writers: HashMap::new(),
        real_inputs: Vec::new(),
    };
    for input in inputs {
        match input.metadata() {
            Ok(metadata) if metadata.is_dir() => planner.add_folder(input)?,
            Ok(metadata) => {
                let name = Path::new(input.file_name().unwrap_or_default());
                planner.add(input, name, metadata.len())?;
            }
            Err(error) => planner.plan.faults.push(format!("cannot read {}: {error}", input.display())),
        }
    }
    planner.check_no_input_is_lost()?;
    Ok(planner.plan)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn has_module_extension(path: &Path) -> bool {
    MODULE_EXTENSIONS.iter().any(|known| has_extension(path, known))
}

/// The files below a folder that have one of the extensions, with their sizes.
pub fn list(
    folder: &Path,
    extensions: &[&str],
    mut is_skipped: impl FnMut(&Path) -> bool,
    faults: &mut Vec<String>,
) -> Vec<(PathBuf, u64)> {
    let is_wanted = |path: &Path| extensions.iter().any(|known| has_extension(path, known));
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !(entry.file_type().is_dir() && is_skipped(entry.path()))) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                let size = entry.metadata().map_or(0, |metadata| metadata.len());
                files.push((entry.into_path(), size));
            }
            Ok(_) => {}
            // Neither a link back up the tree nor a dangling link to something else hides a module.
            Err(error) => match (error.path().unwrap_or(folder), error.io_error()) {
                (path, Some(cause)) if is_wanted(path) || cause.kind() != std::io::ErrorKind::NotFound => {
                    faults.push(format!("cannot read {}: {cause}", path.display()));
                }
                (path, _) => log::info!("skipping {}: {error}", path.display()),
            },
        }
    }
    if let Some((last, others)) = extensions.split_last().filter(|_| files.is_empty()) {
        log::warn!("{} holds no .{} or .{last} file", folder.display(), others.join(", ."));
    }
    files
}

impl Planner<'_> {
    fn add_folder(&mut self, folder: &Path) -> Result<(), String> {
        let real_out_dir = self.real.of(self.out_dir);
        let is_skipped = |path: &Path| self.real.of(path) == real_out_dir;
        for (path, size) in list(folder, &MODULE_EXTENSIONS, is_skipped, &mut self.plan.faults) {
            self.add(&path, path.strip_prefix(folder).unwrap_or(&path), size)?;
        }
        Ok(())
    }

    fn add(&mut self, input: &Path, relative: &Path, size: u64) -> Result<(), String> {
        let (output, number) = (self.out_dir.join(self.output_name(relative)), self.plan.jobs.len());
        let real_input = self.real.of(input);
        match self.writers.entry(self.real.of(&output)) {
            Entry::Vacant(vacant) => drop(vacant.insert(number)),
            // One module under two names, which lead to one output too.
            Entry::Occupied(taken) if self.real_inputs[*taken.get()] == real_input => return Ok(()),
            Entry::Occupied(taken) => {
                let other = self.plan.jobs[*taken.get()].0.input.display();
                let (input, output) = (input.display(), output.display());
                return Err(format!("{other} and {input} would both be written to {output}"));
            }
        }
        self.real_inputs.push(real_input);
        self.plan.jobs.push((Job { input: input.to_owned(), output: Some(output) }, size));
        Ok(())
    }

    fn output_name(&self, relative: &Path) -> PathBuf {
        // `SKY.SPV` keeps its spelling, so that it can be optimised in place.
        if has_extension(relative, self.extension) {
            return relative.into();
        }
        // Any other extension stays, so that `sky.vert` and `sky.frag` do not collide.
        let mut name =
            if has_module_extension(relative) { relative.with_extension("") } else { relative.into() };
        name.as_mut_os_string().extend([".".as_ref(), std::ffi::OsStr::new(self.extension)]);
        name
    }

    /// A module may replace itself. If it replaced another input, the result would depend on timing.
    fn check_no_input_is_lost(&self) -> Result<(), String> {
        for (reader, input) in self.real_inputs.iter().enumerate() {
            if let Some(&writer) = self.writers.get(input).filter(|&&writer| writer != reader) {
                let [written, lost] = [writer, reader].map(|job| self.plan.jobs[job].0.input.display());
                return Err(format!("the output of {written} would replace the input {lost}"));
            }
        }
        Ok(())
    }
}
