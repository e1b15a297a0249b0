//! We and `spirv-val` give the same verdict on modules with one word changed.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fastrand::Rng;
use spvforge::ir;

use crate::{bytes, complaint, their_complaint};

const CASES: Range<u64> = 0..400;
const HEADER_WORDS: usize = 5;
const BOUND_WORD: usize = 3;
/// Larger modules only make each case slower.
const MAX_WORDS: usize = 10_000;
/// A module is judged in the first of these in which it is valid.
const ENVIRONMENTS: [&str; 3] = ["vulkan1.3", "opencl2.2", "spv1.6"];
/// What `spirv-val` says of the things that we accept because a newer grammar may have them.
const NOVELTIES: [&str; 3] = ["Invalid opcode", "Invalid extended instruction", "Invalid source language"];

fn cases() -> Range<u64> {
    let Ok(range) = env::var("SPVFORGE_CASES") else { return CASES };
    let (first, end) = range.split_once("..").expect("SPVFORGE_CASES is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// The modules below `SPVFORGE_MODULES`, or else the assembly among the file tests.
fn originals() -> Vec<Vec<u32>> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/filetests");
    let folders = env::var_os("SPVFORGE_MODULES").map_or(vec![own], |list| env::split_paths(&list).collect());
    let files = folders.into_iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name());
    let words = |file: PathBuf| match file.extension()?.to_str()? {
        "spv" => ir::words_from_bytes(&fs::read(file).unwrap()).ok(),
        "spvasm" => Some(ir::text::assemble(&fs::read_to_string(file).unwrap(), None).ok()?.words),
        _ => None,
    };
    files
        .filter_map(|file| words(file.unwrap().into_path()))
        .filter(|words| words.len() <= MAX_WORDS)
        .collect()
}

fn mutated(original: &[u32], random: &mut Rng) -> Vec<u32> {
    let (mut words, at) = (original.to_vec(), random.usize(HEADER_WORDS..original.len()));
    while words[at] == original[at] {
        words[at] = match random.u8(..5) {
            0 => original[at] ^ 1 << random.u32(..32),
            1 => original[at].wrapping_add_signed(if random.bool() { 1 } else { -1 }),
            2 => random.u32(1..original[BOUND_WORD]),
            3 => random.u32(..=16),
            _ => original[random.usize(HEADER_WORDS..original.len())],
        };
    }
    words
}

#[test]
fn we_agree_with_spirv_val() {
    let (originals, mut environments) = (originals(), HashMap::new());
    let (mut count, mut valid, mut novel, mut disagreements) = (0, 0, 0, Vec::new());
    for case in cases() {
        let mut random = Rng::with_seed(case);
        let (original, env) = loop {
            let number = random.usize(..originals.len());
            let is_valid_in = |env: &&str| their_complaint(&bytes(&originals[number]), env, &[]).is_none();
            if let Some(env) =
                *environments.entry(number).or_insert_with(|| ENVIRONMENTS.into_iter().find(is_valid_in))
            {
                break (&originals[number], env);
            }
        };
        let module = bytes(&mutated(original, &mut random));
        count += 1;
        match (complaint(&module, env, &[]), their_complaint(&module, env, &[])) {
            (Some(_), Some(_)) => {}
            (None, None) => valid += 1,
            (None, Some(theirs)) if NOVELTIES.iter().any(|sign| theirs.contains(sign)) => novel += 1,
            (Some(ours), None) => disagreements.push(format!("case {case}, only we: {ours}")),
            (None, Some(theirs)) => disagreements.push(format!("case {case}, only spirv-val: {theirs}")),
        }
    }
    let share = 100.0 * (count - novel - disagreements.len()) as f64 / count as f64;
    println!("{}\n", disagreements.join("\n"));
    println!(
        "We agree on {share:.2}% of {count}; {valid} are valid, and {novel} have what the grammar lacks."
    );
    assert!(valid * 50 > count, "too few cases are valid to show a wrong refusal");
    assert!(disagreements.len() * 100 <= count);
}
