//! From arguments to an exit status.

mod arguments;
mod batch;
mod command;
mod compare;
mod depfile;
mod file_test;
mod interrupts;
mod job;
mod link;
mod listing;
mod logger;
mod output;
mod plan;
mod real_paths;
mod search_path;
mod validate;
mod watch;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use arguments::{Action, Arguments};
use clap::CommandFactory;
use command::Flags;
use job::{Context, Extras};
use real_paths::RealPaths;
use spvforge::{ConfigError, OutputFormat, Pipeline, Recipe};

enum Failure {
    /// Bad input, a failed pass or a failed write, which has been reported already.
    Work,
    /// Bad arguments or configuration.
    Usage(String),
}

impl Failure {
    fn report(message: impl std::fmt::Display) -> Self {
        logger::error(message);
        Self::Work
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Usage(error.to_string())
    }
}

/// Returns the exit status.
pub fn main() -> u8 {
    let arguments = Arguments::parse(std::env::args_os()).unwrap_or_else(|error| error.exit());
    logger::install(arguments.log_level);
    match run(&arguments) {
        Ok(()) => 0,
        Err(Failure::Work) => 1,
        Err(Failure::Usage(message)) => {
            logger::error(message);
            2
        }
    }
}

fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { action, recipe, wanted, .. } = arguments;
    let Recipe { parts, tuning, plugin_folders, settings, .. } = recipe;
    recipe.check_folders()?;
    let plugins = search_path::plugins(plugin_folders);
    let pipeline = Pipeline::resolve_tuned(&plugins, parts, tuning)?;
    wanted.check(&pipeline).map_err(Failure::Usage)?;
    let context = Context {
        pipeline: &pipeline,
        settings,
        wanted,
        prerequisites: arguments.depfile.as_ref().map(|_| prerequisites(arguments, &pipeline)),
        broken_file: arguments.broken_file.as_deref(),
        keeps_reports: arguments.report_file.is_some(),
    };
    match action {
        Action::ListPasses { as_json } => {
            let (text, faults) = listing::describe(&plugins, *as_json);
            output::print(text.as_bytes())?;
            if faults.is_empty() { Ok(()) } else { Err(Failure::Usage(faults.join("\nerror: "))) }
        }
        Action::PrintPipeline => output::print(pipeline.to_string().as_bytes()),
        Action::Completions(shell) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Flags::command(), "spvforge", &mut script);
            output::print(&script)
        }
        Action::Manual => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Flags::command()).render(&mut page).map_err(Failure::report)?;
            output::print(&page)
        }
        Action::Validate { inputs, as_json, threads } => validate::run(inputs, *as_json, *threads, &context),
        Action::Compare(inputs) => compare::run(inputs, &context),
        Action::Test { inputs, threads } => file_test::run(inputs, *threads, &arguments.recipe),
        Action::Single(job) => {
            let is_binary = settings.output == OutputFormat::Binary;
            if is_binary && job.output.as_deref().is_some_and(is_terminal) {
                return Err(Failure::Usage(
                    "a binary is not written to a terminal: add -S, or give -o a file".into(),
                ));
            }
            check_extras_replace_nothing(arguments, [&job.input].into_iter().chain(&job.output))?;
            let (bytes, extras) = job.run(&context)?;
            // The output comes last, so that any failure leaves it as it was.
            write_extras(arguments, &extras)?;
            job.output.as_ref().map_or(Ok(()), |path| output::write(path, &bytes))
        }
        Action::Link { inputs, out_dir } => {
            let jobs = link::jobs(inputs, out_dir, settings.output)?;
            check_extras_replace_nothing(
                arguments,
                jobs.iter().flat_map(|job| [&job.input].into_iter().chain(&job.output)),
            )?;
            let (outputs, extras) = link::run(&jobs, &context).map_err(Failure::report)?;
            write_extras(arguments, &extras)?;
            link::write(&jobs, &outputs)
        }
        Action::Batch { inputs, out_dir, threads } => {
            let plan = plan::make(inputs, out_dir, settings.output).map_err(Failure::Usage)?;
            let modules = plan.jobs.iter().flat_map(|(job, _)| [&job.input].into_iter().chain(&job.output));
            check_extras_replace_nothing(arguments, modules)?;
            let (extras, result) = batch::run(&plan, *threads, |job| match job.run_in_batch(&context) {
                Ok(extras) => (extras, Ok(())),
                Err(failure) => (Extras::default(), Err(failure)),
            });
            write_extras(arguments, &extras).and(result)
        }
    }
}

fn is_terminal(output: &Path) -> bool {
    let is_stdout = output::is_standard_stream(output) || output == Path::new("/dev/stdout");
    is_stdout && io::stdout().is_terminal() || output == Path::new("/dev/tty")
}

/// The executable counts too: the stock pipelines and families are part of it.
fn prerequisites(arguments: &Arguments, pipeline: &Pipeline) -> Vec<PathBuf> {
    let files = pipeline.files().map(Path::to_owned).chain(arguments.argument_files.iter().cloned());
    files.chain(std::env::current_exe()).collect()
}

fn check_extras_replace_nothing<'a>(
    arguments: &'a Arguments,
    modules: impl Iterator<Item = &'a PathBuf> + Clone,
) -> Result<(), Failure> {
    let mut real = RealPaths::default();
    let extras = [
        ("--depfile", &arguments.depfile, &arguments.report_file),
        ("--report", &arguments.report_file, &arguments.broken_file),
        ("--keep-broken", &arguments.broken_file, &arguments.depfile),
    ];
    for (flag, extra, other) in extras {
        let Some(extra) = extra.as_deref().filter(|path| !output::is_standard_stream(path)) else { continue };
        let own = real.of(extra);
        if let Some(lost) = modules.clone().chain(other).find(|path| real.of(path) == own) {
            return Err(Failure::Usage(format!("{flag} would replace {}", lost.display())));
        }
    }
    Ok(())
}

fn write_extras(arguments: &Arguments, extras: &Extras) -> Result<(), Failure> {
    if !extras.analyses.is_empty() {
        output::print(extras.analyses.as_bytes())?;
    }
    let files =
        [(&arguments.depfile, &extras.rules[..]), (&arguments.report_file, extras.reports.as_bytes())];
    files
        .into_iter()
        .try_for_each(|(path, bytes)| path.as_ref().map_or(Ok(()), |path| output::write(path, bytes)))
}
