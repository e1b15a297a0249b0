//! `--compare`: whether one module does what another does.

use std::path::PathBuf;

use spvforge::interpret::Verdict;

use super::job::{Context, Job};
use super::{Failure, logger, output};

/// Only a difference is exit status 1, so an input that cannot be judged counts as a bad argument.
pub fn run(paths: &[PathBuf; 2], context: &Context<'_>) -> Result<(), Failure> {
    let [first, second] = paths.clone().map(|input| Job { input, output: None });
    let read = |job: &Job| {
        let bytes = job.read().map_err(Failure::Usage)?;
        let module = logger::about_file(&job.name(), || context.pipeline.read(&bytes));
        Ok::<_, Failure>(module.map_err(|error| error.in_file(job.name())))
    };
    let mut first = read(&first)?.map_err(Failure::Usage)?;
    let (verdict, differs) = match read(&second)? {
        Err(fault) => (format!("differ because only the second module is invalid: {fault}"), true),
        Ok(mut second) => {
            match context.pipeline.compare(&mut first, &mut second, &context.settings.comparison) {
                Ok(comparison) => (comparison.to_string(), matches!(comparison.verdict, Verdict::Differ(_))),
                Err(error) => (format!("unknown because of an {error}"), false),
            }
        }
    };
    output::print(format!("{verdict}\n").as_bytes())?;
    if differs { Err(Failure::Work) } else { Ok(()) }
}
