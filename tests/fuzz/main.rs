//! Damages modules, as binary and as text, and optimises whatever the verifier lets through.
//!
//! `docs/testing.md` has the variables.

mod binary;
mod text;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, fs, thread};

use fastrand::Rng;
use spvforge::{OutputFormat, Pipeline, PipelinePart, Plugins, Settings, Tuning, ir};
use spvforge_tests::{target_folder, tools};

const CASES: Range<u64> = 0..6000;
const PATIENCE: Duration = Duration::from_secs(60);
/// Larger modules only make each case slower.
const MAX_WORDS: usize = 4000;

fn cases() -> Range<u64> {
    let Ok(range) = env::var("SPVFORGE_CASES") else { return CASES };
    let (first, end) = range.split_once("..").expect("SPVFORGE_CASES is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// The assembly among the file tests, and the modules of `SPVFORGE_MODULES`.
fn originals() -> Vec<Vec<u32>> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/filetests");
    let folders = [own].into_iter().chain(env::var_os("SPVFORGE_MODULES").map(PathBuf::from));
    let files =
        folders.flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()).map(Result::unwrap);
    let words = |file: walkdir::DirEntry| match file.path().extension()?.to_str()? {
        "spv" => ir::words_from_bytes(&fs::read(file.path()).unwrap()).ok(),
        "spvasm" => Some(ir::text::assemble(&fs::read_to_string(file.path()).unwrap(), None).ok()?.words),
        _ => None,
    };
    files
        .filter_map(words)
        .filter(|words| words.len() <= MAX_WORDS && ir::text::disassemble(words).is_ok())
        .collect()
}

/// Most cases get the first.
fn pipelines(skips_validation: bool) -> Vec<Pipeline> {
    let resolve = |(level, unsafe_math, family): (&str, bool, Option<&str>)| {
        let mut tuning = Tuning::default();
        tuning.unsafe_math = unsafe_math.then(|| vec![Tuning::ALL_PERMISSIONS.into()]);
        tuning.family = family.map(PathBuf::from);
        tuning.validation.skip = skips_validation;
        Pipeline::resolve_tuned(&Plugins::new([]), &[PipelinePart::Stock(level.into())], &tuning).unwrap()
    };
    let choices = [
        ("O2", false, None),
        ("O4", false, None),
        ("Os", true, None),
        ("gpu-O0", false, None),
        ("O2", false, Some("vulkan-core")),
    ];
    choices.map(resolve).into()
}

fn keep(case: u64, input: &[u8]) -> PathBuf {
    let folder = target_folder().join("test-files/fuzz");
    fs::create_dir_all(&folder).unwrap();
    let path = folder.join(case.to_string());
    fs::write(&path, input).unwrap();
    path
}

/// Whether the error is our fault. A pass may break a module that only `spirv-val` knows to be invalid.
fn is_fault(message: &str, case: u64, input: &[u8]) -> bool {
    let is_spoilt = message.contains("broken module") || message.contains("an invalid module");
    if !is_spoilt || message.contains("internal error") {
        return ["internal error", "panicked", "misbehaved"].iter().any(|sign| message.contains(sign));
    }
    let assembled = || ir::text::assemble(&String::from_utf8_lossy(input), None).unwrap().words;
    let words = ir::words_from_bytes(input).unwrap_or_else(|_| assembled());
    let path = keep(case, &binary::bytes(&words));
    let is_valid = tools::validate(&path, "spv1.6", &[]).is_ok();
    fs::remove_file(path).unwrap();
    is_valid
}

#[test]
fn no_input_causes_a_panic_or_a_hang() {
    let (originals, [pipelines, validating]) = (originals(), [true, false].map(pipelines));
    let (started, starts) = channel::<(u64, Vec<u8>)>();
    thread::spawn(move || {
        let mut running = Default::default();
        loop {
            match starts.recv_timeout(PATIENCE) {
                Ok(next) => running = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        eprintln!("{} does not end", keep(running.0, &running.1).display());
        std::process::abort();
    });

    let (mut optimised, mut faults) = (0, BTreeMap::new());
    for case in cases() {
        let mut random = Rng::with_seed(case);
        let original = &originals[random.usize(..originals.len())];
        let input = match case % 4 {
            0 => text::damage(&ir::text::disassemble(original).unwrap(), &mut random),
            _ => binary::damage(original, &mut random),
        };
        let choice = random.usize(..2 * pipelines.len()).saturating_sub(pipelines.len());
        let mut settings = Settings::default();
        settings.output = [OutputFormat::Binary, OutputFormat::Text, OutputFormat::Graph][random.usize(..3)];
        started.send((case, input.clone())).unwrap();
        // Without validation more cases reach the passes.
        let checked = validating[choice].run(&input, &settings).map_err(|error| error.to_string());
        let unchecked = || pipelines[choice].run(&input, &settings).map_err(|error| error.to_string());
        match checked
            .or_else(|message| if is_fault(&message, case, &input) { Err(message) } else { unchecked() })
        {
            Ok(_) => optimised += 1,
            Err(message) if is_fault(&message, case, &input) => {
                let kind = message.rsplit(" at ").next().unwrap().replace(char::is_numeric, "");
                let describe = || format!("{}, pipeline {choice}: {message}", keep(case, &input).display());
                faults.entry(kind).or_insert_with(describe);
            }
            Err(_) => {}
        }
    }
    let count = cases().count();
    println!("{count} cases from {} modules; {optimised} were optimised", originals.len());
    assert!(faults.is_empty(), "one of each kind:\n{}", Vec::from_iter(faults.into_values()).join("\n"));
    assert!(optimised * 10 >= count, "too few cases get past the verifier to test the passes");
}
