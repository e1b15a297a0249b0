//! What the command line asks for.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches};
use log::LevelFilter;
use spvforge::{OutputFormat, Recipe, Settings};

use super::command::{Flags, Format, Reports};
use super::job::Job;
use super::listing::Detail;
use super::new_plugin::Language;
use super::watch::Wanted;

pub struct Arguments {
    pub action: Action,
    pub recipe: Recipe,
    pub wanted: Wanted,
    pub depfile: Option<PathBuf>,
    pub report_file: Option<PathBuf>,
    pub broken_file: Option<PathBuf>,
    pub page_file: Option<PathBuf>,
    pub reproducers: Option<PathBuf>,
    pub at_once: Option<NonZeroUsize>,
    pub timeout: u32,
    /// The files that arguments were read from.
    pub argument_files: Vec<PathBuf>,
    pub log_level: LevelFilter,
}

pub enum Action {
    ListPasses(Detail),
    Version { with_plugins: bool },
    NewPlugin(PathBuf, Language),
    PrintPipeline,
    Completions(clap_complete::Shell),
    Manual,
    Validate { inputs: Vec<PathBuf>, as_json: bool },
    Compare([PathBuf; 2]),
    Test { inputs: Vec<PathBuf> },
    Single(Job),
    Link { inputs: Vec<PathBuf>, out_dir: PathBuf },
    Batch { inputs: Vec<PathBuf>, out_dir: PathBuf },
}

impl Arguments {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut command = Flags::command();
        let (matches, argument_files) = spvforge::flags::parse(&mut command, arguments)?;
        let flags = Flags::from_arg_matches(&matches)?;
        let mut recipe = flags.runs.recipe(&matches, &flags.checks.validation);
        add_settings(&flags, &mut recipe.settings);
        recipe.tuning.link = flags.link;
        Ok(Self {
            action: action(&flags).map_err(|cause| command.error(ErrorKind::ArgumentConflict, cause))?,
            recipe,
            wanted: wanted(&flags.reports),

            depfile: flags.depfile,
            report_file: flags.reports.report,
            broken_file: flags.checks.keep_broken,
            page_file: flags.reports.html_report,
            reproducers: flags.reports.reproducer,
            at_once: flags.jobs,
            timeout: flags.timeout,
            argument_files,
            log_level: match flags.reports.verbose {
                0 if flags.reports.quiet => LevelFilter::Error,
                0 => LevelFilter::Warn,
                1 if flags.listing.version => LevelFilter::Warn,
                1 => LevelFilter::Info,
                2 => LevelFilter::Debug,
                _ => LevelFilter::Trace,
            },
        })
    }
}

fn add_settings(flags: &Flags, settings: &mut Settings) {
    settings.verify_each = flags.reports.verify_each;

    if flags.text {
        settings.output = OutputFormat::Text;
    } else if flags.emit_cfg {
        settings.output = OutputFormat::Graph;
    }

    settings.keep_broken = flags.checks.keep_broken.is_some();
    settings.check_results = flags.results.check_results;
    settings.comparison.seed = flags.results.seed.unwrap_or(settings.comparison.seed);
    let thorough = flags.results.compare.then_some(spvforge::interpret::Options::THOROUGH_TRIALS);
    flags.results.trials.or(thorough).into_iter().for_each(|trials| settings.comparison.set_trials(trials));
}

fn wanted(reports: &Reports) -> Wanted {
    Wanted {
        before: reports.print_before.clone(),
        after: reports.print_after.clone(),
        changes: reports.print_changed,
        analyses: reports.print_analysis.clone(),
        times: reports.time_passes.is_some(),
        stats: reports.stats.is_some() || reports.count_executed,
        executed: reports.count_executed,
        remarks: reports.remarks.is_some(),
        interface: reports.interface,
        is_for_file: reports.report.is_some(),
        as_json: reports.interface
            || [reports.time_passes, reports.stats, reports.remarks].contains(&Some(Format::Json)),
    }
}

fn action(flags: &Flags) -> Result<Action, &'static str> {
    let Flags { inputs, out_dir, depfile, reports, listing, .. } = flags;
    if let Some(format) = listing.list_passes {
        return Ok(Action::ListPasses(if format == Format::Json { Detail::Json } else { Detail::Passes }));
    } else if listing.version {
        return Ok(Action::Version { with_plugins: reports.verbose > 0 });
    } else if let Some(folder) = &listing.new_plugin {
        return Ok(Action::NewPlugin(folder.clone(), flags.language.unwrap_or_default()));
    } else if listing.print_pipeline {
        return Ok(Action::PrintPipeline);
    } else if let Some(shell) = listing.completions {
        return Ok(Action::Completions(shell));
    } else if listing.manual {
        return Ok(Action::Manual);
    } else if flags.results.test && !inputs.is_empty() {
        return Ok(Action::Test { inputs: inputs.clone() });
    } else if flags.results.compare {
        return inputs.clone().try_into().map(Action::Compare).map_err(|_| "--compare takes two modules");
    } else if let Some(format) = flags.checks.validate.filter(|_| !inputs.is_empty()) {
        return Ok(Action::Validate { inputs: inputs.clone(), as_json: format == Format::Json });
    }
    let output = flags.output.clone().or((flags.emit_cfg && out_dir.is_none()).then(|| "-".into()));
    let is_stdout = |path: &Option<PathBuf>| path.as_ref().is_some_and(|path| path.as_os_str() == "-");
    let analyses = !reports.print_analysis.is_empty();
    let users_of_stdout = [
        is_stdout(&output),
        analyses,
        is_stdout(&reports.report),
        is_stdout(&reports.html_report),
        is_stdout(depfile),
    ];
    if users_of_stdout.iter().filter(|&&uses| uses).count() > 1 {
        return Err(
            "only one of the module, --print-analysis, --report, --html-report and --depfile can have standard output",
        );
    }
    if depfile.is_some() && out_dir.is_none() && (output.is_none() || is_stdout(&output)) {
        return Err("--depfile needs an output file to name");
    }
    if reports.reproducer.is_some() && inputs.iter().any(|input| input.as_os_str() == "-") {
        return Err("--reproducer reads the input again, so that cannot be standard input");
    }
    match (&inputs[..], out_dir) {
        ([], _) => Err("no input: name a file, or - for standard input"),
        (_, Some(_)) if inputs.iter().any(|input| input.as_os_str() == "-") => {
            Err("standard input has no name to give its output: use -o, not --out-dir")
        }
        ([_], _) if flags.link => Err("--link takes the modules of two or more stages"),
        (_, Some(out_dir)) if flags.link => {
            Ok(Action::Link { inputs: inputs.clone(), out_dir: out_dir.clone() })
        }
        (_, Some(out_dir)) => Ok(Action::Batch { inputs: inputs.clone(), out_dir: out_dir.clone() }),
        ([input], None) if output.is_some() || analyses => {
            Ok(Action::Single(Job { input: input.clone(), output }))
        }
        ([_], None) => Err("no output: give -o FILE, -o - for standard output, or --out-dir FOLDER"),
        _ if analyses => Err("--print-analysis takes one input"),
        _ => Err("several inputs need --out-dir FOLDER"),
    }
}
