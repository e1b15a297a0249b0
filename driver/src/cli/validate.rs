//! `--validate`: a batch that writes only verdicts.

use std::path::PathBuf;

use serde_json::json;
use spvforge::{ModuleError, Place};

use super::job::{Context, Extras, Job};
use super::plan::{self, Plan};
use super::{Failure, batch, logger, output};

pub fn run(inputs: &[PathBuf], as_json: bool, context: &Context<'_>) -> Result<(), Failure> {
    let mut plan = Plan::default();
    for input in inputs {
        let files = match input.metadata() {
            Ok(found) if found.is_dir() && !output::is_standard_stream(input) => {
                plan::list(input, &["spv", "spvasm"], |_| false, &mut plan.faults)
            }
            found => vec![(input.clone(), found.map_or(0, |metadata| metadata.len()))],
        };
        plan.jobs.extend(files.into_iter().map(|(input, size)| (Job { input, output: None }, size)));
    }
    let (extras, result) = batch::run(&plan, context, |job| judge(job, as_json, context));
    output::print(extras.reports.as_bytes()).and(result)
}

fn judge(job: &Job, as_json: bool, context: &Context<'_>) -> Extras {
    let name = job.name();
    let verdict = job
        .read()
        .map(|bytes| logger::about_file(&name, || context.pipeline.validate(&bytes, context.settings)));
    let (error, message) = match verdict {
        Ok(Ok(())) => (None, None),
        Ok(Err(error)) => (Some(describe(&error)), Some(error.in_file(&name))),
        Err(message) => (Some(json!({ "message": message })), Some(message)),
    };
    let outcome = if message.is_some() { job.failure() } else { Extras::default() };
    if !as_json {
        message.iter().for_each(logger::error);
        return outcome;
    }
    Extras {
        reports: format!("{}\n", json!({ "file": name, "valid": error.is_none(), "error": error })),
        ..outcome
    }
}

fn describe(error: &ModuleError) -> serde_json::Value {
    let (byte, line) = match error.place {
        Some(Place::Byte(offset)) => (Some(offset), None),
        Some(Place::Line(line) | Place::LineAndColumn(line, _)) => (None, Some(line)),
        None => (None, None),
    };
    json!({ "message": error.message, "vuid": error.vuid, "byte": byte, "line": line })
}
