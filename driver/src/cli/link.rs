//! `--link`: the stages of one graphics pipeline, all written or none.

use std::path::{Path, PathBuf};

use spvforge::{Observer, OutputFormat};

use super::isolation;
use super::job::{Context, Extras, Job};
use super::watch::Watcher;
use super::{Failure, logger, output, plan};

pub fn jobs(inputs: &[PathBuf], out_dir: &Path, format: OutputFormat) -> Result<Vec<Job>, Failure> {
    if let Some(folder) = inputs.iter().find(|input| input.is_dir()) {
        return Err(Failure::Usage(format!("--link takes files, and {} is a folder", folder.display())));
    }
    let plan = plan::make(inputs, out_dir, format).map_err(Failure::Usage)?;
    plan.faults.first().map_or(Ok(()), |fault| Err(Failure::report(fault)))?;
    Ok(plan.jobs.into_iter().map(|(job, _)| job).collect())
}

pub fn run(jobs: &[Job], context: &Context<'_>) -> Result<(Vec<Vec<u8>>, Extras), String> {
    let inputs = jobs.iter().map(Job::read).collect::<Result<Vec<_>, _>>()?;
    let names = Vec::from_iter(jobs.iter().map(Job::name));
    let mut watchers = Vec::from_iter(names.iter().map(|name| Watcher::new(context, name)));
    let mut observers = Vec::from_iter(watchers.iter_mut().map(|watcher| watcher as &mut dyn Observer));
    let inputs = Vec::from_iter(inputs.iter().map(Vec::as_slice));
    isolation::guard(&names.join(" + "), context.timeout);
    let outputs = logger::about_file(&names.join(" + "), || {
        context.pipeline.run_linked_observed(&inputs, context.settings, &mut observers)
    });
    let outputs = outputs.map_err(|fault| fault.error.in_file(&names[fault.input]))?;
    let mut extras = Extras::default();
    for (job, mut watcher) in jobs.iter().zip(watchers) {
        watcher.files_used.extend(jobs.iter().map(|job| job.input.clone()));
        extras.append(job.extras(context, watcher)?);
    }
    Ok((outputs, extras))
}

/// New stages beside old ones would not match, so none takes its place until all are written.
pub fn write(jobs: &[Job], outputs: &[Vec<u8>]) -> Result<(), Failure> {
    let paths = jobs.iter().filter_map(|job| job.output.as_deref());
    paths.clone().try_for_each(output::make_folder_for)?;
    output::write_all(&Vec::from_iter(paths.zip(outputs.iter().map(Vec::as_slice))))
}
