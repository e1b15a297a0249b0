//! File tests: one file holds an input, the optimiser's flags and what must come of them.

mod bodies;
mod directives;
mod import;
pub(crate) mod patterns;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::directives::Directives;
use crate::execute::{Launch, Outcome};
use crate::listing::Listing;
use crate::process::Finished;
use crate::{Scratch, check, optimise, tools};

const DATA_SEED: u64 = 1;

/// Runs the test in `file` against spvforge.
pub fn run(file: &Path, scratch: &Scratch) -> Result<()> {
    run_with(file, scratch, optimise)
}

/// Like [`run`] with another optimiser, which gets the flags, the input and the output.
pub fn run_with(
    file: &Path,
    scratch: &Scratch,
    optimiser: impl Fn(&[String], &Path, &Path) -> Result<Finished>,
) -> Result<()> {
    let (test, text, env) = read(file)?;
    let (env, is_assembly, is_llvm) =
        (env.as_str(), has_extension(file, "spvasm"), has_extension(file, "ll"));
    let source = scratch.write(file.file_name().context("the test has no file name")?, &text)?;
    if is_llvm || !test.imports.is_empty() {
        return import::run(&test, env, &source, scratch, optimiser);
    }
    let (input, output) = (scratch.path("in.spv"), scratch.path("out.spv"));
    let built = tools::build(&source, env, &test.compiler_flags, &input);
    if !test.errors.is_empty() {
        // Text that spirv-as refuses is a test of the optimiser's own assembler.
        let input = if built.is_err() && is_assembly { &source } else { built.map(|()| &input)? };
        return expect_refusal(&test, &optimiser(&test.flags, input, &output)?, &output);
    }
    built?;
    let verdict = tools::validate(&input, env, &test.validator_flags);
    match &test.illegal {
        None => verdict.context("the input is invalid")?,
        Some(text) => {
            let message = format!("{:#}", verdict.err().context("`illegal:` is said of a valid input")?);
            ensure!(message.contains(text), "`illegal: {text}` is not in the message:\n{message}");
        }
    }

    optimiser(&test.flags, &input, &output)?.success()?;
    let listing = tools::disassemble(&output)?;
    tools::validate(&output, env, &test.validator_flags)
        .context("the output is invalid")
        .and_then(|()| check_text(&test, &listing, &input, &output))
        .and_then(|()| check_execution(&test, &input, &output))
        .map_err(|error| with_listing(&error, &listing))
}

pub(crate) fn has_extension(file: &Path, wanted: &str) -> bool {
    file.extension().is_some_and(|found| found == wanted)
}

/// The directives, the source without them, and the target environment.
fn read(file: &Path) -> Result<(Directives, String, String)> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let is = |extension| has_extension(file, extension);
    let (mut test, text) = Directives::parse(&text, if is("spvasm") || is("ll") { ";" } else { "//" })?;
    if test.flags.is_empty() {
        test.flags.push("-O2".into());
    }
    let is_kernel = is("cl") || is("ll") || text.contains("OpCapability Kernel");
    let env = test.env.as_deref().unwrap_or(if is_kernel { "spv1.2" } else { "vulkan1.1" }).to_owned();
    Ok((test, text, env))
}

fn expect_refusal(test: &Directives, finished: &Finished, output: &Path) -> Result<()> {
    let Finished { status, stderr, .. } = finished;
    ensure!(status.code() == Some(1), "the optimiser should exit with 1, not with {status}:\n{stderr}");
    ensure!(!output.exists(), "the optimiser failed, yet wrote an output");
    for text in &test.errors {
        ensure!(stderr.contains(text), "`error: {text}` is not in the message:\n{stderr}");
    }
    Ok(())
}

fn check_patterns(test: &Directives, listing: &str) -> Result<()> {
    for regex in &test.keep {
        ensure!(regex.is_match(listing)?, "`keep: {regex}` matches nothing");
    }
    for regex in &test.never {
        ensure!(!regex.is_match(listing)?, "`never: {regex}` matches");
    }
    check::verify(&test.checks, listing)
}

fn check_text(test: &Directives, listing: &str, input: &Path, output: &Path) -> Result<()> {
    check_patterns(test, listing)?;
    if test.unchanged {
        bodies::expect_unchanged(&Listing::of(input)?, &Listing::of(output)?)?;
    }
    Ok(())
}

fn check_execution(test: &Directives, input: &Path, output: &Path) -> Result<()> {
    if test.skip_execution {
        return Ok(());
    }
    // An illegal input cannot run, so `expect:` is all that the output is held to.
    ensure!(test.illegal.is_none() || !test.expected.is_empty(), "`illegal:` needs `expect:` or `run: no`");
    let input = if test.illegal.is_some() { output } else { input };
    for launch in launches(test, input)? {
        let before = run_original(test, &launch, input)?;
        launch.run(output)?.expect_same_as(&before)?;
    }
    Ok(())
}

fn launches(test: &Directives, module: &Path) -> Result<Vec<Launch>> {
    let mut launches =
        Launch::all(module, DATA_SEED).context("the input cannot be executed, so say `run: no`")?;
    ensure!(
        !launches.is_empty() || !test.describes_execution(),
        "there is no compute shader or kernel to execute"
    );
    for launch in &mut launches {
        launch.groups = test.groups.unwrap_or(launch.groups);
        for (slot, words) in &test.inputs {
            launch.set_input(*slot, words)?;
        }
        for &(slot, texel) in &test.texels {
            launch.set_texel(slot, texel)?;
        }
    }
    Ok(launches)
}

/// Runs the module that others are compared with.
fn run_original<'a>(test: &Directives, launch: &'a Launch, module: &Path) -> Result<Outcome<'a>> {
    let outcome = launch.run(module)?;
    ensure!(
        outcome.wrote_something(),
        "`{}` writes nothing, so executing it proves nothing; store a result or say `run: no`",
        launch.entry_point
    );
    for (slot, words) in &test.expected {
        outcome.expect(*slot, words).context("the input itself does not meet `expect:`")?;
    }
    Ok(outcome)
}

fn with_listing(error: &anyhow::Error, listing: &str) -> anyhow::Error {
    let lines: String =
        (1..).zip(listing.lines()).map(|(number, line)| format!("{number:4} {line}\n")).collect();
    anyhow::anyhow!("{error:#}\n\nThe output:\n{lines}")
}
