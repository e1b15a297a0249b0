//! Debug information never changes the code that a level produces.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use spvforge_tests::generator::{Language, generate};
use spvforge_tests::{Scratch, optimise, tools};

const ENV: &str = "vulkan1.2";
const LEVELS: [&str; 5] = ["-O1", "-O2", "-O3", "-O4", "-Os"];

/// The functions' instructions without those for debuggers, and with ids numbered as they appear.
fn code(listing: &str) -> Vec<String> {
    let is_debug = |word: &str| matches!(word, "OpLine" | "OpNoLine") || word.starts_with("Debug");
    let lines = listing.lines().skip_while(|line| !line.contains("= OpFunction "));
    let mut numbers = HashMap::new();
    let mut renumber = |word: &str| {
        // A scalar constant's name spells its value.
        let is_value =
            ["%uint_", "%int_", "%float_", "%true", "%false"].iter().any(|start| word.starts_with(start));
        if !word.starts_with('%') || is_value {
            return word.to_owned();
        }
        let next = numbers.len();
        format!("%{}", numbers.entry(word.to_owned()).or_insert(next))
    };
    lines
        .filter(|line| !line.split_whitespace().any(is_debug))
        .map(|line| {
            line.split_whitespace()
                .take_while(|&word| word != ";")
                .map(&mut renumber)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

#[test]
fn plain_and_debug_builds_end_with_the_same_instructions() -> Result<()> {
    for seed in 0..10 {
        let level = LEVELS[seed as usize % LEVELS.len()];
        Scratch::with(&format!("debug-info/{seed}"), |scratch| {
            let source = scratch.write("source.comp", generate(Language::Glsl, seed))?;
            let build = |name: &str, flags: &[String]| {
                let (input, output) =
                    (scratch.path(format!("{name}.spv")), scratch.path(format!("{name}.out.spv")));
                tools::build(&source, ENV, flags, &input)?;
                optimise(&[level], &input, &output)?.success()?;
                tools::validate(&output, ENV, &[])?;
                tools::disassemble(&output)
            };
            let plain = code(&build("plain", &[])?);
            ensure!(plain.len() > 10, "seed {seed} leaves too little to compare");
            for (flag, sign) in [("-g", "OpLine"), ("-gVS", "DebugValue")] {
                let listing = build(flag, &[flag.to_owned()])?;
                ensure!(listing.contains(sign), "seed {seed}, {level}: {flag} left no {sign}");
                let debug = code(&listing);
                let difference = plain.iter().zip(&debug).find(|(a, b)| a != b);
                ensure!(plain == debug, "seed {seed}, {level}: {flag} changes the code: {difference:?}");
            }
            Ok(())
        })?;
    }
    Ok(())
}
