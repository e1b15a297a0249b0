//! One input file on its way to one output file.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use spvforge::{Pipeline, Settings};

use super::isolation::{self, Death};
use super::origins::Origins;
use super::output::{self, is_standard_stream};
use super::watch::{Wanted, Watcher};
use super::{depfile, logger};

/// The reader's limit, applied here too so that an endless stream is refused before memory runs out.
const MAX_INPUT_BYTES: u64 = spvforge::ir::MAX_BYTES as u64;

/// In both paths `-` stands for the standard stream.
#[derive(Clone)]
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

    pub origins: &'a Origins<'a>,
    /// If a page is wanted: how many bytes of text each module may add to it.
    pub page_budget: Option<usize>,
    pub at_once: Option<NonZeroUsize>,
    pub timeout: u32,
}

/// What a job adds to the files that the command writes once.
#[derive(Default, Deserialize, PartialEq, Serialize)]
pub struct Extras {
    pub rules: Vec<u8>,
    pub reports: String,
    pub analyses: String,
    /// The HTML report's data, an element for each module.
    pub page: String,
    /// The input of each job that failed, and the step at fault.
    pub failures: Vec<(OsString, Option<u64>)>,
}

impl Extras {
    pub fn append(&mut self, more: Self) {
        self.rules.extend(more.rules);
        self.reports += &more.reports;
        self.page += &more.page;
        self.failures.extend(more.failures);
    }
}

impl Job {
    /// The output's bytes, unless it fails. It reports its own failure.
    pub fn run(&self, context: &Context<'_>) -> (Option<Vec<u8>>, Extras) {
        let name = self.name();
        let mut watcher = Watcher::new(context, &name);
        let input = match self.read() {
            Ok(input) => input,
            Err(message) => return (None, self.failed(context, watcher, message, None)),
        };
        let result = logger::about_file(&name, || {
            context.pipeline.run_observed(&input, context.settings, &mut watcher)
        });
        isolation::leave_pass();
        let bytes = match result {
            Ok(bytes) => bytes,
            Err(error) => {
                if let Some((path, text)) = context.broken_file.zip(error.broken.as_ref()) {
                    // It reports its own failure, and the run fails either way.
                    _ = output::write(path, text.as_bytes());
                }
                return (
                    None,
                    self.failed(context, watcher, error.in_file(&name), error.pass.zip(error.step)),
                );
            }
        };
        if let Some(limit) = context.settings.last_step.filter(|&limit| limit > 0) {
            match &watcher.last_run {
                (step, pass) if *step == limit => {
                    logger::note(format_args!("{name}: step {step} was {pass}"))
                }
                (steps, _) => logger::note(format_args!("{name}: the pipeline ended after {steps} steps")),
            }
        }
        match self.extras(context, watcher) {
            Ok(extras) => (Some(bytes), extras),
            Err(message) => (None, self.failed(context, Watcher::new(context, &name), message, None)),
        }
    }

    /// The input, as messages call it.
    pub fn name(&self) -> Cow<'_, str> {
        if is_standard_stream(&self.input) { "<stdin>".into() } else { self.input.to_string_lossy() }
    }

    pub fn read(&self) -> Result<Vec<u8>, String> {
        read(&self.input).map_err(|error| format!("cannot read {}: {error}", self.name()))
    }

    /// For a failure that has been reported.
    pub fn failure(&self) -> Extras {
        Extras { failures: vec![(self.input.clone().into(), None)], ..Extras::default() }
    }

    pub fn died(&self, context: &Context<'_>, Death { message, pass }: Death) -> Extras {
        let name = self.name();
        self.failed(context, Watcher::new(context, &name), format!("{name}: {message}"), pass)
    }

    fn failed(
        &self,
        context: &Context<'_>,
        watcher: Watcher<'_>,
        message: String,
        pass: Option<(String, u64)>,
    ) -> Extras {
        logger::error(&message);
        let (pass, step) = pass.unzip();
        let plugin = pass.as_ref().and_then(|pass| pass.split('/').next());
        let reports = match (context.wanted.is_for_file, context.wanted.as_json) {
            (false, _) => String::new(),
            (true, false) => format!("error: {message}\n"),
            (true, true) => format!(
                "{}\n",
                json!({ "file": self.name(), "error": { "message": message, "plugin": plugin, "pass": pass, "step": step } })
            ),
        };
        let (page, failures) = (watcher.page(Some(&message)), vec![(self.input.clone().into(), step)]);
        Extras { reports, page, failures, ..Extras::default() }
    }

    pub fn extras(&self, context: &Context<'_>, watcher: Watcher<'_>) -> Result<Extras, String> {
        let (reports, page) = (watcher.report(), watcher.page(None));
        let mut extras = Extras { reports, page, analyses: watcher.analyses, ..Extras::default() };
        if !context.wanted.is_for_file {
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
    pub fn run_in_batch(&self, context: &Context<'_>) -> Extras {
        match (self.run(context), &self.output) {
            ((Some(bytes), extras), Some(path)) => output::make_folder_for(path)
                .and_then(|()| output::write(path, &bytes))
                .map_or_else(|_| self.failure(), |()| extras),
            ((_, extras), _) => extras,
        }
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
