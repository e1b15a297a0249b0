//! `--reproducer`: for each module that a pass failed on, a folder with what repeats the fault.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use spvforge::Plugins;

use super::job::{Context, Extras, Job};
use super::{batch, logger, output};

/// The steps before the fault run again, in processes of their own. It reports its own failures.
pub fn save(
    folder: &Path,
    failures: &[(OsString, Option<u64>)],
    plugin_folders: &[PathBuf],
    context: &Context<'_>,
) {
    let steps: HashMap<&Path, u64> =
        failures.iter().filter_map(|(input, step)| Some((input.as_ref(), (*step)?))).collect();
    let inputs = failures.iter().map(|(input, _)| Path::new(input)).filter(|input| steps.contains_key(input));
    let jobs = inputs.zip(1..).map(|(input, number)| {
        let name =
            OsString::from_iter([format!("{number}-").as_ref(), input.file_stem().unwrap_or_default()]);
        (Job { input: input.to_owned(), output: Some(folder.join(name)) }, 0)
    });
    let results = batch::run_apart(&Vec::from_iter(jobs), context, |job| {
        if let Err(cause) = save_one(job, steps[&*job.input], plugin_folders, context) {
            logger::error(format_args!("{}: no reproducer is saved: {cause}", job.name()));
        }
        Extras::default()
    });
    results.iter().for_each(|(lines, _)| logger::emit(lines));
}

fn save_one(job: &Job, step: u64, plugin_folders: &[PathBuf], context: &Context<'_>) -> Result<(), String> {
    let (input, folder) = (job.read()?, job.output.as_deref().unwrap_or(Path::new(".")));
    // The first run has said it all.
    let (found, _) = logger::capture(|| context.pipeline.reproducer(&input, step));
    let found = found.map_err(|error| error.to_string())?;
    let module = Path::new("module")
        .with_extension(job.input.extension().filter(|_| step == 0).unwrap_or("spv".as_ref()));
    let (pipeline, script) = (found.pipeline.to_string(), script(&module, plugin_folders, context)?);
    let paths = [folder.join(module), folder.join("pipeline.toml"), folder.join("repeat.sh")];
    let files =
        [(&*paths[0], &found.input[..]), (&paths[1], pipeline.as_bytes()), (&paths[2], script.as_bytes())];
    output::make_folder_for(&paths[0])
        .and_then(|()| output::write_all(&files))
        .map_err(|_| "it cannot be written")?;
    logger::note(format_args!("{}: to repeat the fault, run: sh {}", job.name(), quoted(&paths[2])?));
    Ok(())
}

fn script(module: &Path, plugin_folders: &[PathBuf], context: &Context<'_>) -> Result<String, String> {
    let whole = |path: &Path| quoted(&std::path::absolute(path).map_err(|error| error.to_string())?);
    let variable = std::env::var_os(Plugins::PATH_VARIABLE).unwrap_or_default();
    let mut command = whole(&std::env::current_exe().map_err(|error| error.to_string())?)?;
    for folder in plugin_folders
        .iter()
        .cloned()
        .chain(std::env::split_paths(&variable))
        .filter(|folder| folder.is_dir())
    {
        command += &format!(" --plugin-dir {}", whole(&folder)?);
    }
    let settings = context.settings;
    if settings.check_results {
        command += &format!(
            " --check-results --seed {} --trials {}",
            settings.comparison.seed, settings.comparison.trials
        );
    }
    let (timeout, module) = (context.timeout, quoted(module)?);
    Ok(format!(
        "#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit\n\
         exec {command} --timeout {timeout} --verify-each --pipeline ./pipeline.toml {module} -o output.spv \"$@\"\n"
    ))
}

fn quoted(path: &Path) -> Result<String, String> {
    let text = path.to_str().and_then(|text| shlex::try_quote(text).ok());
    text.map(Into::into).ok_or_else(|| format!("a script has no way to spell the name {path:?}"))
}
