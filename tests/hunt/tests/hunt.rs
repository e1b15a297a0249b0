//! A short hunt, and that a hunt would notice a fault.

use spvforge::Plugins;
use spvforge::interpret::Verdict;
use spvforge_hunt::faults::{Fault, plant};
use spvforge_hunt::settings::Setting;
use spvforge_hunt::trial::{Finding, Judge};

fn judge() -> Judge {
    Judge::new(Plugins::from_environment([]))
}

fn hunt(seeds: std::ops::Range<u64>) {
    let (judge, mut same) = (judge(), 0);
    for seed in seeds.clone() {
        let setting = Setting::choose(seed);
        match judge.try_setting(&judge.generated(seed), &setting, seed) {
            Finding::Failure(failure) => panic!("seed {seed}, {setting}: {}", failure.message),
            finding => same += usize::from(finding == Finding::Same),
        }
    }
    assert!(same * 10 >= seeds.count() * 8, "only {same} modules gave a verdict");
}

#[test]
fn generated_modules_keep_their_results() {
    hunt(0..150);
}

#[test]
fn more_generated_modules_keep_their_results() {
    hunt(150..300);
}

#[test]
fn each_kind_of_planted_fault_is_mostly_noticed() {
    let (judge, level) = (judge(), Setting { level: Some("O2"), ..Setting::default() });
    let modules: Vec<Vec<u8>> =
        (1..10).filter_map(|seed| judge.optimise(&judge.generated(seed), &level)).collect();
    for fault in Fault::ALL {
        let planted: Vec<_> =
            (0..).zip(&modules).filter_map(|(seed, module)| plant(module, fault, seed, &judge)).collect();
        let noticed = planted.iter().filter(|planted| matches!(planted.verdict, Verdict::Differ(_))).count();
        assert!(
            planted.len() >= 5 && noticed * 2 > planted.len(),
            "{fault:?}: {noticed} of {}",
            planted.len()
        );
    }
}
