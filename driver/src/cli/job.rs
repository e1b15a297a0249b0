//! One input file on its way to one output file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use spvforge::{Pipeline, Settings};

use super::output::{self, is_standard_stream};
use super::watch::{Wanted, Watcher};
use super::{Failure, depfile, logger};

/// The reader's limit, applied here too so that an endless stream is refused before memory runs out.
const MAX_INPUT_BYTES: u64 = spvforge::ir::MAX_BYTES as u64;

/// In both paths `-` stands for the standard stream.
pub struct Job {
    pub input: PathBuf,
    /// None if only analyses or a verdict are wanted.
    pub output: Option<PathBuf>,
}

/// What all jobs of a command share.
pub struct Context<'a> {
    pub pipeline: &'a Pipeline,
    pub settings: &'a Settings,
    pub wanted: &'a Wanted,
    /// If a depfile is wanted: what every output depends on.
    pub prerequisites: Option<Vec<PathBuf>>,
    /// Where to write a module that a pass has broken.
    pub broken_file: Option<&'a Path>,
    /// Whether reports go to a file, and not among the messages.
    pub keeps_reports: bool,
}

/// What a job adds to the files that the command writes once.
#[derive(Default)]
pub struct Extras {
    pub rules: Vec<u8>,
    pub reports: String,
    pub analyses: String,
}

impl Extras {
    pub fn append(&mut self, more: Self) {
        self.rules.extend(more.rules);
        self.reports += &more.reports;
    }
}

impl Job {
    /// The output's bytes. It reports its own failure.
    pub fn run(&self, context: &Context<'_>) -> Result<(Vec<u8>, Extras), Failure> {
        self.try_run(context).map_err(Failure::report)
    }

    /// The input, as messages call it.
    pub fn name(&self) -> Cow<'_, str> {
        if is_standard_stream(&self.input) { "<stdin>".into() } else { self.input.to_string_lossy() }
    }

    pub fn read(&self) -> Result<Vec<u8>, String> {
        read(&self.input).map_err(|error| format!("cannot read {}: {error}", self.name()))
    }

    fn try_run(&self, context: &Context<'_>) -> Result<(Vec<u8>, Extras), String> {
        let (name, input) = (self.name(), self.read()?);
        let mut watcher = Watcher::new(context.wanted, &name);
        let result = logger::about_file(&name, || {
            context.pipeline.run_observed(&input, context.settings, &mut watcher)
        });
        if let Some((path, text)) =
            context.broken_file.zip(result.as_ref().err().and_then(|error| error.broken.as_ref()))
        {
            // It reports its own failure, and the run fails either way.
            _ = output::write(path, text.as_bytes());
        }
        let bytes = result.map_err(|error| error.in_file(&name))?;
        if let Some(limit) = context.settings.last_step.filter(|&limit| limit > 0) {
            match &watcher.last_run {
                (step, pass) if *step == limit => {
                    logger::note(format_args!("{name}: step {step} was {pass}"))
                }
                (steps, _) => logger::note(format_args!("{name}: the pipeline ended after {steps} steps")),
            }
        }

        Ok((bytes, self.extras(context, watcher)?))
    }

    pub fn extras(&self, context: &Context<'_>, watcher: Watcher<'_>) -> Result<Extras, String> {
        let mut extras = Extras { reports: watcher.report(), analyses: watcher.analyses, rules: Vec::new() };
        if !context.keeps_reports {
            logger::emit(&std::mem::take(&mut extras.reports));
        }
        if let (Some(common), Some(output)) = (&context.prerequisites, &self.output) {
            let input = Some(&self.input).filter(|input| !is_standard_stream(input));
            let prerequisites = input.into_iter().chain(common).chain(&watcher.files_used);
            extras.rules = depfile::rule(output, prerequisites.map(PathBuf::as_path))?;
        }
        Ok(extras)
    }

    /// Runs it and writes the output, making its folder once there is something to put in it.
    pub fn run_in_batch(&self, context: &Context<'_>) -> Result<Extras, Failure> {
        let (bytes, extras) = self.run(context)?;
        let Some(path) = &self.output else { return Ok(extras) };
        output::make_folder_for(path)?;
        output::write(path, &bytes).map(|()| extras)
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("it is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20));
    let mut bytes = Vec::new();
    if is_standard_stream(path) {
        io::stdin().lock().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::Error::other("it is a folder; use --out-dir for those"));
        }
        if metadata.len() > MAX_INPUT_BYTES {
            return Err(too_large());
        }
        bytes.try_reserve_exact(metadata.len() as usize)?;
        file.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > MAX_INPUT_BYTES { Err(too_large()) } else { Ok(bytes) }
}
