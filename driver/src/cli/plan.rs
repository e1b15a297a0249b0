//! Works out a batch's jobs, before anything is written.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use spvforge::OutputFormat;
use walkdir::WalkDir;

use super::job::Job;

pub struct Plan {
    /// With the sizes of their inputs. In the order of the arguments, and by name within a folder.
    pub jobs: Vec<(Job, u64)>,
    /// What could not be listed. The rest of the batch runs all the same.
    pub faults: Vec<String>,
}

struct Planner<'a> {
    plan: Plan,
    out_dir: &'a Path,
    /// None if it does not exist yet.
    real_out_dir: Option<PathBuf>,
    extension: &'static str,
    /// Each job's number, by its output's path under `out_dir`.
    outputs: HashMap<PathBuf, usize>,
    /// The jobs whose inputs lie under `out_dir`, with their paths there.
    inputs_in_out_dir: Vec<(PathBuf, usize)>,
}

pub fn make(inputs: &[PathBuf], out_dir: &Path, format: OutputFormat) -> Result<Plan, String> {
    if out_dir.exists() && !out_dir.is_dir() {
        return Err(format!("--out-dir {} is not a folder", out_dir.display()));
    }
    let mut planner = Planner {
        plan: Plan { jobs: Vec::new(), faults: Vec::new() },
        out_dir,
        real_out_dir: out_dir.canonicalize().ok(),
        extension: match format {
            OutputFormat::Text => "spvasm",
            OutputFormat::Graph => "dot",
            _ => "spv",
        },
        outputs: HashMap::new(),
        inputs_in_out_dir: Vec::new(),
    };
    for input in inputs {
        match input.metadata() {
            Ok(metadata) if metadata.is_dir() => planner.add_folder(input)?,
            Ok(metadata) => {
                let name = Path::new(input.file_name().unwrap_or_default());
                planner.add(input, name, planner.place_in_out_dir(input), metadata.len())?;
            }
            Err(error) => planner.plan.faults.push(format!("cannot read {}: {error}", input.display())),
        }
    }
    planner.check_no_input_is_lost()?;
    Ok(planner.plan)
}

fn has_module_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["spv", "spvasm", "ll", "bc"].iter().any(|&known| extension == known))
}

impl Planner<'_> {
    fn place_in_out_dir(&self, path: &Path) -> Option<PathBuf> {
        let real_out_dir = self.real_out_dir.as_ref()?;
        path.canonicalize().ok()?.strip_prefix(real_out_dir).ok().map(Path::to_owned)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), String> {
        let folder_place = self.place_in_out_dir(folder);
        let mut is_empty = true;
        let mut walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.note_unlisted(&error, folder);
                    continue;
                }
            };
            let path = entry.path();
            if entry.file_type().is_dir() {
                if self.place_in_out_dir(path).is_some_and(|place| place.as_os_str().is_empty()) {
                    walk.skip_current_dir();
                }
            } else if entry.file_type().is_file() && has_module_extension(path) {
                let relative = path.strip_prefix(folder).unwrap_or(path);
                let size = entry.metadata().map_or(0, |metadata| metadata.len());
                self.add(path, relative, folder_place.as_ref().map(|place| place.join(relative)), size)?;
                is_empty = false;
            }
        }
        if is_empty {
            log::warn!("{} holds no .spv, .spvasm, .ll or .bc file", folder.display());
        }
        Ok(())
    }

    fn note_unlisted(&mut self, error: &walkdir::Error, folder: &Path) {
        let path = error.path().unwrap_or(folder);
        // Neither a link back up the tree nor a dangling link to something else hides a module.
        match error.io_error() {
            Some(cause) if has_module_extension(path) || cause.kind() != std::io::ErrorKind::NotFound => {
                self.plan.faults.push(format!("cannot read {}: {cause}", path.display()));
            }
            _ => log::info!("skipping {}: {error}", path.display()),
        }
    }

    fn add(
        &mut self,
        input: &Path,
        relative: &Path,
        place: Option<PathBuf>,
        size: u64,
    ) -> Result<(), String> {
        // Any other extension stays, so that `sky.vert` and `sky.frag` do not collide.
        let mut name =
            if has_module_extension(relative) { relative.with_extension("") } else { relative.into() };
        name.as_mut_os_string().extend([".".as_ref(), std::ffi::OsStr::new(self.extension)]);
        let (output, number) = (self.out_dir.join(&name), self.plan.jobs.len());
        match self.outputs.entry(name) {
            Entry::Vacant(vacant) => drop(vacant.insert(number)),
            Entry::Occupied(taken) => {
                let other = &self.plan.jobs[*taken.get()].0.input;
                if matches!((other.canonicalize(), input.canonicalize()), (Ok(a), Ok(b)) if a == b) {
                    return Ok(());
                }
                let (other, input, output) = (other.display(), input.display(), output.display());
                return Err(format!("{other} and {input} would both be written to {output}"));
            }
        }
        self.inputs_in_out_dir.extend(place.map(|place| (place, number)));
        self.plan.jobs.push((Job { input: input.to_owned(), output: Some(output) }, size));
        Ok(())
    }

    /// A module may replace itself. If it replaced another input, the result would depend on timing.
    fn check_no_input_is_lost(&self) -> Result<(), String> {
        for (place, reader) in &self.inputs_in_out_dir {
            if let Some(writer) = self.outputs.get(place).filter(|&writer| writer != reader) {
                let [written, lost] = [writer, reader].map(|&job| self.plan.jobs[job].0.input.display());
                return Err(format!("the output of {written} would replace the input {lost}"));
            }
        }
        Ok(())
    }
}
