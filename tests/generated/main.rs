//! Optimises generated programs in several ways and holds their results against the original's.

use std::collections::HashSet;
use std::env;
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use libtest_mimic::{Arguments, Trial};
use spvforge_tests::execute::Launch;
use spvforge_tests::generator::{Language, generate};
use spvforge_tests::{Scratch, optimise, tools};

const DEFAULT_SEEDS: Range<u64> = 0..36;
/// PoCL compiles slowly, so only every so many seeds also make a kernel.
const SEEDS_PER_KERNEL: u64 = 6;
const RANDOM_ORDERS: usize = 2;
/// As raw as `-O0`, but without `DontInline` on every function or a hint on every loop.
const INLINABLE_KERNEL_FLAGS: &str =
    "-fwrapv -O1 -Xclang -disable-llvm-passes -funroll-loops -fno-finite-loops";

const LEVELS: [&str; 5] = ["-O1", "-O2", "-O3", "-O4", "-Os"];

const PASSES: [&str; 24] = [
    "inline",
    "private-to-local",
    "split-aggregates",
    "ssa",
    "propagate-constants",
    "fold-constants",
    "simplify",
    "number-values",
    "dead-code",
    "dead-lanes",
    "dead-globals",
    "simplify-cfg",
    "if-convert",
    "unroll",
    "constant-tables",
    "fold-built-ins",
    "share-across-branches",
    "hoist-invariants",
    "simplify-induction",
    "unroll-partly",
    "unswitch",
    "fold-globals",
    "merge-functions",
    "propagate-arguments",
];
/// In the order in which each finds work.
const LOOP_PASSES: [&str; 4] = ["hoist-invariants", "unswitch", "simplify-induction", "unroll-partly"];

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for seed in seeds().context("SPVFORGE_SEEDS should be a range such as 100..200")? {
        trials.push(trial(Language::Glsl, seed));
        if seed % SEEDS_PER_KERNEL == 0 {
            trials.push(trial(Language::OpenCl, seed));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn seeds() -> Result<Range<u64>> {
    let Ok(text) = env::var("SPVFORGE_SEEDS") else { return Ok(DEFAULT_SEEDS) };
    let (start, end) = text.split_once("..").context("there is no `..`")?;
    let range = start.parse()?..end.parse()?;
    ensure!(!range.is_empty(), "the range is empty");
    Ok(range)
}

fn trial(language: Language, seed: u64) -> Trial {
    let name = format!("{}/{seed}", if language == Language::Glsl { "shader" } else { "kernel" });
    Trial::test(name.clone(), move || {
        let mut case = Case::new(language, seed);
        Scratch::with(&format!("generated/{name}"), |scratch| case.run(scratch)).map_err(|error| {
            let Case { env, compiler_flags, .. } = &case;
            let again = format!("SPVFORGE_SEEDS={seed}..{} tests/run --test generated", seed + 1);
            format!(
                "seed {seed}, {env}, compiler flags {compiler_flags:?}:\n{error:#}\nTo repeat it: {again}"
            )
            .into()
        })
    })
}

/// All that a seed decides.
struct Case {
    language: Language,
    seed: u64,
    env: &'static str,
    compiler_flags: Vec<String>,
    /// spirv-opt makes phis and shapes of control flow that no front end does.
    pre_optimise: bool,
    pipelines: Vec<Vec<String>>,
}

impl Case {
    fn new(language: Language, seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let (envs, flag_sets): (_, &[&str]) = match language {
            Language::Glsl => (["vulkan1.0", "vulkan1.3"], &["", "", "", "", "-g", "-gVS"]),
            Language::OpenCl => (["spv1.0", "spv1.2"], &["-fwrapv", INLINABLE_KERNEL_FLAGS]),
        };
        let env = envs[rng.usize(..envs.len())];
        let compiler_flags =
            flag_sets[rng.usize(..flag_sets.len())].split_whitespace().map(Into::into).collect();
        let pre_optimise = language == Language::Glsl && rng.u32(..4) == 0;
        let device = if rng.u32(..3) == 0 { "--device=cpu" } else { "--device=gpu" };
        let levels = LEVELS.map(|level| vec![level.to_owned(), device.to_owned()]);
        let orders = (0..RANDOM_ORDERS).map(|_| random_order(&mut rng));
        let pipelines = levels.into_iter().chain(orders).collect();
        Case { language, seed, env, compiler_flags, pre_optimise, pipelines }
    }

    fn run(&mut self, scratch: &Scratch) -> Result<()> {
        let input = self.input(scratch)?;
        let launch = Launch::all(&input, self.seed)?.pop().context("the program has no entry point")?;
        let mut failures = Vec::new();
        let mut note = |index: usize, error: anyhow::Error| {
            let flags = self.pipelines[index].join(" ");
            failures.push(format!("\nspvforge {flags} in.spv -o out-{index}.spv\n{error:#}\n"));
        };

        let (mut modules, mut pipelines, mut seen) = (vec![input.clone()], Vec::new(), HashSet::new());
        for (index, flags) in self.pipelines.iter().enumerate() {
            let output = scratch.path(format!("out-{index}.spv"));
            let try_pipeline = || {
                optimise(flags, &input, &output)?.success()?;
                if seen.insert(std::fs::read(&output)?) {
                    tools::validate(&output, self.env, &[])?;
                    modules.push(output);
                    pipelines.push(index);
                }
                anyhow::Ok(())
            };
            try_pipeline().unwrap_or_else(|error| note(index, error));
        }

        let outcomes = launch.run_each(&modules)?;
        let before = &outcomes[0];
        ensure!(before.wrote_something(), "the program wrote nothing");
        for ((output, after), index) in modules.iter().zip(&outcomes).skip(1).zip(pipelines) {
            let verdict = after.expect_same_as(before).or_else(|difference| {
                ensure!(self.language == Language::OpenCl, difference);
                // What the kernel means does not depend on PoCL's optimiser.
                let plain = Launch { is_unoptimised: true, ..launch.clone() };
                plain.run(output)?.expect_same_as(before).context(difference)
            });
            verdict.unwrap_or_else(|error| note(index, error));
        }
        ensure!(failures.is_empty(), "{}", failures.concat());
        Ok(())
    }

    fn input(&mut self, scratch: &Scratch) -> Result<PathBuf> {
        let file = if self.language == Language::Glsl { "source.comp" } else { "source.cl" };
        let source = scratch.write(file, generate(self.language, self.seed))?;
        let input = scratch.path("in.spv");
        tools::build(&source, self.env, &self.compiler_flags, &input)?;
        if tools::validate(&input, self.env, &[]).is_err() {
            match self.language {
                // glslang may select between arrays, which needs SPIR-V 1.4.
                Language::Glsl => self.env = "vulkan1.3",
                // llvm-spirv turns some unrolling hints into invalid merge instructions.
                Language::OpenCl => self.compiler_flags.push("-Dopencl_unroll_hint=".into()),
            }
            tools::build(&source, self.env, &self.compiler_flags, &input)?;
            tools::validate(&input, self.env, &[]).context("the front end's module is invalid")?;
        }
        if self.pre_optimise {
            // spirv-opt has faults of its own; the front end's module serves where one shows.
            let optimised = scratch.path("pre-optimised.spv");
            if tools::reference_optimise(&input, &optimised)
                .and_then(|()| tools::validate(&optimised, self.env, &[]))
                .is_ok()
            {
                std::fs::copy(&optimised, &input)?;
            }
        }
        Ok(input)
    }
}

fn random_order(rng: &mut Rng) -> Vec<String> {
    // Most passes find little to do while values are still in variables.
    let mut passes = match rng.u32(..4) {
        0 => vec![],
        1 => vec!["ssa"],
        _ => vec!["inline", "split-aggregates", "ssa"],
    };
    passes.extend((0..rng.usize(3..=16)).map(|_| PASSES[rng.usize(..PASSES.len())]));
    if rng.bool() {
        let at = rng.usize(passes.len() / 2..=passes.len());
        passes.splice(at..at, LOOP_PASSES);
    }
    passes.iter().flat_map(|pass| ["--pass".into(), format!("opt-levels/{pass}")]).collect()
}
