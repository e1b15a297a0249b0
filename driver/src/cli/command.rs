//! The flags, from which the help, the completions and the manual page are made too.
#![allow(rustdoc::broken_intra_doc_links, reason = "the comments of the fields are the help text")]

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, Args, Parser, ValueEnum};
use spvforge::flags::{Runs, ValidationFlags};

const USAGE: &str = "spvforge [OPTIONS] INPUT -o OUTPUT
       spvforge [OPTIONS] FILES... FOLDERS... --out-dir FOLDER
       spvforge --link [OPTIONS] STAGES... --out-dir FOLDER
       spvforge --validate [OPTIONS] FILES... FOLDERS...
       spvforge --compare [OPTIONS] FIRST SECOND
       spvforge --test [--plugin-dir FOLDER] FILES... FOLDERS...";

const EPILOGUE: &str = "Levels, pipelines and passes run in the order given; with none, nothing changes.
spirv-opt's flags, such as --strip-debug and -Oconfig=FILE, may stand among them.
@FILE stands for the arguments in that file.
Exit status: 0 done, 1 bad input or a failed pass, 2 bad arguments or configuration.";

/// Optimises SPIR-V modules with passes from plugins
#[derive(Parser)]
#[command(name = "spvforge", version, disable_version_flag = true, override_usage = USAGE, after_help = EPILOGUE)]
#[command(arg_required_else_help = true, args_override_self = true)]
pub struct Flags {
    /// SPIR-V or LLVM, binary or text, or folders of them; - is standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Write the module here; - is standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "out_dir")]
    pub output: Option<PathBuf>,
    /// Write each module under this folder, mirroring the input folders
    #[arg(long, value_name = "FOLDER")]
    pub out_dir: Option<PathBuf>,
    /// Optimise the inputs together, as the stages of one graphics pipeline; the outputs then fit only one another
    #[arg(long, conflicts_with_all = ["output", "stop_after_step", "validate", "compare", "test"])]
    pub link: bool,
    /// Work on N modules at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Fail a module whose passes take more CPU time than this; 0 allows any
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    pub timeout: u32,
    /// Write assembly text
    #[arg(short = 'S')]
    pub text: bool,
    /// Write the control-flow graphs, for Graphviz, instead of the module
    #[arg(long, conflicts_with = "text")]
    pub emit_cfg: bool,
    /// Write the files that the output depends on, for Make and Ninja
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,

    #[command(flatten, next_help_heading = "What runs")]
    pub runs: Runs,
    #[command(flatten, next_help_heading = "Validation")]
    pub checks: Checks,
    #[command(flatten, next_help_heading = "Checking results")]
    pub results: Results,
    #[command(flatten, next_help_heading = "Seeing what happens")]
    pub reports: Reports,
    #[command(flatten, next_help_heading = "Instead of running")]
    pub listing: Listing,
    /// That of --new-plugin [default: rust]
    #[arg(long, requires = "new_plugin")]
    pub language: Option<super::new_plugin::Language>,
}

#[derive(Args)]
pub struct Checks {
    /// Only validate the inputs, on all cores; JSON goes to standard output, a line for each
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    #[arg(conflicts_with_all = ["output", "out_dir", "depfile", "report", "print_analysis", "skip-validation"])]
    pub validate: Option<Format>,
    /// If a pass breaks the module, write what it left here, as text
    #[arg(long, value_name = "FILE", conflicts_with_all = ["out_dir", "validate"])]
    pub keep_broken: Option<PathBuf>,
    #[command(flatten)]
    pub validation: ValidationFlags,
}

#[derive(Args)]
pub struct Results {
    /// Run the input and the output in the interpreter; if they differ, fail and name the pass
    #[arg(long, conflicts_with = "validate")]
    pub check_results: bool,
    /// Only run two modules, and print same, differ or unknown; other flags say what may have changed
    #[arg(long, conflicts_with_all = ["output", "out_dir", "depfile", "report", "print_analysis", "validate", "check_results"])]
    pub compare: bool,
    /// Only run file tests, each with the flags that it states
    #[arg(long, conflicts_with_all = ["output", "out_dir", "depfile", "report", "print_analysis", "validate", "compare"])]
    #[arg(conflicts_with_all = ["level", "pipeline", "pass", "option", "family", "unsafe_math", "target_env"])]
    pub test: bool,
    /// The seed of the interpreter's inputs [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Run each entry point on up to N fresh sets of inputs, and on others derived from them [default: 200; with --compare 1500]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub trials: Option<u32>,
}

#[derive(Args)]
pub struct Reports {
    /// Verify the module after each pass that changes it
    #[arg(long)]
    pub verify_each: bool,
    /// Print the module before each run of this pass, or of `all`
    #[arg(long, value_name = "PASS")]
    pub print_before: Vec<String>,
    /// Print the module after each run of this pass, or of `all`
    #[arg(long, value_name = "PASS")]
    pub print_after: Vec<String>,
    /// Print what each pass changes, as a diff
    #[arg(long)]
    pub print_changed: bool,
    /// Print an analysis of the result; -o is then optional
    #[arg(long, value_name = "NAME", value_parser = spvforge::ir::analysis::NAMES)]
    #[arg(conflicts_with_all = ["out_dir", "list_passes", "print_pipeline"])]
    pub print_analysis: Vec<String>,
    /// Report the time of each pass
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub time_passes: Option<Format>,
    /// Report the size before and after, and which passes changed the module
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub stats: Option<Format>,
    /// Add to --stats how many instructions the interpreter executes, before and after
    #[arg(long)]
    pub count_executed: bool,
    /// Report the rewrites that passes remark on
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub remarks: Option<Format>,
    /// Report the output's bindings, inputs, outputs and specialization constants, as JSON
    #[arg(long)]
    pub interface: bool,
    /// Write those reports here instead of to standard error
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write one page that shows each step, its diff, the remarks and the control flow
    #[arg(long, value_name = "FILE", conflicts_with_all = ["validate", "compare", "test"])]
    pub html_report: Option<PathBuf>,
    /// If a pass fails or crashes, save what repeats that under this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["validate", "compare", "test", "link"])]
    pub reproducer: Option<PathBuf>,
    /// Log more; -vv shows each pass
    #[arg(short, long, action = ArgAction::Count)]
    pub verbose: u8,
    /// Log only errors
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct Listing {
    /// List every plugin on the search path, with its passes and options
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub list_passes: Option<Format>,
    /// Print the resolved pipeline as TOML
    #[arg(long)]
    pub print_pipeline: bool,
    /// Print completions for this shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
    /// Print the manual page
    #[arg(long)]
    pub manual: bool,
    /// Write a drop with one pass and its test, in a new folder of this name
    #[arg(long, value_name = "NAME")]
    pub new_plugin: Option<PathBuf>,
    /// Print the version; with -v, that of each plugin too
    #[arg(short = 'V', long)]
    pub version: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}
