//! The flags, from which the help, the completions and the manual page are made too.

use std::num::NonZeroUsize;

use clap::builder::ValueParser;
use clap::{Arg, ArgAction, Command, ValueHint, value_parser};
use spvforge::{Device, Extensions, TargetEnv, Tuning};

const USAGE: &str = "spvforge [OPTIONS] INPUT -o OUTPUT
       spvforge [OPTIONS] FILES... FOLDERS... --out-dir FOLDER";

const EPILOGUE: &str = "Levels, pipelines and passes run in the order given; with none, nothing changes.
spirv-opt's flags, such as --strip-debug and -Oconfig=FILE, may stand among them.
@FILE stands for the arguments in that file.
Exit status: 0 done, 1 bad input or a failed pass, 2 bad arguments or configuration.";

pub fn command() -> Command {
    Command::new("spvforge")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Optimises SPIR-V modules with passes from plugins")
        .override_usage(USAGE)
        .after_help(EPILOGUE)
        .arg_required_else_help(true)
        .args_override_self(true)
        .args(files())
        .next_help_heading("What runs")
        .args(pipeline())
        .next_help_heading("Seeing what happens")
        .args(reports())
        .next_help_heading("Instead of running")
        .args(listings())
}

fn flag(name: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue)
}

fn valued(name: &'static str, value: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value)
}

fn repeatable(name: &'static str, value: &'static str) -> Arg {
    valued(name, value).action(ArgAction::Append)
}

/// The value needs `=`, or the flag would swallow the file after it.
fn optional(name: &'static str, value: &'static str, default: &'static str) -> Arg {
    valued(name, value).num_args(0..=1).require_equals(true).default_missing_value(default)
}

fn text_or_json(name: &'static str) -> Arg {
    optional(name, "FORMAT", "text").value_parser(["text", "json"])
}

fn path(argument: Arg) -> Arg {
    argument.value_parser(ValueParser::path_buf()).value_hint(ValueHint::AnyPath)
}

fn files() -> [Arg; 9] {
    [
        path(Arg::new("inputs").value_name("INPUT").action(ArgAction::Append))
            .help("SPIR-V or LLVM, binary or text, or folders of them; - is standard input"),
        path(valued("output", "FILE"))
            .short('o')
            .conflicts_with("out-dir")
            .help("Write the module here; - is standard output"),
        path(valued("out-dir", "FOLDER"))
            .help("Write each module under this folder, mirroring the input folders"),
        valued("jobs", "N")
            .short('j')
            .value_parser(value_parser!(NonZeroUsize))
            .help("Work on N modules at once [default: one for each core]"),
        Arg::new("text").short('S').action(ArgAction::SetTrue).help("Write assembly text"),
        flag("emit-cfg")
            .conflicts_with("text")
            .help("Write the control-flow graphs, for Graphviz, instead of the module"),
        valued("ids", "HOW")
            .value_parser(["compact", "canonical"])
            .help("Renumber the ids even if nothing changed: without gaps, or by contents"),
        valued("max-id-bound", "N")
            .value_parser(parse_id_bound)
            .help("Fail if the output needs a higher id bound"),
        path(valued("depfile", "FILE"))
            .help("Write the files that the output depends on, for Make and Ninja"),
    ]
}

fn pipeline() -> [Arg; 14] {
    [
        Arg::new("level")
            .short('O')
            .value_name("LEVEL")
            .action(ArgAction::Append)
            .help("Optimise: -O0 to -O4, or -Os for size; -O alone is -O2"),
        path(repeatable("pipeline", "NAME|FILE.toml")).help("Run a stock pipeline, a drop's or your own"),
        flag("legalize-hlsl").help("Make the module legal for a GPU, before any level runs"),
        repeatable("pass", "PLUGIN/PASS[:KEY=VALUE,...]").help("Run one pass"),
        repeatable("option", "PLUGIN/PASS:KEY=VALUE,...").help("Set these options wherever the pass runs"),
        optional("unsafe-math", "PERMISSIONS", Tuning::ALL_PERMISSIONS)
            .overrides_with("no-unsafe-math")
            .help("Add the inexact float rewrites: all, those that the client API allows (api), or a list"),
        flag("no-unsafe-math").help("Turn off a pipeline file's unsafe-math"),
        path(valued("family", "NAME|FILE.toml"))
            .overrides_with("no-family")
            .help("Lower memory and image access for this device family, last"),
        flag("no-family").help("Turn off a pipeline file's family"),
        valued("device", "gpu|cpu")
            .value_parser(str::parse::<Device>)
            .help("Use the pipelines' options for this kind of device [default: gpu]"),
        valued("target-env", "ENV")
            .value_parser(str::parse::<TargetEnv>)
            .help("Make and take only modules for this environment, such as vulkan1.2"),
        repeatable("spirv-ext", "+NAME,-NAME,...")
            .allow_hyphen_values(true)
            .value_parser(str::parse::<Extensions>)
            .help("Extensions that the output may start to use; +all allows any"),
        path(repeatable("plugin-dir", "FOLDER")).help(
            "Look for plugins, pipelines and families here, before SPVFORGE_PLUGIN_PATH and the stock ones",
        ),
        valued("stop-after-step", "N").value_parser(value_parser!(u64)).help("Run only the first N passes"),
    ]
}

fn reports() -> [Arg; 11] {
    [
        flag("verify-each").help("Verify the module after each pass that changes it"),
        repeatable("print-before", "PASS").help("Print the module before each run of this pass, or of `all`"),
        repeatable("print-after", "PASS").help("Print the module after each run of this pass, or of `all`"),
        flag("print-changed").help("Print what each pass changes, as a diff"),
        repeatable("print-analysis", "NAME")
            .value_parser(spvforge::ir::analysis::NAMES)
            .conflicts_with_all(["out-dir", "list-passes", "print-pipeline"])
            .help("Print an analysis of the result; -o is then optional"),
        text_or_json("time-passes").help("Report the time of each pass"),
        text_or_json("stats").help("Report the size before and after, and which passes changed the module"),
        text_or_json("remarks").help("Report the rewrites that passes remark on"),
        path(valued("report", "FILE")).help("Write those three reports here instead of to standard error"),
        flag("verbose").short('v').action(ArgAction::Count).help("Log more; -vv shows each pass"),
        flag("quiet").short('q').conflicts_with("verbose").help("Log only errors"),
    ]
}

fn listings() -> [Arg; 4] {
    [
        text_or_json("list-passes").help("List every plugin on the search path, with its passes and options"),
        flag("print-pipeline").help("Print the resolved pipeline as TOML"),
        valued("completions", "SHELL")
            .value_parser(value_parser!(clap_complete::Shell))
            .help("Print completions for this shell"),
        flag("manual").help("Print the manual page"),
    ]
    .map(|argument| argument.group("listing"))
}

fn parse_id_bound(text: &str) -> Result<u32, std::num::ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
}
