//! From arguments to an exit status.

mod arguments;
mod batch;
mod job;
mod listing;
mod logger;
mod output;
mod plan;
mod spirv_opt;

use std::process::ExitCode;

use arguments::{Action, Arguments};
use spvforge::{ConfigError, Pipeline, Plugins};

enum Failure {
    /// Bad input, a failed pass or a failed write, which has been reported already.
    Work,
    /// Bad arguments or configuration.
    Usage(String),
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Usage(error.to_string())
    }
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse(std::env::args_os()).unwrap_or_else(|error| error.exit());
    logger::install(arguments.log_level);
    match run(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Work) => ExitCode::from(1),
        Err(Failure::Usage(message)) => {
            logger::error(message);
            ExitCode::from(2)
        }
    }
}

fn run(arguments: Arguments) -> Result<(), Failure> {
    let Arguments { action, parts, tuning, plugin_folders, settings, .. } = arguments;
    // Otherwise a typo would quietly run the stock plugin in place of the user's.
    if let Some(missing) = plugin_folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Failure::Usage(format!("--plugin-dir {} is not a folder", missing.display())));
    }
    let plugins = Plugins::from_environment(plugin_folders);
    let pipeline = Pipeline::resolve_tuned(&plugins, &parts, &tuning)?;
    match action {
        Action::ListPasses => {
            let (text, faults) = listing::describe(&plugins);
            print(&text)?;
            if faults.is_empty() { Ok(()) } else { Err(Failure::Usage(faults.join("\nerror: "))) }
        }
        Action::PrintPipeline => print(&pipeline.to_string()),
        Action::Single(job) => job.run(&pipeline, &settings),
        Action::Analyse(job, names) => print(&job.analyse(&pipeline, &settings, &names)?),
        Action::Batch { inputs, out_dir, threads } => {
            let plan = plan::make(&inputs, &out_dir, settings.output).map_err(Failure::Usage)?;
            batch::run(&plan, threads, &pipeline, &settings)
        }
    }
}

fn print(text: &str) -> Result<(), Failure> {
    output::write_stdout(text.as_bytes()).map_err(|error| {
        logger::error(format_args!("cannot write to standard output: {error}"));
        Failure::Work
    })
}
