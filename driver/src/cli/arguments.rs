//! What the command line asks for.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ArgMatches;
use clap::error::ErrorKind;
use log::LevelFilter;
use spvforge::ir::Numbering;
use spvforge::{Extensions, OutputFormat, PipelinePart, Settings, Tuning};

use super::command::command;
use super::job::Job;
use super::watch::Wanted;
use super::{argument_files, spirv_opt};

pub struct Arguments {
    pub action: Action,
    pub parts: Vec<PipelinePart>,
    pub tuning: Tuning,
    pub plugin_folders: Vec<PathBuf>,
    pub settings: Settings,
    pub wanted: Wanted,
    pub depfile: Option<PathBuf>,
    pub report_file: Option<PathBuf>,
    /// The files that arguments were read from.
    pub argument_files: Vec<PathBuf>,
    pub log_level: LevelFilter,
}

pub enum Action {
    ListPasses { as_json: bool },
    PrintPipeline,
    Completions(clap_complete::Shell),
    Manual,
    Single(Job),
    Batch { inputs: Vec<PathBuf>, out_dir: PathBuf, threads: Option<NonZeroUsize> },
}

impl Arguments {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut command = command();
        let is_ours = |name: &str| {
            matches!(name, "help" | "version")
                || command.get_arguments().any(|argument| argument.get_long() == Some(name))
        };
        let (arguments, argument_files) = argument_files::expand(arguments)
            .and_then(|(arguments, files)| Ok((spirv_opt::translate(arguments, is_ours)?, files)))
            .map_err(|cause| command.error(ErrorKind::UnknownArgument, cause))?;
        let matches = command.try_get_matches_from_mut(arguments)?;
        Ok(Self {
            action: action(&matches).map_err(|cause| command.error(ErrorKind::ArgumentConflict, cause))?,
            parts: pipeline_parts(&matches),
            tuning: tuning(&matches),
            plugin_folders: all(&matches, "plugin-dir"),
            settings: settings(&matches),
            wanted: wanted(&matches),
            depfile: matches.get_one("depfile").cloned(),
            report_file: matches.get_one("report").cloned(),
            argument_files,
            log_level: match matches.get_count("verbose") {
                0 if matches.get_flag("quiet") => LevelFilter::Error,
                0 => LevelFilter::Warn,
                1 => LevelFilter::Info,
                2 => LevelFilter::Debug,
                _ => LevelFilter::Trace,
            },
        })
    }
}

fn all<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Vec<T> {
    matches.get_many(name).into_iter().flatten().cloned().collect()
}

fn is_json(matches: &ArgMatches, name: &str) -> bool {
    matches.get_one::<String>(name).is_some_and(|format| format == "json")
}

fn settings(matches: &ArgMatches) -> Settings {
    let mut settings = Settings::default();
    settings.verify_each = matches.get_flag("verify-each");
    settings.last_step = matches.get_one("stop-after-step").copied();
    if matches.get_flag("text") {
        settings.output = OutputFormat::Text;
    } else if matches.get_flag("emit-cfg") {
        settings.output = OutputFormat::Graph;
    }
    let numbering = |how: &String| if how == "compact" { Numbering::Compact } else { Numbering::Canonical };
    settings.ids = matches.get_one("ids").map(numbering);
    settings.max_id_bound = matches.get_one("max-id-bound").copied();
    settings
}

fn tuning(matches: &ArgMatches) -> Tuning {
    let mut tuning = Tuning::default();
    tuning.device = matches.get_one("device").copied();
    tuning.overrides = all(matches, "option");
    let permissions =
        matches.get_one("unsafe-math").map(|list: &String| list.split(',').map(String::from).collect());
    tuning.unsafe_math = permissions.or(matches.get_flag("no-unsafe-math").then(Vec::new));
    tuning.family = matches.get_one("family").cloned().or(matches.get_flag("no-family").then(PathBuf::new));
    all::<Extensions>(matches, "spirv-ext").iter().for_each(|list| tuning.extensions.extend(list));
    tuning.target_env = matches.get_one("target-env").copied();
    tuning
}

fn wanted(matches: &ArgMatches) -> Wanted {
    Wanted {
        before: all(matches, "print-before"),
        after: all(matches, "print-after"),
        changes: matches.get_flag("print-changed"),
        analyses: all(matches, "print-analysis"),
        times: matches.contains_id("time-passes"),
        stats: matches.contains_id("stats"),
        remarks: matches.contains_id("remarks"),
        as_json: ["time-passes", "stats", "remarks"].iter().any(|name| is_json(matches, name)),
    }
}

fn action(matches: &ArgMatches) -> Result<Action, &'static str> {
    if matches.contains_id("list-passes") {
        return Ok(Action::ListPasses { as_json: is_json(matches, "list-passes") });
    } else if matches.get_flag("print-pipeline") {
        return Ok(Action::PrintPipeline);
    } else if let Some(&shell) = matches.get_one("completions") {
        return Ok(Action::Completions(shell));
    } else if matches.get_flag("manual") {
        return Ok(Action::Manual);
    }
    let inputs: Vec<PathBuf> = all(matches, "inputs");
    let is_stdout = |name| matches.get_one::<PathBuf>(name).is_some_and(|path| path.as_os_str() == "-");
    let analyses = matches.contains_id("print-analysis");
    let mut output = matches.get_one::<PathBuf>("output").cloned();
    let graph_to_stdout = matches.get_flag("emit-cfg") && output.is_none() && !matches.contains_id("out-dir");
    let users_of_stdout =
        [is_stdout("output") || graph_to_stdout, analyses, is_stdout("report"), is_stdout("depfile")];
    if users_of_stdout.iter().filter(|&&uses| uses).count() > 1 {
        return Err(
            "only one of the module, --print-analysis, --report and --depfile can have standard output",
        );
    }
    if matches.contains_id("depfile")
        && !matches.contains_id("out-dir")
        && (output.is_none() || is_stdout("output"))
    {
        return Err("--depfile needs an output file to name");
    }
    if graph_to_stdout {
        output = Some("-".into());
    }
    match (&inputs[..], matches.get_one::<PathBuf>("out-dir")) {
        ([], _) => Err("no input: name a file, or - for standard input"),
        (_, Some(_)) if inputs.iter().any(|input| input.as_os_str() == "-") => {
            Err("standard input has no name to give its output: use -o, not --out-dir")
        }
        (_, Some(out_dir)) => {
            Ok(Action::Batch { inputs, out_dir: out_dir.clone(), threads: matches.get_one("jobs").copied() })
        }
        ([input], None) if output.is_some() || analyses => {
            Ok(Action::Single(Job { input: input.clone(), output }))
        }
        ([_], None) => Err("no output: give -o FILE, -o - for standard output, or --out-dir FOLDER"),
        _ if analyses => Err("--print-analysis takes one input"),
        _ => Err("several inputs need --out-dir FOLDER"),
    }
}

/// In the order of the command line, but for legalisation.
fn pipeline_parts(matches: &ArgMatches) -> Vec<PipelinePart> {
    fn placed<'a, T: Clone + Send + Sync + 'static>(
        matches: &'a ArgMatches,
        name: &str,
        part: fn(&'a T) -> PipelinePart,
    ) -> impl Iterator<Item = (usize, PipelinePart)> {
        let values = matches.get_many(name).into_iter().flatten();
        matches.indices_of(name).into_iter().flatten().zip(values.map(part))
    }
    let levels = placed(matches, "level", |level: &String| PipelinePart::Stock(format!("O{level}")));
    let pipelines = placed(matches, "pipeline", |name: &PathBuf| PipelinePart::named(name));
    let passes = placed(matches, "pass", |pass: &String| PipelinePart::Pass(pass.clone()));
    let mut parts: Vec<_> = levels.chain(pipelines).chain(passes).collect();
    parts.sort_by_key(|&(place, _)| place);
    if let Some(flag) = matches.index_of("legalize-hlsl").filter(|_| matches.get_flag("legalize-hlsl")) {
        // Other passes assume that the module is legal, but it may become so only through its constants.
        let first = parts.iter().take_while(|(place, part)| *place < flag && part.only_specializes()).count();
        parts.insert(first, (flag, PipelinePart::Stock("gpu-O0".to_owned())));
    }
    parts.into_iter().map(|(_, part)| part).collect()
}
