//! The long runs. `docs/testing.md` says what each is for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use spvforge::Plugins;
use spvforge::interpret::Verdict;
use spvforge_hunt::faults::{Fault, plant};
use spvforge_hunt::reduce::Case;
use spvforge_hunt::settings::Setting;
use spvforge_hunt::trial::{Finding, Judge};

const USAGE: &str = "usage: hunt generated SEEDS FOLDER          reduced failures go into FOLDER
       hunt mutated SEEDS FOLDER MODULES...
       hunt faults SEEDS FOLDER MODULES...   the pairs that are not told apart go into FOLDER
       hunt write SEEDS FOLDER               the generated modules themselves
SEEDS is a range such as 0..200000.";
/// Of each kind of failure, so many are reduced. The others are counted.
const REDUCED: u64 = 4;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&Vec::from_iter(arguments.iter().map(String::as_str))) {
        Ok(is_clean) => ExitCode::from(u8::from(!is_clean)),
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &[&str]) -> Result<bool, Box<dyn std::error::Error>> {
    let [command, seeds, rest @ ..] = arguments else { return Err(USAGE.into()) };
    let (first, end) = seeds.split_once("..").ok_or(USAGE)?;
    let (seeds, judge) = (first.parse()?..end.parse()?, &Judge::new(Plugins::from_environment([])));
    let read = |paths: &[&str]| -> Result<Vec<Vec<u8>>, String> {
        paths.iter().map(|path| std::fs::read(path).map_err(|error| format!("{path}: {error}"))).collect()
    };
    Ok(match (*command, rest) {
        ("generated", [folder]) => hunt(judge, seeds, folder.as_ref(), |seed| judge.generated(seed))?,
        ("mutated", [folder, paths @ ..]) if !paths.is_empty() => {
            let mut modules = read(paths)?;
            modules.retain(|bytes| judge.read(bytes).is_ok());
            let pick = |seed: u64| &modules[fastrand::Rng::with_seed(seed).usize(..modules.len())];
            !modules.is_empty()
                && hunt(judge, seeds, folder.as_ref(), |seed| judge.mutated(pick(seed), seed))?
        }
        ("faults", [folder, paths @ ..]) if !paths.is_empty() => {
            plant_faults(judge, seeds, folder.as_ref(), paths, &read(paths)?)?
        }
        ("write", [folder]) => {
            std::fs::create_dir_all(folder)?;
            for seed in seeds {
                std::fs::write(PathBuf::from(folder).join(format!("{seed}.spv")), judge.generated(seed))?;
            }
            true
        }
        _ => return Err(USAGE.into()),
    })
}

fn hunt(
    judge: &Judge,
    seeds: Range<u64>,
    folder: &Path,
    make: impl Fn(u64) -> Vec<u8>,
) -> std::io::Result<bool> {
    std::fs::create_dir_all(folder)?;
    let (start, mut counts, mut is_clean) = (Instant::now(), BTreeMap::<String, u64>::new(), true);
    for seed in seeds.clone() {
        let (bytes, setting) = (make(seed), Setting::choose(seed));
        let failure = match judge.try_setting(&bytes, &setting, seed) {
            Finding::Failure(failure) => failure,
            other => {
                *counts.entry(format!("{other:?}").to_lowercase()).or_default() += 1;
                continue;
            }
        };
        println!("seed {seed}, {setting}: {}", failure.message.replace('\n', ""));
        let count = counts.entry(failure.kind.clone()).or_default();
        (*count, is_clean) = (*count + 1, false);
        if *count <= REDUCED {
            let mut case = Case { judge, bytes, setting, seed, failure };
            case.reduce();
            std::fs::write(folder.join(format!("{seed}.spvasm")), case.as_file_test())?;
        }
    }
    counts.iter().for_each(|(kind, count)| println!("{count:>8}  {kind}"));
    println!("{:.0} modules a second", seeds.count() as f64 / start.elapsed().as_secs_f64());
    Ok(is_clean)
}

/// Each seed plants one fault in the output of `-O2`, in the first module of its own order that has a place for it.
fn plant_faults(
    judge: &Judge,
    seeds: Range<u64>,
    folder: &Path,
    paths: &[&str],
    modules: &[Vec<u8>],
) -> std::io::Result<bool> {
    std::fs::create_dir_all(folder)?;
    let (level, mut counts) = (Setting { level: Some("O2"), ..Setting::default() }, [[0; 3]; 3]);
    for seed in seeds {
        let (kind, mut order) = (seed as usize % Fault::ALL.len(), Vec::from_iter(0..modules.len()));
        fastrand::Rng::with_seed(seed).shuffle(&mut order);
        let try_module = |number: usize| {
            let optimised = judge.optimise(&modules[number], &level)?;
            Some((number, plant(&optimised, Fault::ALL[kind], seed, judge)?, optimised))
        };
        let Some((number, planted, optimised)) = order.into_iter().find_map(try_module) else { continue };
        let is_noticed = matches!(planted.verdict, Verdict::Differ(_));
        for (count, applies) in counts[kind].iter_mut().zip([is_noticed, planted.is_soon_noticed, true]) {
            *count += u32::from(applies);
        }
        if !is_noticed {
            std::fs::write(folder.join(format!("{seed}.first.spv")), optimised)?;
            std::fs::write(folder.join(format!("{seed}.second.spv")), &planted.bytes)?;
            println!(
                "seed {seed}, {:?} in {}, at {}: {:?}",
                Fault::ALL[kind],
                paths[number],
                planted.site,
                planted.verdict
            );
        }
    }
    Fault::ALL.iter().zip(counts).for_each(|(fault, [noticed, soon, planted])| {
        println!("{fault:?}: of {planted}, --compare notices {noticed} and --check-results {soon}")
    });
    Ok(true)
}
