//! The call that builds make thousands of times. Building the whole parser for it would be a tenth of the run.

use std::ffi::OsString;
use std::path::PathBuf;

use log::LevelFilter;
use spvforge::{PipelinePart, Settings, Tuning};

use super::arguments::{Action, Arguments};
use super::job::Job;
use super::watch::Wanted;

/// Levels, `--target-env=ENV`, one input and `-o FILE`. Anything else, and any mistake, is for the parser.
pub fn read(arguments: &[OsString]) -> Option<Arguments> {
    let is_path = |word: &&OsString| !matches!(word.as_encoded_bytes().first(), None | Some(b'-' | b'@'));
    let (mut parts, mut tuning, mut input, mut output) = (Vec::new(), Tuning::default(), None, None);
    let mut words = arguments.iter().skip(1);
    while let Some(word) = words.next() {
        match word.to_str()? {
            "-O" => parts.push(PipelinePart::Stock("O2".to_owned())),
            level @ ("-O0" | "-O1" | "-O2" | "-O3" | "-O4" | "-Os") => {
                parts.push(PipelinePart::Stock(level[1..].to_owned()));
            }
            "-o" if output.is_none() => output = Some(PathBuf::from(words.next().filter(is_path)?)),
            _ if is_path(&word) && input.is_none() => input = Some(PathBuf::from(word)),
            flag => tuning.target_env = Some(flag.strip_prefix("--target-env=")?.parse().ok()?),
        }
    }
    Some(Arguments {
        action: Action::Single(Job { input: input?, output: Some(output?) }),
        parts,
        tuning,
        plugin_folders: Vec::new(),
        settings: Settings::default(),
        wanted: Wanted::default(),
        depfile: None,
        report_file: None,
        argument_files: Vec::new(),
        log_level: LevelFilter::Warn,
    })
}
