//! From arguments to an exit status.

mod arguments;
mod batch;
mod command;
mod compare;
mod depfile;
mod file_test;
mod interrupts;
mod isolation;
mod job;
mod link;
mod listing;
mod logger;
mod new_plugin;
mod origins;
mod output;
mod plan;
mod real_paths;
mod reproducer;
mod search_path;
mod validate;
mod watch;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use arguments::{Action, Arguments};
use clap::CommandFactory;
use command::Flags;
use job::{Context, Extras, Job};
use listing::Detail;
use origins::Origins;
use real_paths::RealPaths;
use spvforge::{ConfigError, OutputFormat, Pipeline, Plugins, Recipe};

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
    if let Action::Version { with_plugins } = *action {
        output::print(Flags::command().render_version().as_bytes())?;
        return if with_plugins {
            list(&search_path::plugins(plugin_folders), Detail::Versions)
        } else {
            Ok(())
        };
    }
    recipe.check_folders()?;
    let plugins = search_path::plugins(plugin_folders);
    let pipeline = Pipeline::resolve_tuned(&plugins, parts, tuning)?;
    wanted.check(&pipeline).map_err(Failure::Usage)?;
    let origins = Origins::new(&plugins, &pipeline);
    if log::log_enabled!(log::Level::Info) {
        origins.hidings().iter().for_each(|hiding| log::info!("{hiding}"));
    }
    let page_budget = |modules| arguments.page_file.as_ref().map(|_| watch::page::budget(modules));
    let context = Context {
        pipeline: &pipeline,
        settings,
        wanted,
        prerequisites: arguments.depfile.as_ref().map(|_| prerequisites(arguments, &pipeline)),
        broken_file: arguments.broken_file.as_deref(),
        origins: &origins,
        page_budget: page_budget(1),
        at_once: arguments.at_once,
        timeout: arguments.timeout,
    };
    match action {
        Action::ListPasses(detail) => list(&plugins, *detail),
        Action::Version { .. } => unreachable!("it is printed before a faulty drop can get in its way"),
        Action::NewPlugin(folder, language) => new_plugin::run(folder, *language),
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
        Action::Validate { inputs, as_json } => validate::run(inputs, *as_json, &context),
        Action::Compare(inputs) => compare::run(inputs, &context),
        Action::Test { inputs } => file_test::run(inputs, &arguments.recipe, &context),
        Action::Single(job) => run_single(job, arguments, &context),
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
        Action::Batch { inputs, out_dir } => {
            let plan = plan::make(inputs, out_dir, settings.output).map_err(Failure::Usage)?;
            let modules = plan.jobs.iter().flat_map(|(job, _)| [&job.input].into_iter().chain(&job.output));
            check_extras_replace_nothing(arguments, modules)?;
            let context = Context { page_budget: page_budget(plan.jobs.len()), ..context };
            let (extras, result) = batch::run(&plan, &context, |job| job.run_in_batch(&context));
            if let Some(folder) = &arguments.reproducers {
                reproducer::save(folder, &extras.failures, plugin_folders, &context);
            }
            write_extras(arguments, &extras).and(result)
        }
    }
}

fn list(plugins: &Plugins, detail: Detail) -> Result<(), Failure> {
    let (text, faults) = listing::describe(plugins, detail);
    output::print(text.as_bytes())?;
    if faults.is_empty() { Ok(()) } else { Err(Failure::Usage(faults.join("\nerror: "))) }
}

fn run_single(job: &Job, arguments: &Arguments, context: &Context<'_>) -> Result<(), Failure> {
    if context.settings.output == OutputFormat::Binary && job.output.as_deref().is_some_and(is_terminal) {
        return Err(Failure::Usage(
            "a binary is not written to a terminal: add -S, or give -o a file".into(),
        ));
    }
    check_extras_replace_nothing(arguments, [&job.input].into_iter().chain(&job.output))?;
    let fail = |extras: &Extras| write_page(arguments, extras).and(Err(Failure::Work));
    if let Some(folder) = &arguments.reproducers {
        // Only another process can go on after a crash, so the job is first tried in one.
        let tried = batch::run_apart(&[(job.clone(), 0)], context, |job| job.run(context).1);
        if let Some((lines, extras)) = tried.iter().find(|(_, extras)| !extras.failures.is_empty()) {
            logger::emit(lines);
            reproducer::save(folder, &extras.failures, &arguments.recipe.plugin_folders, context);
            return fail(extras);
        }
    }
    isolation::guard(&job.name(), context.timeout);
    let (bytes, extras) = job.run(context);
    let Some(bytes) = bytes else { return fail(&extras) };
    // The output comes last, so that any failure leaves it as it was.
    write_extras(arguments, &extras)?;
    job.output.as_ref().map_or(Ok(()), |path| output::write(path, &bytes))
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
        ("--depfile", &arguments.depfile),
        ("--report", &arguments.report_file),
        ("--keep-broken", &arguments.broken_file),
        ("--html-report", &arguments.page_file),
    ];
    for (index, (flag, extra)) in extras.iter().enumerate() {
        let Some(extra) = extra.as_deref().filter(|path| !output::is_standard_stream(path)) else { continue };
        let own = real.of(extra);
        if let Some(lost) = modules
            .clone()
            .chain(extras[index + 1..].iter().flat_map(|&(_, other)| other))
            .find(|path| real.of(path) == own)
        {
            return Err(Failure::Usage(format!("{flag} would replace {}", lost.display())));
        }
    }
    Ok(())
}

fn write_extras(arguments: &Arguments, extras: &Extras) -> Result<(), Failure> {
    if !extras.analyses.is_empty() {
        output::print(extras.analyses.as_bytes())?;
    }
    write_page(arguments, extras)?;
    let files =
        [(&arguments.depfile, &extras.rules[..]), (&arguments.report_file, extras.reports.as_bytes())];
    files
        .into_iter()
        .try_for_each(|(path, bytes)| path.as_ref().map_or(Ok(()), |path| output::write(path, bytes)))
}

fn write_page(arguments: &Arguments, extras: &Extras) -> Result<(), Failure> {
    arguments
        .page_file
        .as_ref()
        .map_or(Ok(()), |path| output::write(path, watch::page::page(&extras.page).as_bytes()))
}
