//! The command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::ValueParser;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use log::LevelFilter;
use spvforge::ir::Numbering;
use spvforge::{Device, OutputFormat, PipelinePart, Settings, TargetEnv, Tuning};

use super::job::Job;
use super::spirv_opt;

pub struct Arguments {
    pub action: Action,
    pub parts: Vec<PipelinePart>,
    pub tuning: Tuning,
    pub plugin_folders: Vec<PathBuf>,
    pub settings: Settings,
    pub log_level: LevelFilter,
}

pub enum Action {
    ListPasses,
    PrintPipeline,
    Single(Job),
    Analyse(Job, Vec<String>),
    Batch { inputs: Vec<PathBuf>, out_dir: PathBuf, threads: Option<NonZeroUsize> },
}

const USAGE: &str = "spvforge [OPTIONS] INPUT -o OUTPUT
       spvforge [OPTIONS] FILES... FOLDERS... --out-dir FOLDER";

const EPILOGUE: &str = "Levels, pipelines and passes run in the order given; with none, nothing changes.
spirv-opt's flags, such as --strip-debug and -Oconfig=FILE, may stand among them.
Exit status: 0 done, 1 bad input or a failed pass, 2 bad arguments or configuration.";

fn command() -> Command {
    let path = ValueParser::path_buf;
    let flag = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let valued = |name, value: &'static str| Arg::new(name).long(name).value_name(value);
    let repeatable = |name, value| valued(name, value).action(ArgAction::Append);
    Command::new("spvforge")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Optimises SPIR-V modules with passes from plugins")
        .override_usage(USAGE)
        .after_help(EPILOGUE)
        .arg_required_else_help(true)
        .args_override_self(true)
        .arg(
            Arg::new("inputs")
                .value_name("INPUT")
                .action(ArgAction::Append)
                .value_parser(path())
                .help("SPIR-V binaries, assembly text, or folders of them; - is standard input"),
        )
        .arg(
            valued("output", "FILE")
                .short('o')
                .value_parser(path())
                .conflicts_with("out-dir")
                .help("Write the module here; - is standard output"),
        )
        .arg(
            valued("out-dir", "FOLDER")
                .value_parser(path())
                .help("Write each module under this folder, mirroring the input folders"),
        )
        .arg(
            valued("jobs", "N")
                .short('j')
                .value_parser(value_parser!(NonZeroUsize))
                .help("Work on N modules at once [default: one for each core]"),
        )
        .arg(Arg::new("text").short('S').action(ArgAction::SetTrue).help("Write assembly text"))
        .arg(
            Arg::new("level")
                .short('O')
                .value_name("LEVEL")
                .action(ArgAction::Append)
                .help("Run the stock pipeline of that name, as in -O2; -O alone is -O2"),
        )
        .arg(
            repeatable("pipeline", "NAME|FILE.toml")
                .value_parser(ValueParser::os_string())
                .help("Run a stock pipeline or your own"),
        )
        .arg(repeatable("pass", "PLUGIN/PASS[:KEY=VALUE,...]").help("Run one pass"))
        .arg(
            repeatable("option", "PLUGIN/PASS:KEY=VALUE,...")
                .help("Set these options wherever the pass runs"),
        )
        .arg(
            repeatable("plugin-dir", "FOLDER")
                .value_parser(path())
                .help("Look for plugins here, before SPVFORGE_PLUGIN_PATH and the stock plugins"),
        )
        .arg(
            valued("target-env", "ENV")
                .value_parser(str::parse::<TargetEnv>)
                .help("Refuse modules that this environment, such as vulkan1.2, cannot take"),
        )
        .arg(
            valued("device", "gpu|cpu")
                .value_parser(str::parse::<Device>)
                .help("Use the pipelines' options for this kind of device [default: gpu]"),
        )
        .arg(
            valued("ids", "HOW")
                .value_parser(["compact", "canonical"])
                .help("Renumber the ids even if nothing changed: without gaps, or by contents"),
        )
        .arg(
            valued("max-id-bound", "N")
                .value_parser(parse_id_bound)
                .help("Fail if the output needs a higher id bound"),
        )
        .arg(flag("verify-each").help("Verify the module after each pass that changes it"))
        .arg(
            flag("list-passes")
                .conflicts_with("print-pipeline")
                .help("List every plugin on the search path, with its passes and options"),
        )
        .arg(flag("print-pipeline").help("Print the resolved pipeline as TOML instead of running it"))
        .arg(
            repeatable("print-analysis", "NAME")
                .value_parser(spvforge::ir::analysis::NAMES)
                .conflicts_with_all(["out-dir", "list-passes", "print-pipeline"])
                .help("Print an analysis of the result; -o is then optional"),
        )
        .arg(flag("verbose").short('v').action(ArgAction::Count).help("Log more; -vv shows each pass"))
        .arg(flag("quiet").short('q').conflicts_with("verbose").help("Log only errors"))
}

impl Arguments {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut command = command();
        let is_ours = |name: &str| {
            matches!(name, "help" | "version")
                || command.get_arguments().any(|argument| argument.get_long() == Some(name))
        };
        let arguments = spirv_opt::translate(arguments, is_ours)
            .map_err(|cause| command.error(ErrorKind::UnknownArgument, cause))?;
        let matches = command.try_get_matches_from_mut(arguments)?;
        let action = action(&matches).map_err(|cause| command.error(ErrorKind::ArgumentConflict, cause))?;

        let mut settings = Settings::default();
        settings.verify_each = matches.get_flag("verify-each");
        settings.target_env = matches.get_one("target-env").copied();
        settings.output = if matches.get_flag("text") { OutputFormat::Text } else { OutputFormat::Binary };
        let numbering =
            |how: &String| if how == "compact" { Numbering::Compact } else { Numbering::Canonical };
        settings.ids = matches.get_one("ids").map(numbering);
        settings.max_id_bound = matches.get_one("max-id-bound").copied();
        let log_level = match matches.get_count("verbose") {
            0 if matches.get_flag("quiet") => LevelFilter::Error,
            0 => LevelFilter::Warn,
            1 => LevelFilter::Info,
            2 => LevelFilter::Debug,
            _ => LevelFilter::Trace,
        };
        let mut tuning = Tuning::default();
        tuning.device = matches.get_one("device").copied().unwrap_or_default();
        tuning.overrides = matches.get_many("option").into_iter().flatten().cloned().collect();
        let plugin_folders = paths(&matches, "plugin-dir");
        Ok(Self { action, parts: pipeline_parts(&matches), tuning, plugin_folders, settings, log_level })
    }
}

fn parse_id_bound(text: &str) -> Result<u32, std::num::ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
}

fn paths(matches: &ArgMatches, name: &str) -> Vec<PathBuf> {
    matches.get_many(name).into_iter().flatten().cloned().collect()
}

fn action(matches: &ArgMatches) -> Result<Action, &'static str> {
    if matches.get_flag("list-passes") {
        return Ok(Action::ListPasses);
    }
    if matches.get_flag("print-pipeline") {
        return Ok(Action::PrintPipeline);
    }
    let inputs = paths(matches, "inputs");
    let analyses: Vec<String> = matches.get_many("print-analysis").into_iter().flatten().cloned().collect();
    match (&inputs[..], matches.get_one::<PathBuf>("output"), matches.get_one::<PathBuf>("out-dir")) {
        ([], ..) => Err("no input: name a file, or - for standard input"),
        (_, _, Some(_)) if inputs.iter().any(|input| input.as_os_str() == "-") => {
            Err("standard input has no name to give its output: use -o, not --out-dir")
        }
        (_, _, Some(out_dir)) => {
            Ok(Action::Batch { inputs, out_dir: out_dir.clone(), threads: matches.get_one("jobs").copied() })
        }
        ([input], output, None) if !analyses.is_empty() => match output {
            Some(output) if output.as_os_str() == "-" => {
                Err("--print-analysis needs standard output: give -o a file")
            }
            _ => Ok(Action::Analyse(
                Job { input: input.clone(), output: output.cloned().unwrap_or("-".into()) },
                analyses,
            )),
        },
        _ if !analyses.is_empty() => Err("--print-analysis takes one input"),
        ([input], Some(output), None) => {
            Ok(Action::Single(Job { input: input.clone(), output: output.clone() }))
        }
        ([_], None, None) => Err("no output: give -o FILE, -o - for standard output, or --out-dir FOLDER"),
        _ => Err("several inputs need --out-dir FOLDER"),
    }
}

/// In the order of the command line.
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
    let pipelines = placed(matches, "pipeline", |name: &OsString| PipelinePart::named(name));
    let passes = placed(matches, "pass", |pass: &String| PipelinePart::Pass(pass.clone()));
    let mut parts: Vec<_> = levels.chain(pipelines).chain(passes).collect();
    parts.sort_by_key(|&(place, _)| place);
    parts.into_iter().map(|(_, part)| part).collect()
}
